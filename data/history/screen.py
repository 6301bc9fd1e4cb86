"""Screens a user's columns for those that come after the work, or from its effort.

A formula convicts a column. A name, or following effort too closely, only makes it suspected.
"""

import numpy as np

from ..clean.columns import Rows
from ..leaks.classes import classes_of_effort, is_classes_of
from ..leaks.closeness import too_close
from ..leaks.evidence import Floats, correlations, is_round
from ..leaks.guard import find_leaks
from ..leaks.late_names import is_plan, named_as_late
from ..names import suggests
from ..spelling import quote
from .roles import History

_ROWS = 1000  # of a longer table, this many evenly spaced rows are tested
_MOST_CLASSES = 12  # of a category in words


def screen(history: History) -> None:
    """Columns that the study drops are searched too: a rate is found only beside its size."""
    reader = history.reader
    skipped = {*history.optimistic, *history.unusable, history.target}
    columns = [i for i in range(len(reader.table.names)) if i not in skipped]
    usable = [i for i in columns if i not in history.unused and i not in history.texts]
    numeric = [i for i in usable if reader[i].kind == "number" and i not in history.coded]

    x, effort = _sample(history, numeric, history.rows)
    _convict(history, numeric, x, effort)
    if history.source.where and len(history.rows) < 100:  # so few may hide what the file shows
        finished = np.flatnonzero(reader.numbers(history.target).values > 0)
        _convict(history, numeric, *_sample(history, numeric, finished))
    _find_classes(history, [i for i in usable if i not in history.optimistic])

    target = history.name(history.target)
    with np.errstate(all="ignore"):
        grows = dict(zip(numeric, correlations(np.log1p(x), np.log(effort)) > 0.4, strict=True))
    free = [at for at, i in enumerate(numeric) if i not in history.optimistic]
    names = [history.name(numeric[at]) for at in free]
    for at, how in too_close(names, x[:, free], effort, target).items():
        history.suspected[numeric[free[at]]] = how
    for index in (*usable, *history.texts):
        values = np.nan_to_num(history.values(index))
        is_amount = index in grows and not np.isin(values, (0, 1)).all()
        what = named_as_late(history.name(index), target, is_amount, grows.get(index, False))
        if what and index != history.expert and index not in history.early:
            history.suspected[index] = f"named as {what}"


def _spaced(count: int) -> Rows:
    return np.linspace(0, count - 1, min(count, _ROWS)).astype(np.intp)


def _sample(history: History, columns: list[int], rows: Rows) -> tuple[Floats, Floats]:
    rows = rows[_spaced(len(rows))]
    effort = history.reader.numbers(history.target).values[rows]
    x = np.empty((len(rows), len(columns)))
    for at, index in enumerate(columns):
        values, name = history.reader[index].values[rows], history.name(index)
        x[:, at] = np.where(np.abs(values) < 1e100, values, np.nan)
        if index == history.expert or is_plan(name) or suggests(name, "size"):
            x[_booked_as_estimated(x[:, at], effort), at] = np.nan
    return x, effort


@np.errstate(all="ignore")
def _booked_as_estimated(values: Floats, effort: Floats) -> np.ndarray:
    """The rows where the team booked just what it had estimated, such as 8 hours.

    There effort was copied from the estimate, not the other way round, so they are no evidence.
    An odd value that matches, such as 13.7, still is; and so is a column that never differs.
    """
    known = values > 0
    ratio = np.where(known, np.round(np.log(effort / values), 9), np.nan)
    ratios, counts = np.unique(ratio[known], return_counts=True)
    if not 0.3 * known.sum() < counts.max(initial=0) < 0.98 * known.sum():
        return np.zeros(len(values), bool)
    matched = np.isin(ratio, ratios[(counts == counts.max()) | (counts > 2)])  # or twice that
    distinct, repeats = np.unique(values[matched], return_counts=True)
    return matched & np.isin(values, distinct[is_round(distinct) | (repeats > 2)])


def _convict(history: History, columns: list[int], x: Floats, effort: Floats) -> None:
    names = [history.name(i) for i in columns]
    plans = [at for at, i in enumerate(columns) if i == history.expert or is_plan(names[at])]
    for at, why in find_leaks(names, x, effort, history.name(history.target), plans).items():
        history.optimistic.setdefault(columns[at], f"leaks effort: {why}")


def _find_classes(history: History, columns: list[int]) -> None:
    sample = _spaced(len(history.rows))
    effort = history.effort()[sample]
    what = f"{quote(history.name(history.target))} ranked, rounded or cut into classes"
    plans = [i for i in columns if i == history.expert or is_plan(history.name(i))]
    for index in columns:
        is_ordered = history.reader[index].kind in ("number", "scale")
        if index in plans or not (is_ordered or len(history.codes(index)[0]) <= _MOST_CLASSES):
            continue
        codes = (history.values(index) if is_ordered else history.codes(index)[1])[sample]
        verdict = classes_of_effort(history.name(index), codes, effort, len(columns), is_ordered)
        if not verdict or any(is_classes_of(codes, history.values(i)[sample]) for i in plans):
            continue
        if verdict == "certain":
            history.optimistic[index] = f"leaks effort: {what}"
        else:
            history.suspected[index] = f"looks like {what}"
