"""A file's cells under their column names, before any of them is given a meaning."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ...messages import listed, suggestion
from ..dataset import DataError
from ..spelling import caseless, loose, quote, tidy

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells


class Number(str):
    """A cell that its file stored as a number, so that its decimal mark is beyond doubt."""

    __slots__ = ()


class Merged(Number):
    """A number that a workbook shows once across this row and the one above."""

    __slots__ = ()


@dataclass(frozen=True)
class RowSource:
    """One way to see a file as rows: a sheet, or the text split on one separator."""

    label: str
    rows: Callable[[], Iterator[Row]]  # the rows that are not blank
    separator: str | None = None


@dataclass
class RawTable:
    place: str  # how messages name it
    names: list[str]  # "" where a column has no heading
    columns: list[Sequence[str]]
    rows: Sequence[int]  # each row's number as an editor or a spreadsheet shows it
    decimal: str | None = None  # the decimal mark that the format implies or makes likely
    nominal: set[int] = field(default_factory=set)  # columns that the file declares as categories
    notes: list[str] = field(default_factory=list)

    def matches(self, name: str) -> list[int]:
        """The columns of that name, under the strictest reading that finds any."""
        for key in (tidy, caseless, loose):
            wanted = key(name)
            if found := [i for i, own in enumerate(self.names) if own and key(own) == wanted]:
                return found
        return []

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
