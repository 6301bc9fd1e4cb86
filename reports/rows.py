"""Renders the result of any query."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import numbers, plain
from .errors import ReportError, unknown
from .model import Cell, Column, Row, Table

if TYPE_CHECKING:
    from ..schema import Rows

FORMATS = ("table", "csv", "json", "markdown", "latex", "html")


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
    if format in ("csv", "json"):
        return (plain.csv_text if format == "csv" else plain.json_text)(rows.columns, rows.rows)
    table = from_rows(rows, caption, label, precision, "NULL" if format == "table" else "–")
    if format == "table":
        return plain.aligned_text(table)
    from .templating import Templates

    return Templates(templates).table(table, format)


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
        present = [value for value in values if value is not None]
        numeric = bool(present) and all(map(numbers.is_number, present))
        columns.append(Column(name, name, "number" if numeric else "text"))
        texts = iter(_numbers(present, precision) if numeric else map(_words, present))
        cells.append([Cell(value, null if value is None else next(texts)) for value in values])
    kinds = [column.kind for column in columns]
    keys = min(3, max(1, kinds.index("number") if "number" in kinds else 1))
    body = [Row(list(row)) for row in zip(*cells, strict=True)]
    return Table("query", columns, body, caption or "", label or "", keys=keys)


def _words(value: Any) -> str:
    return ", ".join(map(plain.as_text, value)) if _is_words(value) else plain.as_text(value)


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _numbers(values: Sequence[Any], precision: int | None) -> list[str]:
    """A column with the same decimals throughout, except where a small value would read as 0."""
    if not any(isinstance(value, float) for value in values) and precision is None:
        return [plain.as_text(value) for value in values]
    if precision is not None:
        return [numbers.fixed(value, precision) for value in values]
    decimals = numbers.decimals_for(value for value in values if abs(value) >= 1e-4)
    decimals = max(decimals, 2)
    finite = [value for value in values if math.isfinite(value)]
    while decimals and all(round(value, decimals - 1) == value for value in finite):
        decimals -= 1
    return [
        numbers.scientific(value)
        if 0 < abs(value) < 10**-decimals
        else numbers.fixed(value, decimals)
        for value in values
    ]
