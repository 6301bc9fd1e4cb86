"""Which rows of a history count: the finished projects, each of them once."""

import numpy as np

from ...messages import counted, listed
from ..clean.columns import Reader, Rows, category_codes
from ..clean.totals import refuse_totals
from ..dataset import DataError
from ..read.table import Merged
from ..spelling import quote
from .roles import History


def keep_finished(history: History) -> None:
    table, rows, target = history.reader.table, history.rows, history.target
    refuse_totals(history.reader, rows, target)
    effort = history.effort()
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


def keep_one_row_per_project(history: History) -> None:
    """Left in, a repeated project would be among the training rows for its own estimate."""
    source = history.source
    key = history.find(source.one_row_per)
    if key is None and history.id is None:
        ids = (i for i in history.ids if i not in history.find_all(source.drop))
        key = next((i for i in ids if repeats_projects(history, i)), None)
    if key is not None and len(kept := first_of_each(history, key)) < len(history.rows):
        name, count = quote(history.name(key)), counted(len(history.rows) - len(kept), "row")
        note = f"Set aside {count} repeating an earlier {name}, which leaves {len(kept):,}."
        if not source.one_row_per:
            note += " The repeated rows have the same effort, so they count as one project; "
            note += f"drop = [{name}] keeps them all."
        history.notes.append(note)
        history.rows = kept
    if history.id is not None:
        _refuse_repeated_ids(history, history.id)


def first_of_each(history: History, index: int) -> Rows:
    """The first row of each value of a column. Rows without a value repeat nothing."""
    _, codes = category_codes(history.words(index))
    return history.rows[np.sort(np.unique(codes, return_index=True, equal_nan=False)[1])]


def repeats_projects(history: History, index: int) -> bool:
    """Whether the rows that share a value of this column also share their effort."""
    _, codes = category_codes(history.words(index))
    order = np.argsort(codes, kind="stable")
    same = np.diff(codes[order]) == 0
    return bool(same.any() and np.mean(np.diff(history.effort()[order])[same] == 0) >= 0.9)


def _refuse_repeated_ids(history: History, index: int) -> None:
    table, seen = history.reader.table, {}
    for row, word in zip(history.rows.tolist(), history.words(index), strict=True):
        if word and (first := seen.setdefault(word.casefold(), row)) != row:
            cause = (
                f"the id {quote(word)} is a duplicate of row {table.rows[first]}. Correct it, or "
                f"keep the first row of each with one_row_per = {quote(table.names[index])}."
            )
            raise table.error(row, index, cause)


def labels(reader: Reader, rows: Rows, index: int | None) -> tuple[str, ...]:
    words = [None] * len(rows) if index is None else reader.words(index, rows)
    numbers = (reader.table.rows[row] for row in rows)
    return tuple(word or f"row {number}" for word, number in zip(words, numbers, strict=True))
