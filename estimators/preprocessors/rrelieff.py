"""RReliefF, as Weka's ReliefFAttributeEval on a numeric target."""

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats, Folds
from ..kernels.jit import kernel
from ..kernels.neighbours import nearest
from ..spec import Parameter, Preprocessor, Settings
from . import norm
from .ranking import KEEP, best

LONGEST_LIST = 3  # times the neighbours wanted; a row whose list runs out searches again


def transform(folds: Folds, settings: Settings) -> Folds:
    return best(folds, scores(folds, settings["neighbours"]), settings["keep"])


def scores(folds: Folds, neighbours: int) -> Floats:
    """[folds, columns]: how much more a feature differs between neighbours whose efforts do."""
    weights, scaled = np.zeros((folds.size, folds.x.shape[2])), norm.transform(folds, {})
    trains = np.zeros((folds.size, len(folds.y)), dtype=np.bool_)
    trains[np.repeat(np.arange(folds.size), np.diff(folds.train_start)), folds.train] = True
    # Folds that scale alike share one list of each row's neighbours, a little longer than needed.
    for table, width in enumerate(scaled.width):
        alike = np.flatnonzero(scaled.table == table)
        rows = np.flatnonzero(trains[alike].any(axis=0))
        inside = trains[alike].take(rows, axis=1)
        absent = len(rows) - int(inside.sum(axis=1).min())
        listed = min(neighbours + absent, LONGEST_LIST * neighbours, len(rows) - 1)
        x, found = scaled.x[table, rows, :width], np.zeros((len(alike), width))
        if listed:
            _scores(x.copy(), x.T.copy(), folds.y[rows], inside, neighbours, listed, found)
        weights[alike, :width] = found
    return weights


@kernel
def _scores(
    x: Floats,
    columns: Floats,
    y: Floats,
    inside: NDArray[np.bool_],
    neighbours: int,
    listed: int,
    weights: Floats,
) -> None:
    rows, width = x.shape
    distances, lists = np.empty(rows), np.empty((rows, listed), np.int64)
    for row in range(rows):
        _manhattan(columns, row, distances)
        nearest(distances, lists[row])
    for fold in range(len(inside)):
        count, low, high = 0, np.inf, -np.inf
        for row in range(rows):
            if inside[fold, row]:
                count, low, high = count + 1, min(low, y[row]), max(high, y[row])
        places = np.empty(min(neighbours, count - 1), np.int64)
        # Summed over pairs of neighbours: each feature's gap, the efforts', and their product.
        gaps, apart, joint = np.zeros(width), 0.0, np.zeros(width)
        for row in range(rows):
            if not inside[fold, row]:
                continue
            found = 0
            for index in range(listed):
                if found == len(places):
                    break
                places[found] = lists[row, index]
                found += inside[fold, lists[row, index]]
            if found < len(places):
                _manhattan(columns, row, distances)
                for other in range(rows):
                    distances[other] = distances[other] if inside[fold, other] else np.inf
                nearest(distances, places)
            for index in range(len(places)):
                other = places[index]
                effort_gap = abs(y[row] - y[other]) / (high - low) if high > low else 0.0
                apart += effort_gap
                for column in range(width):
                    gap = abs(x[row, column] - x[other, column])
                    gaps[column] += gap
                    joint[column] += gap * effort_gap
        alike = count * len(places) - apart
        for column in range(width):
            where_apart = joint[column] / apart if apart > 0 else 0.0
            where_alike = (gaps[column] - joint[column]) / alike if alike > 0 else 0.0
            weights[fold, column] = where_apart - where_alike


@kernel
def _manhattan(columns: Floats, row: int, distances: Floats) -> None:
    for place in range(len(distances)):
        distances[place] = 0.0
    for column in range(len(columns)):
        value = columns[column, row]
        for place in range(len(distances)):
            distances[place] += abs(columns[column, place] - value)
    distances[row] = np.inf


PREPROCESSOR = Preprocessor(
    summary="Keeps the features that best tell apart the efforts of similar projects.",
    revision=1,
    parameters={
        **KEEP,
        "neighbours": Parameter(int, 10, "How many others each project is compared with.", low=1),
    },
    cost=lambda rows, columns, settings: 2e-5 + rows * (columns + 5) * (1e-8 + 2e-11 * rows),
    transform=transform,
    is_filter=True,
)
