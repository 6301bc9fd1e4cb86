"""What each column of a user's history holds: an id, a date, text, a category or a quantity."""

import numpy as np

from ...messages import listed
from ..clean.columns import Reader
from ..clean.lists import common_members
from ..clean.ratings import multipliers, off_scale
from ..leaks.evidence import median
from ..names import suggests
from ..spelling import quote
from .prose import is_prose
from .repeats import repeats_projects
from .roles import DATE, LATE, History

_MOST_LEVELS = 250
_MOST_GROUPS = 2_000  # people, teams and components, which say much about a task
_LABELS = "text that differs in nearly every row"


def infer_roles(history: History) -> None:
    reader = history.reader
    declared = history.find_all(history.source.categorical)
    history.texts |= history.find_all(history.source.text)
    for index, name in enumerate(reader.table.names):
        if index == history.target or index in history.texts or index in history.unusable:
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
        elif index in declared or index == history.expert:
            continue
        elif is_prose(history, index):
            history.texts.add(index)
        elif _is_id(history, index):
            history.optimistic[index] = "an id"
            history.ids.append(index)
        elif reader[index].kind == "text" or _is_coded(history, index):
            _infer_category(history, index)
        elif multipliers(name) and 0.5 < median(history.values(index)) < 2:
            history.ordinal.add(index)  # as the same ratings in words would be
        elif reader[index].kind == "number" and index in reader.table.nominal:
            history.category.add(index)


def split_lists(history: History) -> None:
    """A column of several values gives a column of yes and no for each common value."""
    reader = history.reader
    named = (history.source.group or "", *(history.source.text or ()), *history.source.drop)
    skipped = {index for name in named for index in reader.table.matches(name)}
    skipped |= {history.id, *history.texts, *history.unusable}
    for index in range(len(reader.table.names)):
        if index not in skipped and reader.kind(index) == "list":
            history.unusable[index] = "several values that hardly repeat"
            reader.add_members(index, common_members(reader.members(index, history.rows)))


def label_column(history: History) -> int | None:
    """The first id that never repeats, or else a column of names."""
    unique = (i for i in history.ids if history.variety(i) == 1)
    return next(unique, next((i for i, why in history.unused.items() if why == _LABELS), None))


def _is_date(reader: Reader, index: int, is_declared: bool) -> bool:
    """A spreadsheet's serial numbers pass for dates only where the name or the study says so."""
    name = reader.table.names[index]
    is_amount = suggests(name, "size", "effort", "cost")  # Delivered LOC
    is_named = suggests(name, "date") and (is_declared or "date" in name.lower() or not is_amount)
    if reader[index].kind == "number" and is_named:
        column = reader.dates(index)
        return column.kind == "date" and not column.faults
    return (reader.dates(index) if is_declared else reader[index]).kind == "date"


def _is_coded(history: History, index: int) -> bool:
    """Whether whole numbers stand for people, teams or kinds."""
    name, values = history.name(index), history.values(index)
    if history.reader[index].kind != "number" or (values % 1 > 0).any():
        return False
    # "Team" may hold its size, but not if all teams are numbered 101 to 108.
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    is_numbered = suggests(name, "group") and 100 <= low < high < 1.5 * low
    return bool(is_numbered) or suggests(name, "code", "id")


def _is_id(history: History, index: int) -> bool:
    name, column = history.name(index), history.reader[index]
    if suggests(name, "id") and not (history.values(index) % 1 > 0).any():
        return history.variety(index) >= 0.8 or repeats_projects(history, index)
    if column.kind != "number" or suggests(name, "size", "year"):
        return False
    # Unfinished rows have their numbers too, but copies that were set aside repeat them.
    return _runs(column.values) or (len(history.rows) >= 10 and _runs(history.values(index)))


def _runs(values: np.ndarray) -> bool:
    """Whether this is a running number, whatever the order of the rows."""
    known = values[~np.isnan(values)]
    if len(known) < 5 or (known % 1).any():
        return False
    if len(known) < 10:
        return bool((np.diff(known) == 1).all())
    has_gaps = (np.diff(known) > 0).all() and known[-1] < 1.5 * known[0]  # as invoice numbers do
    return bool(has_gaps or np.mean(np.diff(np.sort(known)) == 1) >= 0.9)


def _infer_category(history: History, index: int) -> None:
    if reason := _why_no_category(history, index):
        history.unused[index] = reason
    elif odd := off_scale(history.words(index)):
        history.notes.append(
            f"{quote(history.name(index))} is read as a category, not as ratings or as yes and no, "
            f"because it also holds {listed(map(quote, odd))}."
        )
    if history.reader[index].kind == "number":
        history.coded.add(index)
        history.category.add(index)


def _why_no_category(history: History, index: int) -> str | None:
    levels, codes = history.codes(index)
    count, is_group = len(levels), suggests(history.name(index), "group")
    if count < 2:
        return "one value at most" if np.isnan(codes).any() else "the same in every row"
    if history.variety(index) > (0.5 if count > 20 else 0.8):
        return _LABELS
    too_many = count > (_MOST_GROUPS if is_group else _MOST_LEVELS)
    return f"text with {count:,} different values" if too_many else None
