"""Workbooks, Parquet files and pandas frames, whose cells already have types."""

import datetime as dt
import glob
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from itertools import islice, repeat
from numbers import Real
from pathlib import Path
from typing import Any

from ...messages import suggestion
from ..dataset import DataError
from ..spelling import caseless, quote, tidy
from .limits import Check, check_shape, check_size
from .table import Merged, Number, RawTable, Row, RowSource

_SHEET_ROWS = 1_048_576
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_NO_RESULT = re.compile(rb"(?:</f>|<f [^<>]*/>)(?!<v>[^<])")
_NUMERIC_TYPE = re.compile(r"U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?|FLOAT|DOUBLE|DECIMAL[(\d,)]+")


def _cell(value: Any) -> str:
    if type(value) is float and value == value:  # most cells, so they skip the tests below
        return Number(repr(value).removesuffix(".0"))
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dt.time):
        value = dt.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    if isinstance(value, dt.timedelta):
        value = value.total_seconds() / 3600
    if isinstance(value, float | int | Decimal | Real):
        return "" if value != value else Number(str(value).removesuffix(".0"))
    return str(value).removesuffix(" 00:00:00")


def read_frame(frame: Any, check: Check) -> RawTable:
    import pandas as pd

    place = "The frame"
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"Expected a pandas DataFrame or a path, not {type(frame).__name__}.")
    check(place, *frame.shape)
    if any(frame.index.names) or pd.api.types.is_string_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True, drop=frame.index.name in frame.columns)
    table = RawTable(place, [], [], range(1, len(frame) + 1), ".")
    for index, (name, column) in enumerate(frame.items()):
        table.names.append(tidy(" ".join(map(str, name)) if isinstance(name, tuple) else str(name)))
        if isinstance(column.dtype, pd.CategoricalDtype) and not column.dtype.ordered:
            table.nominal.add(index)
        # As Python floats, single-precision values would gain digits that nobody wrote.
        is_single = str(column.dtype).lower() == "float32"
        values = column.to_numpy("float32", na_value=math.nan) if is_single else column.tolist()
        missing = column.isna().tolist()
        table.columns.append(
            ["" if gap else _cell(v) for v, gap in zip(values, missing, strict=True)]
        )
    return table


def read_parquet(path: Path, check: Check, max_bytes: int) -> RawTable:
    import duckdb

    place, file = path.name, glob.escape(str(path.absolute()))
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            sizes = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
            unpacked = connection.execute(sizes, [file]).fetchall()[0][0]
            check_size(place, unpacked, max_bytes, "unpacks to")
            data = connection.read_parquet(file, hive_partitioning=False)
            check(place, data.count("*").fetchall()[0][0], len(data.columns))
            texts = data.project("coalesce(columns(*)::VARCHAR, '')")
            # One long text in a dictionary can stand in every row.
            lengths = texts.aggregate("coalesce(sum(strlen(columns(*))), 0)").fetchall()[0]
            check_size(place, sum(lengths), max_bytes, "unpacks to")
            columns: list[Any] = [array.tolist() for array in texts.fetchnumpy().values()]
            names, types = data.columns, data.types
    except (duckdb.Error, UnicodeError) as error:
        cause = str(error).splitlines()[0]
        raise DataError(f"{place} is a damaged Parquet file ({cause}). Save it again.") from None
    for index, kind in enumerate(types):
        if _NUMERIC_TYPE.fullmatch(str(kind)):
            columns[index] = [cell and Number(cell.removesuffix(".0")) for cell in columns[index]]
    return RawTable(
        place, [tidy(name) for name in names], columns, range(1, len(columns[0]) + 1), "."
    )


@contextmanager
def open_workbook(raw: bytes, place: str, sheet: str | None) -> Iterator[list[RowSource]]:
    """The workbook's sheets, visible ones first, or only the one that is asked for."""
    from openpyxl import load_workbook

    with _damage(place), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
        archive = zipfile.ZipFile(io.BytesIO(raw))
        check_size(place, sum(part.file_size for part in archive.infolist()), verb="unpacks to")
        book = load_workbook(io.BytesIO(raw), read_only=True, data_only=True, keep_links=False)
        sheets = sorted(book.worksheets, key=lambda one: one.sheet_state != "visible")
        if sheet is not None:
            titles = [one.title for one in sheets]
            sheets = [one for one in sheets if caseless(one.title) == caseless(sheet)]
            if not sheets:
                hint = suggestion(sheet, titles)
                raise DataError(f"{place} has no sheet {quote(sheet)}. {hint}")
        if not sheets:
            raise DataError(f"{place} has no sheet of cells.")
        yield [RowSource(one.title, partial(_rows, one, archive, raw, place)) for one in sheets]


@contextmanager
def _damage(place: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise DataError(
            f"{place} is not a readable .xlsx workbook ({quote(str(error))}). "
            "Open it in a spreadsheet program, and save it as .xlsx or CSV."
        ) from error


def _rows(sheet: Any, archive: zipfile.ZipFile, raw: bytes, place: str) -> Iterator[Row]:
    from openpyxl import load_workbook
    from openpyxl.utils import column_index_from_string

    # Read as a stream, a sheet shows neither its merged cells nor formulas that lack a result.
    xml = archive.read(sheet._worksheet_path)
    merges: dict[int, list[tuple[int, int]]] = {}
    for letters, top, bottom in _MERGE.findall(xml):
        column = column_index_from_string(letters.decode()) - 1
        merges.setdefault(int(top), []).append((column, int(bottom)))
    formulas: Any = repeat(())
    if _NO_RESULT.search(xml):
        written: Any = load_workbook(io.BytesIO(raw), read_only=True, keep_links=False)[sheet.title]
        written.reset_dimensions()
        formulas = written.iter_rows()
    sheet.reset_dimensions()  # some programs record the wrong extent

    spans: dict[int, tuple[int, str]] = {}
    rows = islice(zip(sheet.iter_rows(), formulas, strict=False), _SHEET_ROWS)
    visited = 0
    for number, (row, twins) in enumerate(rows, 1):
        visited += len(row)
        check_shape(place, visited // 100, 100)
        cells = [_cell(cell.value) for cell in row]
        for i, twin in enumerate(twins):
            if twin.data_type == "f" and not cells[i] and row[i].data_type != "str":
                cells[i] = twin.value if isinstance(twin.value, str) else "="
        if not "".join(cells).strip():
            continue
        spans = {i: span for i, span in spans.items() if span[0] >= number}
        for i, (_, cell) in spans.items():
            cells += [""] * (i + 1 - len(cells))
            cells[i] = Merged(cell) if isinstance(cell, Number) else cell
        spans |= {i: (last, cells[i]) for i, last in merges.get(number, ()) if i < len(cells)}
        while not cells[-1]:
            cells.pop()
        yield number, cells
