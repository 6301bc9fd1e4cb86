"""A regression tree with one split, as Weka's DecisionStump."""

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.columns import training_columns, training_order, value_order
from ..kernels.jit import kernel
from ..kernels.splits import ANY_GAIN, Node, Search, best_split, halfway
from ..spec import Learner, without_settings


@without_settings
def predict(folds: Folds) -> Floats:
    predicted = np.empty(len(folds.test))
    _predict(folds, value_order(folds), predicted)
    return predicted


@kernel
def _predict(folds: Folds, order: Ints, predicted: Floats) -> None:
    widest = folds.x.shape[2]
    floors, starts, stops = (
        np.empty(widest),
        np.empty(widest, np.uint32),
        np.empty(widest, np.uint32),
    )
    for fold in range(len(folds.table)):
        columns, places = training_columns(folds, fold), training_order(folds, order, fold)
        efforts, count = columns[-1], columns.shape[1]
        mean = 0.0
        for place in range(count):
            mean += efforts[place]
        mean /= count
        centred, weights, error = np.empty(count), np.empty(count, np.uint32), 0.0
        for place in range(count):
            centred[place], weights[place] = efforts[place] - mean, 1
            error += centred[place] * centred[place]
        for column in range(len(places)):
            starts[column], stops[column] = 0, count
        search = Search(
            columns, floors, weights, centred, np.empty(count + 1), np.empty((2, count))
        )
        node = Node(places, starts, stops, count, count, error)
        feature, cut = best_split(search, node, range(len(places)), 1, ANY_GAIN)
        threshold = 0.0
        if cut:
            column, rows = columns[feature], places[feature]
            threshold = halfway(column[rows[cut - 1]], column[rows[cut]])
        # Each side's own sum, since a difference of sums would lose small efforts' digits.
        left, right, on_left = 0.0, 0.0, 0
        for place in range(count):
            if cut and columns[feature, place] > threshold:
                right += efforts[place]
            else:
                left += efforts[place]
                on_left += 1
        for test in range(folds.test_start[fold], folds.test_start[fold + 1]):
            if cut and folds.x[folds.table[fold], folds.test[test], feature] > threshold:
                predicted[test] = right / (count - on_left)
            else:
                predicted[test] = left / on_left


LEARNER = Learner(
    summary="A regression tree with one split.",
    revision=1,
    cost=lambda rows, columns, settings: 5e-9 * rows * (columns + 1),
    predict=predict,
)
