"""The steps from a user's file to a dataset."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..clean.columns import Reader, Rows
from ..clean.units import without_units
from ..dataset import DataError, Dataset, Source
from ..leaks.guard import find_leaks
from ..read.files import read_table
from ..spelling import quote
from .assemble import assemble
from .infer import infer_roles, label_column
from .roles import History
from .rows import keep_finished, keep_one_row_per_project
from .where import matching


def open_source(source: Source, wanted: list[str]) -> Reader:
    """The source's table, whose header holds `wanted` and whatever else the source names."""
    file = source.path if source.frame is None else source.frame
    table = read_table(file, wanted, source.sheet, encoding=source.encoding)
    numeric = [index for name in wanted for index in table.matches(name)]
    table = without_units(table, numeric)
    return Reader(table, source.decimal, source.date_order, source.hours_per_day)


def load_own(source: Source) -> Dataset:
    if not source.target:
        raise DataError(f"Dataset {quote(source.name)} needs `target`: its effort column's name.")
    reader = open_source(source, [source.target])
    table = reader.table
    history = History(source, reader, matching(reader, source.where), table.find(source.target))
    history.id, history.started, history.finished = map(
        history.find, (source.id, source.started, source.finished)
    )
    if not len(table.rows):
        raise DataError(f"{table.place} has a header but no projects under it.")
    keep_finished(history)
    infer_roles(history)
    keep_one_row_per_project(history)
    if history.id is None:
        history.id = label_column(history)
    _mark_leaks(history, history.rows)
    if source.where and len(history.rows) < 100:  # so few rows may hide what the whole file shows
        _mark_leaks(history, np.flatnonzero(reader.numbers(history.target).values > 0))
    _check_dates(history)
    for index in history.find_all(source.accept):  # the user may know of lateness that we miss
        history.optimistic.setdefault(index, "named in `accept`")
    origin = "a pandas frame" if source.path is None else Path(source.path).name
    return replace(assemble(history), origin=origin)


def _mark_leaks(history: History, rows: Rows) -> None:
    """Columns that the study drops are searched too: a rate is found only beside its size."""
    reader, names = history.reader, history.reader.table.names
    skipped = {*history.optimistic, *history.unused, *history.unusable, *history.coded}
    skipped.add(history.target)
    numeric = [i for i in range(len(names)) if reader[i].kind == "number" and i not in skipped]
    if numeric:
        x = np.column_stack([reader[i].values[rows] for i in numeric])
        effort = reader.numbers(history.target).values[rows]
        leaks = find_leaks([names[i] for i in numeric], x, effort, names[history.target])
        history.optimistic |= {numeric[i]: f"leaks effort: {why}" for i, why in leaks.items()}


def _check_dates(history: History) -> None:
    if history.started is None or history.finished is None:
        return
    reader, rows, table = history.reader, history.rows, history.reader.table
    started, finished = reader.dates(history.started), reader.dates(history.finished)
    begun = reader.checked(history.started, rows, started)
    ended = reader.checked(history.finished, rows, finished)
    name = quote(history.name(history.started))
    if started.kind != finished.kind:
        raise DataError(
            f"{table.place}: of {name} and {quote(history.name(history.finished))}, one holds "
            "dates and the other plain numbers. Write both as dates, or both as years."
        )
    if backwards := rows[np.floor(ended) < np.floor(begun)].tolist():
        cause = f"the project finishes before its {name}. Correct one of the two dates."
        raise table.error(backwards[0], history.finished, cause)
