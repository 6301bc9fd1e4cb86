"""A worker's job for methods that are fitted: predict some folds, tuning inside each if asked."""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...estimators import ColumnError, EstimatorError
from ...estimators.folds import Floats, Ints, end_to_end
from ...schema import mean_absolute_errors
from ..plan.cells import Cell
from ..study.methods import Pipeline
from .pipeline import Predictor, batches
from .result import Choice, Result, joined

if TYPE_CHECKING:
    pass


def fit(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Result]:
    """Each cell's share of these folds. A tuned cell comes alone; all are on one dataset."""
    return _isolated(predictor, cells, folds)


def _isolated(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Result]:
    """Cells are fitted together, and one by one only if that fails."""
    problem = predictor.problem
    pipelines = sum(len(cell.method.pipelines) for cell in cells)
    inner = any(cell.inner != "no" or cell.method.kind == "tuned" for cell in cells)
    values_each = len(problem.dataset.effort) * (pipelines if inner else 1)
    try:
        parts = [
            _share(predictor, cells, folds[batch]) for batch in batches(len(folds), values_each)
        ]
        results = [joined(list(shares)) for shares in zip(*parts, strict=True)]
    except (Exception, SystemExit) as error:
        if len(cells) > 1:
            return [_isolated(predictor, [cell], folds)[0] for cell in cells]
        message, trace = _described(error, predictor)
        results = [Result(cells[0].fingerprint, error=message, traceback=trace)]
    return [
        replace(result, seconds=sum(predictor.seconds[one] for one in cell.method.pipelines))
        for cell, result in zip(cells, results, strict=True)
    ]


def _described(error: BaseException, predictor: Predictor) -> tuple[str, str]:
    if isinstance(error, ColumnError):
        message = error.named([feature.name for feature in predictor.problem.dataset.features])
    elif isinstance(error, EstimatorError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}"
    notes = "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
    return message + notes, "".join(traceback.format_exception(error))


def _share(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Result]:
    splits = predictor.problem.splits
    train = [splits.train_rows(fold) for fold in folds]
    test = [splits.test_rows(fold) for fold in folds]
    labels = [splits.label(fold) for fold in folds]
    keys = splits.keys[:, splits.starts[folds.start] : splits.starts[folds.stop]]
    if cells[0].method.kind == "tuned":
        return [_tuned(predictor, cells[0], train, test, labels, keys)]
    pipelines = [cell.method.pipelines[0] for cell in cells]
    values, features = predictor.predict(pipelines, train, test)
    _check_finite(values, keys[2], pipelines)
    results = []
    for cell, pipeline, predicted, kept in zip(cells, pipelines, values, features, strict=True):
        places = [(None, None)] if predictor.problem.published else labels
        choices = [
            Choice(*label, "feature", name)
            for label, names in zip(places, kept, strict=False)
            for name in names
        ]
        result = Result(cell.fingerprint, keys, predicted, choices=choices)
        if cell.inner != "no":
            try:
                result = _with_inner(result, _inner(predictor, [pipeline], train)[0], train)
            except Exception as error:
                result = replace(result, has_inner=True, traceback=_described(error, predictor)[1])
        results.append(result)
    return results


def _tuned(
    predictor: Predictor,
    cell: Cell,
    train: list[Ints],
    test: list[Ints],
    labels: list[tuple[int, int]],
    keys: Ints,
) -> Result:
    pipelines = cell.method.pipelines
    rows, starts = end_to_end(train)
    inner = _inner(predictor, pipelines, train)
    errors = mean_absolute_errors(predictor.problem.dataset.effort[rows], inner, starts)
    picks = errors.argmin(axis=1)  # a tie goes to the first in grid order
    pick_of_row = np.repeat(picks, [len(held) for held in test])
    predicted = np.empty(len(pick_of_row))
    choices = []
    for pick in np.unique(picks):
        chosen, folds = pipelines[pick], np.flatnonzero(picks == pick)
        values, (kept,) = predictor.predict(
            [chosen], *([part[f] for f in folds] for part in (train, test))
        )
        _check_finite(values, keys[2, pick_of_row == pick], [chosen])
        predicted[pick_of_row == pick] = values[0]
        for index, fold in enumerate(folds):
            choices += [Choice(*labels[fold], "parameter", value) for value in chosen.point]
            choices += [
                Choice(*labels[fold], "feature", name) for name in (kept[index] if kept else ())
            ]
    result = Result(cell.fingerprint, keys, predicted, choices=choices)
    if cell.inner == "no":
        return result
    winners = inner[np.repeat(picks, np.diff(starts)), np.arange(len(rows))]
    return _with_inner(result, winners, train)


def _inner(predictor: Predictor, pipelines: Sequence[Pipeline], train: list[Ints]) -> Floats:
    try:
        values = predictor.inner(pipelines, train)
        _check_finite(values, np.concatenate(train) + 1, pipelines)
    except Exception as error:
        error.add_note("during the inner cross-validation")
        raise
    return values


def _with_inner(result: Result, inner: Floats, train: list[Ints]) -> Result:
    sizes = np.array([len(rows) for rows in train], np.int64)
    return replace(result, inner=inner, inner_sizes=sizes, has_inner=True)


def _check_finite(values: Floats, projects: Ints, pipelines: Sequence[Pipeline]) -> None:
    if not np.isfinite(values).all():
        which, place = np.argwhere(~np.isfinite(values))[0]
        point = ", ".join(pipelines[which].point)
        raise EstimatorError(
            f"it predicted {values[which, place]} for project {projects[place]}"
            + (f" with {point}" if point else "")
        )
