"""Dividing methods into ordered groups. Each row holds one method's errors; group 1 is lowest."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc, ndtr

from .arrays import Floats, Ints
from .pairwise import dominance

NEGLIGIBLE_COHEN = 0.2
NEGLIGIBLE_CLIFF = 0.147


def scott_knott(rows: Floats, alpha: float, design: str) -> Ints:
    """Scott and Knott's (1974) test; the blocked design removes each project's mean first."""
    count, n = rows.shape
    if count < 2 or n < 2:
        return np.ones(count, dtype=np.int64)
    rows = rows / unit(rows)
    means = rows.mean(axis=1)
    residuals = rows - means[:, None]
    freedom = count * (n - 1)
    if design == "blocked":
        residuals -= residuals.mean(axis=0)
        freedom -= n - 1
    error = np.square(residuals).sum() / n

    def differs(members: Ints, root: float) -> bool:
        group, k = means[members], len(members)
        if group[-1] - group[0] < 1e-13:  # only the rounding of the sums tells these apart
            return False
        variance = (np.square(group - group.mean()).sum() + error) / (k + freedom)
        statistic = math.pi / (2 * (math.pi - 2)) * root**2 / variance
        return chdtrc(k / (math.pi - 2), statistic) < alpha

    return _partition(np.argsort(means, kind="stable"), means, differs)


def cohen_groups(rows: Floats) -> Ints:
    """Scott-Knott ESD: cut until Cohen's d is negligible for every pair in a group."""
    units = unit(rows, axis=1)
    means = (rows / units).mean(axis=1) * units[:, 0]
    deviations = (rows / units).std(axis=1, ddof=min(1, rows.shape[1] - 1)) * units[:, 0]
    gaps = np.abs(means[:, None] - means)
    apart = gaps >= NEGLIGIBLE_COHEN * np.hypot(deviations[:, None], deviations) / math.sqrt(2)
    return _until_alike(np.argsort(means, kind="stable"), means, apart & (gaps > 0))


def cliff_groups(rows: Floats) -> Ints:
    """Its non-parametric form: order by median, cut by mean rank, and compare by Cliff's delta."""
    above = dominance(rows)
    ranks = above.sum(axis=1).astype(np.float64)  # the mean rank in the whole table, rescaled
    apart = np.abs(above) / rows.shape[1] ** 2 >= NEGLIGIBLE_CLIFF
    return _until_alike(np.lexsort((ranks, np.median(rows, axis=1))), ranks, apart)


def _until_alike(order: Ints, scores: Floats, apart: np.ndarray) -> Ints:
    return _partition(order, scores, lambda members, _: apart[np.ix_(members, members)].any())


def _partition(order: Ints, scores: Floats, differs: Callable[[Ints, float], object]) -> Ints:
    """Cut where the sum of squares between the two sides is largest, while a group `differs`.

    `differs` gets the group's members in order, and the square root of that sum.
    """
    groups = np.zeros(len(order), dtype=np.int64)
    waiting, found = [order], 0
    while waiting:
        members = waiting.pop()
        k = len(members)
        if k > 1:
            left = np.arange(1, k)
            sums = np.cumsum(scores[members] - scores[members].mean())[:-1]
            roots = np.abs(sums) * np.sqrt(k / (left * (k - left)))
            # The first of several equally good cuts, whatever the last bits say.
            cut = int(np.argmax(roots >= roots.max() * (1 - 1e-12))) + 1
            if differs(members, roots[cut - 1]):
                waiting += [members[cut:], members[:cut]]
                continue
        found += 1
        groups[members] = found
    return groups


def unit(rows: Floats, axis: int | None = None) -> Floats:
    """A power of two to divide by, so that squares cannot overflow and no digit changes."""
    return np.ldexp(0.5, np.frexp(np.abs(rows).max(axis=axis, keepdims=True))[1])


def friedman(rows: Floats) -> tuple[float, float, Floats]:
    """The statistic, its p-value and each row's mean rank, with columns as blocks."""
    count, n = rows.shape
    blocks = np.ascontiguousarray(rows.T)
    order = np.argsort(blocks, axis=1)
    ordered = np.take_along_axis(blocks, order, axis=1)
    opens = np.ones(blocks.shape, dtype=bool)  # where a run of equal values starts
    opens[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(opens)
    sizes = np.diff(starts, append=opens.size)
    centred = np.repeat(starts % count + (sizes - count) / 2, sizes)  # ranks less their mean
    sums, spread = np.bincount(order.ravel(), centred), centred @ centred
    statistic = float((count - 1) * np.square(sums).sum() / spread) if spread else 0.0
    return statistic, chdtrc(count - 1, statistic), sums / n + (count + 1) / 2


def critical_difference(count: int, blocks: int, alpha: float) -> float:
    """Nemenyi's distance between mean ranks; scipy.stats has it, but takes 0.5 s to import."""
    z, step = np.linspace(-9, 9, 361, retstep=True)
    weights, below = count * step * np.exp(-z * z / 2) / math.sqrt(2 * math.pi), ndtr(z)
    low, high = 0.0, 20.0
    for _ in range(50):  # bisect the distribution of the range of `count` standard normals
        q = (low + high) / 2
        within = (weights * (ndtr(z + q) - below) ** (count - 1)).sum()
        low, high = (q, high) if within < 1 - alpha else (low, q)
    return high * math.sqrt(count * (count + 1) / (12 * blocks))
