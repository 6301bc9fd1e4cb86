"""The median training effort."""

from collections.abc import Sequence

import numpy as np

from ..folds import Floats, Folds
from ..spec import Learner, Settings


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    medians = np.empty(folds.size)
    for fold in range(folds.size):
        efforts = np.sort(folds.y[folds.train_rows(fold)])
        medians[fold] = (efforts[len(efforts) // 2] + efforts[(len(efforts) - 1) // 2]) / 2
    return np.tile(np.repeat(medians, np.diff(folds.test_start)), (len(settings), 1))


LEARNER = Learner(
    summary="The median training effort.", revision=1, predict=predict, takes_raw=True
)
