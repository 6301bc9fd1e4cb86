"""Wilcoxon's tests and Cliff's delta for all pairs of rows at once. P-values follow R 4.2."""

import math
from functools import cache

import numpy as np
from scipy.special import ndtr

from .arrays import HUGE, Floats, Ints

EXACT_BELOW = 50  # projects
BLOCK = 30_000  # differences at a time, so that every pass stays in the cache
CLOSE = 2**25  # keys further apart than this differ within their first ten digits
DECADES = 290
_SCALE = 10.0 ** (9 + DECADES - np.arange(2 * DECADES + 1))


def wilcoxon(rows: Floats, test: str) -> tuple[Floats, Floats]:
    """Each pair's p-value, and 1 if the ranks put its first row higher, -1 if lower, else 0."""
    p, excess = rank_sum(rows) if test == "rank_sum" else signed_rank(rows)
    return p, np.sign(excess)


def signed_rank(rows: Floats) -> tuple[Floats, Floats]:
    """Each pair's p-value, and how far its positive ranks exceed their expected sum.

    Pairs come in the order of `np.triu_indices`.
    """
    count, n = rows.shape
    first, second = np.triu_indices(count, 1)
    # Equal infinities then differ by zero, and no difference is a negative zero.
    rows = np.clip(rows, -HUGE, HUGE) + 0.0
    v, zeros, ties = np.empty((3, len(first)))
    step = max(BLOCK // n, 1)
    for start in range(0, len(first), step):
        block = slice(start, start + step)
        differences = rows[first[block]] - rows[second[block]]
        v[block], zeros[block], ties[block] = _rank_sums(differences)
    m = n - zeros
    excess = m * (m + 1) / 4 - v
    p = _normal_p(excess, m * (m + 1) * (2 * m + 1) / 24 - ties / 48)
    if n < EXACT_BELOW:
        exact = (zeros == 0) & (ties == 0)
        p[exact] = _signed_rank_table(n)[v[exact].astype(np.intp)]
    return p, excess


def _rank_sums(differences: Floats) -> tuple[Floats, Ints, Floats]:
    """For each row: the sum of its negative ranks, its zeros, and the sum of t³ - t over ties."""
    pairs, n = differences.shape
    # With the sign rotated into the lowest bit, one integer sort orders sizes and carries signs.
    bits = differences.view(np.uint64)
    keys = bits << 1
    keys |= bits >> 63
    keys.sort(axis=1)
    negative = (keys & 1).astype(np.float64)
    nonzero = keys != 0
    zeros = n - np.count_nonzero(nonzero, axis=1)
    sums = negative @ np.arange(1.0, n + 1) - zeros * (negative @ np.ones(n))

    # A link joins a difference to the next if they tie. Only close neighbours need rounding.
    keys, negative = keys.ravel(), negative.ravel()
    nonzero[:, -1] = False
    links = np.flatnonzero((np.diff(keys) < CLOSE) & nonzero.ravel()[:-1])
    links = links[_rounded(keys[links]) == _rounded(keys[links + 1])]
    if not len(links):
        return sums, zeros, np.zeros(pairs)
    opens = np.flatnonzero(np.diff(links, prepend=-2) > 1)
    sizes = np.diff(opens, append=len(links)) + 1
    starts = links[opens]
    # Move each negative difference in a tie from its own rank to the tie's middle.
    middles = starts + (sizes - 1) / 2
    moves = negative[links + 1] * (np.repeat(middles, sizes - 1) - links - 1)
    moves = np.add.reduceat(moves, opens) + negative[starts] * (middles - starts)
    sums += np.bincount(starts // n, moves, pairs)
    ties = np.bincount(starts // n, sizes * (sizes * sizes - 1.0), pairs)
    return sums, zeros, ties.astype(np.float64)


def _rounded(keys: np.ndarray) -> np.ndarray:
    """Whole numbers that are equal where the sizes are, at ten significant digits."""
    sizes = np.clip((keys >> 1).view(np.float64), 10.0 ** (1 - DECADES), 10.0**DECADES)
    decades = (np.log10(sizes) + DECADES).astype(np.intp)
    return np.rint(sizes * _SCALE[decades]) + 9e9 * decades


def rank_sum(rows: Floats) -> tuple[Floats, Floats]:
    """The same as `signed_rank`, under the unpaired test."""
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
    return p, excess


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


def adjusted(p: Floats, correction: str) -> Floats:
    """P-values under Holm's correction, Benjamini and Hochberg's, or none."""
    if correction == "none":
        return p
    order, count = np.argsort(p), len(p)
    found = np.empty_like(p)
    if correction == "bh":
        found[order[::-1]] = np.minimum.accumulate(p[order[::-1]] * count / np.arange(count, 0, -1))
    else:
        found[order] = np.maximum.accumulate(p[order] * np.arange(count, 0, -1))
    return np.minimum(found, 1)


def least_p(p: Floats, n: int, test: str, correction: str) -> float:
    """The lowest that any of these adjusted p-values could have been, with n values in each row."""
    n = min(n, 500)  # where it has long been as good as zero
    least = 2 / (math.comb(2 * n, n) if test == "rank_sum" else 2**n)
    # With ties, the normal approximation can go a little lower than the exact test.
    return float(p.min(initial=min(least * len(p), 1) if correction == "holm" else least))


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
