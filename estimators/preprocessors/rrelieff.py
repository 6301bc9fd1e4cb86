"""RReliefF, as Weka's ReliefFAttributeEval on a numeric target."""

import numpy as np

from ..columns import span, training_columns
from ..folds import Floats, Folds
from ..jit import kernel
from ..neighbours import nearest
from ..spec import Parameter, Preprocessor, Settings
from .ranking import KEEP, best


def transform(folds: Folds, settings: Settings) -> Folds:
    return best(folds, scores(folds, settings["neighbours"]), settings["keep"])


def scores(folds: Folds, neighbours: int) -> Floats:
    """[folds, columns]: how much more a feature differs between neighbours whose efforts do."""
    weights = np.zeros((folds.size, folds.x.shape[2]))
    _scores(folds, neighbours, weights)
    return weights


@kernel
def _scores(folds: Folds, neighbours: int, weights: Floats) -> None:
    for fold in range(len(folds.table)):
        columns = training_columns(folds, fold)
        width, count = len(columns) - 1, columns.shape[1]
        if count == 1:
            continue
        for column in range(width + 1):
            low, high = span(columns[column])
            for place in range(count):
                columns[column, place] = (columns[column, place] - low) / ((high - low) or 1.0)
        distances, places = np.empty(count), np.empty(min(neighbours, count - 1), np.int64)
        # Summed over pairs of neighbours: each column's gap, and that gap times the efforts'.
        gaps, joint = np.zeros(width + 1), np.zeros(width + 1)
        for row in range(count):
            _manhattan(columns, row, distances)
            nearest(distances, places)
            for other in places:
                effort_gap = abs(columns[width, row] - columns[width, other])
                for column in range(width + 1):
                    gap = abs(columns[column, row] - columns[column, other])
                    gaps[column] += gap
                    joint[column] += gap * effort_gap
        apart, alike = gaps[width], count * len(places) - gaps[width]
        for column in range(width):
            where_apart = joint[column] / apart if apart > 0 else 0.0
            where_alike = (gaps[column] - joint[column]) / alike if alike > 0 else 0.0
            weights[fold, column] = where_apart - where_alike


@kernel
def _manhattan(columns: Floats, row: int, distances: Floats) -> None:
    for place in range(len(distances)):
        distances[place] = 0.0
    for column in range(len(columns) - 1):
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
    cost=lambda rows, columns, settings: rows * (1e-6 + 1.5e-10 * rows * (columns + 5)),
    transform=transform,
    is_filter=True,
)
