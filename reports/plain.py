"""The formats that need no template: CSV, JSON and aligned text."""

import csv
import io
import json
import math
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from .escaping import one_line, spreadsheet
from .model import Cell, Column, Table

BAR_WIDTH = 20


def as_json(value: Any) -> str:
    """Valid JSON, which has no infinity or NaN: those become strings. Decimals keep every digit."""
    if isinstance(value, float | Decimal):
        return str(value) if math.isfinite(value) else f'"{value}"'
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_json, value)) + "]"
    if isinstance(value, dict):
        pairs = (f"{as_json(as_text(key))}: {as_json(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    return _encode(value if value is None or isinstance(value, int) else as_text(value))


_encode = json.JSONEncoder(ensure_ascii=False).encode


def as_text(value: Any) -> str:
    """Any value that DuckDB returns, with nothing rounded."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return as_json(value)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return repr(value)[2:-1]
    return str(value)


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(spreadsheet, columns))
    writer.writerows(
        [value if type(value) in (int, float) else _csv_field(value) for value in row]
        for row in rows
    )
    return out.getvalue()


def _csv_field(value: Any) -> str:
    return spreadsheet(as_text(value))


def json_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    keys = [as_json(name) + ": " for name in distinct(columns)]
    lines = [
        "{" + ", ".join(key + as_json(value) for key, value in zip(keys, row, strict=True)) + "}"
        for row in rows
    ]
    return "[" + ",\n ".join(lines) + "]\n"


def distinct(columns: Sequence[str]) -> list[str]:
    """A query may repeat a name, as a join does; an object's keys may not."""
    names: list[str] = []
    for column in columns:
        name, number = column, 0
        while name in names or (number and name in columns):
            number += 1
            name = f"{column}_{number}"
        names.append(name)
    return names


def text_bar(quartiles: Sequence[float]) -> str:
    low, middle, high = (round(value * (BAR_WIDTH - 1)) for value in quartiles)
    return (
        "·" * low
        + "─" * (middle - low)
        + "●"
        + "─" * (high - middle)
        + "·" * (BAR_WIDTH - 1 - high)
    )


def heading(column: Column) -> str:
    return f"{column.group} {column.title}".strip()


def aligned_text(table: Table) -> str:
    columns = []
    for at, column in enumerate(table.columns):
        texts = [one_line(heading(column))]
        texts += [_terminal_cell(column, row.cells[at]) for row in table.rows]
        sizes = [_screen_width(text) for text in texts]
        width = max(sizes)
        gaps = [" " * (width - size) for size in sizes]
        pairs = zip(gaps, texts, strict=True)
        texts = [gap + text if column.kind == "number" else text + gap for gap, text in pairs]
        columns.append([texts[0], "-" * width, *texts[1:]])
    lines = ["  ".join(texts).rstrip() for texts in zip(*columns, strict=True)]
    above, below = (textwrap.wrap(one_line(text), 100) for text in (table.caption, table.note))
    return "\n".join([*above, *lines, *below]) + "\n"


def _terminal_cell(column: Column, cell: Cell) -> str:
    if column.kind == "bar" and isinstance(cell.value, list):
        return text_bar(cell.value)
    return one_line(cell.text) if column.kind == "text" else cell.text.replace("∞", "inf")


def _screen_width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
