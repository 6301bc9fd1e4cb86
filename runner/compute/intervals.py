"""Conformal intervals on a ratio scale, from a method's errors on projects that it had not seen."""

import math
from dataclasses import replace

import numpy as np

from ...data import Dataset
from ...estimators.folds import Floats, Ints
from ..plan.problem import Problem
from .result import Prediction

LEAST_CORRELATION = 0.3  # of ranks; a project loses little by lacking a column that says less
NEIGHBOURS = 30  # the fewest past projects that count as being of like size
LEAST_WIDTH, SIZE_STEP = 0.5, 0.2  # in log size
TIE = 1e-9  # ratios this close are equal


def projects_needed(level: float, misses: int = 1) -> int:
    """How many errors it takes for an interval to rest on the `misses`-th worst of them."""
    return max(math.ceil((misses - 1e-9) / (1 - level)) - 1, 2)


def with_intervals(prediction: Prediction, problem: Problem, folds: range) -> Prediction:
    """Each fold's intervals, from the inner predictions of its own training projects."""
    splits, projects, bounds = problem.splits, problem.projects, []
    inner = np.split(prediction.inner, np.cumsum(prediction.inner_sizes)[:-1])
    outer = np.split(prediction.predicted, splits.starts[folds][1:] - splits.starts[folds.start])
    gapped = np.isnan(projects.x).any()
    for fold, held_out, estimates in zip(folds, inner, outer, strict=True):
        past, test = splits.inner_folds(fold, problem.inner_folds).tested, splits.test_rows(fold)
        size = main_size(projects, past) if gapped else None
        lacking = (
            None if size is None else tuple(np.isnan(projects.x[r, size]) for r in (past, test))
        )
        errors = projects.effort[past], held_out, estimates
        bounds.append([intervals(*errors, level, lacking) for level in problem.levels])
    low, high = np.concatenate(bounds, axis=2).transpose(1, 0, 2)
    return replace(prediction, levels=problem.levels, low=low, high=high)


def main_size(dataset: Dataset, rows: Ints) -> int | None:
    """The column of numbers that says most about these projects' efforts, if any says much."""
    best, found = LEAST_CORRELATION, None
    for column, feature in enumerate(dataset.features):
        known = rows[~np.isnan(dataset.x[rows, column])]
        if feature.kind != "category" and len(known) > 2:
            ranks = [_ranks(values[known]) for values in (dataset.x[:, column], dataset.effort)]
            correlation = abs(np.corrcoef(ranks).flat[1]) if np.ptp(ranks, axis=1).all() else 0
            if correlation > best:
                best, found = correlation, column
    return found


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2


def intervals(
    actual: Floats,
    held_out: Floats,
    estimates: Floats,
    level: float,
    kinds: tuple[np.ndarray, ...] | None = None,
    weights: Floats | None = None,
) -> Floats:
    """[2, estimates]: low and high, or NaN if there are too few errors to go by.

    `held_out` are predictions of `actual`. `kinds` labels the past projects and the new ones, as by
    whether they lack the main size; a kind with enough past projects goes by their errors alone.
    `weights` are for errors that came one after another in time.
    """
    bounds = _conformal(actual, held_out, estimates, level, weights)
    for kind in np.unique(kinds[1]) if kinds else ():
        past, new = (labels == kind for labels in kinds or ())
        if past.sum() >= projects_needed(level):
            bounds[:, new] = _conformal(actual[past], held_out[past], estimates[new], level, None)
    return bounds


def likeness(
    held_out: Floats, estimates: Floats, weights: Floats | None, neighbours: int = NEIGHBOURS
) -> tuple[Floats, Ints]:
    """[sizes, past projects]: each past error's share at each size; and each estimate's size.

    The weights follow a bell curve in log size, as wide as it takes to reach `neighbours` projects.
    """
    past, middle = np.log(held_out), np.log(held_out).mean()
    steps, size = np.unique(np.round((np.log(estimates) - middle) / SIZE_STEP), return_inverse=True)
    gaps = np.abs(middle + SIZE_STEP * steps[:, None] - past)
    nearest = min(neighbours, len(past) - 1)
    widths = np.maximum(np.partition(gaps, nearest)[:, nearest, None], LEAST_WIDTH)
    shares = np.exp(-((gaps / widths) ** 2)) * (1 if weights is None else weights)
    return shares / shares.sum(axis=1, keepdims=True), size


def _conformal(
    actual: Floats, held_out: Floats, estimates: Floats, level: float, weights: Floats | None
) -> Floats:
    """Few errors give one ratio, up and down, that a share `level` of them stayed within."""
    if len(actual) < projects_needed(level):
        return np.full((2, len(estimates)), np.nan)
    # An estimate of zero or less has no ratio; it stands for the smallest effort.
    past, new = (np.where(values > 0, values, actual.min()) for values in (held_out, estimates))
    neighbours = max(NEIGHBOURS, projects_needed(level, 6))
    if len(actual) >= 3 * neighbours:
        shares, size = likeness(past, new, weights, neighbours)
        # Errors that follow each other in time are alike, so three are worth about one.
        return (
            new * _local_ratios(actual / past, shares, level, 1 if weights is None else 3)[:, size]
        )
    ratios = np.sort(np.maximum(actual / past, past / actual))
    ratio = ratios[-min(math.floor((1 - level) * (len(actual) + 1) + 1e-9), len(actual))]
    return np.stack([new / ratio, new * ratio])


def _local_ratios(ratios: Floats, shares: Floats, level: float, alike: int) -> Floats:
    """[2, sizes]: a ratio down and a ratio up, which hold `level` of each size's errors."""
    order = np.argsort(ratios, kind="stable")
    ratios, below = ratios[order], np.cumsum(shares[:, order], axis=1)
    held = level * (1 + alike * (shares**2).sum(axis=1))  # as conformal ranks add one project

    def quantile(share: Floats) -> Floats:
        return ratios[np.minimum((below < share[:, None]).sum(axis=1), len(ratios) - 1)]

    low = np.minimum(quantile((1 - held) / 2), 1)
    # Round numbers make ties, so the lower end may leave out less than its half of the misses.
    missed = (shares[:, order] * (ratios < low[:, None] * (1 - TIE))).sum(axis=1)
    return np.stack([low * (1 - TIE), np.maximum(quantile(missed + held), 1) * (1 + TIE)])
