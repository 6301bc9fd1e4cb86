"""For learners whose folds have no work in common: one fold, and the loop over them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..folds import Floats, Folds, Ints
from ..spec import Predict, without_settings

# Estimates stay between 1e-100 and 1e100, so that their squares and ratios are finite too.
LOG_LIMIT = 230.0


class Fold(NamedTuple):
    x: Floats
    y: Floats
    new: Floats  # the test rows' features
    kind: Ints
    source: Ints

    @classmethod
    def of(cls, folds: Folds, number: int) -> "Fold":
        x, train = folds.features(number), folds.train_rows(number)
        columns = folds.table[number], slice(x.shape[1])
        new = x[folds.test_rows(number)]
        return cls(x[train], folds.y[train], new, folds.kind[columns], folds.source[columns])


def fold_by_fold(estimate: Callable[[Fold], Floats]) -> Predict:
    """A learner's `predict`, from a function that has no settings and no randomness."""

    def predict(folds: Folds) -> Floats:
        predicted = np.empty(len(folds.test))
        for number in range(folds.size):
            predicted[folds.test_slice(number)] = estimate(Fold.of(folds, number))
        return predicted

    return without_settings(predict)


def weighted_sums(rows: Floats, weights: Floats) -> Floats:
    """`rows @ weights`, but BLAS would let a row's last bit depend on the rows beside it."""
    return np.multiply(rows, weights, order="C").sum(axis=1)


def from_log(log_effort: Floats) -> Floats:
    return np.exp(np.clip(log_effort, -LOG_LIMIT, LOG_LIMIT))
