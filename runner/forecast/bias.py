"""How past efforts compared with their estimates: overall, over time and by size."""

from typing import NamedTuple

import numpy as np

from ...estimators.folds import Floats

MOST_PERIODS, MOST_SIZES = 12, 5
LEAST_ITEMS = 12  # in a period or a size, or it would show little but chance


class Slice(NamedTuple):
    first: float  # the earliest time in it, or the smallest estimate
    last: float
    items: int
    ratio: float  # of the efforts' sum to the estimates'


class Bias(NamedTuple):
    is_teams: bool  # whether the estimates are the team's, or else the method's in the backtest
    items: int
    ratio: float
    over: float  # the share of items that took over a quarter longer than estimated
    under: float  # and over a quarter less
    periods: list[Slice]
    sizes: list[Slice]


def bias(actual: Floats, estimates: Floats, time: Floats | None, is_teams: bool) -> Bias | None:
    known = estimates > 0
    if np.count_nonzero(known) < 2:
        return None
    actual, estimates = actual[known], estimates[known]
    return Bias(
        is_teams,
        len(actual),
        float(actual.sum() / estimates.sum()),
        float(np.mean(actual > 1.25 * estimates)),
        float(np.mean(actual < 0.75 * estimates)),
        [] if time is None else _slices(time[known], actual, estimates, MOST_PERIODS),
        _slices(estimates, actual, estimates, MOST_SIZES),
    )


def _slices(by: Floats, actual: Floats, estimates: Floats, most: int) -> list[Slice]:
    """Two or more parts of about equal count, or none. Equal values stay together."""
    values = by[~np.isnan(by)]
    count = min(most, len(values) // LEAST_ITEMS)
    if count < 2:
        return []
    ends = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="lower"))
    part = np.searchsorted(ends, by)
    slices = [
        Slice(
            float(by[inside].min()),
            float(end),
            int(inside.sum()),
            float(actual[inside].sum() / estimates[inside].sum()),
        )
        for end, inside in zip(ends, part == np.arange(len(ends))[:, None], strict=True)
    ]
    return slices if len(slices) > 1 else []
