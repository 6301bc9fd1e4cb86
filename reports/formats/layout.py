"""Cuts a table into floats that fit a page.

Two-column classes cannot break a table across pages, so the cuts are made here, from estimated
sizes in points at \\footnotesize. The template scales down whatever is still too wide.
"""

import math
from dataclasses import dataclass
from itertools import groupby

from .model import Column, Row, Table

COLUMN = 245  # the width of one column of an IEEE or ACM paper
PAGE = 510
SQUEEZE = 1.15  # a table this much too wide is scaled down rather than cut
LINES = (
    45  # with two of headings, a caption and a note, these fit the short page of the article class
)
LINE = 9.5
PADDING = 8
GUTTER = 14
BAR = 48
WRAPS = range(400, 100, -10)  # widths to try for columns of long text


@dataclass
class Float:
    columns: list[Column]
    wraps: list[int | None]  # the width of each column whose text wraps
    panels: list[list[Row]]  # set side by side
    wide: bool
    rotated: bool  # the headings of numbers


def text_width(text: str) -> float:
    narrow = sum(map(text.count, " .,:;()ijlft"))
    return 4.1 * len(text) - 1.7 * narrow + 1.7 * sum(map(str.isupper, text))


def natural_width(table: Table) -> int:
    sizes = [_content_width(table, at) for at in range(len(table.columns))]
    return round(sum(_widths(table.columns, sizes, rotated=False)))


def floats(table: Table) -> list[Float]:
    columns, keys = table.columns, min(table.keys, len(table.columns))
    natural = [_content_width(table, at) for at in range(len(columns))]
    level, turned = (_widths(columns, natural, rotated) for rotated in (False, True))
    rotated = len(_cut_columns(columns, turned, keys)) < len(_cut_columns(columns, level, keys))
    widths = turned if rotated else level
    wraps = [
        round(width - PADDING) if width < PADDING + size else None
        for width, size in zip(widths, natural, strict=True)
    ]
    lines = LINES - (max(text_width(c.title) for c in columns) // LINE - 2 if rotated else 0)
    found = []
    parts = _cut_columns(columns, widths, keys)
    for part in parts:
        width = sum(widths[at] for at in part)
        rows = table.rows
        if len(parts) > 1:
            rows = [row._replace(cells=[row.cells[at] for at in part]) for row in rows]
        own_wraps = [wraps[at] for at in part]
        heights = [_height(row, own_wraps) for row in rows]
        abreast = 2 if sum(heights) > lines and 2 * width + GUTTER <= SQUEEZE * PAGE else 1
        panels = _cut_rows(rows, heights, max(lines, 10), abreast)
        wide = abreast > 1 or width > SQUEEZE * COLUMN or len(parts) > 1
        own = [columns[at] for at in part]
        found += [
            Float(own, own_wraps, panels[at : at + abreast], wide, rotated)
            for at in range(0, len(panels), abreast)
        ]
    return found


def _content_width(table: Table, at: int) -> float:
    if table.columns[at].kind == "bar":
        return BAR
    texts = sorted({row.cells[at].text for row in table.rows}, key=len)
    return max(map(text_width, texts[-5:]), default=0)


def _widths(columns: list[Column], natural: list[float], rotated: bool) -> list[float]:
    """Each column's width, with long text wrapped as little as lets the table fit the page."""
    widths = []
    for limit in WRAPS:
        widths = [
            PADDING
            + max(
                min(size, limit),
                LINE if rotated and column.kind == "number" else text_width(column.title),
            )
            for column, size in zip(columns, natural, strict=True)
        ]
        if sum(widths) <= PAGE:
            break
    return widths


def _cut_columns(columns: list[Column], widths: list[float], keys: int) -> list[list[int]]:
    """As few parts as fit, of about equal width, each starting with the key columns."""
    room = max(1.05 * PAGE - sum(widths[:keys]), 100)
    units = []
    for group, members in groupby(range(keys, len(columns)), lambda at: columns[at].group):
        run = list(members)
        whole = group and sum(widths[at] for at in run) <= room / 2
        units += [run] if whole else [[at] for at in run]
    parts = _balance([sum(widths[at] for at in unit) for unit in units], room, 1)
    return [[*range(keys), *(at for unit in units[part] for at in unit)] for part in parts]


def _height(row: Row, wraps: list[int | None]) -> float:
    if not any(wraps):
        return 1
    pairs = zip(row.cells, wraps, strict=True)
    return max(math.ceil(1.15 * text_width(cell.text) / wrap) or 1 for cell, wrap in pairs if wrap)


def _cut_rows(rows: list[Row], heights: list[float], lines: float, abreast: int) -> list[list[Row]]:
    return [rows[part] for part in _balance(heights, lines, abreast)]


def _balance(sizes: list[float], room: float, multiple: int) -> list[slice]:
    """Runs of neighbours that each fit the room, as even as that many runs can be."""
    count = math.ceil(len(_fill(sizes, room)) / multiple) * multiple
    limit = min(math.ceil(sum(sizes) / count), room)
    while len(runs := _fill(sizes, limit)) > count:
        limit = min(limit + 1, room)
    return runs


def _fill(sizes: list[float], room: float) -> list[slice]:
    starts, used = [0], 0.0
    for at, size in enumerate(sizes):
        if used and used + size > room:
            starts.append(at)
            used = 0
        used += size
    return [slice(*ends) for ends in zip(starts, [*starts[1:], len(sizes)], strict=True)]
