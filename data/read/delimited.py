"""CSV and its kin: text that is split on a separator."""

import csv
import io
from collections.abc import Iterator, Sequence

from ...messages import listed
from ..dataset import DataError
from .header import Header
from .limits import Limits
from .table import Cell, RawTable, Row, filled


def read_delimited(text: str, place: str, wanted: Sequence[str], limits: Limits) -> RawTable:
    """The separator is the one that shows the wanted names, and then the most columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.size))
    encoded = text.encode(errors="replace")  # a StringIO would copy it at four bytes a character
    headers: dict[str, Header] = {}
    errors = []
    for separator in [mark for mark in ",;\t|" if mark in text] or [","]:
        try:
            headers[separator] = Header(_split(encoded, separator, place), wanted, place)
        except DataError as error:  # quotes make sense only with the right separator
            errors.append(error)
    ranks = {mark: (header.found, filled(header.cells)) for mark, header in headers.items()}
    if errors and all(rank < (bool(wanted), 2) for rank in ranks.values()):
        raise errors[0]
    separator = max(ranks, key=ranks.__getitem__)
    header = headers[separator]
    if ranks[separator] == (0, 1):
        spaced = Header(_split(encoded, " ", place), wanted, place)
        if len({filled(cells) for _, cells in spaced.head[spaced.position :]}) == 1:
            separator, header = " ", spaced
    short: list[int] = []
    table = header.table(_aligned(header, separator, place, short), place, limits)
    table.decimal = "." if separator == "," else None
    if short:
        table.notes.append(f"Rows shorter than the header end in blanks: {listed(short)}.")
    return table


def _split(text: bytes, separator: str, place: str) -> Iterator[Row]:
    """The rows that are not blank. Only a strict reading shows a quote that is never closed."""
    line = ""
    lines = (line := each for each in io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=""))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = rows.line_num + 1
        try:
            cells = next(rows, None)
        except csv.Error:
            if rows.line_num > number:
                raise DataError(
                    f'{place}, row {number}: a quotation mark (") is not closed where its cell '
                    "ends. Close it or remove it."
                ) from None
            cells = next(csv.reader([line], rows.dialect, strict=False))  # it swallowed no row
        if cells is None:
            return
        if "".join(cells).strip(" \t\xa0\x1a\0") and not cells[0].startswith("```"):
            yield number, cells


def _aligned(header: Header, separator: str, place: str, short: list[int]) -> Iterator[Row]:
    """The rows under the header. One with too many cells has probably slipped, and is refused."""
    width = len(header.cells)
    named = max((i + 1 for i, name in enumerate(header.names) if name), default=0)
    seen: dict[Cell, Cell] = {}  # equal cells share one string, which saves most of the memory
    for number, cells in header.body:
        if len(cells) > width and filled(cells[named:]) and header.found:
            raise DataError(
                f"{place}, row {number} has {len(cells)} cells, but the header has {width}. Put "
                f"quotes around any value that holds the separator {separator!r}, or give every "
                "column a name."
            )
        if len(cells) < named and filled(cells) > 1:
            short.append(number)
        if len(seen) > 50_000:
            seen.clear()
        yield number, list(map(seen.setdefault, cells, cells[:width]))
