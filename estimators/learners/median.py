"""The median training effort."""

import numpy as np

from ..folds import Floats, Folds
from ..spec import Learner, without_settings


@without_settings
def predict(folds: Folds) -> Floats:
    medians = np.empty(folds.size)
    for fold in range(folds.size):
        efforts = np.sort(folds.y[folds.train_rows(fold)])
        medians[fold] = (efforts[len(efforts) // 2] + efforts[(len(efforts) - 1) // 2]) / 2
    return np.repeat(medians, np.diff(folds.test_start))


LEARNER = Learner(
    summary="The median training effort.", revision=1, predict=predict, takes_raw=True
)
