"""Fitting pipelines on folds, and on the inner folds of their training rows."""

import traceback
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ...estimators import ColumnError, EstimatorError
from ...estimators.folds import Floats, Ints, end_to_end
from ..plan.cells import Cell
from ..plan.inner import InnerFolds
from ..plan.problem import Problem
from ..study.steps import Pipeline
from .pipeline import Predictor
from .result import Choice, Prediction


def fit(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Prediction]:
    """Methods of one pipeline each."""
    problem, pipelines = predictor.problem, [cell.method.pipelines[0] for cell in cells]
    predictions = outer_predictions(predictor, pipelines, folds)
    wanted = [index for index, cell in enumerate(cells) if cell.needs_inner]
    inner = [problem.splits.inner_folds(fold, problem.inner_folds) for fold in folds if wanted]
    for index in wanted:
        before = predictor.seconds[pipelines[index]]
        try:
            values = inner_predictions(predictor, [pipelines[index]], inner)[0]
            predictions[index] = with_inner(predictions[index], values, inner)
        except Exception as error:
            if problem.levels:
                raise
            cause = explained(error, problem)[1]
            predictions[index] = replace(predictions[index], has_inner=True, traceback=cause)
        if not problem.levels:  # intervals are the method's own work
            spent = predictor.seconds[pipelines[index]] - before
            predictions[index] = replace(predictions[index], inner_seconds=spent)
    return predictions


def outer_predictions(
    predictor: Predictor, pipelines: Sequence[Pipeline], folds: Sequence[int]
) -> list[Prediction]:
    """Each pipeline's predictions for the folds' test rows, and what it chose in each."""
    splits = predictor.problem.splits
    train, test = ([rows(fold) for fold in folds] for rows in (splits.train_rows, splits.test_rows))
    labels = [splits.label(fold) for fold in folds]
    keys = np.vstack([np.repeat(labels, [*map(len, test)], axis=0).T, np.concatenate(test) + 1])
    values, chosen = predictor.predict(pipelines, train, test)
    _check_finite(values, keys[2], pipelines)
    predictions = []
    for pipeline, predicted, own in zip(pipelines, values, chosen, strict=True):
        choices = dict.fromkeys(
            Choice(
                *((None, None) if pipeline.filters_see_all and kind == "feature" else label),
                kind,
                value,
            )
            for label, made in zip(labels, own, strict=True)
            for kind, value in made
        )
        predictions.append(Prediction(keys=keys, predicted=predicted, choices=[*choices]))
    return predictions


def inner_predictions(
    predictor: Predictor, pipelines: Sequence[Pipeline], inner: Sequence[InnerFolds]
) -> Floats:
    """[pipelines, rows]: the predictions for each fold's inner test rows, end to end."""
    rows, starts = end_to_end([folds.tested for folds in inner])
    # Ours give a row the same bits whatever is predicted with it, so equal fits can be merged.
    merge = not any(step.is_outside for pipeline in pipelines for step in pipeline.steps)
    fits: dict[Hashable, tuple[Ints, list[Ints]]] = {}
    for folds, start, stop in zip(inner, starts, starts[1:], strict=False):
        for train, test in zip(*folds, strict=True):
            places = fits.setdefault(train.tobytes() if merge else len(fits), (train, []))[1]
            places.append(start + np.searchsorted(rows[start:stop], test))
    places = [np.concatenate(parts) for _, parts in fits.values()]
    tests = [np.unique(rows[place]) for place in places]
    try:
        if not all(folds.test for folds in inner):
            raise EstimatorError("a fold has one training project, too few to choose anything on")
        values = predictor.predict(pipelines, [train for train, _ in fits.values()], tests).values
        _check_finite(values, np.concatenate(tests) + 1, pipelines)
    except Exception as error:
        error.add_note("during the inner cross-validation")
        raise
    column = np.empty(len(rows), np.int64)
    for place, test, start in zip(places, tests, end_to_end(tests)[1], strict=False):
        column[place] = start + np.searchsorted(test, rows[place])
    return values.take(column, axis=1)


def with_inner(prediction: Prediction, values: Floats, inner: Sequence[InnerFolds]) -> Prediction:
    sizes = np.array([sum(map(len, folds.test)) for folds in inner], np.int64)
    return replace(prediction, inner=values, inner_sizes=sizes, has_inner=True)


def explained(error: BaseException, problem: Problem) -> tuple[str, str]:
    """A failed fit's message and traceback."""
    if isinstance(error, ColumnError):
        message = error.named([feature.name for feature in problem.projects.features])
    elif isinstance(error, EstimatorError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}"
    notes = "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
    return message + notes, "".join(traceback.format_exception(error))


def _check_finite(values: Floats, projects: Ints, pipelines: Sequence[Pipeline]) -> None:
    if not np.isfinite(values).all():
        which, place = np.argwhere(~np.isfinite(values))[0]
        point = ", ".join(pipelines[which].point)
        raise EstimatorError(
            f"it predicted {values[which, place]} for project {projects[place]}"
            + (f" with {point}" if point else "")
        )
