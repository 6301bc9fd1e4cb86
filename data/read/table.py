"""A file's cells under their column names, before any of them is given a meaning."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

from ...messages import listed, suggestion
from ..dataset import DataError
from ..spelling import caseless, loose, quote, tidy

# A blank is "". What a file stored as a number or a date stays one, beyond any doubt about its
# decimal mark or its order of day and month. A tuple holds the values under a repeated heading.
Cell = str | float | dt.datetime | tuple[str, ...]
Row = tuple[int, Sequence[Cell]]  # its number in the file, and its cells


class Merged(float):
    """A number that a workbook shows once across this row and the one above."""


def as_cell(value: Any) -> Cell:
    """A value of a workbook or a frame. A length of time is given in hours."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and abs(value) > 2**53:
        return str(value)  # a long id, which would lose digits
    if isinstance(value, float | int | Decimal | Real):
        return float(value)
    if isinstance(value, dt.date):
        return dt.datetime(*value.timetuple()[:6])
    if isinstance(value, dt.time):
        value = dt.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    return value.total_seconds() / 3600 if isinstance(value, dt.timedelta) else str(value)


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, tuple):
        return ", ".join(cell)
    return str(cell).removesuffix(".0" if isinstance(cell, float) else " 00:00:00")


def filled(cells: Sequence[Cell]) -> int:
    return len(cells) - cells.count("")


@dataclass
class RawTable:
    place: str  # how messages name it
    names: list[str]  # "" where a column has no heading
    columns: list[Sequence[Cell]]
    rows: Sequence[int]  # each row's number as an editor or a spreadsheet shows it
    decimal: str | None = None  # the decimal mark that the format implies or makes likely
    nominal: dict[int, set[str]] = field(default_factory=dict)  # the levels that the file declares
    units: dict[int, str] = field(default_factory=dict)  # of bare numbers, where the file tells
    lists: set[int] = field(default_factory=set)  # columns known to hold several words in a row
    aliases: dict[str, str] = field(default_factory=dict)  # a loose name: the heading it means
    separator: str = ""
    notes: list[str] = field(default_factory=list)

    def keep(self, indices: Sequence[int]) -> None:
        """Forget all other columns."""
        moved = {old: new for new, old in enumerate(indices)}
        self.names = [self.names[i] for i in indices]
        self.columns = [self.columns[i] for i in indices]
        self.nominal = {moved[i]: levels for i, levels in self.nominal.items() if i in moved}
        self.units = {moved[i]: unit for i, unit in self.units.items() if i in moved}
        self.lists = {moved[i] for i in self.lists if i in moved}

    def take(self, rows: Sequence[int]) -> "RawTable":
        """A table of only these rows, by position."""
        columns: list[Any] = [[cells[row] for row in rows] for cells in self.columns]
        numbers = [self.rows[row] for row in rows]
        return replace(self, names=list(self.names), columns=columns, rows=numbers)

    def matches(self, name: str) -> list[int]:
        """The columns of that name, under the strictest reading that finds any."""
        for key in (tidy, caseless, loose):
            if found := _positions(tuple(self.names), key).get(key(name)):
                return list(found)
        alias = self.aliases.get(loose(name))
        return [i for i, own in enumerate(self.names) if own and own == alias]

    def find(self, name: str) -> int:
        found = self.matches(name)
        if not found:
            raise DataError(
                f"{self.place} has no column {quote(name)}. {suggestion(name, self.names)}"
            )
        if len(found) > 1:
            raise DataError(
                f"{self.place}: columns {listed(i + 1 for i in found)} are all called "
                f"{quote(name)}. Give each its own name."
            )
        return found[0]

    def error(self, row: int, column: int, cause: str) -> DataError:
        return DataError(
            f"{self.place}, row {self.rows[row]}, column {quote(self.names[column])}: {cause}"
        )


@lru_cache(8)
def _positions(names: tuple[str, ...], key: Callable[[str], str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        if name:
            positions.setdefault(key(name), []).append(index)
    return positions
