"""What the two kinds of bins share."""

import numpy as np

from ..folds import INDICATOR, ORDINAL, Floats, Folds
from ..spec import Parameter
from .tables import copied, distinct

BINS = {"bins": Parameter(int, 3, "How many bins to cut each feature into.", low=2, high=255)}


def binned(folds: Folds, cuts: Floats) -> Folds:
    """Replace each value but an indicator by how many of `cuts[fold, :, column]` lie below it."""
    first, group = distinct(folds, cuts)
    result = copied(folds, first, group)
    numbers = np.zeros(result.x.shape, dtype=np.uint8)
    for cut in range(cuts.shape[1]):
        numbers += result.x > cuts[first, cut, np.newaxis]
    is_indicator = result.kind == INDICATOR
    np.copyto(result.x, numbers, where=~is_indicator[:, np.newaxis])
    result.kind[~is_indicator] = ORDINAL
    return result
