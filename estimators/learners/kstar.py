"""K*, as Weka's KStar with a blend of 20%: a mean of all efforts, weighted by similarity."""

import math

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.columns import span, training_columns, training_order, value_order
from ..kernels.jit import kernel
from ..kernels.moments import dot
from ..spec import Learner, without_settings

BLEND = 0.2
SAME_DISTANCE = 1e-5
# Weka's search for a scale is coarse, so only the same steps give the same estimates.
LEAST_SCALE = 0.005
ACCURACY = 0.01
TRIES = 41


@without_settings
def predict(folds: Folds) -> Floats:
    predicted = np.empty(len(folds.test))
    _predict(folds, value_order(folds), predicted)
    return predicted


@kernel
def _predict(folds: Folds, order: Ints, predicted: Floats) -> None:
    for fold in range(len(folds.table)):
        columns, places = training_columns(folds, fold), training_order(folds, order, fold)
        width, count = places.shape
        # The search needs only each feature's distinct values, and how many rows hold each.
        values, counts = np.empty((width, count)), np.empty((width, count))
        sizes = np.empty(width, np.int64)
        for column in range(width):
            size = 0
            for rank in range(count):
                value = columns[column, places[column, rank]]
                if size == 0 or value != values[column, size - 1]:
                    values[column, size], counts[column, size] = value, 0.0
                    size += 1
                counts[column, size - 1] += 1.0
            sizes[column] = size
        exponents, work = np.empty(count), np.empty((3, count))
        for test in range(folds.test_start[fold], folds.test_start[fold + 1]):
            for place in range(count):
                exponents[place] = 0.0
            for column in range(width):
                query, size = folds.x[folds.table[fold], folds.test[test], column], sizes[column]
                rate = 2 * _scale(
                    query, columns[column], values[column], counts[column, :size], work
                )
                for place in range(count):
                    exponents[place] += rate * abs(columns[column, place] - query)
            # Relative to the heaviest row, so that the weights cannot all underflow.
            least, total, weights = span(exponents)[0], 0.0, 0.0
            for place in range(count):
                weight = math.exp(least - exponents[place])
                total += weight * columns[width, place]
                weights += weight
            predicted[test] = total / weights


@kernel
def _scale(query: float, column: Floats, values: Floats, counts: Floats, work: Floats) -> float:
    """The scale at which a feature's weights spread over the aimed number of rows, or 0."""
    # Distances count as equal to the first one met, so this scan keeps to row order.
    least, second, tied = np.inf, np.inf, 0
    for place in range(len(column)):
        distance = abs(column[place] - query)
        if distance + SAME_DISTANCE < second:
            if distance + SAME_DISTANCE < least:
                least, second, tied = distance, least, 1
            elif distance - least < SAME_DISTANCE:
                tied += 1
            else:
                second = distance
    if second == np.inf:
        return 0.0
    aim = tied + BLEND * (len(column) - tied)
    first = 1 / (second - least)
    scale, low, high = LEAST_SCALE, LEAST_SCALE, 16 * first
    best, best_miss = scale, np.inf
    # Attempt 0 asks whether the least scale can reach the aim at all; the rest bisect.
    for attempt in range(TRIES + 1):
        for index in range(len(counts)):
            weight = _decay(2 * scale * (abs(values[index] - query) - least))
            work[0, index], work[1, index] = weight, weight * counts[index]
        total = dot(counts, work[0])
        miss = total * total / dot(work[0, : len(counts)], work[1]) - aim
        if attempt == 0:
            if miss < 0:
                break
            scale = first
            continue
        if abs(miss) < best_miss:
            best, best_miss = scale, abs(miss)
        if best_miss <= ACCURACY:
            break
        if miss > 0:
            low = scale
        else:
            high = scale
        scale = (low + high) / 2
    return best


@kernel
def _decay(x: float) -> float:
    """exp(-x) to within 1e-13, in plain arithmetic that the compiler can vectorise."""
    t = (x if x < 40 else 40.0) * (-1 / 256)
    y = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720))))))
    for _ in range(8):
        y *= y
    return y


LEARNER = Learner(
    summary="K*: the mean of all efforts, weighted by an entropy-based similarity.",
    revision=1,
    cost=lambda rows, columns, settings: (5e-7 + 1.5e-8 * rows) * (columns + 1),
    predict=predict,
)
