"""Rows that repeat a project, which would then help to estimate itself."""

import numpy as np
from numpy.typing import NDArray

from ...messages import counted, listed
from ..leaks.evidence import is_round
from ..names import suggests
from ..spelling import caseless, quote
from .prose import is_prose
from .roles import History

_RUN = 5  # this many rows in a row that repeat earlier ones, in their order, are no coincidence
_FEWEST_VALUES = 8
_MOST_COPIES = 3  # a row that occurs more often is a routine task, unless all rows do


def keep_one_row_per_project(history: History) -> None:
    source = history.source
    if (key := history.find(source.one_row_per)) is not None:
        _set_aside(history, _first_with_same(history, key), quote(history.name(key)), "")
    if history.id is not None and history.tracker and not source.id:
        _keep_first_of_id(history, history.id)  # exports that were pasted together may overlap
    elif history.id is not None:
        _refuse_repeats(history, history.id, np.ones(len(history.rows), bool))
    elif key is None:
        keys = [i for i in range(len(history.reader.table.names)) if repeats_projects(history, i)]
        if kept := [i for i in keys if i not in history.find_all(source.drop)]:
            _keep_first_of_id(history, kept[0])
        elif not keys:
            how = (
                " They count as copies; if they are different projects, give each row an id of "
                "its own and name that column in `id`."
            )
            _set_aside(history, _originals(history), "row", how)


def keep_first_of_each(history: History, index: int) -> None:
    history.rows = history.rows[_first_with_same(history, index) == np.arange(len(history.rows))]


def repeats_projects(history: History, index: int) -> bool:
    """Whether this is an id, and the rows that share a value of it also share their effort."""
    name = history.name(index)
    if index == history.target or not suggests(name, "id") or (history.values(index) % 1 > 0).any():
        return False
    if history.variety(index) in (0, 1) or is_prose(history, index):
        return False
    first, effort = _first_with_same(history, index), history.effort()
    repeats = first != np.arange(len(first))
    share = np.mean((effort == effort[first])[repeats])
    by_chance = np.sum((np.unique(effort, return_counts=True)[1] / len(effort)) ** 2)
    return bool(share >= (0.5 if by_chance < 0.05 else 0.9) and by_chance < 0.8)


def _keep_first_of_id(history: History, index: int) -> None:
    effort, name = history.effort(), quote(history.name(index))
    first = _first_with_same(history, index)
    if (first == np.arange(len(first))).all():
        return
    _refuse_repeats(history, index, effort != effort[first])
    how = (
        " The repeated rows have the same effort, so they count as one project; "
        f"drop = [{name}] keeps them all."
    )
    _set_aside(history, first, name, how)


def _refuse_repeats(history: History, index: int, is_fault: NDArray) -> None:
    table, rows, first = history.reader.table, history.rows, _first_with_same(history, index)
    positions = np.arange(len(first))
    if faults := np.flatnonzero((first != positions) & is_fault).tolist():
        at, effort = faults[0], history.effort()
        other = "" if effort[at] == effort[first[at]] else ", with another effort"
        cause = (
            f"the id {quote(history.words(index)[at] or '')} is a duplicate of row "
            f"{table.rows[int(rows[first[at]])]}{other}. Correct it, or keep the first row of each "
            f"with one_row_per = {quote(history.name(index))}."
        )
        raise table.error(int(rows[at]), index, cause)


def _set_aside(history: History, first: NDArray, what: str, how: str) -> None:
    """Keep the rows that are their own `first`."""
    repeats = first != np.arange(len(first))
    if repeats.any():
        numbers = listed(history.reader.table.rows[row] for row in history.rows[repeats])
        history.rows = history.rows[~repeats]
        history.notes.append(
            f"Set aside {counted(repeats.sum(), 'row')} repeating an earlier {what} (row {numbers})"
            f", which leaves {len(history.rows):,}.{how}"
        )


def _first_with_same(history: History, index: int) -> NDArray:
    """The position of the first row with each row's value. Rows without one repeat nothing."""
    seen: dict[str, int] = {}
    words = enumerate(history.words(index))
    return np.array([seen.setdefault(caseless(w), at) if w else at for at, w in words], np.intp)


def _first_equal(history: History, columns: list[int]) -> NDArray:
    """The position of the first row that equals each row in these columns."""
    rows, seen = history.rows.tolist(), {}
    cells = (map(history.reader.table.columns[i].__getitem__, rows) for i in columns)
    return np.array([seen.setdefault(row, at) for at, row in enumerate(zip(*cells, strict=True))])


def _originals(history: History) -> NDArray:
    """For each row the position of the one that it was copied from, or its own.

    Small tickets are often equal in every column, so being equal does not make a row a copy.
    """
    effort, own = history.effort(), np.arange(len(history.rows))
    if len(np.unique(effort)) == len(effort):
        return own
    others = [i for i in range(len(history.reader.table.names)) if i != history.target]
    first = _first_equal(history, [history.target, *others])
    if (distinct := first == own).all():
        return _renumbered(history, others)
    counts = np.bincount(first)[first]
    has_key = any(_hardly_ever_tie(_first_equal(history, [i])[distinct]) for i in others)
    is_varied = has_key and _hardly_ever_tie(effort[distinct])
    if not has_key and len(np.unique(effort)) < _FEWEST_VALUES and np.ptp(counts) <= 1:
        return own  # a rota of routine tasks
    pasted = int(np.gcd.reduce(counts))
    if pasted > 1 and (is_varied or (pasted <= _MOST_COPIES and distinct.sum() >= 10)):
        return np.where(_occurrence(first) < counts // pasted, own, first)
    is_copy = _in_runs(first)
    values, projects = np.unique(effort[distinct], return_counts=True)
    # Where different projects share efforts far more often, a few equal rows are chance too.
    if is_varied and 2 * (~distinct).sum() > (projects - 1).sum():
        is_telling = ~is_round(values) | (distinct.mean() < 0.75)
        is_copy |= np.isin(effort, values[is_telling & (projects <= 2)])
    most = max(_MOST_COPIES, np.median(counts) if is_varied else 0)
    return np.where(is_copy & (counts <= most), first, own)


def _renumbered(history: History, columns: list[int]) -> NDArray:
    """A second export may number the same projects afresh, or be tagged with its source."""
    effort, own = history.effort(), np.arange(len(history.rows))
    if len(np.unique(effort)) < len(effort) / 5:
        return own
    amounts = [
        i
        for i in columns
        if history.reader[i].kind == "number"
        and not (suggests(history.name(i), "id") or (np.diff(history.values(i)) >= 0).all())
    ]
    first = _first_equal(history, [history.target, *amounts]) if amounts else own
    is_copy = _in_runs(first) & (np.bincount(first)[first] <= _MOST_COPIES)
    return np.where(is_copy & _hardly_ever_tie(effort[first == own]), first, own)


def _hardly_ever_tie(values: NDArray) -> bool:
    return len(np.unique(values)) >= max(_FEWEST_VALUES, 0.7 * len(values))


def _occurrence(first: NDArray) -> NDArray:
    """How many equal rows come before each row."""
    order = np.argsort(first, kind="stable")
    return (np.arange(len(first)) - np.searchsorted(first[order], first[order]))[np.argsort(order)]


def _in_runs(first: NDArray) -> NDArray:
    """The rows in a long run that repeats earlier rows in their order, or in reverse."""
    repeats = first != np.arange(len(first))
    follows = repeats[1:] & repeats[:-1] & (np.abs(np.diff(first)) == 1)
    follows[1:] &= ~follows[:-1] | (first[2:] != first[:-2])  # not to and fro
    run = np.concatenate([[0], np.cumsum(~follows)])
    return np.bincount(run)[run] >= _RUN
