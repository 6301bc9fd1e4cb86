"""k nearest neighbours, as Weka's IBk."""

from collections.abc import Sequence

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.columns import TIE, feature_limits, training_columns
from ..kernels.jit import kernel
from ..kernels.neighbours import nearest, squared_distances
from ..spec import Learner, Parameter, Settings


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    ks = np.array([setting["k"] for setting in settings], dtype=np.int64)
    predicted = np.empty((len(ks), len(folds.test)))
    _predict(folds, ks, int(ks.max()), predicted)
    return predicted


@kernel
def _predict(folds: Folds, ks: Ints, most: int, predicted: Floats) -> None:
    for fold in range(len(folds.table)):
        columns = training_columns(folds, fold)
        limits, efforts, count = np.empty((2, len(columns))), columns[-1], columns.shape[1]
        feature_limits(columns, limits)
        distances, close = np.empty(count), np.empty(count, np.int64)
        places = np.empty(most if most < count else count, np.int64)
        for test in range(folds.test_start[fold], folds.test_start[fold + 1]):
            query = folds.x[folds.table[fold], folds.test[test]]
            squared_distances(columns, limits, query, distances)
            nearest(distances, places)
            # Efforts are added in row order, so that one k's bits do not depend on the others.
            found, radius = 0, distances[places[-1]] * (1 + 4 * TIE)
            for place in range(count):
                close[found] = place
                found += distances[place] <= radius
            for setting in range(len(ks)):
                kth = places[ks[setting] - 1 if ks[setting] < count else count - 1]
                total, taken, radius = 0.0, 0, distances[kth] * (1 + TIE)
                for index in range(found):
                    inside = distances[close[index]] <= radius
                    total += efforts[close[index]] * inside
                    taken += inside
                predicted[setting, test] = total / taken


LEARNER = Learner(
    summary="The mean effort of the k nearest projects, and of any tied with the last.",
    revision=1,
    parameters={"k": Parameter(int, 1, "How many neighbours to average.", low=1)},
    cost=lambda rows, columns, settings: 2e-9 * rows * (columns + 3),
    predict=predict,
)
