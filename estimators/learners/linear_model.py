"""Least squares with an intercept, with categories and redundant columns treated as R's lm does."""

import numpy as np

from ..folds import INDICATOR, Floats, Ints
from .one_fold import Fold, weighted_sums

# A column is aliased when the columns before it explain all but this share of its length.
ALIASED = 1e-7


def least_squares(fold: Fold) -> Floats:
    """The test rows' fitted values. Aliased columns get no coefficient."""
    columns = _treatment_coded(fold)
    design = np.empty((len(fold.y), len(columns) + 2), order="F")
    design[:, 0], design[:, 1:-1], design[:, -1] = 1, fold.x[:, columns], fold.y
    scale = np.abs(design[:, 1:-1]).max(axis=0)
    design[:, 1:-1] /= scale
    kept, coefficients = _solve(np.asarray(np.linalg.qr(design, mode="r")))
    slopes = kept[1:] - 1
    return coefficients[0] + weighted_sums(
        fold.new[:, columns[slopes]], coefficients[1:] / scale[slopes]
    )


def _treatment_coded(fold: Fold) -> Ints:
    """The columns that vary, less each category's first level, which the intercept stands for."""
    used = fold.x.min(axis=0) < fold.x.max(axis=0)
    indicators = used & (fold.kind == INDICATOR)
    for source in set(fold.source[indicators].tolist()):
        levels = np.flatnonzero(indicators & (fold.source == source))
        if (fold.x[:, levels].sum(axis=1) == 1).all():
            used[levels[0]] = False
    return np.flatnonzero(used)


def _solve(r: Floats) -> tuple[Ints, Floats]:
    """The columns kept and their coefficients, from the triangular factor of [design, target]."""
    kept = np.arange(r.shape[1] - 1)
    least = ALIASED * np.linalg.norm(r[:, :-1], axis=0)
    while True:
        rank = min(len(r), len(kept))
        aliased = np.flatnonzero(np.abs(r.diagonal()[:rank]) < least[kept[:rank]])
        if not len(aliased):
            return kept[:rank], np.linalg.solve(r[:rank, :rank], r[:rank, -1]).astype(float)
        # The factor means nothing past its first aliased column, so they go one at a time.
        first = aliased[0]
        kept, r = np.delete(kept, first), np.delete(r, first, axis=1)
        rest = np.linalg.qr(r[first:, first:], mode="r")
        r = r[: first + len(rest)]
        r[first:, first:] = rest
