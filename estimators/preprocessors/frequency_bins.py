"""Bins of equal count, as Weka's Discretize with equal frequencies."""

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.columns import Places, training_columns, training_order, value_order
from ..kernels.jit import kernel
from ..spec import Preprocessor, Settings
from .bins import BINS, binned


def transform(folds: Folds, settings: Settings) -> Folds:
    cuts = np.full((folds.size, settings["bins"] - 1, folds.x.shape[2]), np.inf)
    _cuts(folds, value_order(folds), cuts)
    return binned(folds, cuts)


@kernel
def _cuts(folds: Folds, order: Ints, cuts: Floats) -> None:
    ends = np.empty(cuts.shape[1] + 1, np.int64)
    for fold in range(len(folds.table)):
        columns, places = training_columns(folds, fold), training_order(folds, order, fold)
        for column in range(len(places)):
            for cut in range(bin_ends(columns[column], places[column], ends) - 1):
                low = columns[column, places[column, ends[cut] - 1]]
                high = columns[column, places[column, ends[cut]]]
                cuts[fold, cut, column] = (low + high) / 2 if (low + high) / 2 < high else low


@kernel
def bin_ends(values: Floats, places: Places, ends: Ints) -> int:
    """Cut `places`, which are in order of value, into at most `len(ends)` bins; say how many.

    Each bin aims at an equal share of the rows not yet binned, and equal values stay together.
    """
    count, made, start, boundary = len(places), 0, 0, 0
    for rank in range(1, count):
        if values[places[rank - 1]] < values[places[rank]]:
            left, rest = len(ends) - made, count - start
            if (rank - start) * left >= rest:
                earlier_is_closer = 2 * rest < (rank + boundary - 2 * start) * left
                start = ends[made] = boundary if boundary > start and earlier_is_closer else rank
                made += 1
            boundary = rank
    if made < len(ends) - 1 and boundary > start:
        ends[made] = boundary
        made += 1
    ends[made] = count
    return made + 1


PREPROCESSOR = Preprocessor(
    summary="Each feature's bin number, among bins of about equal count.",
    revision=1,
    parameters=BINS,
    cost=lambda rows, columns, settings: 8e-9 * rows * columns,
    transform=transform,
)
