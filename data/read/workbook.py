"""Spreadsheet files: which sheet holds the table, and its cells."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ...messages import listed, suggestion
from ..dataset import DataError
from ..spelling import caseless, quote
from .header import Header
from .limits import HISTORY, Limits
from .table import Cell, Merged, RawTable, Row, as_cell


def read_workbook(
    raw: bytes, place: str, wanted: Sequence[str], sheet: str | None, limits: Limits
) -> RawTable:
    try:
        sheets = _sheets(raw, place, sheet)
    except DataError:
        raise
    except Exception as error:  # whatever the zip and XML parsers raise
        raise DataError(
            f"{place} is not a readable .xlsx workbook ({quote(str(error))}). "
            "Open it in a spreadsheet program, and save it as .xlsx or CSV."
        ) from error
    headers = {name: Header(iter(rows), wanted, place) for name, rows in sheets.items() if rows}
    if not headers:
        raise DataError(f"{place} is empty. It needs a row of column names and a row per project.")
    ranks = {name: (one.found, one.has_numbers(one.position)) for name, one in headers.items()}
    best = max(ranks, key=ranks.__getitem__)
    header = headers[best]
    if wanted and not header.found and len(sheets) > 1:
        hint = suggestion(wanted[0], [name for one in headers.values() for name in one.names])
        raise DataError(
            f"No sheet of {place} ({listed(map(quote, sheets))}) has a column "
            f"{quote(wanted[0])}. {hint}"
        )
    is_named = len(sheets) > 1 or sheet is not None
    table = header.table(
        header.body, f"{place}, sheet {quote(best)}" if is_named else place, limits
    )
    if len(sheets) > 1:
        table.notes.append(f"Read the sheet {quote(best)} of {place}; `sheet` chooses another.")
    return table


def _sheets(raw: bytes, place: str, chosen: str | None) -> dict[str, list[Row]]:
    """The rows of each sheet, visible sheets first, or only of the one that is asked for."""
    from python_calamine import SheetVisibleEnum, load_workbook

    archive = zipfile.ZipFile(io.BytesIO(raw))
    HISTORY.check_size(place, sum(part.file_size for part in archive.infolist()), "unpacks to")
    book = load_workbook(io.BytesIO(raw))
    sheets = sorted(book.sheets_metadata, key=lambda one: one.visible != SheetVisibleEnum.Visible)
    names = [one.name for one in sheets if chosen is None or caseless(one.name) == caseless(chosen)]
    if chosen is not None and not names:
        hint = suggestion(chosen, book.sheet_names)
        raise DataError(f"{place} has no sheet {quote(chosen)}. {hint}")
    return {
        name: _rows(book.get_sheet_by_name(name, load_merged_cells=True), archive) for name in names
    }


def _rows(sheet: Any, archive: zipfile.ZipFile) -> list[Row]:
    from python_calamine import CellError

    rows: dict[int, dict[int, Cell]] = defaultdict(dict)
    for row, values in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else ()):
        for column, value in enumerate(values, sheet.start[1]):
            cell = value.value if isinstance(value, CellError) else as_cell(value)
            if cell != "":
                rows[row][column] = cell
    for row, column, formula in _formulas_without_result(archive, sheet.name):
        rows[row][column] = formula
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        cell = rows.get(top, {}).get(column, "")
        for row in filter(rows.__contains__, range(top + 1, bottom + 1)):
            rows[row][column] = Merged(cell) if isinstance(cell, float) else cell
    return [
        (row + 1, [cells.get(column, "") for column in range(max(cells) + 1)])
        for row, cells in sorted(rows.items())
    ]


def _formulas_without_result(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[int, int, str]]:
    """A program that writes formulas may not work them out, and calamine gives those as blanks."""
    from xml.etree.ElementTree import iterparse, parse

    book = parse(archive.open("xl/workbook.xml")).iterfind("*/{*}sheet")
    links = parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    attributes = next(sheet.attrib for sheet in book if sheet.get("name") == name)
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    part = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    for _, cell in iterparse(archive.open(part[1:] if part[0] == "/" else f"xl/{part}")):
        if cell.tag.endswith("}c"):
            formula, address = cell.findtext("{*}f"), cell.get("r")
            if (
                address
                and formula is not None
                and not cell.findtext("{*}v")
                and cell.get("t") != "str"
            ):
                letters = address.rstrip("0123456789")
                column = sum((ord(c) - 64) * 26**i for i, c in enumerate(reversed(letters)))
                yield int(address[len(letters) :]) - 1, column - 1, f"={formula}"
        elif cell.tag.endswith("}row"):
            cell.clear()
