"""A history while it is being read: the rows that count, and what each column is for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..clean.columns import Reader, Rows
from ..dataset import DataError, Source
from ..read.table import filled
from ..spelling import quote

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
    ordinal: set[int] = field(default_factory=set)
    category: set[int] = field(default_factory=set)
    coded: set[int] = field(default_factory=set)  # categories only by their names
    ids: list[int] = field(default_factory=list)  # found, not declared
    optimistic: dict[int, str] = field(default_factory=dict)  # until `accept` names it
    unused: dict[int, str] = field(default_factory=dict)  # until `features` or `accept` names it
    unusable: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def find(self, name: str | None) -> int | None:
        return self.reader.table.find(name) if name else None

    def find_all(self, names: Iterable[str | None] | None) -> set[int]:
        return {self.reader.table.find(name) for name in names or () if name}

    def name(self, index: int) -> str:
        return self.reader.table.names[index] or f"column {index + 1}"

    def words(self, index: int) -> list[str | None]:
        return self.reader.words(index, self.rows)

    def values(self, index: int) -> NDArray[np.float64]:
        return self.reader[index].values[self.rows]

    def effort(self) -> NDArray[np.float64]:
        return self.reader.checked(self.target, self.rows, self.reader.numbers(self.target))


def choose_features(history: History) -> tuple[list[int], dict[int, str]]:
    """The columns that the study's options make features, and why each other one is not."""
    source, table = history.source, history.reader.table
    named, dropped, accepted = map(history.find_all, (source.features, source.drop, source.accept))
    if history.target in named | accepted:
        raise DataError(
            f"{table.place}: {quote(history.name(history.target))} is the target, so it cannot be "
            "a feature too. Remove it from `features` and `accept`."
        )
    accepts_all = source.columns == "published" and source.is_public
    chosen, left_out = [], {}
    for index, name in enumerate(table.names):
        if index == history.target or not (name or filled(table.columns[index])):
            continue
        if index in dropped:
            left_out[index] = DROPPED
        elif source.features is not None and index not in named:
            role = history.optimistic.get(index) or history.unused.get(index)
            left_out[index] = role or "not among the study's features"
        elif index in history.optimistic and not (index in accepted or accepts_all):
            left_out[index] = history.optimistic[index]
        elif index in history.unusable:
            left_out[index] = history.unusable[index]
        elif index in history.unused and index not in named | accepted:
            left_out[index] = history.unused[index]
        elif source.categories == "codes" and history.reader[index].kind == "text":
            left_out[index] = "a category in words"
        else:
            table.find(name)  # refuses two features of one name
            chosen.append(index)
    return chosen, left_out
