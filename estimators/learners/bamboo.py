"""The BAMBOO learner, reconstructed: the median over ten randomly thinned neighbourhoods."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats, Folds, Ints
from ..kernels.columns import TIE, feature_limits, training_columns
from ..kernels.jit import kernel
from ..kernels.neighbours import nearest, squared_distances
from ..spec import Learner, Settings

WALKS = 10
SKIP_CHANCE = 0.33
LEAST_TAKEN = 3
FIRST_SORTED = 16  # most walks end within this many neighbours, so the rest are seldom sorted


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    # Drawn neighbour by neighbour, so that a longer training set only extends the stream.
    draws = np.random.default_rng(seed).random((np.diff(folds.train_start).max(), WALKS))
    medians = np.empty((len(folds.test), WALKS))
    _medians(folds, draws >= SKIP_CHANCE, medians)
    return np.tile(np.sort(medians)[:, (WALKS - 1) // 2], (len(settings), 1))


@kernel
def _medians(folds: Folds, visits: NDArray[np.bool_], medians: Floats) -> None:
    for fold in range(len(folds.table)):
        columns = training_columns(folds, fold)
        limits, efforts, count = np.empty((2, len(columns))), columns[-1], columns.shape[1]
        feature_limits(columns, limits)
        distances, taken = np.empty(count), np.empty(count)
        for test in range(folds.test_start[fold], folds.test_start[fold + 1]):
            query = folds.x[folds.table[fold], folds.test[test]]
            squared_distances(columns, limits, query, distances)
            walk, ranked = 0, FIRST_SORTED
            while walk < WALKS:
                places: Ints = np.empty(ranked if ranked < count else count, np.int64)
                nearest(distances, places)
                while walk < WALKS:
                    size, mean, squares, stopped = 0, 0.0, 0.0, False
                    taken[0] = efforts[places[0]]  # stands if every row is skipped
                    for rank in range(len(places)):
                        if not visits[rank, walk]:
                            continue
                        effort = efforts[places[rank]]
                        gap = effort - mean
                        lowers = size * (size - 1) * gap * gap < (size + 1) * squares * (1 - TIE)
                        if size >= LEAST_TAKEN and not lowers:
                            stopped = True
                            break
                        slot = size
                        while slot > 0 and taken[slot - 1] > effort:
                            taken[slot] = taken[slot - 1]
                            slot -= 1
                        taken[slot] = effort
                        size += 1
                        mean += gap / size
                        squares += gap * (effort - mean)
                    if not stopped and ranked < count:
                        break
                    medians[test, walk] = taken[(size - 1) // 2 if size else 0]
                    walk += 1
                ranked *= 4


LEARNER = Learner(
    summary="The median effort over ten randomly thinned neighbourhoods (a reconstruction).",
    revision=1,
    cost=lambda rows, columns, settings: 2e-6 + 2e-9 * rows * (columns + 3),
    predict=predict,
    is_random=lambda settings: True,
)
