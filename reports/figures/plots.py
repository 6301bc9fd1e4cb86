"""The four kinds of figure. None relies on hue, so all read in grey."""

import math
from collections.abc import Sequence
from itertools import groupby

from matplotlib import colormaps

from ..formats.model import Table
from ..formats.numbers import is_number, wild_above
from .canvas import BLUE, FAINT, GREY, INK, Canvas, log_axis, width

ROW = 9.5
COLUMN = 245


def cliques(ranks: Sequence[float], critical: float) -> list[tuple[int, int]]:
    """The longest runs of ascending ranks in which no two differ, as first and last index."""
    found: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = max(at for at in range(first, len(ranks)) if ranks[at] - rank <= critical)
        if last > first and (not found or last > found[-1][1]):
            found.append((first, last))
    return found


def critical_difference(names: Sequence[str], ranks: Sequence[float], critical: float) -> Canvas:
    """Demšar's diagram, for methods in order of rank."""
    bars = cliques(ranks, critical)
    half = math.ceil(len(names) / 2)
    labels = [f"{name} ({rank:.2f})" for name, rank in zip(names, ranks, strict=True)]
    left, length = width(labels[:half]) + 14, 150 if len(names) <= 10 else 270
    right = left + length
    low, high = math.floor(ranks[0]), max(math.ceil(ranks[-1]), math.floor(ranks[0]) + 1)
    axis = 36
    gap = min(4, 120 / max(len(bars), 1))
    top = axis + 12 + gap * len(bars)
    canvas = Canvas(right + width(labels[half:]) + 14, top + ROW * half)

    def x(rank: float) -> float:
        return left + length * (rank - low) / (high - low)

    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, high) if (high - low) / step <= 12)
    ticks = [rank for rank in range(low, high + 1) if rank % step == 0]
    canvas.lines(
        [[(left, axis), (right, axis)], *([(x(t), axis - 3), (x(t), axis)] for t in ticks)]
    )
    for tick in ticks:
        canvas.text(x(tick), axis - 9, str(tick), "center")
    if low + critical <= high:
        end = x(low + critical)
        canvas.lines([[(left, 15), (end, 15)], *([(at, 12.5), (at, 17.5)] for at in (left, end))])
        canvas.text((left + end) / 2, 7, f"CD = {critical:.2f}", "center")
    else:
        canvas.text(left + length / 2, 12, f"CD = {critical:.2f}, longer than the axis", "center")
    leaders = []
    for at, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        better = at < half
        y = top + ROW * (at if better else len(names) - 1 - at)
        leaders.append([(x(rank), axis), (x(rank), y), (left - 8 if better else right + 8, y)])
        canvas.text(left - 11 if better else right + 11, y, label, "right" if better else "left")
    canvas.lines(leaders, GREY, 0.4)
    joins = [
        [(x(ranks[first]), axis + 6 + gap * at), (x(ranks[last]), axis + 6 + gap * at)]
        for at, (first, last) in enumerate(bars)
    ]
    canvas.lines(joins, BLUE, gap / 2, capstyle="round")
    return canvas


def off_scale(spreads: Sequence[Sequence[float]]) -> set[float]:
    """The errors that a box plot's axis leaves out, so that the other boxes stay legible."""
    values = [value for spread in spreads for value in spread]
    wild = wild_above(values)
    return {value for value in values if value > wild}


def box_plots(
    names: Sequence[str], groups: Sequence[int], spreads: Sequence[Sequence[float]], title: str
) -> Canvas:
    """A box for each method, from its whisker, quartile, median, quartile and whisker."""
    left, top = width(names) + 8, 13
    right, bottom = max(COLUMN - 28, left + 130), top + ROW * len(names)
    canvas = Canvas(right + 28, bottom + 26)
    beyond = off_scale(spreads)
    x, ticks = log_axis((v for spread in spreads for v in spread if v not in beyond), left, right)
    canvas.text(right + 26, 6, "Group", "right", color=GREY)
    start, bands = top, []
    for group, members in groupby(groups):
        end = start + ROW * len(list(members))
        bands.append((0, start, right + 28, end))
        canvas.text(right + 15, (start + end) / 2, str(group), "center")
        start = end
    canvas.boxes(bands[1::2], "#f0f2f5")
    canvas.lines([[(at, top), (at, bottom)] for at, _ in ticks], FAINT)
    rows = [
        (top + ROW * (at + 0.5), *(right if value in beyond else x(value) for value in spread))
        for at, spread in enumerate(spreads)
    ]
    cut = [row for row, spread in zip(rows, spreads, strict=True) if spread[-1] in beyond]
    canvas.dots([(right + 4, row[0]) for row in cut], ">", 5, facecolors=INK)
    canvas.lines([[(low, y), (high, y)] for y, low, *_, high in rows])
    fills = ["#8db8e8" if group == 1 else "white" for group in groups]
    canvas.boxes([(q1, y - 3, q3, y + 3) for y, _, q1, _, q3, _ in rows], fills, INK)
    canvas.lines([[(row[3], row[0] - 3), (row[3], row[0] + 3)] for row in rows], weight=1.3)
    for name, row in zip(names, rows, strict=True):
        canvas.text(left - 5, row[0], name, "right")
    _bottom_axis(canvas, left, right, bottom, ticks, title)
    return canvas


def scatter(actual: Sequence[float], predicted: Sequence[float], unit: str) -> Canvas:
    """Estimates of zero or less have no place on a log axis; they are marked along its foot."""
    left, right, top = 44, COLUMN - 10, 4
    bottom = top + right - left
    canvas = Canvas(COLUMN, bottom + 26)
    x, across = log_axis([*actual, *predicted], left, right)
    y, up = log_axis([*actual, *predicted], bottom, top)
    grid = [[(at, top), (at, bottom)] for at, _ in across]
    canvas.lines(grid + [[(left, at), (right, at)] for at, _ in up], FAINT)
    canvas.lines([[(left, bottom), (right, top)]], GREY, linestyles="--")
    canvas.lines([[(left, top), (left, bottom)]])
    pairs = list(zip(actual, predicted, strict=True))
    canvas.dots([(x(a), y(p)) for a, p in pairs if p > 0], facecolors=BLUE, alpha=0.7)
    canvas.dots([(x(a), bottom - 3) for a, p in pairs if p <= 0], "v", 5, facecolors=INK)
    for at, label in up:
        canvas.text(left - 4, at, label, "right")
    canvas.text(8, (top + bottom) / 2, f"Estimated effort{unit}", "center", rotation=90)
    _bottom_axis(canvas, left, right, bottom, across, f"Actual effort{unit}")
    return canvas


def heat_map(table: Table) -> Canvas:
    """The table of preprocessors by learners. Shades follow rank, so one wild value spoils none."""
    heads = [column.title for column in table.columns[1:]]
    rows = [row.cells for row in table.rows]
    step = max(width(cell.text for row in rows for cell in row[1:]) + 8, 26)
    slanted = width(heads) > step + 8
    step = step if slanted else max(step, width(heads))
    left, height = width(row[0].text for row in rows) + 8, 21
    rise = 0.72 * width(heads) if slanted else 0
    top = 14 + rise
    canvas = Canvas(left + step * len(heads) + rise + 1, top + height * len(rows) + 1)
    for at, head in enumerate(heads):
        align, angle = ("left", 45) if slanted else ("center", 0)
        canvas.text(left + step * (at + 0.5), top - 6, head, align, rotation=angle)
    values = {cell.value for row in rows for cell in row[1:] if is_number(cell.value)}
    order = sorted(filter(math.isfinite, values), reverse=table.columns[1].better == "lower")
    depths = {value: 0.06 + 0.84 * at / max(len(order) - 1, 1) for at, value in enumerate(order)}
    placed = [
        (left + step * across, top + height * down, cell, depths.get(cell.value, 0))
        for down, row in enumerate(rows)
        for across, cell in enumerate(row[1:])
    ]
    fills = [colormaps["Blues"](depth) if depth else "white" for *_, depth in placed]
    canvas.boxes([(x, y, x + step, y + height) for x, y, _, _ in placed], fills, "white")
    for x, y, cell, depth in placed:
        style = {
            "color": "white" if depth > 0.65 else INK,
            "weight": "bold" if cell.best else "normal",
        }
        canvas.text(x + step / 2, y + height / 2, cell.text, "center", **style)
    for down, row in enumerate(rows):
        canvas.text(left - 5, top + height * (down + 0.5), row[0].text, "right")
    return canvas


def _bottom_axis(
    canvas: Canvas, left: float, right: float, y: float, ticks: list[tuple[float, str]], title: str
) -> None:
    canvas.lines([[(left, y), (right, y)], *([(at, y), (at, y + 2.5)] for at, _ in ticks)])
    for at, label in ticks:
        canvas.text(at, y + 8, label, "center")
    canvas.text((left + right) / 2, y + 19, title, "center")
