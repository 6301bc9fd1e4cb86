"""What each column means to `recommended`, judged from its training values and never its name."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...folds import CATEGORY, INDICATOR, ORDINAL, Floats, Ints
from ..one_fold import Fold

Mask = NDArray[np.bool_]

RATING_STEPS = 7  # a rating's values are multiples of one step, and at most this many of them
SIZE_SPREAD = 0.35  # the least standard deviation of a size's logarithm
ZERO_SHIFT = 0.1  # added to a column with zeros before its logarithm, as a share of its median
# A size is taken at its word up to this factor outside the history. Below that it counts no
# further; above, it counts less and less, up to the same factor again.
FAR = 10
MOST_LEVELS = 400  # over all categories; bounds the time and memory of a fit


class Roles(NamedTuple):
    """The columns that vary, as [columns, training rows and then test rows]."""

    sizes: Floats  # logarithms of amounts that span a wide range, centred
    drivers: Floats  # every other number, standardised
    multiplier: Floats  # the sum of the drivers that are logarithms, in their own scale
    switches: Floats  # from 0 to 1
    switch_source: Ints
    levels: Ints  # positions in `level_source`, or one past its end for a level without an effect
    level_source: Ints


def roles(fold: Fold, effort_spread: float) -> Roles:
    rows = len(fold.y)
    every = np.concatenate([fold.x, fold.new]).T
    ordered = np.sort(every[fold.kind != CATEGORY, :rows])
    low, high = ordered[:, 0], np.fmax.reduce(ordered, axis=1)
    peak = np.maximum(-low, high)
    varies = high - low > 1e-9 * peak
    numeric = np.flatnonzero(fold.kind != CATEGORY)[varies]
    kind, peak = fold.kind[numeric], peak[varies, None]
    # Dividing by the peak removes the unit, and with it any risk of overflow.
    ordered = ordered[varies] / peak
    with np.errstate(over="ignore"):
        x = np.clip(np.divide(every[numeric], peak, order="C"), -1e30, 1e30)

    low, gaps = ordered[:, 0], np.diff(ordered)
    distinct = 1 + (gaps > 0).sum(axis=1)
    repeats = 2 * distinct <= (~np.isnan(ordered)).sum(axis=1)
    step = np.where(gaps > 1e-9, gaps, 1).min(axis=1, initial=1)
    multiples = ordered / step[:, None]
    rating = repeats & (step * (RATING_STEPS + 0.5) > 1)
    rating &= ~(np.abs(multiples - np.round(multiples)) > 1e-6).any(axis=1)
    switch = (kind == INDICATOR) | ((distinct == 2) & (low == 0))
    logged = ~switch & ((low > 0) | ((low == 0) & (kind != ORDINAL)))
    # Where nothing else could be a size, small whole numbers may be one: a team, or story points.
    beside_a_size = (logged & ~rating & (kind != ORDINAL) & (low < 0.5)).any()
    logged &= ~(rating & (beside_a_size | (kind == ORDINAL)))
    x[logged] = _logarithms(x[logged], ordered[logged])

    missing = np.isnan(x)
    known = rows - missing[:, :rows].sum(axis=1)
    x -= (np.nansum(x[:, :rows], axis=1) / known)[:, None]
    x[missing] = 0
    spread = np.sqrt((x[:, :rows] ** 2).sum(axis=1) / known)
    size = logged & (kind != ORDINAL) & (spread > min(SIZE_SPREAD, 0.4 * effort_spread))
    driver = ~size & ~switch

    margin = np.where(driver, spread / 2, 0)[:, None]
    bottom, top = x[:, :rows].min(axis=1)[:, None], x[:, :rows].max(axis=1)[:, None]
    new = x[:, rows:]
    far = np.log(FAR)
    grown = np.minimum(new, top + far) + far * np.tanh(np.maximum(new - top - far, 0) / far)
    x[:, rows:] = np.where(size[:, None], grown, np.clip(new, bottom - margin, top + margin))
    return Roles(
        _filled(x[size], missing[size], rows),
        x[driver] / spread[driver, None],
        total(x[driver & logged]),
        x[switch],
        fold.source[numeric[switch]],
        *_levels(every[fold.kind == CATEGORY], rows),
    )


def total(terms: Floats) -> Floats:
    """Add up [terms, rows] in order, so that a row's bits do not depend on the rows beside it."""
    return sum(terms, np.zeros(terms.shape[1]))


def _logarithms(x: Floats, ordered: Floats) -> Floats:
    zeros, positive = (ordered == 0).sum(axis=1), (ordered > 0).sum(axis=1)
    median = ordered[np.arange(len(x)), zeros + positive // 2]
    shift = np.where(zeros > 0, ZERO_SHIFT * median, 0)[:, None]
    return np.log(np.maximum(x + shift, np.maximum(shift, ordered[:, :1] / FAR)))


def _filled(sizes: Floats, missing: Mask, rows: int) -> Floats:
    """Read each missing size off the best correlated size that the project does have."""
    filled = sizes.copy()
    for column in np.flatnonzero(missing.any(axis=1)):
        both = sizes[:, :rows] * ~missing[column, :rows]
        products, squares = both @ both[column], (both * both).sum(axis=1) + 1e-12
        order = np.argsort(-(products**2) / squares, kind="stable")
        gaps = np.flatnonzero(missing[column])
        best = order[missing[order][:, gaps].argmin(axis=0)]
        filled[column, gaps] = np.clip(products / squares, -2, 2)[best] * sizes[best, gaps]
    return filled


def _levels(codes: Floats, rows: int) -> tuple[Ints, Ints]:
    """Number the commonest levels of all categories in one series. Missing is a level too."""
    levels = np.where(np.isnan(codes), 0, codes + 1).astype(np.int64, order="C")
    widths = levels.max(axis=1, initial=0) + 1
    levels += (np.cumsum(widths) - widths)[:, None]
    counts = np.bincount(levels[:, :rows].ravel(), minlength=widths.sum())
    counts[counts == rows] = 0
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(counts))])
    position = np.full(len(counts), len(kept))
    position[kept] = np.arange(len(kept))
    return position[levels], np.repeat(np.arange(len(codes)), widths)[kept]
