"""A table as the formats see it: every value already written out, and the best ones marked."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Absent(str):
    """Why a cell has no value: "failed" or "pending"."""


class TableCell(NamedTuple):
    value: Any
    text: str
    best: bool = False
    parts: tuple[tuple[str, bool], ...] = ()  # a list's items, and whether each is bold
    method: str | None = None  # where the cells of one row are about different methods


@dataclass
class Column:
    name: str
    title: str
    kind: str = "text"  # text, number or bar; a bar's value is three quartiles within [0, 1]
    group: str = ""  # a heading over neighbouring columns
    dataset: str | None = None  # with `measure`, what a click on one of its cells asks about
    measure: str | None = None
    better: str | None = None  # lower or higher
    sql: str | None = None  # the query that gives a cell's value, for the report's drill-down
    label: str = ""  # what that value is


class Row(NamedTuple):
    cells: list[TableCell]
    shaded: bool = False
    dataset: str | None = None
    method: str | None = None


@dataclass
class Table:
    name: str
    columns: list[Column]
    rows: list[Row]
    caption: str = ""
    label: str = ""
    note: str = ""
    keys: int = 1  # the leading columns that say what a row is; every part repeats them
    dataset: str | None = None
    marks: dict[str, list[str]] = field(default_factory=dict)  # optimistic or synthetic datasets


def spans(columns: list[Column]) -> list[tuple[str, int, int]]:
    """The upper headings as (text, first column from 1, count); empty when there are none."""
    found: list[tuple[str, int, int]] = []
    for at, column in enumerate(columns, 1):
        if found and found[-1][0] == column.group:
            found[-1] = (column.group, found[-1][1], found[-1][2] + 1)
        else:
            found.append((column.group, at, 1))
    return found if any(column.group for column in columns) else []
