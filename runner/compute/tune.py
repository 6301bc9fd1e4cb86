"""Tuning: in each fold, fit the settings that did best on its inner validation."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from ...estimators.folds import Floats, Ints, end_to_end
from ...schema import losses
from ..grouping import grouped
from ..plan.cells import Cell
from ..plan.inner import InnerFolds
from ..plan.problem import Problem
from ..study.methods import SMALLEST_POPULATION, Choosing, Evolution, Tuned
from ..study.steps import Pipeline
from .fit import inner_predictions, outer_predictions, with_inner
from .pipeline import Predictor
from .result import Choice, Prediction, joined

GENERATIONS = 5  # the trials of differential evolution are spread over about this many


class Winner(NamedTuple):
    pipeline: Pipeline
    inner: Floats  # its inner predictions


def tune(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Prediction]:
    (cell,) = cells
    method, splits = cast(Tuned, cell.method), cell.problem.splits
    inner = [splits.inner_folds(fold, cell.problem.inner_folds) for fold in folds]
    if isinstance(method, Evolution):
        winners = [_evolved(predictor, method, one) for one in inner]
    else:
        winners = _best_of(predictor, method, inner)
    parts, choices = [], []
    for alike in grouped(zip(winners, folds, strict=True), lambda pair: pair[0].pipeline.point):
        pipeline, own = alike[0][0].pipeline, [fold for _, fold in alike]
        parts += outer_predictions(predictor, [pipeline], own)
        choices += [
            Choice(*splits.label(f), "parameter", one) for f in own for one in pipeline.point
        ]
    found = joined(parts)
    order = np.lexsort(found.keys[::-1])
    prediction = Prediction(
        keys=found.keys[:, order], predicted=found.predicted[order], choices=choices + found.choices
    )
    if not cell.needs_inner:
        return [prediction]
    return [with_inner(prediction, np.concatenate([winner.inner for winner in winners]), inner)]


def tuning_losses(
    problem: Problem, method: Choosing, actual: Floats, predicted: Floats, starts: Ints
) -> Floats:
    """[parts, candidates]: lower is better. A tie is for the first candidate."""
    _, measure, better = method.objective
    strict = problem.statistics["strict_pred"]
    return losses(actual, predicted, starts, measure, better=better, strict_pred=strict)


def _best_of(predictor: Predictor, method: Tuned, inner: Sequence[InnerFolds]) -> list[Winner]:
    problem, pipelines = predictor.problem, method.candidates(predictor.seed)
    rows, starts = end_to_end([folds.tested for folds in inner])
    values = inner_predictions(predictor, pipelines, inner)
    picks = tuning_losses(problem, method, problem.projects.effort[rows], values, starts).argmin(1)
    return [
        Winner(pipelines[pick], values[pick, start:stop])
        for pick, start, stop in zip(picks, starts, starts[1:], strict=False)
    ]


def _evolved(predictor: Predictor, method: Evolution, inner: InnerFolds) -> Winner:
    """SciPy proposes a generation at a time, and all of it is fitted in one call."""
    from scipy.optimize import differential_evolution

    problem, space = predictor.problem, method.space
    actual = problem.projects.effort[inner.tested]
    tried: dict[tuple[str, ...], tuple[float, Winner]] = {}

    def loss(generation: Floats) -> list[float]:
        pipelines = [space.at(shares) for shares in generation.T]
        if new := [*{one.point: one for one in pipelines if one.point not in tried}.values()]:
            values = inner_predictions(predictor, new, [inner])
            found = tuning_losses(problem, method, actual, values, np.array([0, len(actual)]))[0]
            for pipeline, own, value in zip(new, values, found, strict=True):
                tried[pipeline.point] = (min(value, 1e150), Winner(pipeline, own))
        return [tried[pipeline.point][0] for pipeline in pipelines]

    population = max(method.trials // GENERATIONS, SMALLEST_POPULATION)
    options: dict = {
        "init": space.shares(population, predictor.seed),
        "maxiter": method.trials // population - 1,  # the first generation counts too
        "seed": predictor.seed,
    }
    bounds = [(0, 1)] * len(space.axes)
    differential_evolution(
        loss, bounds, **options, tol=0, polish=False, vectorized=True, updating="deferred"
    )
    return min(tried.values(), key=lambda trial: trial[0])[1]
