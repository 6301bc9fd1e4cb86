"""Partial least squares on centred, unscaled features, as Weka's PLSClassifier."""

from collections.abc import Sequence

import numpy as np

from ..folds import Floats, Folds
from ..kernels.jit import kernel
from ..kernels.moments import centred_columns, dot
from ..spec import Learner, Parameter, Settings

# A column or the effort counts as used up once this share of its sum of squares is left.
EXHAUSTED = 1e-22


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    wanted = [min(setting["components"], folds.x.shape[2]) for setting in settings]
    predicted = np.empty((max(wanted) + 1, len(folds.test)))
    _predict(folds, predicted)
    return predicted[wanted]


@kernel
def _predict(folds: Folds, predicted: Floats) -> None:
    """Fill `predicted[c]` with the estimates from c components, or from as many as there are."""
    for fold in range(len(folds.table)):
        width, start = folds.width[folds.table[fold]], folds.test_start[fold]
        means, floors, weights = np.empty(width + 1), np.empty(width + 1), np.empty(width)
        columns = centred_columns(folds, fold, means)
        efforts, scores = columns[width], np.empty(columns.shape[1])
        tests = np.empty((folds.test_start[fold + 1] - start, width + 1))
        for column in range(width + 1):
            floors[column] = EXHAUSTED * dot(columns[column], columns[column])
        for test in range(len(tests)):
            query = folds.x[folds.table[fold], folds.test[start + test]]
            for column in range(width):
                tests[test, column] = query[column] - means[column]
            predicted[0, start + test] = means[width]
        for component in range(1, len(predicted)):
            _weigh(columns, floors, weights, scores)
            size = dot(scores, scores)
            loadings = means  # reused, since the means are no longer needed
            for column in range(width + 1):
                loading = loadings[column] = dot(columns[column], scores) / size if size else 0.0
                for place in range(len(efforts)):
                    columns[column, place] -= loading * scores[place]
            for test in range(len(tests)):
                score = dot(weights, tests[test])
                for column in range(width):
                    tests[test, column] -= score * loadings[column]
                before = predicted[component - 1, start + test]
                predicted[component, start + test] = before + score * loadings[width]


@kernel
def _weigh(columns: Floats, floors: Floats, weights: Floats, scores: Floats) -> None:
    """The next component's weights and training scores: all 0 when only rounding is left."""
    efforts = columns[-1]
    left = dot(efforts, efforts)
    for place in range(len(scores)):
        scores[place] = 0.0
    for column in range(len(weights)):
        weight, size = dot(columns[column], efforts), dot(columns[column], columns[column])
        if size <= floors[column] or weight * weight <= size * floors[-1] or left <= floors[-1]:
            weight = 0.0
        weights[column] = weight
        for place in range(len(scores)):
            scores[place] += weight * columns[column, place]


LEARNER = Learner(
    summary="Partial least squares regression on unscaled features.",
    revision=1,
    parameters={
        "components": Parameter(int, 2, "How many components; at most the data's rank.", low=1)
    },
    cost=lambda rows, columns, settings: (
        1e-9 * rows * (columns + 1) * (3 + 1.5 * min(settings["components"], columns))
    ),
    predict=predict,
)
