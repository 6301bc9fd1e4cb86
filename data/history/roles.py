"""A history while it is being read: the rows that count, and what each column is for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..clean.columns import Reader, Rows, category_codes
from ..dataset import DataError, Source
from ..read.table import filled
from ..spelling import quote
from ..trackers.tasks import Tasks
from ..trackers.tracker import Tracker

DATE = "a date"
DROPPED = "named in `drop`"
LATE = "known only once the project has ended"


@dataclass
class History:
    """Columns are given by position. Each dictionary holds the reason for leaving one out."""

    source: Source
    reader: Reader
    rows: Rows
    target: int
    id: int | None = None
    started: int | None = None
    finished: int | None = None
    expert: int | None = None  # declared, not found
    texts: set[int] = field(default_factory=set)
    ordinal: set[int] = field(default_factory=set)
    category: set[int] = field(default_factory=set)
    coded: set[int] = field(default_factory=set)  # categories only by their names
    ids: list[int] = field(default_factory=list)  # found, not declared
    optimistic: dict[int, str] = field(default_factory=dict)  # until `accept` names it
    suspected: dict[int, str] = field(default_factory=dict)  # until the study names it in any way
    unused: dict[int, str] = field(default_factory=dict)  # likewise, but not for being late
    unusable: dict[int, str] = field(default_factory=dict)
    early: set[int] = field(default_factory=set)  # known before the work, whatever their names
    tracker: Tracker | None = None
    tasks: Tasks | None = None
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # fields of the dataset, such as `credit`
    _cache: dict[tuple[str, int], tuple[Rows, Any]] = field(default_factory=dict)

    def find(self, name: str | None) -> int | None:
        return self.reader.table.find(name) if name else None

    def find_all(self, names: Iterable[str | None] | None) -> set[int]:
        """A column of several values stands for the columns that it was split into as well."""
        found = {self.reader.table.find(name) for name in names or () if name}
        return found | {i for i, whole in self.reader.member_of.items() if whole in found}

    def name(self, index: int) -> str:
        return self.reader.table.names[index] or f"column {index + 1}"

    def words(self, index: int) -> list[str | None]:
        return self._cached("words", index, lambda: self.reader.words(index, self.rows))

    def codes(self, index: int) -> tuple[tuple[str, ...], NDArray[np.float64]]:
        """The column's levels as a category, and each row's position among them."""
        return self._cached("codes", index, lambda: category_codes(self.words(index)))

    def variety(self, index: int) -> float:
        """The number of different values, as a share of the filled cells."""
        words = [word.casefold() for word in self.words(index) if word]
        return len(set(words)) / max(len(words), 1)

    def _cached(self, what: str, index: int, compute: Callable[[], Any]) -> Any:
        rows, value = self._cache.get((what, index), (None, None))
        if rows is not self.rows:
            self._cache[what, index] = self.rows, (value := compute())
        return value

    def spaced_rows(self, most: int) -> Rows:
        return self.rows[:: len(self.rows) // most + 1]

    def values(self, index: int) -> NDArray[np.float64]:
        return self.reader[index].values[self.rows]

    def effort(self) -> NDArray[np.float64]:
        return self.reader.checked(self.target, self.rows, self.reader.numbers(self.target))


def choose_columns(history: History) -> tuple[list[int], dict[int, str]]:
    """The columns that the study's options make features or text, and why each other one is not."""
    source, table = history.source, history.reader.table
    named, texts, known, dropped, accepted = map(
        history.find_all, (source.features, source.text, source.known, source.drop, source.accept)
    )
    group = history.find(source.group)
    if history.target in {*named, *texts, *known, *accepted, history.find(source.expert), group}:
        raise DataError(
            f"{table.place}: {quote(history.name(history.target))} is the target, so it cannot "
            "have another role too. Name it only in `target`."
        )
    vouched_for = {*named, *texts, *known, *accepted}
    accepts_all = source.columns == "published" and source.is_public
    chosen, left_out = [], {}
    for index, name in enumerate(table.names):
        is_split = index in history.reader.member_of.values()
        if index == history.target or is_split or not (name or filled(table.columns[index])):
            continue
        is_text = index in history.texts
        if index == group:
            left_out[index] = "the column that validation goes by"
        elif index in dropped:
            left_out[index] = DROPPED
        elif source.features is not None and index not in named and index not in texts:
            role = history.optimistic.get(index) or history.unused.get(index)
            left_out[index] = role or "not among the study's features"
        elif index in history.optimistic and not (index in accepted or accepts_all):
            left_out[index] = history.optimistic[index]
        elif index in history.unusable:
            left_out[index] = history.unusable[index]
        elif index in history.unused and index not in vouched_for:
            left_out[index] = history.unused[index]
        elif index in history.suspected and index not in vouched_for:
            left_out[index] = history.suspected[index]
        elif is_text and source.text is not None and index not in texts | named:
            left_out[index] = "free text that `text` does not name"
        elif (
            source.categories == "codes"
            and history.reader[index].kind == "text"
            and index not in texts
        ):
            left_out[index] = "free text" if is_text else "a category in words"
        else:
            table.find(name)  # refuses two features of one name
            chosen.append(index)
    return chosen, left_out
