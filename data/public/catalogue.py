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
from ..history.load import read_history
from ..history.periods import periods
from ..history.repeats import keep_first_of_each
from ..history.roles import DATE, LATE, History
from ..history.where import matching
from ..read.files import read_table
from ..read.table import RawTable
from ..spelling import caseless, quote
from .demo import generate
from .demo_backlog import HEADINGS, export
from .download import PublicFile

_FIXED = (
    "target",
    "sheet",
    "decimal",
    "date_order",
    "encoding",
)  # options that only a user's file can have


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


def kloc_column(dataset: Dataset) -> str | None:
    """What a dataset of the catalogue calls its thousands of lines of code, if not "kloc"."""
    entry = _entry(dataset.name) if caseless(dataset.name) in catalogue_names() else {}
    return entry.get("kloc") if dataset.origin in [file.url for file in _files(entry)] else None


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
                "text": list(entry.get("text", ())),
                "synthetic": not files,
                "restricted": entry.get("restricted", False),
                "available": all(file.local() for file in files),
            }
        )
    return described


def read_public(source: Source) -> History:
    entry = _entry(source.name)
    for option in _FIXED:
        value = getattr(source, option)
        if value is not None and caseless(value) != caseless(entry.get(option, "")):
            raise DataError(
                f"Dataset {quote(source.name)} is in the catalogue, which settles its `{option}`. "
                f"Remove `{option}`, or give a file of your own as `path`."
            )
    if "unfinished" in entry:
        return _demo_export(source, entry)
    files = _files(entry)
    table = _table(entry, files)
    table.place = f"Dataset {quote(source.name)}"
    history = _history(source, Reader(table, entry.get("decimal", ".")), entry)
    for name, value in entry.get("only", {}).items():
        history.rows = history.rows[[word == value for word in history.words(table.find(name))]]
    if not len(history.rows):
        raise DataError(f"{table.place}: no project meets where = {source.where!r}.")
    for name in filter(None, (entry.get("one_row_per"), source.one_row_per)):
        keep_first_of_each(history, table.find(name))
    history.facts = {
        "unit": source.unit or entry["unit"],
        "credit": entry["credit"],
        "origin": files[0].url if files else "generated",
        "synthetic": not files,
        "restricted": source.restricted or entry.get("restricted", False),
        "ordered": source.ordered or entry.get("ordered", False),
    }
    if not (source.started or source.finished):
        history.facts |= _from_durations(history, entry)
    return history


def _demo_export(source: Source, entry: dict[str, Any]) -> History:
    """It has no roles in the catalogue, since it shows how any export is read."""
    rows = [*export(entry["projects"], entry["unfinished"])]
    columns: list[Any] = [*zip(*rows, strict=True)]
    table = RawTable(f"Dataset {quote(source.name)}", [*HEADINGS], columns, range(2, len(rows) + 2))
    history = read_history(replace(source, frame=table))
    history.facts |= {"credit": entry["credit"], "origin": "generated", "synthetic": True}
    return history


def _from_durations(history: History, entry: dict[str, Any]) -> dict[str, Any]:
    """The end of each project that the file lacks, as far out as its duration allows."""
    if "days" not in entry and "months" not in entry:
        return {}
    started, finished = periods(history)
    column = history.reader.table.find(entry.get("days") or entry["months"])
    length = np.ceil(history.values(column) / (1 if "days" in entry else 12))  # in days or years
    if started is not None:
        return {"finished": started + length}
    return {} if finished is None else {"started": finished - length}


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


def _history(source: Source, reader: Reader, entry: dict[str, Any]) -> History:
    table = reader.table

    def having(role: str, reason: str = "") -> dict[int, str]:
        return {table.names.index(name): reason for name in entry.get(role, ())}

    history = History(source, reader, matching(reader, source.where), table.find(entry["target"]))
    history.id = history.find(source.id or entry.get("id", [None])[0])
    history.started = history.find(source.started or entry.get("started"))
    history.finished = history.find(source.finished or entry.get("finished"))
    history.ordinal, history.category = set(having("ordinal")), set(having("category"))
    history.optimistic = having("leak", "computed from effort") | having("late", LATE)
    history.unusable = having("id", "an id")
    history.expert = history.find(source.expert or entry.get("expert"))
    history.texts = set(having("text")) | history.find_all(source.text)
    history.unused = having("date", DATE)
    if source.categories == "codes":
        history.unused |= having("unpublished", "not used by the papers")
    if "allowed" in entry:
        others = set(range(len(table.names))) - {*having("allowed"), *history.optimistic}
        history.unused |= dict.fromkeys(others, "not among the usual predictors")
    return history
