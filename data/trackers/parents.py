"""Parents, such as epics and stories with sub-tasks, whose work is their children's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..clean.columns import Reader
from ..spelling import loose
from .progress import Mask
from .tracker import Tracker, first, present

Habits = dict[str, bool]  # for each kind of parent, whether the team logs time on it


def parent_rows(reader: Reader, tracker: Tracker) -> NDArray[np.intp]:
    """The row of each row's parent, or -1 if it has none in the table."""
    table, rows = reader.table, np.arange(len(reader.table.rows))
    parents = np.full(len(rows), -1)
    columns = present(table, tracker.parent)
    keys = [*present(table, tracker.id)[:1], *present(table, tracker.other_ids)] if columns else []
    row_of: dict[str, int] = {}
    for index in keys:
        row_of.update(zip(reader.cells(index, rows), range(len(rows)), strict=True))
    row_of.pop("", None)
    for index in reversed(columns):
        named = reader.cells(index, rows)
        # Redmine may write "Task #12: its subject".
        keys = {name: name.partition("#")[2].partition(":")[0] or name for name in set(named)}
        found = np.array([row_of.get(keys[name], -1) for name in named], dtype=np.intp)
        parents = np.where((found >= 0) & (found != rows), found, parents)
    return parents


def repeated_in_sums(reader: Reader, tracker: Tracker) -> Mask:
    """The rows to leave out so that sums over children count each hour once."""
    if present(reader.table, tracker.parent):
        return np.isin(np.arange(len(reader.table.rows)), parent_rows(reader, tracker))
    return _of_type(reader, tracker, ["Sub-task"])


def containers(
    reader: Reader, tracker: Tracker, finished: Mask, logged: Mask, habits: Habits
) -> tuple[Mask, Habits]:
    """The parents on which no time of their own is to be expected, and the team's habits.

    `habits` are those of another export, for a kind of parent of which none here is finished.
    """
    rows, parents = np.arange(len(finished)), parent_rows(reader, tracker)
    expert = first(reader.table, tracker.expert)
    estimated = np.zeros(len(rows), bool) if expert is None else reader.numbers(expert).values > 0
    is_epic = _of_type(reader, tracker, tracker.containers)
    found, habits = np.zeros(len(rows), bool), dict(habits)
    for kind, alike in {"epic": is_epic, "other": np.isin(rows, parents) & ~is_epic}.items():
        if (alike & finished).any():
            habits[kind] = bool(logged[alike & finished].mean() >= 0.5)
        if kind in habits:
            found |= alike & (not habits[kind])
        else:
            found |= alike & ~estimated & (is_epic | np.isin(rows, parents[estimated]))
    return found & ~logged, habits


def _of_type(reader: Reader, tracker: Tracker, types: Sequence[str]) -> Mask:
    rows, index = np.arange(len(reader.table.rows)), first(reader.table, tracker.type)
    cells = [""] * len(rows) if index is None else reader.cells(index, rows)
    wanted = set(map(loose, types))
    return np.array([loose(cell) in wanted for cell in cells], dtype=bool)


def lacks_children(reader: Reader, tracker: Tracker) -> bool:
    """Whether the table seems to have been exported without sub-tasks."""
    parents = parent_rows(reader, tracker)
    is_epic = _of_type(reader, tracker, tracker.containers)
    has_sub_tasks = _of_type(reader, tracker, ["Sub-task"]).any()
    return not has_sub_tasks and bool(is_epic[parents[parents >= 0]].all())
