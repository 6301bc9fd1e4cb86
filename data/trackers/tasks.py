"""The rows of a log of tasks: those to learn from, and those to estimate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...messages import counted, listed
from ..clean.columns import Reader, Rows
from ..dataset import DataError
from ..names import suggests
from ..spelling import quote
from .parents import Habits, containers, repeated_in_sums
from .progress import Mask, progress_of
from .tracker import Tracker, present, recognise


@dataclass(frozen=True)
class Tasks:
    """Each mask covers the whole table. A row that is in none was abandoned, or repeats others."""

    reader: Reader
    tracker: Tracker | None
    status: int  # the column that tells how far each task has got
    logged: Mask
    finished: Mask
    open: Mask
    containers: Mask  # open parents, whose work is that of their children
    habits: Habits
    is_plain: bool  # whether some row is open by more than the lack of a known word

    def statuses(self, rows: Rows) -> str:
        """Such as: "Status" is To Do, In Progress."""
        name = quote(self.reader.table.names[self.status])
        if self.reader.kind(self.status) != "text":
            return f"by {name}"
        words = dict.fromkeys(word or "blank" for word in self.reader.words(self.status, rows))
        return f"{name} is {listed(words, 8)}"

    def past(self, rows: Rows, target: str) -> tuple[Rows, str]:
        """The finished tasks with logged time, and a note on the others."""
        place, finished = self.reader.table.place, rows[self.finished[rows]]
        if not len(finished):
            raise DataError(
                f"{place} has no finished work to learn from ({self.statuses(rows)}). Export "
                "finished tasks too, or name the statuses that mean finished with `done`."
            )
        if not self.logged[finished].any():
            advice = self.tracker.advice if self.tracker else "Record the time that tasks take"
            raise DataError(
                f"{place} has no logged time: {quote(target)} is empty or zero in all "
                f"{counted(len(finished), 'finished task')}. {advice}, or name another column, "
                "such as story points, with `target`."
            )
        others = rows[~self.finished[rows]]
        unlogged = finished[~self.logged[finished]]
        parts = {
            f"not finished ({self.statuses(others)})": others,
            "finished with no time logged": unlogged,
        }
        counts = [f"{len(some):,} {what}" for what, some in parts.items() if len(some)]
        kept = finished[self.logged[finished]]
        note = f"Learning from {counted(len(kept), 'finished task')}; set aside "
        advice = "" if self.tracker else " `done` names the statuses that mean finished."
        return kept, f"{note}{' and '.join(counts)}.{advice}" if counts else ""

    def backlog(self, rows: Rows, key: int | None) -> tuple[Rows, str]:
        """The open tasks, each of them once by its `key`, and a note on them."""
        items = rows[self.open[rows]]
        if key is not None:  # exports that were pasted together may overlap
            seen = set(self.reader.cells(key, np.flatnonzero(self.finished))) - {""}
            latest = dict(zip(keys := self.reader.cells(key, items), items.tolist(), strict=True))
            pairs = zip(keys, items.tolist(), strict=True)
            items = items[[not k or (k not in seen and latest[k] == row) for k, row in pairs]]
        note = f"Estimating {counted(len(items), 'open task')}"
        if begun := int(self.logged[items].sum()):
            note += f" in full, {begun:,} of them with time logged already"
        if parents := int(self.containers[rows].sum()):
            note += f", but not {counted(parents, 'parent')} whose time is logged on children"
        return items, f"{note}."


def sort_tasks(
    reader: Reader, target: str, done: Sequence[str], past: Tasks | None = None
) -> Tasks | None:
    """None if the table does not say which tasks are finished, or the target is story points."""
    table, tracker = reader.table, recognise(reader.table)
    if suggests(target, "story points"):
        return None
    index = table.find(target) if table.matches(target) else None
    logged = np.zeros(len(table.rows), bool)
    if index is not None:
        column = reader.numbers(index)
        logged = np.nan_to_num(column.values) != 0
        logged[list(column.faults)] = True  # refused later, if the row is used
    if not (progress := progress_of(reader, tracker, logged, done)):
        return None
    finished, is_open, parents = progress.finished, progress.open, np.zeros(len(logged), bool)
    habits = past.habits if past else {}
    if tracker:
        is_item = _is_item(reader, tracker)
        finished, is_open = finished & is_item, is_open & is_item
        parents, habits = containers(reader, tracker, finished, logged, habits)
        if index in present(table, tracker.summed):
            repeated = repeated_in_sums(reader, tracker)
            finished, parents = finished & ~repeated, parents | repeated
    return Tasks(
        reader,
        tracker,
        progress.column,
        logged,
        finished,
        is_open & ~parents,
        is_open & parents,
        habits,
        progress.is_plain,
    )


def _is_item(reader: Reader, tracker: Tracker) -> Mask:
    """A row of totals has no key, status or type."""
    table = reader.table
    marks = [
        table.columns[i] for i in present(table, (*tracker.id, *tracker.status, *tracker.type))
    ]
    return np.array([any(cells) for cells in zip(*marks, strict=True)], dtype=bool)
