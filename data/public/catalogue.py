"""The catalogue: public datasets and demo histories whose columns have known roles."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...messages import suggestion
from ..clean.columns import Reader
from ..dataset import DataError, Dataset, Source
from ..history.roles import Roles, assemble, first_of_each
from ..history.where import matching
from ..read.files import read_table
from ..read.table import RawTable
from ..spelling import caseless, quote
from .demo import generate
from .download import PublicFile

_FIXED = ("target", "sheet", "decimal", "date_order")  # options that only a user's file can have


@cache
def _catalogue() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))


def catalogue_names() -> list[str]:
    return list(_catalogue()["datasets"])


def _entry(name: str) -> dict[str, Any]:
    datasets = _catalogue()["datasets"]
    if caseless(name) not in datasets:
        hint = suggestion(name, catalogue_names())
        raise DataError(
            f"The catalogue has no dataset {quote(name)}. {hint} "
            "A file of your own needs `path` and `target`."
        )
    entry = datasets[caseless(name)]
    return datasets.get(entry.get("like"), {}) | entry


def _files(entry: dict[str, Any]) -> list[PublicFile]:
    names = [entry[key] for key in ("file", "join") if key in entry]
    return [PublicFile(name, **_catalogue()["files"][name]) for name in names]


def catalogue() -> list[dict[str, Any]]:
    """One description of each dataset. Nothing is downloaded."""
    described = []
    for name in catalogue_names():
        entry = _entry(name)
        files = _files(entry)
        described.append(
            {"name": name}
            | {key: entry[key] for key in ("projects", "target", "unit", "credit")}
            | {
                "url": files[0].url if files else "",
                "files": [file.name for file in files],
                "leaks": list(entry.get("leak", ())),
                "late": list(entry.get("late", ())),
                "dated": "started" in entry or "finished" in entry,
                "synthetic": not files,
                "restricted": entry.get("restricted", False),
                "available": all(file.local() for file in files),
            }
        )
    return described


def load_public(source: Source) -> Dataset:
    entry = _entry(source.name)
    for option in _FIXED:
        value = getattr(source, option)
        if value is not None and caseless(value) != caseless(entry.get(option, "")):
            raise DataError(
                f"Dataset {quote(source.name)} is in the catalogue, which settles its `{option}`. "
                f"Remove `{option}`, or give a file of your own as `path`."
            )
    files = _files(entry)
    table = _table(entry, files)
    table.place = f"Dataset {quote(source.name)}"
    reader = Reader(table, entry.get("decimal", "."))
    rows = np.arange(len(table.rows))
    for name, value in entry.get("only", {}).items():
        rows = rows[[word == value for word in reader.words(table.find(name), rows)]]
    if source.where:
        rows = matching(reader, rows, source.where)
    for name in filter(None, (entry.get("one_row_per"), source.one_row_per)):
        rows = first_of_each(reader, rows, table.find(name))
    dataset = assemble(
        reader,
        rows,
        _roles(table, entry, source),
        source,
        unit=source.unit or entry["unit"],
        credit=entry["credit"],
        origin=files[0].url if files else "generated",
        synthetic=not files,
        restricted=source.restricted or entry.get("restricted", False),
    )
    if "days" in entry and dataset.started is not None and not (source.started or source.finished):
        days = reader.checked(table.find(entry["days"]), rows)
        return replace(dataset, finished=dataset.started + days)
    return dataset


def _table(entry: dict[str, Any], files: list[PublicFile]) -> RawTable:
    if not files:
        return generate(entry["mode"], entry["projects"])
    table = read_table(files[0].fetch(), [entry["target"]], encoding=files[0].encoding)
    if "missing" in entry:
        table.columns = [
            ["" if cell == entry["missing"] else cell for cell in cells] for cells in table.columns
        ]
    for file in files[1:]:
        key = entry["id"][0]
        other = read_table(file.fetch(), [key], encoding=file.encoding)
        position = {cell: row for row, cell in enumerate(other.columns[other.find(key)])}
        rows = [position[cell] for cell in table.columns[table.find(key)]]
        for name, cells in zip(other.names, other.columns, strict=True):
            if name != key:
                table.names.append(name)
                table.columns.append([cells[row] for row in rows])
    return table


def _roles(table: RawTable, entry: dict[str, Any], source: Source) -> Roles:
    def having(role: str, reason: str = "") -> dict[int, str]:
        return {table.names.index(name): reason for name in entry.get(role, ())}

    def column(name: str | None) -> int | None:
        return table.find(name) if name else None

    optimistic = having("leak", "computed from effort")
    optimistic |= having("late", "known only once the project has ended")
    unused = having("date", "a date")
    if source.categories == "codes":
        unused |= having("unpublished", "not used by the papers")
    if "allowed" in entry:
        others = set(range(len(table.names))) - {*having("allowed"), *optimistic}
        unused |= dict.fromkeys(others, "not among the usual predictors")
    return Roles(
        target=table.find(entry["target"]),
        id=column(source.id or entry.get("id", [None])[0]),
        started=column(source.started or entry.get("started")),
        finished=column(source.finished or entry.get("finished")),
        ordinal=set(having("ordinal")),
        category=set(having("category")),
        optimistic=optimistic,
        unused=unused,
        unusable=having("id", "an id") | having("text", "free text"),
    )
