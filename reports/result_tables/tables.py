"""The result tables, by name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from ... import schema
from ..errors import ReportError, unknown
from ..experiment import Record, experiment_pairs, load_experiment
from ..formats import plain
from ..formats.model import Absent
from ..formats.rows import TableText, check
from ..formats.templating import Templates
from . import shaping
from .query import Options, QueryResult, run

if TYPE_CHECKING:
    import pandas as pd

Location = str | Path


class Selection(TypedDict, total=False):
    """The options that choose what a table or a figure shows."""

    experiment: str | None
    dataset: str | None
    datasets: Sequence[str] | None
    methods: Sequence[str] | None
    measure: str | None
    top: int | None
    names: Mapping[str, str] | None
    against: str | None
    templates: Location | None


def table_names(templates: Location | None = None) -> dict[str, str]:
    """Each table's name, with the comment that opens its file."""
    found = {}
    for folder in reversed(Templates(templates).folders):
        for file in (folder / "tables").glob("*.jinja"):
            if "." not in file.stem:
                comment = re.match(r"\s*\{#(.*?)#\}", file.read_text("utf-8-sig", "replace"), re.S)
                found[file.stem] = " ".join(comment[1].split()) if comment else ""
    return dict(sorted(found.items()))


def table(
    name: str,
    db: Location = schema.DEFAULT_DB,
    *,
    format: str = "latex",
    precision: int | None = None,
    caption: str | None = None,
    label: str | None = None,
    **selection: Unpack[Selection],
) -> str:
    """A result table as latex, html, markdown, csv, json or table (text for a terminal).

    Choose its contents with `experiment`, `dataset` or `datasets`, `methods`, `measure` and `top`.
    `names` maps methods, datasets, measures and features to the names to print. `precision` is a
    number of decimals. `against` is the other experiment of a table that compares two.
    """
    check(format, precision, label)
    flat = format in plain.DATA_FORMATS
    look = {"precision": precision, "caption": caption, "label": label, "flat": flat}
    result = read(_file(name, selection), db, **look, **selection)

    def written(format: str) -> str:
        if format in plain.DATA_FORMATS:
            return plain.DATA_FORMATS[format](*_flat(result))
        return "\n".join(result.templates.table(part, format) for part in shaping.tables(result))

    return TableText(written, format)


def table_frame(
    name: str, db: Location = schema.DEFAULT_DB, **selection: Unpack[Selection]
) -> "pd.DataFrame":
    """The unrounded values of `table`. Those of failed and pending cells are missing."""
    import pandas as pd

    columns, rows = _flat(read(_file(name, selection), db, flat=True, **selection))
    values = [[None if isinstance(value, Absent) else value for value in row] for row in rows]
    return pd.DataFrame(values, columns=pd.Index(columns))


def _file(name: str, selection: Selection) -> str:
    known = table_names(selection.get("templates"))
    name = name if name in known else name.replace("-", "_")
    if name not in known:
        raise unknown("table", name, known)
    return f"tables/{name}.jinja"


def read(
    file: str,
    db: Location,
    experiment: str | None = None,
    dataset: str | None = None,
    templates: Location | None = None,
    **given: Any,
) -> QueryResult:
    """Run the query of a table or a figure."""
    if dataset is not None:
        if given.get("datasets") is not None:
            raise ReportError("Give dataset or datasets, not both.")
        given["datasets"] = dataset
    for key in ("datasets", "methods"):
        if isinstance(given.get(key), str):
            given[key] = [given[key]]
    options = Options(**given)
    with schema.connect(db, udfs=options.against is not None or "side_by_side" in file) as con:
        if "optimism" in file or "side_by_side" in file:
            experiment, against = _pair(experiment_pairs(con), file, experiment, options.against)
            options = replace(options, against=against)
        chosen = load_experiment(con, experiment)
        return run(con, file, chosen, options, Templates(templates))


def _pair(
    pairs: list[Record], file: str, experiment: str | None, against: str | None
) -> tuple[str | None, str | None]:
    """Fill in the experiments that were not named, where only one pair makes sense."""
    fitting = [
        (pair["experiment"], pair["against"])
        for pair in pairs
        if experiment in (None, pair["experiment"]) and against in (None, pair["against"])
        if "optimism" not in file
        or pair["in_optimism" if experiment or against else "is_flattered"]
    ]
    return fitting[0] if len(fitting) == 1 else (experiment, against)


def _flat(result: QueryResult) -> tuple[list[str], list[list[Any]]]:
    """All parts as one grid of values. Having no caption, it carries the warnings as columns."""
    parts, options = shaping.tables(result), result.options
    marks = list(dict.fromkeys(mark for part in parts for mark in part.marks))
    lead = ["dataset"] if parts[0].dataset else []
    rows = [
        [
            *([options.shown(part.dataset)] if part.dataset else []),
            *(cell.value for cell in row.cells),
            *(
                row.dataset in part.marks.get(mark, ()) if row.dataset else mark in part.marks
                for mark in marks
            ),
        ]
        for part in parts
        for row in part.rows
    ]
    return plain.distinct([*lead, *(column.name for column in parts[0].columns), *marks]), rows
