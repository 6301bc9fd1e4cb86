"""ZeroR: the mean training effort."""

import numpy as np

from ..folds import Floats, Folds
from ..spec import Learner, without_settings


@without_settings
def predict(folds: Folds) -> Floats:
    totals = np.add.reduceat(folds.y[folds.train], folds.train_start[:-1])
    means = totals / np.diff(folds.train_start)
    return np.repeat(means, np.diff(folds.test_start))


LEARNER = Learner(summary="The mean training effort.", revision=1, predict=predict, takes_raw=True)
