"""The page's charts as positions in percent. The browser lays them out, so text never shrinks."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple

from ...messages.amounts import Unit, change

MOST_TICKS = 5
RATIO_LIMITS = (1.25, 1.5, 2, 3, 5, 10)
LAST_YEAR = 3000  # times below it are years, as some histories give them, and not days since 1970


class Mark(NamedTuple):
    at: float  # in percent, from the left or from the top
    text: str


class Point(NamedTuple):
    x: float
    y: float
    text: str = ""


class Chart(NamedTuple):
    points: list[Point]
    x_ticks: list[Mark]
    y_ticks: list[Mark]
    band: tuple[float, float] | None = None

    @property
    def line(self) -> str:
        return " ".join(f"{point.x:.2f},{point.y:.2f}" for point in self.points)


class Bar(NamedTuple):
    label: str
    left: float
    width: float
    text: str
    items: int


def budget_curve(chances: Sequence[tuple[float, float]], total: Any, unit: Unit) -> Chart:
    first, last = chances[0][0] * unit.factor, chances[-1][0] * unit.factor

    def place(budget: float) -> float:
        return min(max(100 * (budget - first) / (last - first), 0), 100)

    return Chart(
        [Point(place(budget * unit.factor), 100 - 100 * chance) for budget, chance in chances],
        [Mark(place(tick), f"{tick:,.10g}") for tick in _round_numbers(first, last)],
        [Mark(100 - percent, f"{percent}%") for percent in range(0, 101, 25)],
        (place(total.low * unit.factor), place(total.high * unit.factor)),
    )


def drift_line(periods: Sequence[Any]) -> Chart:
    """Periods hold equally many items, so they are spaced evenly, whatever time they took."""
    limit, step = _limit(periods), 100 / len(periods)
    when = partial(_when, days=periods[-1].last - periods[0].first)
    points = [
        Point(
            (number + 0.5) * step,
            50 - _reach(period.ratio, limit),
            f"{when(period.first)} to {when(period.last)}: {change(period.ratio)}",
        )
        for number, period in enumerate(periods)
    ]
    dated = sorted({0, len(periods) // 2, len(periods) - 1})
    return Chart(
        points,
        [Mark(points[at].x, when((periods[at].first + periods[at].last) / 2)) for at in dated],
        [Mark(0, change(limit)), Mark(50, "on target"), Mark(100, change(1 / limit))],
    )


def size_bars(sizes: Sequence[Any], unit: Unit) -> list[Bar]:
    limit = _limit(sizes)
    return [
        Bar(
            unit.amount(size.last) if size.first == size.last else unit.span(size.first, size.last),
            50 + min(_reach(size.ratio, limit), 0),
            abs(_reach(size.ratio, limit)),
            change(size.ratio),
            size.items,
        )
        for size in sizes
    ]


def _limit(slices: Sequence[Any]) -> float:
    widest = max((max(one.ratio, 1 / one.ratio) for one in slices), default=1)
    return next((limit for limit in RATIO_LIMITS if limit >= widest), math.ceil(widest))


def _reach(ratio: float, limit: float) -> float:
    """From -50 to 50. Half and double lie equally far from the middle."""
    return 50 * math.log(ratio) / math.log(limit)


def _round_numbers(first: float, last: float) -> list[float]:
    least = (last - first) / MOST_TICKS
    power = 10 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
    return [step * count for count in range(math.ceil(first / step), math.floor(last / step) + 1)]


def _when(time: float, days: float) -> str:
    if 1900 < time < LAST_YEAR:
        return f"{time:.0f}"
    day = date(1970, 1, 1) + timedelta(days=time)
    return f"{day:%b %Y}" if days > 180 else f"{day.day} {day:%b}"
