"""What each column of a table holds: numbers, dates, ratings or words."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..read.table import RawTable
from ..spelling import caseless, quote, tidy
from . import numerals
from .dates import from_number, parse_date
from .ratings import meaning, scale_for

Rows = NDArray[np.intp]

_MISSING = {
    "",
    "?",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "#na",
    "<na>",
    "nan",
    "nat",
    "null",
    "-",
    "–",
    "—",
}
_NO_NUMBER = {"none", "unknown", "missing", "tbd", "tbc", ".", "--"}  # but fair names for a level
_DAY_AND_MONTH = re.compile(r"(?<!\d)\d\d?[-/. ]+\d\d?[-/. ]+\d\d")
_YEAR_LAST = re.compile(r"(?:\d\d?\.|\d{3,4})(?:19|20)\d\d")  # 03.2024 and 31012024
_SHORT_DATE = re.compile(r"\s*(\d\d)[-/.]\d\d?[-/.](\d\d?)(?!\d)")


def is_missing(cell: str) -> bool:
    return caseless(cell) in _MISSING


def is_error(cell: str) -> bool:
    """Whether a spreadsheet wrote this for a formula that failed, or that it never worked out."""
    cell = cell.strip()
    return cell[:1] == "=" or (cell[:1] == "#" and (cell[-1] in "!?" or cell.startswith("###")))


@dataclass(frozen=True, eq=False)
class Column:
    """A column's meaning. Its faults count only in the rows that a study goes on to use."""

    kind: Literal["number", "date", "scale", "text", "empty"]
    values: NDArray[np.float64]  # NaN for text, for missing cells and for faults
    faults: dict[int, str] = field(default_factory=dict)  # row: cause
    scale: dict[str, float] = field(default_factory=dict)


class Reader:
    """Reads a table's columns when they are asked for, with one decimal mark and date order."""

    def __init__(
        self, table: RawTable, decimal: str | None = None, date_order: str | None = None
    ) -> None:
        self.table, self.decimal, self.date_order = table, decimal, date_order
        self._columns: dict[int, Column] = {}
        self._numbers: dict[int, Column] = {}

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
        cells = self.table.columns[index]
        positions: list[int] = rows.tolist()
        return [cells[row] for row in positions]

    def words(self, index: int, rows: Rows) -> list[str | None]:
        """The cells as text, with 3.0 and 3 spelled alike."""
        chosen = self.cells(index, rows)
        spelled = {cell: None if is_missing(cell) else _word(cell) for cell in set(chosen)}
        return [spelled[cell] for cell in chosen]

    def numbers(self, index: int) -> Column:
        """A column that has to hold numbers."""
        if index not in self._numbers:
            self._numbers[index] = self._read_numbers(index)
        return self._numbers[index]

    def _read_numbers(self, index: int) -> Column:
        cells = numerals.without_unit(self.table.columns[index])
        decimal, doubtful = self._decimal(cells)
        if decimal == "." and (values := numerals.plain(cells)) is not None:
            return Column("number", values)

        def read(cell: str) -> float | str:
            value = numerals.parse(cell, decimal or ".")
            other = numerals.parse(cell, "." if decimal == "," else ",")
            if decimal is None and doubtful and None not in (value, other) and value != other:
                return (
                    f"{quote(cell)} could be {value:g} or {other:g}. "
                    'Say which mark is the decimal one: decimal = "." or decimal = ",".'
                )
            if value is not None:
                return value
            if other is not None:
                return (
                    f'{quote(cell)} is not a number with the decimal mark "{decimal}". '
                    "Write the column's numbers in one way, and check `decimal` if it is set."
                )
            if is_error(cell):
                return (
                    f"the formula gives no value ({quote(cell)}). "
                    "Repair or clear it in a spreadsheet program, and save the file."
                )
            return f"{quote(cell)} is not a number. Correct it, or leave the cell empty."

        return _column("number", cells, {cell: read(cell) for cell in set(cells)})

    def dates(self, index: int) -> Column:
        """A column that has to hold dates. Years and other counts of time stay as they are."""
        column, cells = self[index], self.table.columns[index]
        if column.kind != "number":
            return column if column.kind == "date" else self._dates(index)
        if 2 * sum(bool(_YEAR_LAST.fullmatch(c.strip())) for c in cells) > sum(map(bool, cells)):
            return self._dates(index)  # as numbers, these would be in the wrong order
        known = np.unique(column.values[~np.isnan(column.values)]).tolist()
        days = {value: from_number(value) for value in known}
        if 2 * sum(day is not None for day in days.values()) <= len(days):
            return column
        read = {
            cell: column.faults.get(row) or days.get(value) or _not_a_date(cell)
            for row, (cell, value) in enumerate(zip(cells, column.values.tolist(), strict=True))
        }
        return _column("date", cells, read)

    def on_scale(self, index: int, scale: dict[str, float]) -> Column:
        """A column of ratings, or of yes and no, which may also be given as their numbers."""

        def read(cell: str) -> float | str:
            for value in (numerals.parse(cell, "."), numerals.parse(cell, ",")):
                if value is not None and min(scale.values()) <= value <= max(scale.values()):
                    return value
            value = meaning(cell, scale)
            return f"{quote(cell)} is not one of {', '.join(scale)}." if value is None else value

        cells = self.table.columns[index]
        column = _column("scale", cells, {cell: read(cell) for cell in set(cells)})
        return Column("scale", column.values, column.faults, scale)

    def _read(self, index: int) -> Column:
        cells = self.table.columns[index]
        nothing = np.full(len(cells), math.nan)
        # What a column holds is judged on a spread of its cells; all of them are then read.
        filled = list(filter(None, cells))
        spread = filled[:: len(filled) // 100 + 1]
        if spread and numerals.plain(spread) is not None:
            return self.numbers(index)
        sample = Counter(spread)
        if not any(map(_is_value, sample)):
            sample = Counter(filled)
        sample = {cell: count for cell, count in sample.items() if _is_value(cell)}
        if not sample:
            return Column("empty", nothing)

        def mostly(test: Callable[[str], bool]) -> bool:
            return 2 * sum(n for cell, n in sample.items() if test(cell)) >= sum(sample.values())

        if numerals.without_unit(spread) is not spread or mostly(numerals.is_number):
            return self.numbers(index)
        if mostly(lambda cell: any(parse_date(cell, way) is not None for way in ("dmy", "mdy"))):
            return self._dates(index)
        words = [cell for cell in set(filled) if not is_missing(cell)]
        if scale := scale_for(self.table.names[index], words, self.table.names):
            return self.on_scale(index, scale)
        return Column("text", nothing)

    def _decimal(self, cells: Sequence[str]) -> tuple[str | None, str | None]:
        """The column's decimal mark, by its own cells or else the file's; and a doubtful cell."""
        if self.decimal:
            return self.decimal, None
        votes, doubtful = numerals.marks(cells)
        if any(votes.values()) or not doubtful:
            return max(votes, key=votes.__getitem__), None
        if len(self._file_marks) == 1:
            # A column of versions or lists must not turn 2.280 among 610 and 540 into 2.28.
            if any(mark in doubtful for mark in self._file_marks) and _like_thousands(cells):
                return None, doubtful
            return next(iter(self._file_marks)), None
        if "," in self._file_marks or ("." in doubtful and _like_thousands(cells)):
            return None, doubtful
        if self.table.decimal and "," in doubtful:
            self.table.notes.append(
                f'The comma in {quote(doubtful)} was read as a thousands mark; decimal = "," '
                "makes it the decimal one."
            )
        return self.table.decimal, doubtful

    @cached_property
    def _file_marks(self) -> set[str]:
        marks = set()
        for cells in self.table.columns:
            sample = [cell for cell in cells[:200] if _is_value(cell)]
            if 2 * sum(map(numerals.is_number, sample)) > len(sample):
                marks.update(mark for mark, count in numerals.marks(cells)[0].items() if count)
        return marks

    def _dates(self, index: int) -> Column:
        cells = self.table.columns[index]
        orders = {self.date_order} if self.date_order else _orders(cells)
        if not orders:
            others = set().union(*map(_orders, self.table.columns))
            orders = others if len(others) == 1 else set()
        is_year_first = not self.date_order and _like_year_first(cells)

        def read(cell: str) -> float | str:
            if is_year_first and _SHORT_DATE.match(cell):
                return (
                    f"{quote(cell)} could have the year first. Write the years in full, as in "
                    "2024-01-31, or set `date_order` if the year is last."
                )
            days = {parse_date(cell, order) for order in orders or ("dmy", "mdy")}
            if days == {None}:
                return _not_a_date(cell)
            if len(days) == 1:
                return days.pop() or 0.0
            if orders:
                return (
                    f"{quote(cell)} is among dates written both day first and month first. "
                    "Write them in one way, such as 2024-01-31."
                )
            return (
                f"{quote(cell)} could have the day or the month first. "
                'Say which: date_order = "dmy" or date_order = "mdy".'
            )

        return _column("date", cells, {cell: read(cell) for cell in set(cells)})


def _is_value(cell: str) -> bool:
    word = caseless(cell)
    return word not in _MISSING and word not in _NO_NUMBER and not is_error(cell)


def _word(cell: str) -> str:
    word = tidy(cell)
    return word[:-2] if word.endswith(".0") and word[:-2].isdecimal() else word


def _not_a_date(cell: str) -> str:
    return f"{quote(cell)} is not a date. Write it like 2024-01-31, and check `date_order` if set."


def _like_thousands(cells: Sequence[str]) -> bool:
    """Whether 1.200 stands among whole numbers such as 950, where it is hardly 1.2."""
    whole = [int(cell) for cell in cells if cell.strip().isdecimal() and len(cell) < 10]
    return bool(whole) and 100 <= float(np.median(whole)) <= max(whole) < 1000


def _like_year_first(cells: Sequence[str]) -> bool:
    """Whether dates such as 21-03-09 would be a few days of the month, spread over decades."""
    ends = np.array([m.groups() for m in map(_SHORT_DATE.match, set(cells)) if m], dtype=int)
    if len(ends) < 5:
        return False
    first, last = ends.T
    return bool(first.min() > 1 and last.max() <= 31 and np.ptp(last) > max(15, 2 * np.ptp(first)))


def _orders(cells: Sequence[str]) -> set[str]:
    """The orders of day and month that some cell leaves no doubt about."""
    orders = set()
    for cell in set(cells):
        if _DAY_AND_MONTH.search(cell):
            fits = [order for order in ("dmy", "mdy") if parse_date(cell, order) is not None]
            if len(fits) == 1 or (fits and cell.count(".") == 2):  # 01.02.2024 is never American
                orders.add(fits[0])
    return orders


def _column(
    kind: Literal["number", "date", "scale"], cells: Sequence[str], read: dict[str, float | str]
) -> Column:
    """A column from the value, or the fault, of each distinct cell."""
    causes = {
        cell: cause
        for cell, cause in read.items()
        if isinstance(cause, str) and (_is_value(cell) or is_error(cell))
    }
    values = {cell: math.nan if isinstance(value, str) else value for cell, value in read.items()}
    faults = {row: causes[cell] for row, cell in enumerate(cells) if cell in causes}
    return Column(kind, np.array([values[cell] for cell in cells], dtype=float), faults)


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
