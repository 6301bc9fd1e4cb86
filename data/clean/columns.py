"""What each column of a table holds: numbers, dates, ratings or words."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..read.table import Cell, RawTable, as_text
from ..spelling import caseless, quote, tidy
from . import dates, numerals
from .missing import is_error, is_missing, is_no_number, is_value
from .ratings import meaning, scale_for

Rows = NDArray[np.intp]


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
        """The cells as they are written."""
        cells = self.table.columns[index]
        positions: list[int] = rows.tolist()
        return [as_text(cells[row]) for row in positions]

    def texts(self, index: int, rows: Rows) -> list[str]:
        """Free text, with "" where there is none."""
        return ["" if is_missing(cell) else cell for cell in self.cells(index, rows)]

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

        def read(cell: Cell) -> float | str:
            value = numerals.parse(cell, decimal or ".")
            other = numerals.parse(cell, "." if decimal == "," else ",")
            cell = as_text(cell)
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

        return _column("number", cells, read)

    def dates(self, index: int, *, latest: bool = False) -> Column:
        """A column that has to hold dates. Years and other counts of time stay as they are.

        A cell such as 2024-02 gives its first moment, or with `latest` its last.
        """
        cells = self.table.columns[index]
        if self._kind(index) == "number" and not dates.has_year_last(cells):
            numbers = self.numbers(index).values.tolist()
            days = {value: dates.from_number(value) for value in numbers if value == value}
            if 2 * sum(day is not None for day in days.values()) <= len(days):
                return self.numbers(index)
            cells = [days.get(value) or cell for cell, value in zip(cells, numbers, strict=True)]
        orders = {self.date_order} if self.date_order else dates.orders(cells)
        if not orders and dates.need_order(cells):
            others = set().union(*map(dates.orders, self.table.columns))
            orders = others if len(others) == 1 else set()
        is_year_first = not self.date_order and dates.like_year_first(cells)
        return _column("date", cells, lambda cell: dates.read(cell, orders, is_year_first, latest))

    def on_scale(self, index: int, scale: dict[str, float]) -> Column:
        """A column of ratings, or of yes and no, which may also be given as their numbers."""

        def read(cell: Cell) -> float | str:
            for value in (numerals.parse(cell, "."), numerals.parse(cell, ",")):
                if value is not None and min(scale.values()) <= value <= max(scale.values()):
                    return value
            value = meaning(cell := as_text(cell), scale)
            return f"{quote(cell)} is not one of {', '.join(scale)}." if value is None else value

        return replace(_column("scale", self.table.columns[index], read), scale=scale)

    def _kind(self, index: int) -> Literal["number", "date", "text", "empty"]:
        """What a column holds is judged on a spread of its cells."""
        filled = [cell for cell in self.table.columns[index] if cell != ""]
        spread = filled[:: len(filled) // 100 + 1]
        if spread and numerals.plain(spread) is not None:
            return "number"
        sample = list(filter(is_value, spread)) or list(islice(filter(is_value, filled), 100))
        if not sample:
            return "empty"
        bare = numerals.without_unit(sample)
        if 2 * sum(map(numerals.is_number, bare)) >= len(sample):
            return "number"
        return "date" if 2 * sum(map(dates.is_date, sample)) >= len(sample) else "text"

    def _read(self, index: int) -> Column:
        cells, kind = self.table.columns[index], self._kind(index)
        if kind in ("number", "date"):
            return self.numbers(index) if kind == "number" else self.dates(index)
        if kind == "text":
            words = [as_text(cell) for cell in set(cells) if not is_missing(cell)]
            if scale := scale_for(self.table.names[index], words, self.table.names):
                return self.on_scale(index, scale)
        return Column(kind, np.full(len(cells), math.nan))

    def _decimal(self, cells: Sequence[Cell]) -> tuple[str | None, str | None]:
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
            sample = [cell for cell in cells[:200] if is_value(cell)]
            if 2 * sum(map(numerals.is_number, sample)) > len(sample):
                marks.update(mark for mark, count in numerals.marks(cells)[0].items() if count)
        return marks


def _word(cell: str) -> str:
    word = tidy(cell)
    return word[:-2] if word.endswith(".0") and word[:-2].isdecimal() else word


def _like_thousands(cells: Sequence[Cell]) -> bool:
    """Whether 1.200 stands among whole numbers such as 950, where it is hardly 1.2."""
    whole = [
        int(cell) for cell in map(as_text, cells) if cell.strip().isdecimal() and len(cell) < 10
    ]
    return bool(whole) and 100 <= float(np.median(whole)) <= max(whole) < 1000


def _column(
    kind: Literal["number", "date", "scale"],
    cells: Sequence[Cell],
    read: Callable[[Cell], float | str],
) -> Column:
    """`read` gives a cell's value or its fault, and is asked once for each distinct cell."""
    results = {cell: read(cell) for cell in set(cells)}
    causes = {c: why for c, why in results.items() if isinstance(why, str) and not is_no_number(c)}
    values = {c: math.nan if isinstance(value, str) else value for c, value in results.items()}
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
