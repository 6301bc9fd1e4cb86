"""What each column of a user's history holds: an id, a date, a category or a quantity."""

from collections import Counter

import numpy as np

from ...messages import listed
from ..clean.columns import Reader
from ..clean.ratings import multipliers, off_scale
from ..leaks.evidence import median
from ..names import suggests
from ..spelling import quote
from .roles import DATE, LATE, History
from .rows import first_of_each, repeats_projects

_MOST_LEVELS = 250
_LABELS = "text that differs in nearly every row"


def infer_roles(history: History) -> None:
    reader = history.reader
    declared = history.find_all(history.source.categorical)
    for index, name in enumerate(reader.table.names):
        if index == history.target:
            continue
        if index == history.id:
            history.unusable[index] = "the id"
        elif np.isnan(history.values(index)).all() and not any(history.words(index)):
            history.unusable[index] = "empty"
        elif not name:
            history.unusable[index] = "no name"
        elif index == history.finished:
            history.optimistic[index] = LATE
        elif _is_date(reader, index, index == history.started):
            history.unused[index] = DATE
        elif index in declared:
            continue
        elif _is_id(history, index):
            history.optimistic[index] = "an id"
            history.ids.append(index)
        elif reader[index].kind == "text" or _is_coded(history, index):
            _infer_category(history, index)
        elif multipliers(name) and 0.5 < median(history.values(index)) < 2:
            history.ordinal.add(index)  # as the same ratings in words would be
        elif reader[index].kind == "number" and index in reader.table.nominal:
            history.category.add(index)


def label_column(history: History) -> int | None:
    """The first id that never repeats, or else a column of names."""
    unique = (i for i in history.ids if len(first_of_each(history, i)) == len(history.rows))
    return next(unique, next((i for i, why in history.unused.items() if why == _LABELS), None))


def _is_date(reader: Reader, index: int, is_declared: bool) -> bool:
    """A spreadsheet's serial numbers pass for dates only where the name or the study says so."""
    name = reader.table.names[index]
    is_amount = any(suggests(name, hint) for hint in ("size", "effort", "cost"))  # Delivered LOC
    is_named = suggests(name, "date") and (is_declared or "date" in name.lower() or not is_amount)
    if reader[index].kind == "number" and is_named:
        column = reader.dates(index)
        return column.kind == "date" and not column.faults
    return (reader.dates(index) if is_declared else reader[index]).kind == "date"


def _is_coded(history: History, index: int) -> bool:
    name = history.name(index)
    is_whole = history.reader[index].kind == "number" and not (history.values(index) % 1 > 0).any()
    return is_whole and (suggests(name, "code") or suggests(name, "id"))


def _is_id(history: History, index: int) -> bool:
    name, column = history.name(index), history.reader[index]
    if suggests(name, "id") and not (history.values(index) % 1 > 0).any():
        words = [word for word in history.words(index) if word]
        return len(set(words)) >= 0.8 * len(words) or repeats_projects(history, index)
    if column.kind != "number" or suggests(name, "size") or suggests(name, "year"):
        return False
    # A running number, whatever the order of the rows. Rows that are set aside have theirs too.
    known = column.values[~np.isnan(column.values)]
    if len(known) < 5 or (known % 1).any():
        return False
    if len(known) < 10:
        return bool((np.diff(known) == 1).all())
    has_gaps = (np.diff(known) > 0).all() and known[-1] < 1.5 * known[0]  # as invoice numbers do
    return bool(has_gaps or np.mean(np.diff(np.sort(known)) == 1) >= 0.9)


def _infer_category(history: History, index: int) -> None:
    words = history.words(index)
    if reason := _why_no_category(words):
        history.unused[index] = reason
    elif odd := off_scale(words):
        history.notes.append(
            f"{quote(history.name(index))} is read as a category, not as ratings or as yes and no, "
            f"because it also holds {listed(map(quote, odd))}."
        )
    if history.reader[index].kind == "number":
        history.coded.add(index)
        history.category.add(index)


def _why_no_category(words: list[str | None]) -> str | None:
    counts = Counter(word.casefold() for word in words if word)
    levels, filled = len(counts), counts.total()
    if levels < 2:
        return "the same in every row" if filled == len(words) else "one value at most"
    if sum(map(len, counts)) > 40 * levels and levels > 0.3 * filled:
        return "free text"
    if levels > (0.5 if levels > 20 else 0.8) * filled:
        return _LABELS
    return f"text with {levels:,} different values" if levels > _MOST_LEVELS else None
