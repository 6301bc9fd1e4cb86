"""Draws each kind of figure, one column wide. None relies on hue, so all read in grey."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ..formats.layout import COLUMN
from .style import BLUE, GREY, INK, width

ROW = 9.5  # points for one method
SMALL = 7  # the smallest type that publishers take
MOST_VECTOR_DOTS = 2000


def new_axes(height: float, left: float, right: float, top: float, bottom: float) -> Axes:
    """The Axes of a new Figure, from their height and their margins in points."""
    across, down = max(COLUMN, left + right + 60), top + height + bottom
    figure = Figure((across / 72, down / 72))
    figure.subplots_adjust(left / across, bottom / down, 1 - right / across, 1 - top / down)
    return figure.add_subplot()


class VisibleTicks(ticker.LogLocator):
    """Leaves out the ticks beyond the axis, which take as long to make as those that show."""

    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        return [tick for tick in super().tick_values(vmin, vmax) if vmin <= tick <= vmax]


def log_scale(axes: Axes, which: str, values: np.ndarray) -> tuple[float, float]:
    """Make the x or y axis logarithmic and a decade or more long; return its limits."""
    logs = np.log10(values[(values > 0) & (values < 1e250)]).tolist() or [0.0]
    span = max(logs) - min(logs)
    margin = max(0.04 * span, 0.5 - span / 2)
    limits = 10 ** (min(logs) - margin), 10 ** (max(logs) + margin)
    axes.set(**{f"{which}scale": "log", f"{which}lim": limits})
    axis = axes.xaxis if which == "x" else axes.yaxis
    steps = (1, 2, 5) if span < 1.5 else (1, 3) if span < 2.6 else (1,)
    axis.set_major_locator(VisibleTicks(subs=steps, numticks=7))
    axis.set_major_formatter("{x:g}")
    axis.minorticks_off()
    axis.set_tick_params(gridOn=True, tick1On=False, size=1)
    return limits


def cliques(ranks: Sequence[float], critical: float) -> list[tuple[int, int]]:
    """The longest runs of ascending ranks in which no two differ, as first and last index."""
    found: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = max(at for at in range(first, len(ranks)) if ranks[at] - rank <= critical)
        if last > first and (not found or last > found[-1][1]):
            found.append((first, last))
    return found


def critical_difference(names: Sequence[str], ranks: Sequence[float], critical: float) -> Figure:
    """Demšar's diagram, for methods in order of rank. Its y axis counts points downwards."""
    labels = [f"{name} ({rank:.1f})" for name, rank in zip(names, ranks, strict=True)]
    # Long names leave no room for the axis between two lists, so they all go on the left.
    on_left = math.ceil(len(names) / 2) if 2 * width(labels, SMALL) < COLUMN - 90 else len(names)
    bars = cliques(ranks, critical)
    gap = min(4, 120 / max(len(bars), 1))
    first_row = 12 + gap * len(bars)
    height = first_row + (SMALL + 1.5) * on_left
    left, right = (width(side, SMALL) + 9 for side in (labels[:on_left], labels[on_left:]))
    axes = new_axes(height, left, right, 28, 0)
    low, high = math.floor(ranks[0]), max(math.ceil(ranks[-1]), math.floor(ranks[0]) + 1)
    axes.set(xlim=(low, high), ylim=(height, 0), yticks=[])
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel(f"Mean rank (CD = {critical:.2f})")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines.top.set_visible(True)
    leaders = []
    for at, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        row, end, side = (at, low, -1) if at < on_left else (len(names) - 1 - at, high, 1)
        y = first_row + (SMALL + 1.5) * row
        leaders.append([(rank, 0), (rank, y), (end + side * 0.03 * (high - low), y)])
        x, align = end + side * 0.045 * (high - low), "right" if side < 0 else "left"
        axes.text(x, y, label, size=SMALL, ha=align, va="center")
    axes.add_collection(LineCollection(leaders, color=GREY, linewidth=0.4, clip_on=False))
    joins = [[(ranks[end], 6 + gap * at) for end in bar] for at, bar in enumerate(bars)]
    axes.add_collection(
        LineCollection(joins, color=BLUE, linewidth=gap / 2, capstyle="round", clip_on=False)
    )
    return _figure_of(axes)


def scott_knott(
    names: Sequence[str],
    groups: Sequence[int],
    spreads: Sequence[Sequence[float]],
    title: str,
    limit: float,
) -> Figure:
    """A box for each method, from its whisker, quartile, median, quartile and whisker.

    The axis leaves out errors above `limit`, so that the other boxes stay legible.
    """
    axes = new_axes(ROW * len(names), width(names) + 6, 26, 12, 29)
    values, rows = np.array(spreads), np.arange(len(names))
    ends = log_scale(axes, "x", values[values <= limit])
    low, q1, median, q3, high = values.clip(*ends).T
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=title)
    axes.tick_params(axis="y", left=False, pad=0)
    axes.yaxis.set_major_locator(ticker.FixedLocator(range(len(names))))
    axes.yaxis.set_major_formatter(ticker.FixedFormatter(names))
    # All whiskers are one line, and so on: matplotlib takes its time over each separate shape.
    axes.plot(_parted(low, high), _parted(rows, rows), color=INK, linewidth=0.5)
    top, bottom = rows - 0.32, rows + 0.32
    corners = np.transpose([[q1, q3, q3, q1], [top, top, bottom, bottom]])
    is_best = np.equal(groups, 1)
    for chosen, fill in ((is_best, "#8db8e8"), (~is_best, "white")):
        boxes = Path.make_compound_path_from_polys(corners[chosen])
        axes.add_artist(PathPatch(boxes, facecolor=fill, edgecolor=INK, linewidth=0.5, zorder=2))
    medians = _parted(median, median), _parted(top, bottom)
    axes.plot(*medians, color=INK, linewidth=1.3, solid_capstyle="butt")
    if (beyond := values[:, -1] > limit).any():
        axes.plot(high[beyond], rows[beyond], ">", color=INK, markersize=4, clip_on=False)
    beside = {"transform": axes.get_yaxis_transform(), "ha": "center", "va": "center"}
    axes.text(1.08, -1.1, "Group", color=GREY, **beside)
    for at, (group, members) in enumerate(groupby(range(len(names)), groups.__getitem__)):
        own = list(members)
        axes.text(1.08, (own[0] + own[-1]) / 2, str(group), **beside)
        if at % 2:
            axes.axhspan(
                own[0] - 0.5, own[-1] + 0.5, 0, 1.15, fc="#f0f2f5", zorder=0, clip_on=False
            )
    return _figure_of(axes)


def predicted_actual(actual: Sequence[float], predicted: Sequence[float], unit: str) -> Figure:
    """Estimates of zero or less have no place on a log axis; they are marked along its foot."""
    axes = new_axes(COLUMN - 56, 46, 10, 4, 29)
    x, y = np.array(actual), np.array(predicted)
    ends, _ = (log_scale(axes, which, np.append(x, y)) for which in "xy")
    axes.set(xlabel=f"Actual effort{unit}", ylabel=f"Estimated effort{unit}")
    axes.plot(ends, ends, "--", color=GREY, linewidth=0.5)
    dots = {"markersize": 3.2, "markeredgewidth": 0, "rasterized": len(x) > MOST_VECTOR_DOTS}
    axes.plot(x[y > 0], y[y > 0], "o", color=BLUE, alpha=0.7, **dots)
    if (y <= 0).any():
        axes.plot(x[y <= 0], y[y <= 0].clip(ends[0]), "v", color=INK, markersize=4, clip_on=False)
    return _figure_of(axes)


def intervals(
    names: Sequence[str], levels: Sequence[float], scores: Sequence[Sequence[Sequence[float]]]
) -> Figure:
    """`scores` holds, for each method and dataset, coverage, width and score over the best."""
    first = new_axes(ROW * len(names), width(names) + 6, 8, 2, 29)
    figure, rows = _figure_of(first), np.arange(len(names))
    grid = figure.add_gridspec(1, 3, wspace=0.25)
    first.set_subplotspec(grid[0])
    panels = [first, *(figure.add_subplot(grid[at], sharey=first) for at in (1, 2))]
    first.set_ylim(len(names) - 0.5, -0.5)
    first.set_yticks(rows, names)
    first.plot(levels, rows, "|", color=INK, markersize=ROW, markeredgewidth=0.6)
    each = np.repeat(rows, [len(own) for own in scores])
    for at, (axes, title) in enumerate(zip(panels, ("Coverage", "Width", "Score"), strict=True)):
        columns = [np.array(own)[:, at] for own in scores]
        values, medians = np.concatenate(columns), np.array([*map(np.median, columns)])
        limit = 6 * np.median(medians) if at else 1  # a wild value must not squeeze the others
        for x, y, colour, size in ((values, each, GREY, 2), (medians, rows, BLUE, 4)):
            axes.plot(x[x <= limit], y[x <= limit], "o", color=colour, ms=size, mew=0)
            beyond = y[x > limit]
            axes.plot(np.full(len(beyond), limit), beyond, ">", color=colour, ms=size + 1, mew=0)
        axes.set_xlabel(title)
        axes.tick_params(axis="y", left=False, labelleft=at == 0, pad=0)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:g}")
    return figure


def heat_map(
    rows: Sequence[str], columns: Sequence[str], texts: list[list[str]], merits: list[list[float]]
) -> Figure:
    """Shades follow the order of `merits`, so that one wild value spoils none. NaN stays white."""
    left = width(rows) + 6
    is_upright = width(columns) > (COLUMN - left) / len(columns) - 3
    rise = width(columns) + 6 if is_upright else 14
    needed = len(columns) * (width((text for row in texts for text in row), SMALL) + 3)
    axes = new_axes(16 * len(rows), left, 1, rise, 1)
    _figure_of(axes).set_figwidth(max(COLUMN, (left + needed) * 1.02) / 72)
    values = np.array(merits)
    order = np.unique(values[np.isfinite(values)])
    depths = 0.06 + 0.84 * np.searchsorted(order, values) / max(len(order) - 1, 1)
    depths[~np.isfinite(values)] = np.nan
    axes.pcolormesh(depths, cmap=colormaps["Blues"], vmin=0, vmax=1, ec="white", lw=0.5)
    axes.set(ylim=(len(rows), 0), frame_on=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90 * is_upright)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    for (y, x), depth in np.ndenumerate(depths):
        look = {"color": "white" if depth > 0.65 else INK, "size": SMALL}
        weight = "bold" if values[y, x] in order[-1:] else "normal"
        axes.text(x + 0.5, y + 0.5, texts[y][x], ha="center", va="center", weight=weight, **look)
    return _figure_of(axes)


def _parted(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """One coordinate of many strokes, with the NaN between them at which a line breaks."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def _figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure
