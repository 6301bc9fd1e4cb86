"""The BAMBOO preprocessor, reconstructed: logs, then drop the rows whose efforts vary most."""

import numpy as np

from ..folds import Floats, Folds, Ints, end_to_end
from ..kernels.columns import TIE, training_columns, training_order, value_order
from ..kernels.jit import kernel
from ..spec import EstimatorError, Preprocessor, Settings
from . import log
from .frequency_bins import bin_ends

BINS = 3
DROPPED, KEPT, IN_LAST_BIN = range(3)


def transform(folds: Folds, settings: Settings) -> Folds:
    if (folds.y[folds.train] <= 0).any():
        raise EstimatorError("bamboo takes the logarithm of effort, so efforts must be above 0.")
    folds = log.transform(folds, {})
    z = np.log(np.where(folds.y > 0, folds.y, 1.0))
    wanted = np.ceil(np.sqrt(np.diff(folds.train_start))).astype(np.int64)
    state = np.full(len(folds.train), KEPT, dtype=np.int64)
    _thin(folds._replace(y=z), value_order(folds), wanted, state)
    kept = []
    for fold in range(folds.size):
        rows, states = folds.train_rows(fold), state[slice(*folds.train_start[fold : fold + 2])]
        safe, last_bin = rows[states == KEPT], rows[states == IN_LAST_BIN]
        kept.append(np.sort(np.append(safe, _central(last_bin, z, wanted[fold] - len(safe)))))
    train, train_start = end_to_end(kept)
    return folds._replace(train=train, train_start=train_start)


def _central(rows: Ints, z: Floats, count: int) -> Ints:
    """The `count` rows left once those farthest from the median go; on a tie the first goes."""
    values = np.sort(z[rows])
    median = (values[(len(rows) - 1) // 2] + values[len(rows) // 2]) / 2
    farthest_first = np.argsort(-np.abs(z[rows] - median).round(10), kind="stable")
    return rows[farthest_first[len(rows) - count :]]


@kernel
def _thin(folds: Folds, order: Ints, wanted: Ints, state: Ints) -> None:
    """Drop whole bins while more than the wanted rows would remain, and mark the next bin."""
    ends = np.empty(BINS, np.int64)
    for fold in range(len(folds.table)):
        columns, places = training_columns(folds, fold), training_order(folds, order, fold)
        z, left, states = columns[-1], columns.shape[1], state[folds.train_start[fold] :]
        while True:
            most, feature, begin, end = -1.0, -1, 0, 0
            for column in range(len(places)):
                start = 0
                for index in range(bin_ends(columns[column], places[column, :left], ends)):
                    size, first = ends[index] - start, z[places[column, start]]
                    total = squares = 0.0
                    for rank in range(start, ends[index]):
                        offset = z[places[column, rank]] - first
                        total += offset
                        squares += offset * offset
                    variance = (squares - total * total / size) / (size - 1)
                    if size > 1 and variance > most:
                        most, feature, begin, end = variance * (1 + TIE), column, start, ends[index]
                    start = ends[index]
            if feature < 0:
                for place in range(len(z)):
                    states[place] = IN_LAST_BIN if states[place] == KEPT else DROPPED
                break
            is_last = left - (end - begin) <= wanted[fold]
            for rank in range(begin, end):
                states[places[feature, rank]] = IN_LAST_BIN if is_last else DROPPED
            if is_last:
                break
            for column in range(len(places)):
                filled = 0
                for rank in range(left):
                    place = places[column, filled] = places[column, rank]
                    filled += states[place] == KEPT
            left -= end - begin


PREPROCESSOR = Preprocessor(
    summary="Logs, then only the √n training rows whose efforts vary least (a reconstruction).",
    revision=2,
    cost=lambda rows, columns, settings: 2e-5 + 2e-8 * rows * columns,
    transform=transform,
)
