"""How sure a result is: intervals for SA and A12, and the Bayesian signed-rank test."""

from collections.abc import Iterable

import numpy as np
from scipy.special import stdtrit

from .arrays import HUGE, Floats, stream

RESAMPLES = 2_000
POSTERIOR_SAMPLES = 30_000
PRIOR = 0.5  # the weight of an imagined dataset on which the two methods are equal


def error_ratio_interval(errors: Floats, guessed: Floats, alpha: float, seed: int) -> Floats:
    """Percentile bounds [2, methods] on MAE over guessing's MAE, resampling projects for both."""
    n = len(guessed)
    rows = np.vstack([errors, guessed])
    random, step = stream(seed, 0), max(200_000 // n, 1)
    sums = np.empty((RESAMPLES, len(rows)))
    for start in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - start)
        draws = random.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
        counts = np.bincount(draws.ravel(), minlength=size * n).reshape(size, n)
        # Not a matrix product, whose last bits depend on the number of BLAS threads.
        sums[start : start + size] = np.einsum("rn,kn->rk", counts.astype(np.float64), rows)
    sums = sums[sums[:, -1] > 0]
    if not len(sums):
        return np.full((2, len(errors)), np.nan)
    with np.errstate(over="ignore"):
        ratios = np.minimum(sums[:, :-1] / sums[:, -1:], HUGE)
    return np.quantile(ratios, [alpha / 2, 1 - alpha / 2], axis=0)


def a12_interval(x: Floats, y: Floats, alpha: float) -> tuple[float, float, float]:
    """The chance that a value of `x` exceeds one of `y`, and its bounds, for paired samples.

    The variance is DeLong's, with each project as one observation. It sets the sample size of a
    Wilson interval, which stays within [0, 1] and keeps a width when the samples do not overlap.
    """
    n = len(x)
    own, other = _count_below(x, y), _count_below(y, x)
    a12 = float(own.sum() / n**2)
    if n < 2:
        return a12, 0.0, 1.0
    variance = np.var((own - other) / n, ddof=1) / n
    reach = stdtrit(n - 1, 1 - alpha / 2) ** 2 * (
        variance / (a12 * (1 - a12)) if 0 < a12 < 1 else 1 / n
    )
    middle, half = a12 + reach / 2, np.sqrt(reach * a12 * (1 - a12) + reach**2 / 4)
    low, high = np.clip([(middle - half) / (1 + reach), (middle + half) / (1 + reach)], 0, 1)
    return a12, min(float(low), a12), max(float(high), a12)


def _count_below(values: Floats, others: Floats) -> Floats:
    """For each value, how many of `others` are lower; equal ones count half."""
    others = np.sort(others)
    twice = np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")
    return twice / 2


def bayesian_signed_rank(gains: Iterable[Floats], n: int, rope: float, seed: int) -> Floats:
    """For each row of n gains, the posterior shares of better, equivalent and worse.

    As in Benavoli et al. (2017), each sample weighs the datasets by a Dirichlet process, and votes
    for the region that holds most of the weight of the means of two gains.
    """
    random = stream(seed, 0)
    prior = random.standard_gamma(PRIOR, POSTERIOR_SAMPLES).astype(np.float32)
    # The datasets' weights are exchangeable, so one set serves every row's gains in sorted order.
    weights = random.standard_exponential((n, POSTERIOR_SAMPLES), np.float32)
    lowest = np.vstack([np.zeros_like(prior), np.cumsum(weights, axis=0)])

    def weight_of_first(partners: np.ndarray) -> np.ndarray:
        """Of the pairs of each gain, and last of the imagined one, with its lowest partners."""
        paired = np.einsum("ds,ds->s", weights, lowest[partners[:-1]])
        return paired + 2 * prior * lowest[partners[-1]]

    shares, everything = [], weight_of_first(np.full(n + 1, n))
    for row in gains:
        ordered = np.sort(row)
        each = np.append(ordered, 0)
        worse = weight_of_first(np.searchsorted(ordered, -2 * rope - each, "left"))
        not_better = weight_of_first(np.searchsorted(ordered, 2 * rope - each, "right"))
        equivalent = not_better - worse + (prior**2 if rope else 0)
        votes = np.argmax([everything - not_better, equivalent, worse], axis=0)
        shares.append(np.bincount(votes, minlength=3) / POSTERIOR_SAMPLES)
    return np.array(shares)
