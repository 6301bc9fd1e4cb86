"""The result tables, by name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import schema
from .. import study
from ..errors import ReportError, unknown
from ..formats import plain
from ..formats.model import Absent, Table
from ..formats.rows import check
from ..formats.templating import Templates
from . import definition, shaping
from .definition import Options

if TYPE_CHECKING:
    import pandas as pd

Location = str | Path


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
    experiment: str | None = None,
    format: str = "latex",
    dataset: str | None = None,
    measure: str | None = None,
    methods: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    top: int | None = None,
    names: Mapping[str, str] | None = None,
    precision: int | None = None,
    caption: str | None = None,
    label: str | None = None,
    against: str | None = None,
    templates: Location | None = None,
) -> str:
    """A result table as latex, html, markdown, csv, json or table (text for a terminal).

    `names` maps methods, datasets, measures and features to the names to print. `precision` is a
    number of decimals. `against` is the other experiment of the optimism table.
    """
    check(format, precision, label)
    options = _options(
        dataset,
        datasets,
        methods,
        names,
        measure=measure,
        against=against,
        top=top,
        precision=precision,
        caption=caption,
        label=label,
        flat=format in ("csv", "json"),
    )
    loader = Templates(templates)
    parts = _build(name, db, experiment, options, loader)
    if options.flat:
        return (plain.csv_text if format == "csv" else plain.json_text)(*_flat(parts, options))
    return "\n".join(loader.table(part, format) for part in parts)


def table_frame(
    name: str,
    db: Location = schema.DEFAULT_DB,
    *,
    experiment: str | None = None,
    dataset: str | None = None,
    measure: str | None = None,
    methods: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    top: int | None = None,
    names: Mapping[str, str] | None = None,
    against: str | None = None,
    templates: Location | None = None,
) -> "pd.DataFrame":
    """A result table's unrounded values. Those of failed and pending cells are missing."""
    import pandas as pd

    options = _options(
        dataset, datasets, methods, names, measure=measure, against=against, top=top, flat=True
    )
    columns, rows = _flat(_build(name, db, experiment, options, Templates(templates)), options)
    values = [[None if isinstance(value, Absent) else value for value in row] for row in rows]
    return pd.DataFrame(values, columns=pd.Index(columns))


def _options(
    dataset: str | None,
    datasets: Sequence[str] | None,
    methods: Sequence[str] | None,
    names: Mapping[str, str] | None,
    **others: Any,
) -> Options:
    datasets, methods = ([one] if isinstance(one, str) else one for one in (datasets, methods))
    if dataset is not None:
        if datasets is not None:
            raise ReportError("Give dataset or datasets, not both.")
        datasets = [dataset]
    return Options(datasets, methods, names=names or {}, **others)


def _build(
    name: str, db: Location, experiment: str | None, options: Options, templates: Templates
) -> list[Table]:
    known = table_names(templates.own)
    name = name if name in known else name.replace("-", "_")
    if name not in known:
        raise unknown("table", name, known)
    with schema.connect(db) as con:
        if name == "optimism":
            experiment, against = _contrast(study.contrasts(con), experiment, options.against)
            options = replace(options, against=against)
        result = definition.run(con, name, study.load(con, experiment), options, templates)
    return shaping.tables(result)


def _contrast(
    pairs: list[study.Record], experiment: str | None, against: str | None
) -> tuple[str | None, str | None]:
    """Fill in the experiments that were not named, where only one pair makes sense."""
    fitting = [
        (pair["experiment"], pair["against"])
        for pair in pairs
        if experiment in (None, pair["experiment"]) and against in (None, pair["against"])
        if experiment or against or pair["flattered"]
    ]
    return fitting[0] if len(fitting) == 1 else (experiment, against)


def _flat(parts: list[Table], options: Options) -> tuple[list[str], list[list[Any]]]:
    """All parts as one grid of values. Having no caption, it carries the warnings as columns."""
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
