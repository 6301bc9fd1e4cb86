"""The projects to estimate, read into the columns and codes of a history."""

import math

import numpy as np
from numpy.typing import NDArray

from ...messages import counted, listed
from ..clean import numerals
from ..clean.columns import Column, Reader, Rows
from ..clean.ratings import YES_NO, multipliers
from ..clean.totals import refuse_totals
from ..dataset import DataError, Dataset, Feature, NewProjects, Source
from ..spelling import caseless, quote
from .load import open_source
from .rows import labels
from .where import matching


def load_new(history: Dataset, source: Source) -> NewProjects:
    """Read the projects to estimate. In the history's own file, those are the unfinished ones."""
    reader = open_source(source, [feature.name for feature in history.features])
    table = reader.table
    if absent := [f.name for f in history.features if not table.matches(f.name)]:
        raise DataError(
            f"{table.place} has no column {listed(map(quote, absent), 30)}, which the history "
            f"uses. Its columns are {listed(map(quote, filter(None, table.names)), 30)}. "
            "Add what is missing (cells may be empty), or drop it from the history."
        )
    columns = [table.find(feature.name) for feature in history.features]
    notes = table.notes
    rows = matching(reader, source.where)
    rows = _unfinished(reader, rows, history, notes)
    blank = ~np.any([[bool(word) for word in reader.words(i, rows)] for i in columns], axis=0)
    if blank.any():
        numbers = listed(table.rows[row] for row in rows[blank])
        notes.append(f"Set aside {counted(blank.sum(), 'row')} with no feature: row {numbers}.")
    rows = rows[~blank]
    if not len(rows):
        raise DataError(f"{table.place} has no project to estimate. Add a row for each.")
    if numeric := [i for i in columns if reader[i].kind == "number"]:
        refuse_totals(reader, rows, numeric[0], unlabelled=False)  # planned sizes add up by chance

    x = np.empty((len(rows), len(columns)))
    for position, (feature, index) in enumerate(zip(history.features, columns, strict=True)):
        if feature.kind == "category":
            x[:, position] = _levels(reader, rows, index, feature, notes)
        else:
            column = _column(reader, index, feature, history.x[:, position])
            x[:, position] = reader.checked(index, rows, column)
        if gaps := [table.rows[row] for row in rows[np.isnan(x[:, position])]]:
            notes.append(f"{quote(feature.name)} is missing in row {listed(gaps)}.")
    return NewProjects(labels(reader, rows, _id(reader, history, source, columns)), x, tuple(notes))


def _unfinished(reader: Reader, rows: Rows, history: Dataset, notes: list[str]) -> Rows:
    if not reader.table.matches(history.target):
        return rows
    effort = reader.numbers(reader.table.find(history.target)).values
    done = effort[rows] > 0
    if not done.any():
        return rows
    if np.isin(history.effort, effort).mean() < 0.9:
        notes.append(f"The values in {quote(history.target)} play no part in the estimates.")
        return rows
    if done.all():
        notes.append(
            "These are the history's own projects, so their estimates are optimistic. "
            f"Leave {quote(history.target)} empty in the rows that are to be estimated."
        )
        return rows
    notes.append(f"Estimating the {counted((~done).sum(), 'row')} with no effort yet.")
    return rows[~done]


def _levels(
    reader: Reader, rows: Rows, index: int, feature: Feature, notes: list[str]
) -> list[float]:
    position = {caseless(level): i for i, level in enumerate(feature.levels)}
    words = reader.words(index, rows, feature.levels)
    if unseen := sorted({word for word in words if word and caseless(word) not in position}):
        notes.append(
            f"No past project has {quote(feature.name)} = {listed(map(quote, unseen))}. "
            f"The history has {listed(map(quote, feature.levels))}."
        )
    return [position.get(caseless(word), len(position)) if word else math.nan for word in words]


def _column(reader: Reader, index: int, feature: Feature, past: NDArray[np.float64]) -> Column:
    if feature.words:
        return reader.on_scale(index, dict(feature.words))
    if feature.is_date:
        return reader.dates(index)
    if reader[index].kind == "scale":  # words, where the history has the numbers for them
        past = past[~np.isnan(past)]
        if np.isin(past, (0, 1)).all() and "yes" in reader[index].scale:
            return reader.on_scale(index, YES_NO)
        scale = multipliers(feature.name)
        if scale and np.isin(past, list(scale.values())).mean() > 0.7:
            return reader.on_scale(index, scale)
    if not reader.decimal:
        _refuse_doubt(reader, index, past)
    return reader.numbers(index)


def _refuse_doubt(reader: Reader, index: int, past: NDArray[np.float64]) -> None:
    """So short a file says little about its decimal mark, but the history shows the likely size."""
    cells = reader.table.columns[index]
    votes, cell = numerals.marks(cells)
    if cell is None or any(votes.values()):
        return
    row = cells.index(cell)
    value = reader.numbers(index).values[row]
    low, high = np.fmin.reduce(past) / 5, np.fmax.reduce(past) * 5
    for other in (numerals.parse(cell, mark) or 0 for mark in ".,"):
        if low <= other <= high and (value < low or value > high):
            cause = (
                f"{quote(cell)} reads as {value:g}, but the history suggests {other:g}. "
                "Write it without a thousands mark, or with another number of decimals."
            )
            raise reader.table.error(row, index, cause)


def _id(reader: Reader, history: Dataset, source: Source, features: list[int]) -> int | None:
    table = reader.table
    if source.id:
        return table.find(source.id)
    if history.id and (found := table.matches(history.id)):
        return found[0]
    others = (i for i in range(len(table.names)) if i not in features)
    every = np.arange(len(table.rows))
    texts = (i for i in others if reader[i].kind == "text")
    return next((i for i in texts if len(set(reader.words(i, every))) == len(every)), None)
