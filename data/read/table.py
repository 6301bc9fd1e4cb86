"""A file's cells under their column names, before any of them is given a meaning."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ..dataset import DataError

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells


class Number(str):
    """A cell that its file stored as a number, so that its decimal mark is beyond doubt."""

    __slots__ = ()


class Merged(Number):
    """A number that a workbook shows once across this row and the one above."""

    __slots__ = ()


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows: a sheet, or the text split on one separator."""

    label: str
    rows: Callable[[], Iterator[Row]]  # the rows that are not blank
    separator: str | None = None


def tidy(text: str) -> str:
    """Text with one spelling of each accent, single spaces and nothing invisible."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join("".join(filter(str.isprintable, text)).split())
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """What two spellings of one name or word have in common."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


@lru_cache(4096)
def loose(name: str) -> str:
    """A name without its spaces and punctuation: "$Team_size" is "team size"."""
    return "".join(c for c in fold(name) if c not in " _-.$") or fold(name)


def quote(text: str) -> str:
    text = tidy(text)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listing(items: Iterable[object], most: int = 8) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, names: Sequence[str], what: str = "Its columns are") -> str:
    from difflib import get_close_matches

    known = {loose(other): other for other in names if other}
    close = get_close_matches(loose(name), known, 1, 0.7) or [k for k in known if loose(name) in k]
    if close:
        return f"Did you mean {' or '.join(quote(known[key]) for key in close[:3])}?"
    return f"{what} {listing(map(quote, known.values()), 30)}."


@dataclass
class Table:
    place: str  # how messages name it
    names: list[str]  # "" where a column has no heading
    columns: list[Sequence[str]]
    rows: Sequence[int]  # each row's number as an editor or a spreadsheet shows it
    decimal: str | None = None  # the decimal mark that the format implies or makes likely
    nominal: set[int] = field(default_factory=set)  # columns that the file declares as categories
    notes: list[str] = field(default_factory=list)

    def matches(self, name: str) -> list[int]:
        """The columns of that name, under the strictest reading that finds any."""
        for key in (tidy, fold, loose):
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
                f"{self.place}: columns {listing(i + 1 for i in found)} are all called "
                f"{quote(name)}. Give each its own name."
            )
        return found[0]

    def error(self, row: int, column: int, cause: str) -> DataError:
        return DataError(
            f"{self.place}, row {self.rows[row]}, column {quote(self.names[column])}: {cause}"
        )
