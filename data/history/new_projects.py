"""The projects to estimate, read into the columns and codes of a history."""

import math
import re
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ...messages import counted, listed
from ..clean import numerals
from ..clean.columns import Column, Reader, Rows, category_codes
from ..clean.lists import members
from ..clean.ratings import YES_NO, multipliers
from ..clean.totals import refuse_totals
from ..clean.units import TIMES, time_in_name
from ..dataset import DataError, Dataset, Feature, NewProjects, Source
from ..read.table import RawTable, filled
from ..spelling import caseless, quote
from ..trackers.tasks import sort_tasks
from ..trackers.tracker import recognise
from .expert import estimates
from .load import open_source
from .roles import History
from .rows import labels
from .where import matching


def load_new(history: Dataset, source: Source) -> NewProjects:
    """Read the projects to estimate. In the history's own file, those are the unfinished ones."""
    return read_new(history, open_new(history, source), source)


def open_new(history: Dataset, source: Source) -> Reader:
    usable = [*dict.fromkeys(f.member_of or f.name for f in history.features), *history.texts]
    reader = open_source(source, usable)
    table = reader.table
    # An export leaves out the fields that none of its rows has.
    gaps = np.isnan(history.x).mean(axis=0)
    pairs = zip(history.features, gaps, strict=True)
    needed = [feature.name for feature, share in pairs if share < 0.5 and not feature.member_of]
    absent = [name for name in needed if not table.matches(name)]
    if absent := absent or ([] if any(map(table.matches, usable)) else usable):
        raise DataError(
            f"{table.place} has no column {listed(map(quote, absent), 30)}, which the history "
            f"uses. Its columns are {listed(map(quote, filter(None, table.names)), 30)}. "
            "Add what is missing (cells may be empty), or drop it from the history."
        )
    return reader


def read_new(
    history: Dataset, reader: Reader, source: Source, read: History | None = None
) -> NewProjects:
    """`read` is the history as it was read. In its own reader, the projects are the open rows."""
    table, notes = reader.table, []

    def find(name: str | None) -> int | None:
        return table.find(name) if name and table.matches(name) else None

    for name, alike in groupby(history.features, lambda feature: feature.member_of):
        if (whole := find(name)) is not None:
            reader.add_members(whole, [one.name.removeprefix(f"{name}: ") for one in alike])
    columns = [find(feature.name) for feature in history.features]
    texts = {name: find(name) for name in history.texts}
    used = [reader.member_of.get(i, i) for i in (*columns, *texts.values()) if i is not None]
    label = _id(reader, history, source, [index for index in columns if index is not None])
    rows, spent = _unfinished(history, reader, source, read, notes)
    rows = _without_remarks(reader, rows, used, label, notes)
    if not len(rows):
        raise DataError(f"{table.place} has no project to estimate. Add a row for each.")
    if (numeric := [i for i in used if reader[i].kind == "number"]) and not recognise(table):
        refuse_totals(reader, rows, numeric[0], unlabelled=False)  # planned sizes add up by chance

    x, new_levels = np.full((len(rows), len(columns)), math.nan), {}
    for position, (feature, index) in enumerate(zip(history.features, columns, strict=True)):
        if index is not None and feature.kind == "category":
            x[:, position], new_levels[feature.name] = _levels(reader, rows, index, feature, notes)
        elif index is not None:
            _match_unit(reader, rows, index, feature.unit, history.x[:, position])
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
            reader.read_in(index, history.unit)
            expert = estimates(reader.checked(index, rows, reader.numbers(index)))
    is_own = read is not None and read.reader is reader
    told = [note.replace("`sheet`", "`new_sheet`") for note in table.notes if not is_own]
    start = find(history.started_column)
    return NewProjects(
        labels(reader, rows, label),
        x,
        (*told, *notes),
        texts={
            name: ("",) * len(rows) if index is None else tuple(reader.texts(index, rows))
            for name, index in texts.items()
        },
        expert=expert,
        started=None if start is None else reader.dates(start).values[rows],
        new_levels=new_levels,
        spent=spent[rows],
        column=partial(_last_words, table.take(rows.tolist())),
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


def _unfinished(
    history: Dataset, reader: Reader, source: Source, read: History | None, notes: list[str]
) -> tuple[Rows, NDArray[np.float64]]:
    """The rows to estimate, and the effort that each row of the table has had so far."""
    table, rows, target = reader.table, matching(reader, source.where), quote(history.target)
    effort = np.full(len(table.rows), math.nan)
    if table.matches(history.target):
        effort = reader.numbers(table.find(history.target)).values
    spent = np.zeros(len(effort))
    keys = table.matches(history.id or "")
    is_own = read is not None and read.reader is reader
    holds_history = is_own or np.isin(history.effort, effort).mean() >= 0.9
    if holds_history and keys and history.labels and not is_own:
        found = set(labels(reader, np.arange(len(effort)), keys[0]))
        holds_history = np.mean([label in found for label in history.labels]) >= 0.9
    tasks = read.tasks if read else None
    if not (is_own or history.set_at_start):
        tasks = sort_tasks(reader, history.target, source.done, tasks)
    # Rows that the user lists in a file of their own are left out only on plain evidence.
    if tasks and (tasks.open & (holds_history or ~tasks.logged & tasks.is_plain))[rows].any():
        is_keyed = keys and (holds_history or tasks.tracker)
        rows, note = tasks.backlog(rows, keys[0] if is_keyed else None)
        notes.append(note)
        return rows, np.nan_to_num(effort)
    done = effort[rows] > 0
    if is_own and (tasks or done.all()):
        cause = tasks.statuses(rows) if tasks else f"every row has a value in {target}"
        among = " among the rows that meet `where`" if source.where else ""
        raise DataError(
            f"{table.place} has nothing open to estimate{among}: {cause}. Export the open tasks "
            "too, or give the tasks to estimate as a second file."
        )
    if not done.any():
        return rows, spent
    if not holds_history:
        notes.append(f"The values in {target} play no part in the estimates.")
    elif done.all():
        notes.append(
            "These are the history's own projects, so their estimates are optimistic. "
            f"Leave {target} empty in the rows that are to be estimated."
        )
    else:
        notes.append(f"Estimating the {counted((~done).sum(), 'row')} with no effort yet.")
        rows = rows[~done]
    return rows, spent


def _last_words(table: RawTable, name: str) -> tuple[str, ...]:
    """Of several values the last, which is the current sprint."""
    cells = table.columns[table.find(name)]
    levels, codes = category_codes([(None, *members(cell))[-1] for cell in cells])
    return tuple(levels[int(code)] if code == code else "" for code in codes.tolist())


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


def _match_unit(reader: Reader, rows: Rows, index: int, unit: str, past: NDArray) -> None:
    """Bare numbers are in the history's unit. Others are converted to it, or refused."""
    own, values = reader[index].unit, reader[index].values[rows]
    unit = unit or time_in_name(reader.table.names[index])
    if {own, unit} == {"%", ""}:  # bare numbers above 1 are no shares
        differs = ~np.isnan(values) & ((past > 1).mean() > 0.5 if own else values > 1)
    else:
        is_alike = own in ("", unit) or not (unit or own in TIMES) or reader.read_in(index, unit)
        differs = ~np.isnan(values) & (not is_alike)
    if differs.any():
        new, old = (f"in {one}" if one else "in no stated unit" for one in (own, unit))
        cause = f"this is {new}, but the history is {old}. Write both in the same unit."
        raise reader.table.error(int(rows[differs][0]), index, cause)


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
