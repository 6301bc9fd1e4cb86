"""Spreadsheet files: which sheet holds the table, and its cells."""

import io
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple
from zipfile import ZipFile

from ...messages import counted, listed, suggestion
from ..dataset import DataError
from ..spelling import caseless, quote
from .header import Header
from .limits import HISTORY, Limits
from .sheet_xml import Markup, ods_markup, xlsx_markup
from .table import Cell, Merged, RawTable, Row, as_cell

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class _Sheet(NamedTuple):
    rows: list[Row]
    hidden: set[int]  # the numbers of rows


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_ZIP, _XLS))


def read_workbook(
    raw: bytes, place: str, wanted: Sequence[str], sheet: str | None, limits: Limits
) -> RawTable:
    """Without `sheet`, the first that has the wanted names with numbers under them."""
    try:
        sheets = _sheets(raw, place, sheet)
    except (DataError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # whatever the parsers raise; a panic in Rust is no Exception
        raise DataError(
            f"{place} is not a readable workbook ({quote(str(error))}). Open it in a spreadsheet "
            "program, and save it as .xlsx or CSV without a password."
        ) from error
    headers = {
        name: Header(iter(rows), wanted, place) for name, (rows, _) in sheets.items() if rows
    }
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
    where = f"{place}, sheet {quote(best)}" if len(sheets) > 1 or sheet is not None else place
    table = header.table(header.body, where, limits)
    if len(sheets) > 1:
        table.notes.append(f"Read the sheet {quote(best)} of {place}; `sheet` chooses another.")
    if hidden := sorted(sheets[best].hidden.intersection(table.rows)):
        table.notes.append(
            f"Read {counted(len(hidden), 'hidden row')} like any other: row {listed(hidden)}. "
            "`where` leaves rows out."
        )
    return table


def _sheets(raw: bytes, place: str, chosen: str | None) -> dict[str, _Sheet]:
    """Each sheet, visible ones first, or only the one that is asked for."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    archive = ZipFile(io.BytesIO(raw)) if raw.startswith(_ZIP) else None
    parts = {part.filename: part.file_size for part in archive.infolist()} if archive else {}
    HISTORY.check_size(place, sum(parts.values()), "unpacks to")
    book = load_workbook(io.BytesIO(raw))
    about = sorted(book.sheets_metadata, key=lambda one: one.visible != SheetVisibleEnum.Visible)
    names = [one.name for one in about if one.typ == SheetTypeEnum.WorkSheet]
    if chosen is not None:
        names = [name for name in names if caseless(name) == caseless(chosen)]
        if not names:
            hint = suggestion(chosen, book.sheet_names)
            raise DataError(f"{place} has no sheet {quote(chosen)}. {hint}")
    sheets, is_ods = {}, "content.xml" in parts
    for name in names:
        sheet, markup = book.get_sheet_by_name(name, load_merged_cells=not is_ods), Markup()
        if archive and (is_ods or "xl/workbook.xml" in parts):
            markup = (ods_markup if is_ods else xlsx_markup)(archive, name)
        if not is_ods:
            markup.merged = sheet.merged_cell_ranges
        hidden = {row + 1 for rows in markup.hidden for row in rows[: HISTORY.rows]}
        sheets[name] = _Sheet(_rows(sheet, markup), hidden)
    return sheets


def _rows(sheet: Any, markup: Markup) -> list[Row]:
    from python_calamine import CellError

    rows: dict[int, dict[int, Cell]] = defaultdict(dict)
    for row, values in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else ()):
        for column, value in enumerate(values if values.count("") < len(values) else ()):
            cell = value.value if isinstance(value, CellError) else as_cell(value)
            if cell != "":
                rows[row][sheet.start[1] + column] = cell
    for (row, column), formula in markup.formulas_without_result.items():
        rows[row][column] = formula
    for (top, column), (bottom, _) in markup.merged:
        cell = rows.get(top, {}).get(column, "")
        for row in filter(rows.__contains__, range(top + 1, bottom + 1)[: HISTORY.rows]):
            rows[row][column] = Merged(cell) if isinstance(cell, float) else cell
    return [
        (row + 1, [cells.get(column, "") for column in range(max(cells) + 1)])
        for row, cells in sorted(rows.items())
    ]
