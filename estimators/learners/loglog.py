"""Least squares of log effort on logged features: the classic power law."""

import numpy as np

from ..folds import INDICATOR, Floats
from ..spec import Learner
from .linear_model import least_squares
from .one_fold import Fold, fold_by_fold, from_log


def estimate(fold: Fold) -> Floats:
    """Each column enters as ln x, as ln(1 + x) if it holds a zero, or as it is if a negative."""
    lowest = fold.x.min(axis=0)
    logged = (fold.kind != INDICATOR) & (lowest >= 0)
    shift = lowest == 0

    def transformed(x: Floats) -> Floats:
        inside = np.where((x > 0) | (x >= lowest), x, lowest)
        return np.where(logged, np.log(np.where(logged, inside + shift, 1)), x)

    return from_log(
        least_squares(
            fold._replace(x=transformed(fold.x), y=np.log(fold.y), new=transformed(fold.new))
        )
    )


LEARNER = Learner(
    summary="Least squares of log effort on logged features.",
    revision=1,
    predict=fold_by_fold(estimate),
    needs_positive_effort=True,
    cost=lambda rows, columns, settings: 1e-4 + rows * columns * (2e-8 + 2e-10 * columns),
)
