"""Which rows of a history count as finished projects, and what each is called."""

import numpy as np

from ...messages import counted, listed
from ..clean.columns import Reader, Rows
from ..clean.totals import refuse_totals
from ..dataset import DataError
from ..read.table import Merged
from ..spelling import quote
from .roles import History


def keep_finished(history: History) -> None:
    table, target, tasks = history.reader.table, history.target, history.tasks
    if not (tasks and tasks.tracker):  # there, a row of totals has no status
        refuse_totals(history.reader, history.rows, target)
    if tasks:
        history.rows, note = tasks.past(history.rows, table.names[target])
        history.notes.append(note)
    rows, effort = history.rows, history.effort()
    if history.tracker:  # which writes 0 for a blank
        effort = np.where(effort == 0, np.nan, effort)
    for row, value in zip(rows.tolist(), effort.tolist(), strict=True):
        if value <= 0:
            cause = (
                f"the effort is {value:g}, and must be above zero. "
                "Correct it, or leave the cell empty if the project has none yet."
            )
            raise table.error(row, target, cause)
        if isinstance(table.columns[target][row], Merged):
            cause = "the effort is merged with the row above. Give each project one row."
            raise table.error(row, target, cause)
    unfinished = [table.rows[row] for row in rows[np.isnan(effort)]]
    if len(unfinished) == len(rows):
        raise DataError(f"{table.place}: no row has a value in {quote(table.names[target])}.")
    if unfinished:
        count = counted(len(unfinished), "row")
        history.notes.append(f"Set aside {count} with no effort yet: row {listed(unfinished)}.")
    history.rows = rows[~np.isnan(effort)]


def labels(reader: Reader, rows: Rows, index: int | None) -> tuple[str, ...]:
    words = [None] * len(rows) if index is None else reader.words(index, rows)
    numbers = (reader.table.rows[row] for row in rows)
    return tuple(word or f"row {number}" for word, number in zip(words, numbers, strict=True))
