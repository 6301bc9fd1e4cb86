"""The projects to estimate, read into the columns and codes of a history."""

import math
import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...messages import counted, listed
from ..clean import numerals
from ..clean.columns import Column, Reader, Rows
from ..clean.ratings import YES_NO, multipliers
from ..clean.totals import refuse_totals
from ..dataset import DataError, Dataset, Feature, NewProjects, Source
from ..read.table import filled
from ..spelling import caseless, quote
from .assemble import assemble
from .expert import estimates
from .load import open_source
from .periods import find_dates
from .roles import History
from .rows import labels
from .unfilled import unfilled_columns
from .where import matching


def load_new(history: Dataset, source: Source) -> NewProjects:
    """Read the projects to estimate. In the history's own file, those are the unfinished ones."""
    return _read(history, _open(history, source), source)


def read_together(history: History, source: Source) -> tuple[Dataset, NewProjects]:
    """A history without the columns that the projects to estimate do not have yet, and those."""
    find_dates(history)
    past = assemble(history)
    reader = _open(past, source)
    new = _read(past, reader, source)
    options = history.source
    kept = history.find_all((*(options.features or ()), *options.known, *options.accept))
    late = {
        history.reader.table.find(name): why for name, why in unfilled_columns(past, new).items()
    }
    if not (late := {index: why for index, why in late.items() if index not in kept}):
        return past, new
    history.suspected |= late
    if options.text:  # naming text says what a column holds, not when it is written
        texts = tuple(name for name in options.text if history.find(name) not in late)
        history.source = replace(options, text=texts)
    past = assemble(history, may_be_empty=True)
    fewer = _read(past, reader, source)
    # A lone project's blank is more likely a gap than a late column, so it is still pointed out.
    return past, replace(fewer, notes=new.notes) if len(new.labels) == 1 else fewer


def _open(history: Dataset, source: Source) -> Reader:
    reader = open_source(source, [*(feature.name for feature in history.features), *history.texts])
    table = reader.table
    # An export leaves out the fields that none of its rows has.
    gaps = np.isnan(history.x).mean(axis=0)
    needed = [f.name for f, share in zip(history.features, gaps, strict=True) if share < 0.5]
    usable = [*(feature.name for feature in history.features), *history.texts]
    absent = [name for name in needed if not table.matches(name)]
    if absent := absent or ([] if any(map(table.matches, usable)) else usable):
        raise DataError(
            f"{table.place} has no column {listed(map(quote, absent), 30)}, which the history "
            f"uses. Its columns are {listed(map(quote, filter(None, table.names)), 30)}. "
            "Add what is missing (cells may be empty), or drop it from the history."
        )
    return reader


def _read(history: Dataset, reader: Reader, source: Source) -> NewProjects:
    table, notes = reader.table, list(reader.table.notes)

    def find(name: str | None) -> int | None:
        return table.find(name) if name and table.matches(name) else None

    columns = [find(feature.name) for feature in history.features]
    texts = {name: find(name) for name in history.texts}
    used = [index for index in (*columns, *texts.values()) if index is not None]
    label = _id(reader, history, source, [index for index in columns if index is not None])
    rows = _unfinished(reader, matching(reader, source.where), history, notes)
    rows = _without_remarks(reader, rows, used, label, notes)
    if not len(rows):
        raise DataError(f"{table.place} has no project to estimate. Add a row for each.")
    if numeric := [i for i in used if reader[i].kind == "number"]:
        refuse_totals(reader, rows, numeric[0], unlabelled=False)  # planned sizes add up by chance

    x, new_levels = np.full((len(rows), len(columns)), math.nan), {}
    for position, (feature, index) in enumerate(zip(history.features, columns, strict=True)):
        if index is not None and feature.kind == "category":
            x[:, position], new_levels[feature.name] = _levels(reader, rows, index, feature, notes)
        elif index is not None:
            column = _column(reader, index, feature, history.x[:, position])
            values = reader.checked(index, rows, column)
            x[:, position] = estimates(values) if feature.is_estimate else values
        if gaps := [table.rows[row] for row in rows[np.isnan(x[:, position])]]:
            notes.append(f"{quote(feature.name)} is missing in row {listed(gaps)}.")
    expert = None if history.expert is None else np.full(len(rows), math.nan)
    if (index := find(history.expert_column)) is not None:
        names = [feature.name for feature in history.features]
        if history.expert_column in names:
            expert = x[:, names.index(history.expert_column)]
        else:
            expert = estimates(reader.checked(index, rows, reader.numbers(index)))
    start = find(history.started_column)
    return NewProjects(
        labels(reader, rows, label),
        x,
        tuple(notes),
        texts={
            name: ("",) * len(rows) if index is None else tuple(reader.texts(index, rows))
            for name, index in texts.items()
        },
        expert=expert,
        started=None if start is None else reader.dates(start).values[rows],
        new_levels=new_levels,
    )


def _without_remarks(
    reader: Reader, rows: Rows, used: list[int], label: int | None, notes: list[str]
) -> Rows:
    """A footnote is no project, but a task of which only its key is known yet is one."""
    is_bare = np.ones(len(rows), bool)
    for index in used:
        is_bare[is_bare] = [not word for word in reader.words(index, rows[is_bare])]
    table, remarks = reader.table, []
    for row, name in zip(rows[is_bare].tolist(), labels(reader, rows[is_bare], label), strict=True):
        is_key = label is not None and re.fullmatch(r"\S*\d", name)
        if not is_key and filled([cells[row] for cells in table.columns]) < 2:
            remarks.append(row)
    if remarks:
        numbers = listed(table.rows[row] for row in remarks)
        notes.append(f"Set aside {counted(len(remarks), 'row')} with no feature: row {numbers}.")
    return np.setdiff1d(rows, remarks).astype(np.intp)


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
) -> tuple[list[float], tuple[str, ...]]:
    """Each row's level, and the words that the history lacks, which share one further level."""
    position = {caseless(level): i for i, level in enumerate(feature.levels)}
    words = reader.words(index, rows, feature.levels)
    if unseen := sorted({word for word in words if word and caseless(word) not in position}):
        notes.append(
            f"No past project has {quote(feature.name)} = {listed(map(quote, unseen))}. "
            f"The history has {listed(map(quote, feature.levels))}."
        )
    codes = [position.get(caseless(word), len(position)) if word else math.nan for word in words]
    return codes, tuple(unseen)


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
    prose = {index for name in history.texts for index in table.matches(name)}
    # A title labels a project only where it has no key or name.
    texts = sorted((i for i in others if reader[i].kind == "text"), key=prose.__contains__)
    return next((i for i in texts if len(set(reader.words(i, every))) == len(every)), None)
