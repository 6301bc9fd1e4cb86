"""ZeroR: the mean training effort."""

from collections.abc import Sequence

import numpy as np

from ..folds import Floats, Folds
from ..spec import Learner, Settings


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    totals = np.add.reduceat(folds.y[folds.train], folds.train_start[:-1])
    means = totals / np.diff(folds.train_start)
    return np.tile(np.repeat(means, np.diff(folds.test_start)), (len(settings), 1))


LEARNER = Learner(summary="The mean training effort.", revision=1, predict=predict, takes_raw=True)
