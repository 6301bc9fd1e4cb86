"""What each column of a table holds: numbers, dates, ratings or words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dataset import DataError
from ..read.table import Cell, RawTable, as_text, filled
from ..spelling import caseless, quote, tidy
from . import dates, lists, numerals, units
from .column import Column, Kind, column_of
from .missing import is_missing, is_no_word, is_value
from .numbers import NumberReader
from .ratings import YES_NO, meaning, scale_for

Rows = NDArray[np.intp]


class Reader:
    """Reads a table's columns when they are asked for, with one decimal mark and date order."""

    def __init__(
        self,
        table: RawTable,
        decimal: str | None = None,
        date_order: str | None = None,
        hours_per_day: float = 8,
        *,
        computed: bool = False,
    ) -> None:
        if not (isinstance(hours_per_day, int | float) and 0 < hours_per_day <= 24):
            raise DataError(f"`hours_per_day` is {hours_per_day!r}; it must be above 0, up to 24.")
        self.table, self.decimal, self.date_order = table, decimal, date_order
        self._number_reader = NumberReader(table, decimal, hours_per_day, computed)
        self._columns: dict[int, Column] = {}
        self._numbers: dict[int, Column] = {}
        self.member_of: dict[int, int] = {}  # of the columns that `add_members` made
        self._kinds: dict[int, Kind] = {}
        self._dates: dict[int, tuple[Column, Column]] = {}

    def __getitem__(self, index: int) -> Column:
        if index not in self._columns:
            self._columns[index] = self._read(index)
        return self._columns[index]

    def checked(self, index: int, rows: Rows, column: Column | None = None) -> NDArray[np.float64]:
        """The values of these rows, none of which may be a fault."""
        column = column or self[index]
        for row in rows.tolist() if column.faults else ():
            if row in column.faults:
                raise self.table.error(row, index, column.faults[row])
        return column.values[rows]

    def cells(self, index: int, rows: Rows) -> list[str]:
        """The cells as they are written."""
        cells: list[Any] = list(map(self.table.columns[index].__getitem__, rows.tolist()))
        return cells if set(map(type, cells)) <= {str} else list(map(as_text, cells))

    def texts(self, index: int, rows: Rows) -> list[str]:
        """Free text, with "" where there is none."""
        return ["" if len(c) < 10 and is_no_word(c) else c for c in self.cells(index, rows)]

    def words(self, index: int, rows: Rows, levels: Sequence[str] = ()) -> list[str | None]:
        """The cells as text, with 3.0 and 3 spelled alike. `levels` are never missing."""
        chosen = self.cells(index, rows)
        is_gap = is_no_word if self[index].kind in ("text", "list") else is_missing
        declared = {*levels, *self.table.nominal.get(index, ())}
        spelled = {c: _word(c) if c in declared or not is_gap(c) else None for c in set(chosen)}
        known = {*spelled.values(), *levels}  # a full stop after one of these is a slip
        spelled |= {c: w[:-1] for c, w in spelled.items() if w and w[-1] == "." and w[:-1] in known}
        if levels and self.kind(index) == "list":  # where the past had one value a row
            known = set(map(caseless, levels))
            several = self.members(index, rows)
            return [
                min(words, key=lambda w: caseless(w) not in known, default=None)
                for words in several
            ]
        return list(map(spelled.__getitem__, chosen))

    def members(self, index: int, rows: Rows) -> list[tuple[str, ...]]:
        """Each row's words, in a column that may have several."""
        cells = [self.table.columns[index][row] for row in map(int, rows)]
        words = {cell: lists.members(cell) for cell in set(cells)}
        return [words[cell] for cell in cells]

    def add_members(self, index: int, words: Sequence[str]) -> None:
        """For each word, add a column that says whether a row has it among its values."""
        table, distinct = self.table, {}
        codes = np.array([distinct.setdefault(c, len(distinct)) for c in table.columns[index]], int)
        keys = [set(map(caseless, lists.members(cell))) for cell in distinct]
        for word in words:
            if (name := f"{table.names[index]}: {word}") not in table.names:
                key = caseless(word)
                has = np.array([key in own for own in keys], int)[codes]
                self.member_of[len(table.names)] = index
                self._columns[len(table.names)] = Column("scale", has.astype(float), scale=YES_NO)
                table.names.append(name)
                table.columns.append(np.array(["", "yes"], object)[has].tolist())

    def replace(self, index: int, cells: Sequence[Cell]) -> None:
        """Put other dates in a column."""
        self.table.columns[index] = cells
        self._columns.pop(index, None)
        self._dates.pop(index, None)

    def numbers(self, index: int) -> Column:
        """A column that has to hold numbers."""
        if index not in self._numbers:
            self._numbers[index] = self._number_reader.read(index)
        return self._numbers[index]

    def read_in(self, index: int, unit: str) -> bool:
        """From now on, give a column of working time in `unit`. False if it cannot be."""
        column = self._number_reader.converted(self.numbers(index), unit)
        if column:
            self._columns[index] = self._numbers[index] = column
        return bool(column)

    def dates(self, index: int, *, latest: bool = False) -> Column:
        """A column that has to hold dates. Years and other counts of time stay as they are.

        A cell such as 2024-02 gives its first moment, or with `latest` its last.
        """
        if index not in self._dates:
            self._dates[index] = self._read_dates(index)
        return self._dates[index][latest]

    def _read_dates(self, index: int) -> tuple[Column, Column]:
        if not (written := self._written_dates(index)):
            return self.numbers(index), self.numbers(index)
        orders = {self.date_order} if self.date_order else written.orders()
        if not orders and written.need_order():
            dated = (i for i in range(len(self.table.names)) if self.kind(i) == "date")
            others = {order for i in dated for order in dates.Dates(self.table.columns[i]).orders()}
            orders = others if len(others) == 1 else set()
        return written.columns(orders, is_order_given=bool(self.date_order))

    def _written_dates(self, index: int) -> "dates.Dates | None":
        """None for numbers that are no dates."""
        cells = self.table.columns[index]
        if self.kind(index) == "number" and not dates.has_year_last(cells):
            numbers = self.numbers(index).values.tolist()
            days = {value: dates.from_number(value) for value in numbers if value == value}
            if 2 * sum(day is not None for day in days.values()) <= len(days):
                return None
            cells = [days.get(value) or cell for cell, value in zip(cells, numbers, strict=True)]
        return dates.Dates(cells)

    def on_scale(self, index: int, scale: dict[str, float]) -> Column:
        """A column of ratings, or of yes and no, which may also be given as their numbers."""
        if index in self.member_of:
            return self[index]

        def read(cell: Cell) -> float | str:
            for value in (numerals.parse(cell, "."), numerals.parse(cell, ",")):
                if value is not None and min(scale.values()) <= value <= max(scale.values()):
                    return value
            value = meaning(cell := as_text(cell), scale)
            return f"{quote(cell)} is not one of {', '.join(scale)}." if value is None else value

        return replace(column_of("scale", self.table.columns[index], read), scale=scale)

    def kind(self, index: int) -> Kind:
        """What a column holds, short of ratings, which take all of its cells to tell."""
        if index not in self._kinds:
            cells = self.table.columns[index]
            has_odd_level = any(map(is_missing, self.table.nominal.get(index, ())))
            kind = "text" if has_odd_level and filled(cells) else _kind_of(cells)
            is_list = kind == "text" and tuple in set(map(type, cells))
            is_list |= kind != "empty" and index in self.table.lists
            self._kinds[index] = "list" if is_list else kind
        return self._kinds[index]

    def _read(self, index: int) -> Column:
        cells, kind = self.table.columns[index], self.kind(index)
        if kind in ("number", "date"):
            return self.numbers(index) if kind == "number" else self.dates(index)
        if kind == "text" and len(distinct := set(cells)) < 200:
            declared = self.table.nominal.get(index, ())
            words = [as_text(cell) for cell in distinct if cell in declared or not is_missing(cell)]
            if words and (scale := scale_for(self.table.names[index], words, self.table.names)):
                return self.on_scale(index, scale)
        return Column(kind, np.full(len(cells), math.nan))


def _kind_of(cells: Sequence[Cell]) -> Kind:
    """What most of a spread of the cells hold."""
    written = [cell for cell in cells if cell != ""] if filled(cells) < len(cells) else cells
    spread = written[:: len(written) // 100 + 1]
    if spread and numerals.plain(spread) is not None:
        return "number"
    sample = list(filter(is_value, spread)) or list(islice(filter(is_value, written), 100))
    if not sample:
        return "empty"
    sample = [cell[0] if isinstance(cell, tuple) else cell for cell in sample]
    if 2 * sum(numerals.is_number(cell) or units.has_unit(cell) for cell in sample) >= len(sample):
        return "number"
    return "date" if 2 * sum(map(dates.is_date, sample)) >= len(sample) else "text"


def _word(cell: str) -> str:
    word = tidy(cell)
    return word[:-2] if word.endswith(".0") and word[:-2].isdecimal() else word


def category_codes(words: Sequence[str | None]) -> tuple[tuple[str, ...], NDArray[np.float64]]:
    """A category's levels and each row's position among them. Letter case makes no new level."""
    spelling: dict[str, str] = {}
    counts = Counter(word for word in words if word is not None)
    keys = {word: caseless(word) for word in counts}
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        spelling.setdefault(keys[word], word)
    position = {key: float(i) for i, key in enumerate(sorted(spelling))}
    values = [math.nan if word is None else position[keys[word]] for word in words]
    return tuple(spelling[key] for key in position), np.array(values, dtype=float)
