"""Renders the result of any query."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any, Self

from ..errors import ReportError, unknown
from . import numbers, plain
from .model import Column, Row, Table, TableCell

if TYPE_CHECKING:
    from ...schema import Rows

FORMATS = ("table", "csv", "json", "markdown", "latex", "html")


class TableText(str):
    """A table's text in one format. A notebook shows it as HTML, and `print` as it is."""

    _written: Callable[[str], str]

    def __new__(cls, written: Callable[[str], str], format: str) -> Self:
        text = super().__new__(cls, written(format))
        text._written = written
        return text

    def __reduce_ex__(self, _: object) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def _repr_html_(self) -> str:
        return self._written("html")


def render_rows(
    rows: "Rows",
    format: str,
    *,
    caption: str | None = None,
    label: str | None = None,
    precision: int | None = None,
    templates: str | Path | None = None,
) -> str:
    """A query's result as table, csv, json, markdown, latex or html.

    `precision` is the number of decimals; CSV and JSON ignore it and keep every digit.
    """
    check(format, precision, label)

    def written(format: str) -> str:
        if format in plain.DATA_FORMATS:
            return plain.DATA_FORMATS[format](rows.columns, rows.rows)
        table = from_rows(rows, caption, label, precision, "NULL" if format == "table" else "–")
        if format == "table":
            return plain.aligned_text(table)
        from .templating import Templates

        return Templates(templates).table(table, format)

    return TableText(written, format)


def check(format: str, precision: int | None, label: str | None) -> None:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if precision is not None and precision not in range(16):
        raise ReportError(f"precision is {precision}; give a number of decimals from 0 to 15.")
    if label and not re.fullmatch(r"[\w:./+ -]+", label):
        raise ReportError(f'The label "{label}" may hold only letters, digits and _ : . / + -')


def from_rows(
    rows: "Rows", caption: str | None, label: str | None, precision: int | None, null: str = "–"
) -> Table:
    columns, cells = [], []
    for at, name in enumerate(rows.columns):
        values = [row[at] for row in rows.rows]
        types = set(map(type, values)) - {NoneType}
        numeric = bool(types) and types <= {int, float, Decimal}
        columns.append(Column(name, name, "number" if numeric else "text"))
        write = _number_writer(values, types, precision) if numeric else _words
        cells.append(plain.each(partial(_cell, write, null), values))
    kinds = [column.kind for column in columns]
    keys = min(3, max(1, kinds.index("number") if "number" in kinds else 1))
    body = [Row(list(row)) for row in zip(*cells, strict=True)]
    return Table("query", columns, body, caption or "", label or "", keys=keys)


def _cell(write: Callable[[Any], str], null: str, value: Any) -> TableCell:
    return TableCell(value, null if value is None else write(value))


def _words(value: Any) -> str:
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return plain.as_text(value)


def _number_writer(
    values: list[Any], types: set[type], precision: int | None
) -> Callable[[Any], str]:
    """The same decimals throughout a column, except where a small value would read as 0."""
    if precision is not None:
        return partial(numbers.fixed, decimals=precision)
    if float not in types:
        return plain.as_text
    finite = [value for value in values if value and math.isfinite(value)]
    decimals = max(2, numbers.decimals_for(value for value in finite if abs(value) >= 1e-4))
    while decimals and all(round(value, decimals - 1) == value for value in finite):
        decimals -= 1
    least = 10**-decimals
    return lambda value: (
        numbers.scientific(value) if 0 < abs(value) < least else numbers.fixed(value, decimals)
    )
