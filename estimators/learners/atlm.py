"""ATLM, the automatically transformed linear model of Whigham, Owen and MacDonell (2015)."""

import numpy as np

from ..folds import INDICATOR, Floats, Ints
from ..spec import Learner
from .linear_model import least_squares
from .one_fold import Fold, fold_by_fold, from_log

IDENTITY, ROOT, LOG = range(3)
# A column of two values is equally skewed under every transform; rounding must not pick one.
TIE = 1e-9


def estimate(fold: Fold) -> Floats:
    numeric = np.flatnonzero(fold.kind != INDICATOR)
    columns = np.vstack([fold.x.T[numeric], fold.y])
    options = _transforms(columns)
    chosen = _least_skewed(options)
    new = fold.new.T[numeric]
    picks = chosen[:-1], np.arange(len(numeric))
    moved = np.where(np.isfinite(_transforms(new)[picks]), new, columns[:-1].min(axis=1)[:, None])
    fold.x[:, numeric], fold.new[:, numeric] = options[picks].T, _transforms(moved)[picks].T
    fitted = least_squares(fold._replace(y=options[chosen[-1], -1]))
    if chosen[-1] == LOG:
        return from_log(fitted)
    return np.clip(fitted, 0, 1e50) ** 2 if chosen[-1] == ROOT else fitted


def _transforms(columns: Floats) -> Floats:
    """[transform, column, row]; not finite where the transform is undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([columns, np.sqrt(columns), np.log(columns)])


def _least_skewed(options: Floats) -> Ints:
    with np.errstate(divide="ignore", invalid="ignore"):
        centred = options - options.mean(axis=2, keepdims=True)
        centred /= np.abs(centred).max(axis=2, keepdims=True)
        squares = centred * centred
        skew = np.abs((squares * centred).mean(axis=2)) / squares.mean(axis=2) ** 1.5
    skew[np.isnan(skew)] = np.inf
    return (skew <= skew.min(axis=0) + TIE).argmax(axis=0)


LEARNER = Learner(
    summary="Least squares after giving each column its least skewed transform (ATLM).",
    revision=1,
    predict=fold_by_fold(estimate),
    needs_positive_effort=True,
    cost=lambda rows, columns, settings: 2e-4 + rows * columns * (4e-8 + 2e-10 * columns),
)
