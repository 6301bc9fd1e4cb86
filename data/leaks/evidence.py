"""Whether a formula of some columns really gives effort, or only comes close as an estimate may.

A computed column misses by no more than its rounding, bar a few rows that were corrected later.
An honest one misses by several per cent. The test is the log of the ratio of those likelihoods.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_SHARE = 0.7  # of the rows must fit
_MISS = math.log(0.1)  # the evidence lost for each row that does not
_MARGIN = 6.0  # the evidence needed beyond what the number of formulas tried could give by chance
_COARSE = 0.12  # a row that is rounded more coarsely than this shows nothing either way


def rounding(values: Floats) -> float:
    """Half the last decimal place that most of the values are written to."""
    known = values[np.isfinite(values) & (values != 0)]
    for places in range(7):
        scaled = known * 10.0**places
        if 4 * np.count_nonzero(np.abs(scaled - np.round(scaled)) < 1e-6) >= 3 * len(known):
            return 0.5 / 10**places
    return 0.0


def is_round(values: Floats) -> NDArray[np.bool_]:
    """Which values a person might choose: two digits, or whole quarters of an hour in seconds."""
    return np.array([float(f"{v:.2g}") == v or v % 900 == 0 for v in values.tolist()], bool)


def median(values: Floats) -> float:
    """The median of the finite values."""
    known = np.sort(values[np.isfinite(values)])
    return float(known[len(known) // 2]) if len(known) else math.nan


def spread(logs: Floats) -> float:
    """A standard deviation that a few wild values do not move."""
    known = np.sort(logs[np.isfinite(logs)])
    cut = len(known) // 6
    return float(known[-1 - cut] - known[cut]) / 2 if len(known) else 0.0


def correlations(x: Floats, y: Floats) -> Floats:
    """Pearson's r of each column with y, over the rows where both are finite; NaN if undefined."""
    known = np.isfinite(x) & np.isfinite(y)[:, None]
    a, b = (np.where(known, values, 0) for values in (x, y[:, None]))
    with np.errstate(all="ignore"):
        a, b = ((v - v.sum(axis=0) / known.sum(axis=0)) * known for v in (a, b))
        return (a * b).sum(axis=0) / np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))


class FormulaTest:
    """Tests formulas against one target, whose values are positive or NaN."""

    def __init__(self, target: Floats) -> None:
        self.target = target
        _, inverse, counts = np.unique(target, return_inverse=True, return_counts=True)
        self._repeats = counts[inverse]  # popular values such as 8 hours are matched cheaply
        self._weight = self._repeats**-0.5
        self._rounding = np.maximum(rounding(target) / target, 1e-6)
        # The least error that an honest estimate has: less where the efforts hardly differ.
        self.honest_error = min(0.05, 0.1 * max(spread(np.log(target)), 1e-3))

    def fits(
        self,
        value: Floats,
        slack: Sequence[Floats],
        tried: float,
        fitted: int = 0,
        looseness: float = 1,
    ) -> float:
        """The share of rows where `value` is the target, or 0 if that may be chance.

        `slack` holds each column's rounding as a share of the target, `tried` counts the formulas
        that this one was picked from, and `fitted` its constants that were taken from the data.
        `looseness` is an honest formula's error, as a multiple of an expert's.
        """
        error = np.abs(value / self.target - 1)
        known = np.isfinite(error)
        if not median(error) < _COARSE:
            return 0.0
        scale = max(looseness * self.honest_error, median(error))
        needed = math.log(tried) + _MARGIN
        exact = np.maximum(np.log(scale / self._rounding), 1.5)
        best = self._share(error < 1e-9, known, exact, needed, fitted)
        for extra in (0.0, *slack, self.honest_error / 5):
            tolerance = (self._rounding + extra) * (1.25 if fitted else 1.001)
            gain = np.log(0.9 * scale / tolerance) + error / scale
            informative = known & (tolerance < _COARSE)
            if 4 * informative.sum() >= known.sum():
                best = max(best, self._share(error <= tolerance, informative, gain, needed, fitted))
        return best

    def _share(
        self, hit: NDArray, counted: NDArray, gain: Floats, needed: float, fitted: int
    ) -> float:
        hit, miss = hit & counted, ~hit & counted
        if hit.sum() < fitted + 3:
            return 0.0
        gains = np.sort(gain[hit] * self._weight[hit])
        evidence = gains[: len(gains) - fitted].sum() + _MISS * self._weight[miss].sum()
        share = float(self._weight[hit].sum() / self._weight[counted].sum())
        return share if share >= _SHARE and evidence > needed else 0.0

    def was_rounded(self, value: Floats, slack: Floats, rival: Floats) -> bool:
        """Whether the column of this `slack` was worked out from the rest of a formula.

        The result of a calculation is the finest of the columns whose rounding covers the misses.
        """
        error = np.abs(value / self.target - 1)
        known = np.isfinite(error + slack + rival)

        def covers(slack: Floats) -> bool:
            return bool(np.mean((error <= 1.05 * slack + 1e-9)[known]) >= 0.9)

        is_finest = median(slack / self._rounding) < 1 / 1.5 or not covers(self._rounding)
        is_head_count = median(rival) > 0.03 and not covers(rival)
        return (median(slack / rival) < 1 / 1.5 or is_head_count) and covers(slack) and is_finest

    def often_equals(self, value: Floats) -> float:
        """The share of rows that repeat the target, if too many odd values do for an estimate."""
        known = np.isfinite(value + self.target)
        equal = value == self.target
        odd = np.count_nonzero(~is_round(np.unique(value[equal])))
        weight = 1 / self._repeats
        if odd < 6 or weight[equal].sum() < 0.35 * weight[known].sum():
            return 0.0
        return float(equal.sum() / known.sum())
