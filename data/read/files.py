"""From a file or a frame to a table: the format, the sheet, the separator and the header."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from ...messages import listed, suggestion
from ..clean.numerals import is_number
from ..dataset import DataError
from ..spelling import loose, quote, tidy
from .arff import is_arff, read_arff
from .limits import MAX_BYTES, MAX_COLUMNS, Check, check_shape, check_size
from .table import RawTable, Row, RowSource

HEAD = 100  # the header is looked for in this many rows that are not blank
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF document",
}


@dataclass(frozen=True)
class _Header:
    grid: RowSource
    head: list[Row]
    position: int
    found: int  # how many of the wanted names it holds

    @property
    def cells(self) -> Sequence[str]:
        return self.head[self.position][1]

    @property
    def rank(self) -> tuple[int, int]:
        return self.found, _filled(self.cells)


def read_table(
    file: Any,
    wanted: Sequence[str] = (),
    sheet: str | None = None,
    *,
    check: Check = check_shape,
    max_bytes: int = MAX_BYTES,
    encoding: str | None = None,
) -> RawTable:
    """Read a path or a pandas frame. Its header is the row that holds the `wanted` names."""
    if not isinstance(file, str | Path):
        from .typed import read_frame

        return read_frame(file, check)
    path = Path(file).expanduser()
    raw = _bytes(path, max_bytes)
    if raw.startswith(b"PK\x03\x04"):
        from .typed import open_workbook

        with open_workbook(raw, path.name, sheet) as sheets:
            return _from_sheets(sheets, wanted, path.name, sheet is None, check)
    if sheet is not None:
        raise DataError(f"{path.name} is not a workbook, so it has no sheets. Remove `sheet`.")
    if raw.startswith(b"PAR1"):
        from .typed import read_parquet

        return read_parquet(path, check, max_bytes)
    text = raw.decode(encoding) if encoding else _text(raw, path.name)
    del raw
    if is_arff(text):
        return read_arff(text, path.name)
    return _from_text(text, wanted, path.name, check)


def _bytes(path: Path, limit: int) -> bytes:
    try:
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name a file in it.")
        check_size(path.name, path.stat().st_size, limit)
        with path.open("rb") as stream:
            raw = stream.read(limit + 1)  # a pipe has no size to ask for
    except FileNotFoundError:
        raise DataError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    check_size(path.name, len(raw), limit)
    return raw


def _text(raw: bytes, place: str) -> str:
    for start, what in _UNREADABLE.items():
        if raw.startswith(start):
            raise DataError(f"{place} is {what}. Save the table as plain .xlsx or CSV.")
    from charset_normalizer import from_bytes

    # The threshold is lifted because a table of codes and numbers looks like noise to it.
    best = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if best is None:
        raise DataError(f"{place} is not text in a known encoding. Save it as CSV in UTF-8.")
    return str(best).lstrip("\ufeff")


def _from_text(text: str, wanted: Sequence[str], place: str, check: Check) -> RawTable:
    encoded = text.encode(errors="replace")  # a StringIO would copy it at four bytes a character

    def header(separator: str) -> _Header:
        return _header(
            RowSource("", partial(_split, encoded, separator, place), separator), wanted, place
        )

    headers, errors = [], []
    for separator in [mark for mark in ",;\t|" if mark in text] or [","]:
        try:
            headers.append(header(separator))
        except DataError as error:  # quotes make sense only with the right separator
            errors.append(error)
    best = max(headers, key=lambda header: header.rank, default=None)
    if best is None or (errors and best.rank < (bool(wanted), 2)):
        raise errors[0]
    if best.rank[1] == 1 and not best.found:
        spaced = header(" ")
        if len({_filled(cells) for _, cells in spaced.head[spaced.position :]}) == 1:
            best = spaced
    table = _table(best, wanted, place, check)
    table.decimal = "." if best.grid.separator == "," else None
    return table


def _split(text: bytes, separator: str, place: str, *, strict: bool = False) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line, checked = 0, strict
    try:
        for cells in rows:
            if rows.line_num > line + 1 and not checked:
                # A quote that is never closed swallows rows, which only a strict reading shows.
                checked = True
                deque(_split(text, separator, place, strict=True), 0)
            if "".join(cells).strip(" \t\xa0\x1a\0") and not cells[0].startswith("```"):
                yield line + 1, cells
            line = rows.line_num
    except csv.Error as error:
        cause = 'a quotation mark (") is not closed where its cell ends. Close it or remove it.'
        if "limit" in str(error):
            cause = f"a cell has over {csv.field_size_limit():,} characters, or {cause}"
        raise DataError(f"{place}, row {line + 1}: {cause}") from None


def _from_sheets(
    sheets: list[RowSource], wanted: Sequence[str], place: str, announce: bool, check: Check
) -> RawTable:
    filled = [sheet for sheet in sheets if any(sheet.rows())] or sheets[:1]
    headers = [_header(sheet, wanted, place) for sheet in filled]
    # A cover sheet or a list of the columns can name the target too, but has no numbers under it.
    best = max(headers, key=lambda header: (header.found, _has_data(header, wanted)))
    if wanted and not best.found and len(sheets) > 1:
        names = [tidy(cell) for header in headers for cell in header.cells]
        raise DataError(
            f"No sheet of {place} ({listed(quote(sheet.label) for sheet in sheets)}) has a "
            f"column {quote(wanted[0])}. {suggestion(wanted[0], names)}"
        )
    label = quote(best.grid.label)
    several = len(sheets) > 1 or not announce
    table = _table(best, wanted, f"{place}, sheet {label}" if several else place, check)
    if announce and several:
        table.notes.insert(0, f"Read the sheet {label} of {place}; `sheet` chooses another.")
    return table


def _has_data(header: _Header, wanted: Sequence[str]) -> bool:
    keys = {loose(name) for name in wanted}
    under = [i for i, cell in enumerate(header.cells) if not keys or loose(cell) in keys]
    rows = [cells for _, cells in header.head[header.position + 1 :]]
    return sum(any(is_number(row[i]) for i in under if i < len(row)) for row in rows) > 1


def _filled(cells: Iterable[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _header(grid: RowSource, wanted: Sequence[str], place: str) -> _Header:
    head = list(islice(grid.rows(), HEAD))
    if not head:
        raise DataError(f"{place} is empty. It needs a row of column names and a row per project.")
    keys = {loose(name) for name in wanted}
    widths = [_filled(cells) for _, cells in head]
    usual = sorted(widths)[len(widths) * 3 // 4]
    best = _Header(grid, head, 0, 0)
    for position, (_, cells) in enumerate(head if keys else ()):
        found = len(keys.intersection(map(loose, cells[:MAX_COLUMNS])))
        is_title = widths[position] == 1 and usual > 2
        if found and not is_title and (found, widths[position]) > best.rank:
            best = _Header(grid, head, position, found)
            if found == len(keys) and widths[position] == max(widths):
                break
    if best.found:
        return best
    # With no name to go by, titles are the short rows, and the header is the fullest row of words.
    full = [i for i, width in enumerate(widths) if 2 * width > usual]
    data = next((i for i in full if any(map(is_number, head[i][1]))), len(head))
    above = [i for i in full if i < data] or full[:1] or [0]
    return _Header(grid, head, max(above, key=widths.__getitem__), 0)


def _table(header: _Header, wanted: Sequence[str], place: str, check: Check) -> RawTable:
    check(place, 0, len(header.cells))
    names = [tidy(cell) for cell in header.cells]
    start = header.head[header.position][0]
    if not header.found and 3 * sum(map(is_number, names)) >= _filled(names) > 0:
        including = f", with {quote(wanted[0])} among them," if wanted else ""
        raise DataError(
            f"{place} has no header: row {start} holds values ({listed(names, 4)}) where the "
            f"column names should be. Add a row of names{including} above it."
        )
    columns: list[Any] = [[] for _ in names]
    numbers: list[int] = []
    short: list[int] = []
    body = islice(header.grid.rows(), header.position + 1, None)
    while batch := list(islice(body, 200)):
        batch = [row for row in batch if row[1] != header.cells]  # pasted exports repeat it
        if header.grid.separator:
            short += _short_rows(header, batch, place)
        else:  # a sheet may have remarks, or columns with no heading, to the right
            widest = max((len(cells) for _, cells in batch), default=0)
            check(place, len(numbers), widest)
            columns += [[""] * len(numbers) for _ in range(len(columns), widest)]
        numbers += [number for number, _ in batch]
        check(place, len(numbers), len(columns))
        turned = zip_longest(*(cells for _, cells in batch), fillvalue="")
        for column in columns:
            cells = next(turned, None) or [""] * len(batch)
            # Equal cells of a text file share one string, which saves most of the memory.
            column += map({}.setdefault, cells, cells) if header.grid.separator else cells
    names += [""] * (len(columns) - len(names))
    if header.position:  # a heading merged over two rows is stored in the upper one
        number, above = header.head[header.position - 1]
        if number == start - 1 and _filled(above) > 1:
            names[: len(above)] = [n or tidy(c) for n, c in zip(names, above, strict=False)]
    notes = [f"Rows shorter than the header were read as ending in blanks: {listed(short)}."]
    return RawTable(place, names, columns, numbers, notes=notes if short else [])


def _short_rows(header: _Header, rows: list[Row], place: str) -> list[int]:
    """The lines with too few cells. One with too many has probably slipped, and is refused."""
    width, short = len(header.cells), []
    if all(len(cells) == width for _, cells in rows):
        return short
    named = max((i + 1 for i, name in enumerate(header.cells) if name.strip()), default=0)
    for number, cells in rows:
        if len(cells) > width and _filled(cells[named:]) and header.found:
            raise DataError(
                f"{place}, row {number} has {len(cells)} cells, but the header has {width}. Put "
                f"quotes around any value that holds the separator {header.grid.separator!r}, or "
                "give every column a name."
            )
        if len(cells) < named and _filled(cells) > 1:
            short.append(number)
    return short
