"""The total of many items, and how far from it their real total may fall.

Its logarithm follows Student's t. One part of the variance adds up the items' own errors, and
shrinks in a large batch. The other is the luck that a batch shares, and does not: it is as large
as it had to be for the ranges of past batches of the same size to hold.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from ...estimators.folds import Floats, Ints

# Until past batches say otherwise, shared luck has this standard deviation, on a log scale. The
# belief counts as so many batches.
USUAL_LUCK, USUAL_BATCHES = 0.1, 2
LEAST_BATCHES = 4  # a backlog too large for so many past ones is judged by smaller batches
# Student's degrees of freedom. The tails are heavy since the spread itself changes over time: with
# nearly normal ones, 80% ranges held two in three of the public backlogs.
FREEDOM = 4
CALIBRATED_AT = 0.8  # past batches are too few to say anything about rarer misses


class Total(NamedTuple):
    items: int
    total: float  # the sum of the items' expected efforts
    median: float
    scale: float  # of the logarithm
    least: float  # what has been spent already

    def quantile(self, chance: float) -> float:
        return max(self.median * math.exp(self.scale * stdtrit(FREEDOM, chance)), self.least)

    def range(self, level: float) -> tuple[float, float]:
        low, high = self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)
        return min(low, self.total), max(high, self.total)


@dataclass(frozen=True)
class PastBatches:
    """Backtested items, in an order in which neighbours are like the items of one batch."""

    actual: Floats
    expected: Floats
    variance: Floats
    weights: Floats

    def take(self, rows: Ints) -> "PastBatches":
        return PastBatches(*(values[rows] for values in vars(self).values()))

    def total(self, expected: Floats, variance: Floats, spent: float) -> Total:
        total = float(expected.sum())
        own = math.log1p(variance.sum() / total**2)
        shared = self._shared_variance(len(expected))
        # Every expected value leans on the same past errors, whose mean is itself uncertain.
        shared += math.log1p(np.mean(self.variance / self.expected**2) / len(self.actual))
        median = total * math.exp(-own / 2)
        return Total(len(expected), total, median, math.sqrt(own + shared), spent)

    def _shared_variance(self, size: int) -> float:
        size = max(min(size, len(self.actual) // LEAST_BATCHES), 1)
        # Runs of neighbours straddle the real batches and so mix their luck; shorter runs less so.
        seen = max(self._needed(size), self._needed(math.ceil(size / 2)))
        batches = float(self.weights.sum() ** 2 / (self.weights @ self.weights) / size)
        return (seen * batches + USUAL_LUCK**2 * USUAL_BATCHES) / (batches + USUAL_BATCHES)

    def _needed(self, size: int) -> float:
        """The least shared variance with which enough runs of `size` items were within range."""
        actual, expected, variance = (
            np.convolve(values, np.ones(size), "valid")
            for values in (self.actual, self.expected, self.variance)
        )
        own = np.log1p(variance / expected**2)
        misses = np.log(actual / expected) + own / 2
        needed = np.maximum((misses / ndtri((1 + CALIBRATED_AT) / 2)) ** 2 - own, 0)
        weights = self.weights[size - 1 :]
        return float(np.quantile(needed, CALIBRATED_AT, weights=weights, method="inverted_cdf"))
