"""The linear correlation filter."""

import numpy as np

from ..folds import Floats, Folds
from ..kernels.moments import correlations, moments
from ..spec import Preprocessor
from .ranking import KEEP, best


def scores(folds: Folds) -> Floats:
    """[folds, columns]: the size of each feature's Pearson correlation with effort."""
    _, squares, products = moments(folds, pairs=False)
    return np.abs(correlations(squares, products)[:, 0, :-1])


PREPROCESSOR = Preprocessor(
    summary="Keeps the features most correlated with effort, in either direction.",
    revision=1,
    parameters=KEEP,
    cost=lambda rows, columns, settings: 3e-9 * rows * (columns + 1),
    transform=lambda folds, settings: best(folds, scores(folds), settings["keep"]),
    is_filter=True,
)
