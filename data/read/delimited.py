"""CSV and its kin: text that is split on a separator."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence

from ...messages import counted
from ..clean.numerals import is_number
from ..dataset import DataError
from .header import Header
from .limits import Limits
from .table import RawTable, Row, filled

_BLANK = " \t\xa0\x1a\0"


def read_delimited(encoded: bytes, place: str, wanted: Sequence[str], limits: Limits) -> RawTable:
    """Read UTF-8, with the separator that shows the wanted names, and then even rows."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.size))
    headers: dict[str, Header] = {}
    errors = []
    for separator in [mark for mark in ",;\t|" if mark.encode() in encoded] or [","]:
        try:
            headers[separator] = Header(_split(encoded, separator, place), wanted, place)
        except DataError as error:  # quotes make sense only with the right separator
            errors.append(error)
    ranks = {mark: (header.found, filled(header.cells)) for mark, header in headers.items()}
    if errors and all(rank < (bool(wanted), 2) for rank in ranks.values()):
        raise errors[0]
    separator = max(ranks, key=lambda mark: (ranks[mark][0], _is_even(headers[mark]), ranks[mark]))
    header = headers[separator]
    if ranks[separator] == (0, 1):
        spaced = Header(_split(encoded, " ", place), wanted, place)
        if len({filled(cells) for _, cells in spaced.head[spaced.position :]}) == 1:
            separator, header = " ", spaced
    table = header.table(_aligned(header, separator, place), place, limits, is_text=True)
    table.separator = separator
    table.decimal = "." if separator == "," else None
    return table


def _is_even(header: Header) -> bool:
    """Whether most rows are as long as the header. One cell of text may be full of tabs."""
    lengths = [len(cells) - len(header.cells) for _, cells in header.head[header.position :]]
    return len(header.cells) > 1 and 2 * sum(more in (0, 1) for more in lengths) > len(lengths)


def _split(text: bytes, separator: str, place: str) -> Iterator[Row]:
    """The rows that are not blank. Only a strict reading shows a quote that is never closed."""
    line = ""
    lines = (line := each for each in io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", newline=""))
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
        is_written = cells and (cells[0].strip(_BLANK) or "".join(cells).strip(_BLANK))
        if is_written and not cells[0].startswith("```"):
            yield number, cells[:-1] if separator == " " and not cells[-1] else cells


def _aligned(header: Header, separator: str, place: str) -> Iterator[Row]:
    """The rows under the header. In one of another length, cells may have slipped."""
    width = expected = len(header.cells)
    named = max((i + 1 for i, name in enumerate(header.names) if name), default=0)
    below = header.head[header.position + 1 :]
    lengths = Counter(len(cells) for _, cells in below if len(cells) >= named)
    if lengths and not (named == width and width in lengths):
        expected = lengths.most_common(1)[0][0]  # the header or the rows end in a separator
    is_checked = header.found or not header.wanted  # a missing column is the better complaint
    for number, cells in header.body:
        is_odd = len(cells) != expected or (expected > width and filled(cells[width:]))
        if is_odd and cells != header.cells:
            is_remark = (
                filled(cells) == 1 and len(cells) <= width and not any(map(is_number, cells))
            )
            if is_checked and not is_remark:
                usual = width if len(cells) == expected else expected
                fix = (
                    f"Put quotes around any value that holds the separator {separator!r}, or give "
                    "every column a name."
                    if len(cells) > usual
                    else f"Write a {separator!r} for each empty cell, or delete the row."
                )
                others = "the header has" if usual == width else "the other rows have"
                raise DataError(
                    f"{place}, row {number} has {counted(len(cells), 'cell')}, but {others} "
                    f"{usual}. {fix}"
                )
        yield number, cells if len(cells) <= width else cells[:width]
