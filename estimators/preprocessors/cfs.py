"""Correlation-based feature selection, searched as by Weka's CfsSubsetEval with BestFirst."""

import math

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats, Folds, Ints
from ..kernels.columns import TIE
from ..kernels.jit import kernel
from ..kernels.moments import correlations, moments
from ..spec import Parameter, Preprocessor, Settings
from .tables import selected

PATIENCE = 5  # both the open subsets kept, and the fruitless expansions that end the search
LEAST_GAIN = 1e-5

Marks = NDArray[np.bool_]


def transform(folds: Folds, settings: Settings) -> Folds:
    _, squares, products = moments(folds, pairs=True)
    # Weka holds correlations in single precision, and takes a constant as wholly redundant.
    r = np.abs(correlations(squares, products)).astype(np.float32).astype(np.float64)
    constant = squares[:, :-1] == 0
    r[:, :-1, :-1][constant[:, np.newaxis] | constant[:, :, np.newaxis]] = 1
    deviations = np.sqrt(squares[:, :-1] / np.diff(folds.train_start)[:, np.newaxis])
    # At weight 0 a constant would cost nothing to add, and crowd out the subsets worth opening.
    weights = np.where(settings["weighted"] & ~constant, deviations, 1.0)
    most_relevant_first = np.argsort(-r[:, -1, :-1], axis=1, kind="stable").astype(np.int64)
    keep = np.zeros(constant.shape, dtype=np.bool_)
    _select(r, weights, folds.width[folds.table], most_relevant_first, keep)
    return selected(folds, keep)


@kernel
def _select(r: Floats, weights: Floats, widths: Ints, order: Ints, keep: Marks) -> None:
    for fold in range(len(keep)):
        chosen = keep[fold, : widths[fold]]
        _search(r[fold], weights[fold], chosen)
        # Add each feature that is closer to the effort than to any feature chosen so far.
        for feature in order[fold]:
            if feature < len(chosen) and not chosen[feature]:
                is_new = True
                for other in range(len(chosen)):
                    is_new &= not chosen[other] or r[fold, feature, other] <= r[fold, -1, feature]
                chosen[feature] = is_new


@kernel
def _search(r: Floats, weights: Floats, best: Marks) -> None:
    """Mark the subset with the highest merit that a forward best-first search finds."""
    width = len(best)
    # The open subsets lie in fixed slots, and `queue` lists the slots by falling merit.
    subsets, merits = np.zeros((PATIENCE, width), np.bool_), np.zeros(PATIENCE)
    queue, subset = np.arange(PATIENCE), np.zeros(width, np.bool_)
    overlap = np.zeros(width)
    waiting, stale, best_merit = 1, 0, 0.0
    while waiting > 0 and stale < PATIENCE:
        head = queue[0]
        for position in range(PATIENCE - 1):
            queue[position] = queue[position + 1]
        queue[-1] = head
        waiting, stale = waiting - 1, stale + 1
        relevance = redundancy = 0.0
        for feature in range(width):
            subset[feature], overlap[feature] = subsets[head, feature], 0.0
        for member in range(width):
            if subset[member]:
                relevance += weights[member] * r[-1, member]
                redundancy += weights[member] * (weights[member] + 2 * overlap[member])
                for feature in range(width):
                    overlap[feature] += weights[member] * r[member, feature]
        for feature in range(width):
            if subset[feature]:
                continue
            spread = redundancy + weights[feature] * (weights[feature] + 2 * overlap[feature])
            gain = relevance + weights[feature] * r[-1, feature]
            merit = gain / math.sqrt(spread) if spread > 0 else 0.0
            if waiting < PATIENCE or merit > merits[queue[-1]]:
                position = min(waiting, PATIENCE - 1)
                slot, waiting = queue[position], position + 1
                while position > 0 and merit > merits[queue[position - 1]]:
                    queue[position] = queue[position - 1]
                    position -= 1
                queue[position], merits[slot] = slot, merit * (1 + TIE)
                for other in range(width):
                    subsets[slot, other] = subset[other] or other == feature
            if merit - best_merit > LEAST_GAIN:
                best_merit, stale = merit, 0
                for other in range(width):
                    best[other] = subset[other] or other == feature


PREPROCESSOR = Preprocessor(
    summary="Keeps a subset of features correlated with effort but little with each other.",
    revision=1,
    parameters={
        "weighted": Parameter(
            bool, False, "Weigh features by their standard deviation, as Weka does."
        )
    },
    cost=lambda rows, columns, settings: 5e-6 + 2e-10 * (rows + 100) * (columns + 8) ** 2,
    transform=transform,
    is_filter=True,
)
