"""A column of numbers: its decimal mark, its unit, and the cells that fit neither."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ..read.table import Cell, RawTable, as_text
from ..spelling import quote
from . import numerals, units
from .column import Column, column_of
from .missing import is_error, is_value


class NumberReader:
    """With `computed`, a program rounded the numbers, so 190.333 may well stand beside 110."""

    def __init__(
        self, table: RawTable, decimal: str | None, hours_per_day: float, computed: bool
    ) -> None:
        self.table, self.decimal, self.computed = table, decimal, computed
        self.hours_per_day = hours_per_day

    def read(self, index: int) -> Column:
        cells, found = units.without_unit(self.table.columns[index], self.hours_per_day)
        if len(found) > 1:
            self._note_working_time(found)
        unit = "hours" if len(found) > 1 else min(found, default=self.table.units.get(index, ""))
        decimal = self.decimal or self._decimal(cells)
        if decimal == "." and (values := numerals.plain(cells)) is not None:
            return Column("number", values, unit=unit)
        sign = next(filter(None, map(units.sign, dict.fromkeys(cells))), "")
        column = column_of("number", cells, lambda cell: _number(cell, decimal, sign))
        return replace(column, unit=unit or sign)

    def converted(self, column: Column, unit: str) -> Column | None:
        """The column in another unit of working time. Weeks beside days may be calendar time."""
        hours = units.working_hours(self.hours_per_day)
        both = {column.unit, unit}
        if not both <= set(hours) or both <= {"days", "weeks"}:
            return None
        self._note_working_time(both)
        values = (column.values * hours[column.unit] / hours[unit]).round(9)
        return replace(column, values=values, unit=unit)

    def _note_working_time(self, found: set[str]) -> None:
        note = (
            f"A day was read as {self.hours_per_day:g} hours and a week as {units.DAYS_PER_WEEK} "
            "days; `hours_per_day` sets another day."
        )
        if found & {"days", "weeks"} and note not in self.table.notes:
            self.table.notes.append(note)

    def _decimal(self, cells: Sequence[Cell]) -> str | None:
        """The decimal mark by the column's own cells, or else by the file's. None is doubt."""
        votes, doubtful = numerals.marks(cells)
        if any(votes.values()) or not doubtful:
            return max(votes, key=votes.__getitem__)
        marks = self._file_marks or {self.table.decimal}
        if len(marks) > 1 or (mark := next(iter(marks))) is None:
            return None
        if mark not in doubtful:
            if not self._file_marks:
                self.table.notes.append(
                    f'The comma in {quote(doubtful)} was read as a thousands mark; decimal = "," '
                    "makes it the decimal one."
                )
            return mark
        # What looks like decimals elsewhere may be versions, so it cannot turn 2.280 into 2.28.
        if mark == "." and self.table.separator == ";":
            return None
        # A program that writes 110.000 as 110 would also write 1.200 as 1.2.
        if self.computed and not any(mark in t and t[-1] == "0" for t in map(as_text, cells)):
            return mark
        return None if numerals.has_whole_numbers(cells) else mark

    @cached_property
    def _file_marks(self) -> set[str]:
        marks = set()
        for index, cells in enumerate(self.table.columns):
            sample = [cell for cell in cells[:200] if is_value(cell)]
            is_numeric = 2 * sum(map(numerals.is_number, sample)) > len(sample)
            if is_numeric and index not in self.table.lists:
                marks.update(mark for mark, count in numerals.marks(cells)[0].items() if count)
        return marks


def _number(cell: Cell, decimal: str | None, sign: str) -> float | str:
    """A cell's value, or why it has none."""
    value = numerals.parse(cell, decimal or ".")
    other = numerals.parse(cell, "." if decimal == "," else ",")
    own = sign and units.sign(cell)
    # Beside 15%, 0.2 is a share too, but 20 may be meant as either.
    if value is not None and own != sign and (own or (sign == "%" and abs(value) > 1)):
        cause = f"is not in {sign}, as other cells are. Write the column in one unit."
    elif decimal is None and None not in (value, other) and value != other:
        cause = (
            f"could be {value:g} or {other:g}. "
            'Say which mark is the decimal one: decimal = "." or decimal = ",".'
        )
    elif value is not None:
        return value
    elif other is not None:
        cause = (
            f'is not a number with the decimal mark "{decimal}". '
            "Write the column's numbers in one way, and check `decimal` if it is set."
        )
    elif is_error(cell):
        return (
            f"the formula gives no value ({quote(as_text(cell))}). "
            "Repair or clear it in a spreadsheet program, and save the file."
        )
    elif isinstance(cell, tuple):
        cause = "are the values of several columns with this heading. Give each its own name."
    elif units.has_unit(cell):
        cause = "is not a number in the unit of the other cells. Write the column in one unit."
    else:
        cause = "is not a number. Correct it, or leave the cell empty."
    return f"{quote(as_text(cell))} {cause}"
