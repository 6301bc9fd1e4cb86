"""Columns that are effort itself: ranked, rounded to whole months, or cut into classes.

Even a good estimate puts many of the projects near a boundary on its wrong side, and these do not.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .closeness import LIMIT, error_limit
from .evidence import Floats, spread


def classes_of_effort(
    name: str, codes: Floats, effort: Floats, tried: int, is_ordered: bool
) -> Literal["likely", "certain"] | None:
    """How sure that is for one of `tried` columns. A category's codes are not ordered."""
    known = np.flatnonzero(np.isfinite(codes))
    known = known[np.argsort(effort[known], kind="stable")]
    codes, effort, y = codes[known], effort[known], np.log(effort[known])
    _, level, counts = np.unique(codes, return_inverse=True, return_counts=True)
    # A few honest values may well be in the order of effort, but not many, as a percentile's are.
    may_all_differ = is_ordered and len(y) >= 15 and error_limit(name) == LIMIT
    if not 1 < len(counts) <= len(y) / (1 if may_all_differ else 2) or y[0] == y[-1]:
        return None
    mean_rank = np.bincount(level, np.arange(len(y))) / counts
    step = -1 if mean_rank[0] > mean_rank[-1] else 1
    ranking = np.arange(len(counts))[::step] if is_ordered else np.argsort(mean_rank)
    level, counts = np.argsort(ranking)[level], counts[ranking]
    # Equal efforts belong in one class, so among them the least favourable order counts.
    level = level[np.lexsort((-level, y))]
    falls = np.count_nonzero(np.diff(level) < 0)  # a quick bound: one row makes two at most
    if falls > len(y) / 5 or (misplaced := _fewest_out_of_order(level, len(counts))) > len(y) / 10:
        return None

    # An honest column would hardly have its steps at the multiples of one amount, as months do.
    is_rounding = is_ordered and len(counts) > 2 and _is_rounding(codes, effort)
    noise = (3 if is_rounding else 1) * min(error_limit(name), spread(y) / 4) or math.inf
    ends = np.cumsum(counts)[:-1]
    distance = np.abs(y[:, None] - (y[ends - 1] + y[ends]) / 2).min(axis=1)
    expected = sum(math.erfc(d / noise / math.sqrt(2)) / 2 for d in distance.tolist())
    # The logarithms of two chances of misplacing so few: for a good estimate, and for any column.
    for_estimate = misplaced - expected + misplaced * math.log(expected / max(misplaced, 1) + 1e-9)
    for_any = sum(map(math.lgamma, counts + 1)) - math.lgamma(len(y) + 1) - 4 * is_rounding
    for_any += misplaced * math.log(len(y)) + (0 if is_ordered else math.lgamma(len(counts) + 1))
    if 3 * misplaced > expected or for_estimate > -1.5 or for_any + math.log(tried) > -8:
        return None
    is_formula = is_ordered and error_limit(name) == LIMIT and 10 * misplaced < expected
    return "certain" if is_formula and for_estimate < -6 else "likely"


def is_classes_of(codes: Floats, other: Floats) -> bool:
    """Whether the codes never fall, or never rise, as another column rises."""
    known = np.isfinite(codes + other)
    steps = np.diff(codes[known][np.argsort(other[known], kind="stable")])
    return bool(2 * known.sum() > np.isfinite(codes).sum()) and not steps.min() < 0 < steps.max()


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
