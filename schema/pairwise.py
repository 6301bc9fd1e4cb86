"""Wilcoxon's tests and Cliff's delta for all pairs of rows at once. P-values follow R 4.2."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

EXACT_BELOW = 50  # projects
BLOCK = 30_000  # differences at a time, so that every pass stays in the cache
DECADES = 290
_SCALE = 10.0 ** (9 + DECADES - np.arange(2 * DECADES + 1))
_TINY, _HUGE = 2 * 10.0**-DECADES, 10.0**DECADES


def signed_rank(rows: Floats) -> tuple[Floats, Floats]:
    """Each pair's p-value, and how far its positive ranks exceed their expected sum.

    Pairs come in the order of `np.triu_indices`.
    """
    count, n = rows.shape
    first, second = np.triu_indices(count, 1)
    v, zeros, ties = np.empty((3, len(first)))
    step = max(BLOCK // n, 1)
    for start in range(0, len(first), step):
        block = slice(start, start + step)
        with np.errstate(invalid="ignore", over="ignore"):
            differences = rows[first[block]] - rows[second[block]]
        v[block], zeros[block], ties[block] = _rank_sums(differences)
    m = n - zeros
    excess = v - m * (m + 1) / 4
    p = _normal_p(excess, m * (m + 1) * (2 * m + 1) / 24 - ties / 48)
    if n < EXACT_BELOW:
        exact = (zeros == 0) & (ties == 0)
        p[exact] = _signed_rank_table(n)[v[exact].astype(np.intp)]
    return p, excess


def _rank_sums(differences: Floats) -> tuple[Floats, Floats, Floats]:
    """For each row: the sum of its positive ranks, its zeros, and the sum of t³ - t over ties."""
    pairs, n = differences.shape
    # One sort orders sizes and carries signs: the sign is the lowest bit.
    keys = _rounded(differences)
    keys <<= 1
    keys += differences > 0
    keys.sort(axis=1)
    positive = (keys & 1).astype(np.float64)
    keys >>= 1
    zero = keys == _ZERO
    zeros = np.count_nonzero(zero, axis=1)
    v = positive @ np.arange(1.0, n + 1) - zeros * (positive @ np.ones(n))

    level = np.zeros((pairs, n), dtype=bool)  # equal to the next one
    np.equal(keys[:, :-1], keys[:, 1:], out=level[:, :-1])
    level &= ~zero
    links = np.flatnonzero(level)
    if not len(links):
        return v, zeros, np.zeros(pairs)
    opens = np.flatnonzero(np.diff(links, prepend=-2) > 1)
    sizes = np.diff(opens, append=len(links)) + 1.0
    starts = links[opens]
    flat = positive.ravel()
    positives = np.add.reduceat(flat[links + 1], opens) + flat[starts]
    # Within a tie the positive differences were sorted last; they are due the average rank.
    v -= np.bincount(starts // n, positives * (sizes - positives) / 2, pairs)
    return v, zeros, np.bincount(starts // n, sizes * (sizes * sizes - 1), pairs)


def _rounded(values: Floats) -> Ints:
    """Integers that order and tie as the sizes do at ten significant digits; NaN counts as 0."""
    sizes = np.abs(values)
    np.minimum(sizes, _HUGE, out=sizes)
    np.fmax(sizes, _TINY, out=sizes)
    decades = (np.log10(sizes) + DECADES).astype(np.int64)
    sizes *= _SCALE.take(decades)
    decades *= 9 * 10**9
    decades += np.rint(sizes, out=sizes).astype(np.int64)
    return decades


_ZERO = _rounded(np.zeros(1))[0]


def rank_sum(rows: Floats) -> Floats:
    """Each pair's p-value under the unpaired test."""
    count, n = rows.shape
    first, second = np.triu_indices(count, 1)
    levels = _levels(rows)
    own = np.array([np.bincount(row)[row] for row in levels])  # copies of a value in its own row
    # Over a pair's distinct values, sum (a + b)³ from the sums of a³, a²b, ab² and b³.
    mixed = np.array(
        [(np.bincount(row, minlength=levels.max() + 1)[levels] * own).sum(axis=1) for row in levels]
    )
    cubes = mixed.diagonal()
    ties = cubes[first] + cubes[second] + 3 * (mixed + mixed.T)[first, second] - 2 * n
    excess = dominance(rows)[first, second] / 2
    p = _normal_p(excess, n * n / 12 * (2 * n + 1 - ties / (2 * n * (2 * n - 1))))
    if n < EXACT_BELOW:
        exact = ties == 0
        p[exact] = _rank_sum_table(n)[(excess[exact] + n * n / 2).astype(np.intp)]
    return p


def dominance(rows: Floats) -> Ints:
    """At [i, j], how many of the n² pairs have row i's value above row j's, less those below."""
    count, n = rows.shape
    levels = np.sort(_levels(rows), axis=1)
    # A level's score against a row steps up by one at each of its values, and again just past it.
    edges = np.sort(np.hstack([levels, levels + 1]), axis=1)
    widths = np.diff(edges, axis=1, prepend=0, append=levels.max() + 1)
    scores = np.arange(-n, n + 1, dtype=np.int32)
    lower = np.zeros((count, count), dtype=np.int64)
    for row in range(count - 1):
        against = np.repeat(scores, widths[row])
        lower[row + 1 :, row] = against.take(levels[row + 1 :]).sum(axis=1)
    return lower - lower.T


def holm(p: Floats) -> Floats:
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _levels(rows: Floats) -> Ints:
    return np.unique(rows, return_inverse=True)[1].reshape(rows.shape)


def _normal_p(excess: Floats, variance: Floats) -> Floats:
    """Two-sided, with the continuity correction. Without any variance there is no excess either."""
    z = np.maximum(np.abs(excess) - 0.5, 0) / np.sqrt(np.maximum(variance, 1e-9))
    return 2 * ndtr(-z)


@cache
def _signed_rank_table(n: int) -> Floats:
    ways = np.zeros(n * (n + 1) // 2 + 1)
    ways[0] = 1
    for rank in range(1, n + 1):
        ways[rank:] += ways[:-rank].copy()
    return _two_sided(ways)


@cache
def _rank_sum_table(n: int) -> Floats:
    """From the Gaussian binomial coefficient, in Python's integers since its terms cancel."""
    ways = np.zeros(n * n + 1, dtype=object)
    ways[0] = 1
    for step in range(1, n + 1):
        ways[n + step :] -= ways[: -(n + step)].copy()
        for offset in range(step):
            ways[offset::step] = np.cumsum(ways[offset::step])
    return _two_sided(ways.astype(np.float64))


def _two_sided(ways: Floats) -> Floats:
    """The p-value of each outcome of a symmetric distribution."""
    below = np.cumsum(ways) / ways.sum()
    return np.minimum(2 * np.minimum(below, below[::-1]), 1)
