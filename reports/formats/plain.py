"""The formats that need no template: CSV, JSON and aligned text."""

import csv
import json
import math
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import chain
from types import NoneType, SimpleNamespace
from typing import Any, TypeVar

from .escaping import one_line, spreadsheet
from .model import Column, Table

Written = TypeVar("Written")

BAR_WIDTH = 20


def as_json(value: Any) -> str:
    """Valid JSON, which has no infinity or NaN: those become strings. Decimals keep every digit."""
    if isinstance(value, (float, Decimal)):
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


def each(write: Callable[[Any], Written], values: Sequence[Any]) -> Iterable[Written]:
    """A column's values written out. Names and counts repeat, so each is written only once."""
    types = set(map(type, values)) - {NoneType}
    if types - {str, int} and types != {bool}:  # True and 1, or 0.0 and -0.0, would share a key
        return map(write, values)
    return map({value: write(value) for value in set(values)}.__getitem__, values)


def _exact(write: Callable[[Any], str], values: Sequence[Any]) -> Iterable[str]:
    """Like `each`, without a call for every finite double, which both formats write alike."""
    if float not in set(map(type, values)):
        return each(write, values)
    return [repr(v) if type(v) is float and math.isfinite(v) else write(v) for v in values]


def csv_text(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    # The writer quotes a carriage return only if its own lines end in one, so swap the endings.
    lines: Any = SimpleNamespace(write=lambda line: line[:-2] + "\n")
    write = csv.writer(lines).writerow
    fields = [_exact(_csv_field, values) for values in zip(*rows, strict=True)]
    return "".join(map(write, chain([map(_csv_field, columns)], zip(*fields, strict=True))))


def _csv_field(value: Any) -> str:
    return repr(value) if type(value) is float else spreadsheet(as_text(value))


def json_text(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    pairs = (as_json(name).replace("%", "%%") + ": %s" for name in distinct(columns))
    line = "{" + ", ".join(pairs) + "}"
    fields = [_exact(as_json, values) for values in zip(*rows, strict=True)]
    return "[" + ",\n ".join(line % row for row in zip(*fields, strict=True)) + "]\n"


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
        cells = [row.cells[at] for row in table.rows]
        if column.kind == "bar":
            texts = [cell.text or text_bar(cell.value) for cell in cells]
        elif column.kind == "number":
            texts = [cell.text.replace("∞", "inf") for cell in cells]
        else:
            texts = list(each(one_line, [cell.text for cell in cells]))
        texts.insert(0, one_line(heading(column)))
        sizes = {text: _screen_width(text) for text in set(texts)}
        width, pad = max(sizes.values()), str.rjust if column.kind == "number" else str.ljust
        texts = [pad(text, width + len(text) - sizes[text]) for text in texts]
        columns.append([texts[0], "-" * width, *texts[1:]])
    lines = ["  ".join(texts).rstrip() for texts in zip(*columns, strict=True)]
    above, below = (textwrap.wrap(one_line(text), 100) for text in (table.caption, table.note))
    return "\n".join([*above, *lines, *below]) + "\n"


def _screen_width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


DATA_FORMATS = {"csv": csv_text, "json": json_text}
