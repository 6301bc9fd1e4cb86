"""From a backtest's errors to each new item's range and expected value, and to totals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...data import Dataset, NewProjects
from ...estimators.folds import Floats, Ints
from ..compute.intervals import intervals, likeness, main_size, projects_needed
from .backtest import Backtest, is_forward, times
from .totals import PastBatches

ENOUGH_WITHOUT_SIZE = 20  # past items that lack the main size, to speak for a new one that does
HALF_LIFE = 1200  # backtested items
LEAST_CHANCE = 0.25  # of having been seen to finish; limits the weight of a slow item
# An overrun beyond this quantile, or this many standard deviations of the log ratio, counts as
# that much in an expected value. One freak would otherwise raise every total.
WORST_QUANTILE, WORST_DEVIATIONS = 0.99, 3


class Errors(NamedTuple):
    actual: Floats
    held_out: Floats
    weights: Floats | None  # None if the items were tested in no order

    def ranges(self, estimates: Floats, level: float) -> Floats:
        return intervals(self.actual, self.held_out, estimates, level, weights=self.weights)

    def moments(self, estimates: Floats) -> Floats:
        """[2, estimates]: the mean and the variance of effort, by past items of like size."""
        usable = self.held_out > 0
        moments, positive = np.stack([estimates, np.zeros(len(estimates))]), estimates > 0
        if np.count_nonzero(usable) < 2 or not positive.any():
            return moments
        logs = np.log(self.actual[usable] / self.held_out[usable])
        worst = min(np.quantile(logs, WORST_QUANTILE), logs.mean() + WORST_DEVIATIONS * logs.std())
        ratios = np.exp(np.minimum(logs, worst))
        weights = None if self.weights is None else self.weights[usable]
        shares, size = likeness(self.held_out[usable], estimates[positive], weights)
        mean = (shares * ratios).sum(axis=1)
        variance = (shares * (ratios - mean[:, None]) ** 2).sum(axis=1)
        moments[:, positive] = mean[size], variance[size]
        moments[:, positive] *= estimates[positive], estimates[positive] ** 2
        return moments


class Sizes(NamedTuple):
    """Who lacks the main size, which is the team's estimate if there is one."""

    column: int | None
    past: np.ndarray
    new: np.ndarray

    @classmethod
    def of(cls, history: Dataset, new: NewProjects) -> "Sizes":
        names, column = [feature.name for feature in history.features], None
        if history.expert_column in names:
            column = names.index(history.expert_column)
        elif np.isnan(new.x).any() or np.isnan(history.x).any():
            column = main_size(history, np.arange(len(history.effort)))
        if column is None:
            return cls(None, np.zeros(len(history.x), bool), np.zeros(len(new.x), bool))
        return cls(column, np.isnan(history.x[:, column]), np.isnan(new.x[:, column]))

    def to_blank(self, tested: np.ndarray) -> int | None:
        """Where few past items lack the size, copies without it show how much is lost."""
        too_few = np.count_nonzero(self.past[tested]) < ENOUGH_WITHOUT_SIZE
        return self.column if too_few and self.new.any() else None


@dataclass(frozen=True)
class Calibration:
    """Items with the main size and items without it each go by the errors of their own kind."""

    with_size: Errors
    without_size: Errors
    batches: PastBatches
    rows: Ints  # the history's rows behind `batches`

    @classmethod
    def of(cls, history: Dataset, fits: Backtest, sizes: Sizes, level: float) -> "Calibration":
        time = times(history)
        order = np.argsort(fits.rows if time is None else time[fits.rows], kind="stable")
        rows = fits.rows[order]
        actual, held_out, lacking = history.effort[rows], fits.held_out[order], sizes.past[rows]
        weights = _weights(history, rows) if is_forward(fits.splits) else None

        def errors(chosen: np.ndarray) -> Errors:
            chosen = chosen | (np.count_nonzero(chosen) < projects_needed(level))
            own = None if weights is None else weights[chosen]
            return Errors(actual[chosen], held_out[chosen], own)

        kinds = errors(~lacking), errors(lacking)
        expected, variance = np.where(lacking, *(kind.moments(held_out) for kind in kinds[::-1]))
        even = np.ones(len(rows)) if weights is None else weights
        batches = PastBatches(actual, expected, variance, even).take(np.flatnonzero(expected > 0))
        blanked = (
            Errors(actual, fits.without_size[order], weights) if fits.without_size.size else None
        )
        return cls(kinds[0], blanked or kinds[1], batches, rows[expected > 0])

    def items(self, estimates: Floats, lacking: np.ndarray, level: float) -> Floats:
        """[4, items]: low, high, expected and variance. An estimate of 0 or less has no range."""
        found = np.empty((4, len(estimates)))
        for errors, chosen in ((self.with_size, ~lacking), (self.without_size, lacking)):
            if chosen.any():
                own = estimates[chosen]
                found[:, chosen] = np.concatenate([errors.ranges(own, level), errors.moments(own)])
        found[:2, estimates <= 0] = np.nan
        return found


def _weights(history: Dataset, rows: Ints) -> Floats:
    """For rows in order of start: more for recent ones, and for slow ones.

    Recent work is in the history only if it was quick. So an item also stands for those like it
    that started too late to have finished, as in the correction for right truncation.
    """
    weights = 0.5 ** (np.arange(len(rows))[::-1] / HALF_LIFE)
    if history.started is None or history.finished is None:
        return weights
    started = history.started[rows]
    finished = np.fmax(history.finished[rows], started)
    in_time = np.searchsorted(started, finished.max() - (finished - started), side="right")
    chance = np.append(0, np.cumsum(weights))[in_time] / weights.sum()
    return weights / np.maximum(chance, LEAST_CHANCE)
