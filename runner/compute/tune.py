"""Tuning: in each fold, fit the settings that did best on its inner validation."""

from collections.abc import Sequence

import numpy as np

from ...estimators.folds import end_to_end
from ...schema import losses
from ..plan.cells import Cell
from .fit import inner_predictions, outer_predictions, with_inner
from .pipeline import Predictor
from .result import Choice, Prediction, joined


def tune(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Prediction]:
    (cell,) = cells
    problem, splits, pipelines = cell.problem, cell.problem.splits, cell.method.pipelines
    inner = [splits.inner_folds(fold, problem.inner_folds) for fold in folds]
    rows, starts = end_to_end([one.tested for one in inner])
    values = inner_predictions(predictor, pipelines, inner)
    errors = losses(problem.dataset.effort[rows], values, starts)
    picks = errors.argmin(axis=1)  # a tie goes to the first in grid order
    parts, choices = [], []
    for pick in np.unique(picks):
        chosen, own = pipelines[pick], [folds[at] for at in np.flatnonzero(picks == pick)]
        parts += outer_predictions(predictor, [chosen], own)
        choices += [Choice(*splits.label(f), "parameter", one) for f in own for one in chosen.point]
    found = joined(parts)
    order = np.lexsort(found.keys[::-1])
    prediction = Prediction(
        keys=found.keys[:, order], predicted=found.predicted[order], choices=choices + found.choices
    )
    if cell.inner == "no":
        return [prediction]
    winners = values[np.repeat(picks, np.diff(starts)), np.arange(len(rows))]
    return [with_inner(prediction, winners, inner)]
