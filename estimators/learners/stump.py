"""A regression tree with one split, as Weka's DecisionStump."""

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.columns import TIE, training_columns, training_order, value_order
from ..kernels.jit import kernel
from ..spec import Learner, without_settings


@without_settings
def predict(folds: Folds) -> Floats:
    predicted = np.empty(len(folds.test))
    _predict(folds, value_order(folds), predicted)
    return predicted


@kernel
def _predict(folds: Folds, order: Ints, predicted: Floats) -> None:
    for fold in range(len(folds.table)):
        columns, places = training_columns(folds, fold), training_order(folds, order, fold)
        efforts, count = columns[-1], columns.shape[1]
        mean = 0.0
        for place in range(count):
            mean += efforts[place]
        mean /= count
        best, feature, threshold = -1.0, -1, 0.0
        for column in range(len(places)):
            excess = 0.0  # of the efforts on the left over the mean
            for rank in range(1, count):
                below, above = places[column, rank - 1], places[column, rank]
                excess += efforts[below] - mean
                pairs, low, high = (
                    rank * (count - rank),
                    columns[column, below],
                    columns[column, above],
                )
                # A split lowers the squared error by count * excess² / pairs.
                if (excess * excess > best * pairs) & (low < high):
                    best, feature = excess * excess / pairs * (1 + TIE), column
                    threshold = (low + high) / 2 if (low + high) / 2 < high else low
        # Each side's own sum, since a difference of sums would lose small efforts' digits.
        left, right, on_left = 0.0, 0.0, 0
        for place in range(count):
            if feature >= 0 and columns[feature, place] > threshold:
                right += efforts[place]
            else:
                left += efforts[place]
                on_left += 1
        for test in range(folds.test_start[fold], folds.test_start[fold + 1]):
            if feature >= 0 and folds.x[folds.table[fold], folds.test[test], feature] > threshold:
                predicted[test] = right / (count - on_left)
            else:
                predicted[test] = left / on_left


LEARNER = Learner(
    summary="A regression tree with one split.",
    revision=1,
    cost=lambda rows, columns, settings: 5e-9 * rows * (columns + 1),
    predict=predict,
)
