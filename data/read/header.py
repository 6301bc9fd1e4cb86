"""Finding the header among a file's first rows, and the table under it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from ...messages import listed
from ..clean.numerals import is_number
from ..dataset import DataError
from ..spelling import loose, quote, tidy
from .limits import HISTORY, Limits
from .table import RawTable, Row, as_text, filled

_SEARCHED = 100  # the header is looked for in this many rows that are not blank


class Header:
    """The row of column names in a sheet, or in text that is split on one separator."""

    def __init__(self, rows: Iterator[Row], wanted: Sequence[str], place: str) -> None:
        self.wanted, self.keys = wanted, {loose(name) for name in wanted}
        self.head = list(islice(rows, _SEARCHED))
        if not self.head:
            raise DataError(
                f"{place} is empty. It needs a row of column names and a row per project."
            )
        self.position = self._find()
        self.number, self.cells = self.head[self.position]
        self.names = [tidy(as_text(cell)) for cell in self.cells]
        self.found = len(self._wanted_in(self.position))
        self.body = chain(self.head[self.position + 1 :], rows)

    def _wanted_in(self, position: int) -> dict[str, int]:
        cells = self.head[position][1][: HISTORY.columns]
        keys = (loose(as_text(cell)) for cell in cells)
        return {key: i for i, key in enumerate(keys) if key in self.keys}

    def _find(self) -> int:
        widths = [filled(cells) for _, cells in self.head]
        usual = sorted(widths)[len(widths) * 3 // 4]
        ranks = {}
        for position, width in enumerate(widths if self.keys else ()):
            is_title = width == 1 and usual > 2
            if not is_title and (found := self._wanted_in(position)):
                # A project's row may have the name too, in a remark beside it.
                words = width - 2 * sum(map(is_number, self.head[position][1]))
                ranks[position] = (len(found), self.has_numbers(position), words)
        if ranks:
            return max(ranks, key=ranks.__getitem__)
        # With no name to go by, titles are the short rows, and the header is the fullest of words.
        full = [i for i, width in enumerate(widths) if 2 * width > usual]
        data = next((i for i in full if any(map(is_number, self.head[i][1]))), len(widths))
        return max([i for i in full if i < data] or full[:1] or [0], key=widths.__getitem__)

    def has_numbers(self, position: int) -> bool:
        """Whether numbers stand under the wanted names, as they do not on a cover sheet."""
        under = self._wanted_in(position).values() or range(len(self.head[position][1]))
        rows = (cells for _, cells in self.head[position + 1 :])
        numbered = (row for row in rows if any(is_number(row[i]) for i in under if i < len(row)))
        return len(list(islice(numbered, 2))) == 2

    def table(
        self, body: Iterable[Row], place: str, limits: Limits, *, is_text: bool = False
    ) -> RawTable:
        names = self.names
        limits.check_shape(place, 0, len(names))
        if not self.found and 3 * sum(map(is_number, names)) >= filled(names) > 0:
            including = f", with {quote(self.wanted[0])} among them," if self.wanted else ""
            raise DataError(
                f"{place} has no header: row {self.number} holds values ({listed(names, 4)}) where "
                f"the column names should be. Add a row of names{including} above it."
            )
        columns: list[Any] = [[] for _ in names]
        numbers: list[int] = []
        rows = (row for row in body if row[1] != self.cells)  # pasted exports repeat the header
        while batch := list(islice(rows, 200)):
            turned = list(zip_longest(*(cells for _, cells in batch), fillvalue=""))
            limits.check_shape(place, len(numbers) + len(batch), max(len(columns), len(turned)))
            # There may be remarks, or columns with no heading, to the right.
            columns.extend([""] * len(numbers) for _ in turned[len(columns) :])
            numbers += [number for number, _ in batch]
            for i, column in enumerate(columns):
                cells = turned[i] if i < len(turned) else [""] * len(batch)
                # Equal cells share one string, which saves most of the memory.
                column += map({}.setdefault, cells, cells) if is_text and any(cells) else cells
        names += [""] * (len(columns) - len(names))
        number, above = self.head[self.position - 1]
        if number == self.number - 1 and filled(above) > 1:
            # A heading that is merged over two rows is stored in the upper one.
            for i, cell in enumerate(above[: len(names)]):
                names[i] = names[i] or tidy(as_text(cell))
        return RawTable(place, names, columns, numbers)
