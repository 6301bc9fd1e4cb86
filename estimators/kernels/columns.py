"""Kernels that read a fold's training rows column by column."""

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats, Folds, Ints
from .jit import kernel, unsigned

Places = NDArray[np.uint32]  # unsigned, so that indexing by them needs no test for a negative

# Scores this close, relative to their size, are tied: rounding must not pick between them.
TIE = 1e-10


@kernel
def training_columns(folds: Folds, fold: int) -> Floats:
    """[width + 1, training rows]: a fresh copy of each feature, and last the efforts."""
    table, start = folds.table[fold], folds.train_start[fold]
    x, y, train = folds.x, folds.y, folds.train
    width, count = folds.width[table], folds.train_start[fold + 1] - start
    columns = np.empty((width + 1, count))
    for place in range(count):
        row = unsigned(train[unsigned(start + place)])
        for column in range(width):
            columns[column, place] = x[table, row, column]
        columns[width, place] = y[row]
    return columns


@kernel
def span(values: Floats) -> tuple[float, float]:
    low = high = values[0]
    for place in range(len(values)):
        value = values[place]
        low = value if value < low else low
        high = value if value > high else high
    return low, high


@kernel
def feature_limits(columns: Floats, limits: Floats) -> None:
    """Fill `limits[2, width]` with the least and greatest of each feature in `training_columns`."""
    for column in range(len(columns) - 1):
        limits[0, column], limits[1, column] = span(columns[column])


def extremes(folds: Folds) -> Floats:
    """[folds, 2, columns]: the least and greatest training value of each feature."""
    found = np.zeros((folds.size, 2, folds.x.shape[2]))
    _extremes(folds, found)
    return found


@kernel
def _extremes(folds: Folds, found: Floats) -> None:
    for fold in range(len(folds.table)):
        feature_limits(training_columns(folds, fold), found[fold])


def value_order(folds: Folds) -> Ints:
    """[tables, columns, rows]: all rows by rising value, equal values in row order."""
    columns = np.ascontiguousarray(folds.x.transpose(0, 2, 1))
    return np.argsort(columns, axis=2, kind="stable").astype(np.int64, copy=False)


@kernel
def training_order(folds: Folds, order: Ints, fold: int) -> Places:
    """[width, training rows]: each feature's places in `training_columns`, by rising value."""
    table, start, train = folds.table[fold], folds.train_start[fold], folds.train
    count = folds.train_start[fold + 1] - start
    place_of = np.empty(len(folds.y), np.int64)
    for row in range(len(place_of)):
        place_of[row] = -1
    for place in range(count):
        place_of[train[start + place]] = place
    places = np.empty((folds.width[table], count), np.uint32)
    for column in range(len(places)):
        filled = 0
        for rank in range(len(place_of)):
            place = place_of[unsigned(order[table, column, rank])]
            if place >= 0:
                places[column, unsigned(filled)] = place
                filled += 1
    return places
