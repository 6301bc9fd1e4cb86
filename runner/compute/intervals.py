"""Estimates with ranges on a ratio scale, by the jackknife+ of Barber and others (2021)."""

import math
from typing import NamedTuple

import numpy as np

from ...data import Dataset
from ...estimators import EstimatorError, Folds, encode, learner
from ...estimators.folds import Floats, Ints
from ...estimators.spec import ColumnError
from .pipeline import kinds

LEAVE_ONE_OUT = 150  # a longer history is held out in PARTS parts instead, which is called CV+
PARTS = 20
SEED = 1


class Refits(NamedTuple):
    """A method fitted to the whole history, and again without each part of it."""

    estimates: Floats  # [new projects], from the whole history
    held_out: Floats  # [past projects], each from the fit that left it out
    again: Floats  # [parts, new projects]
    part: Ints  # [past projects]


def refits(history: Dataset, new: Floats, method: str) -> Refits:
    count = len(history.effort)
    if count <= LEAVE_ONE_OUT:
        part = np.arange(count)
    else:
        part = np.random.default_rng(SEED).permutation(count) % PARTS
    parts = range(part.max() + 1 if count > 1 else 0)
    fresh = count + np.arange(len(new))
    folds = Folds.of(
        np.concatenate([history.x, new]),
        np.append(history.effort, np.full(len(new), history.effort.mean())),
        [np.arange(count), *(np.flatnonzero(part != number) for number in parts)],
        [fresh, *(np.append(np.flatnonzero(part == number), fresh) for number in parts)],
        kinds(history),
    )
    try:
        # Encoding may copy the history for every fold, so a long one goes a fold at a time.
        batches = np.array_split(np.arange(folds.size), 1 if count <= LEAVE_ONE_OUT else folds.size)
        predicted = np.concatenate([predictions(folds.take(batch), method) for batch in batches])
    except ColumnError as error:
        names = [feature.name for feature in history.features]
        raise EstimatorError(f'Method "{method}": {error.named(names)}') from None
    is_new = folds.test >= count
    held_out = np.full(count, np.nan)
    held_out[folds.test[~is_new]] = predicted[~is_new]
    fits = predicted[is_new].reshape(folds.size, len(new))
    return Refits(fits[0], held_out, fits[1:], part)


def predictions(folds: Folds, method: str) -> Floats:
    """What a learner with its default settings makes of raw folds."""
    chosen = learner(method)
    seen = folds if chosen.takes_raw else encode(folds)
    return chosen.predict(seen, [chosen.settings({})], SEED)[0]


def misses_allowed(projects: int, level: float) -> int:
    """The range rests on this worst miss, counting from 1. At 0 there can be no range."""
    return min(math.floor((1 - level) * (projects + 1) + 1e-9), projects)


def projects_needed(level: float, misses: int) -> int:
    return max(math.ceil((misses - 1e-9) / (1 - level)) - 1, 2)


def log_errors(actual: Floats, predicted: Floats) -> Floats:
    """An estimate of zero or less is off by an infinite ratio."""
    with np.errstate(divide="ignore"):
        return np.abs(np.log(actual) - np.log(np.maximum(predicted, 0)))


def ranges(fits: Refits, actual: Floats, level: float) -> Floats:
    """[new projects, 2]: low and high, or NaN where no honest range exists."""
    bounds = np.full((len(fits.estimates), 2), np.nan)
    if len(actual) < projects_needed(level, 1):
        return bounds
    rank = misses_allowed(len(actual), level) - 1
    errors = log_errors(actual, fits.held_out)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for project, logs in enumerate(np.log(fits.again.T)):
            centres = np.where(np.isfinite(logs), logs, np.nan)[fits.part]
            # Both ends are the `rank`-th lowest once the upper is mirrored; NaN is no bound.
            ends = np.fmax([centres - errors, -centres - errors], -np.inf)
            bounds[project] = np.exp(np.partition(ends, rank)[:, rank] * [1, -1])
    bounds[~np.isfinite(bounds[:, 1]) | (fits.estimates <= 0)] = np.nan
    bounds[:, 0] = np.minimum(bounds[:, 0], fits.estimates)
    bounds[:, 1] = np.maximum(bounds[:, 1], fits.estimates)
    return bounds
