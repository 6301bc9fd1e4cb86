"""Columns that are effort itself, ranked, rounded or cut into classes."""

import math

import numpy as np
from numpy.typing import NDArray

from .closeness import LIMIT, error_limit
from .evidence import Floats, spread


def evidence_of_classes(
    name: str, codes: Floats, effort: Floats, tried: int, is_ordered: bool
) -> float:
    """How surely a column holds ranges of effort: whole months, or small, medium and large.

    Even a good estimate puts many of the projects near a boundary on its wrong side. The evidence
    is minus the log of the chance that one would misplace so few.
    """
    known = np.isfinite(codes)
    order = np.argsort(effort[known], kind="stable")
    y = np.log(effort[known][order])
    _, level, counts = np.unique(codes[known][order], return_inverse=True, return_counts=True)
    # A few honest values may well be in the order of effort, but not dozens, as a percentile is.
    may_differ = is_ordered and len(y) >= 15 and error_limit(name) == LIMIT
    if not 1 < len(counts) <= len(y) / (1 if may_differ else 2) or y[0] == y[-1]:
        return 0
    mean_rank = np.bincount(level, np.arange(len(y))) / counts
    step = -1 if mean_rank[0] > mean_rank[-1] else 1
    ranking = np.arange(len(counts))[::step] if is_ordered else np.argsort(mean_rank)
    level, counts = np.argsort(ranking)[level], counts[ranking]
    # Equal efforts belong in one class, so among them the least favourable order counts.
    level = level[np.lexsort((-level, y))]
    falls = np.count_nonzero(np.diff(level) < 0)  # a quick bound: one row makes two at most
    if falls > len(y) / 5 or (misplaced := _fewest_out_of_order(level, len(counts))) > len(y) / 10:
        return 0
    ends = np.cumsum(counts)[:-1]
    distance = np.abs(y[:, None] - (y[ends - 1] + y[ends]) / 2).min(axis=1)
    # An honest column would hardly have its steps at the multiples of one amount, as months do.
    is_rounding = is_ordered and len(counts) > 2 and _is_rounding(codes[known], effort[known])
    noise = (3 if is_rounding else 1) * min(error_limit(name), spread(y) / 4) or math.inf
    expected = sum(math.erfc(d / noise / math.sqrt(2)) / 2 for d in distance.tolist())
    # The logarithms of two chances: for a good estimate to do this well, and for any column.
    for_estimate = misplaced - expected + misplaced * math.log(expected / max(misplaced, 1) + 1e-9)
    for_any = sum(map(math.lgamma, counts + 1)) - math.lgamma(len(y) + 1)
    for_any += misplaced * math.log(len(y)) + (0 if is_ordered else math.lgamma(len(counts) + 1))
    for_any -= 4 * is_rounding
    return -for_estimate if 3 * misplaced < expected and for_any + math.log(tried) < -8 else 0


def _is_rounding(values: Floats, effort: Floats) -> bool:
    """Whether all the values are effort in one larger unit, rounded down, to the nearest or up."""
    edges = [np.maximum(values + shift, 1e-9) / effort for shift in (-1, -0.5, 0, 0.5, 1)]
    return any(low.max() <= high.min() for low, high in zip(edges, edges[2:], strict=False))


def _fewest_out_of_order(level: NDArray, count: int) -> int:
    """How many values have to go for the rest never to fall."""
    longest = np.zeros(len(level) + 1)  # the longest run, so far, in each beginning of `level`
    for value in range(count):
        seen = np.concatenate([[0], np.cumsum(level == value)])
        longest = seen + np.maximum.accumulate(longest - seen)
    return len(level) - int(longest[-1])
