"""Weka's multilayer perceptron: one layer of logistic units, trained by online back-propagation.

A job is one fold under one setting. Jobs of the same shape are trained side by side.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...folds import Floats, Folds, Ints
from ...kernels.columns import span, training_columns
from ...kernels.java_random import JavaRandom
from ...kernels.jit import kernel
from ...kernels.simd import lanes, vectors
from ...spec import EstimatorError, Learner, Parameter, Settings
from .backpropagation import BIAS, INPUTS, OUTPUT, Networks, groups_at_once, train

# Above this, momentum rounds a step of one last place back up to itself, so idle weights creep.
# That is harmless in double precision only.
_SINGLE_PRECISION_MOMENTUM = 0.5
# Where Weka stops halving the learning rate.
_LEAST_RATE = 1e-6


class _Shape(NamedTuple):
    rows: int
    inputs: int
    hidden: int
    epochs: int


class _Job(NamedTuple):
    fold: int
    setting: int
    rate: float
    momentum: float


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    jobs: dict[_Shape, list[_Job]] = defaultdict(list)
    sizes = zip(np.diff(folds.train_start).tolist(), folds.width[folds.table].tolist(), strict=True)
    for fold, (rows, inputs) in enumerate(sizes):
        for index, setting in enumerate(settings):
            shape = _Shape(rows, inputs, _hidden(inputs, setting), setting["epochs"])
            jobs[shape].append(_Job(fold, index, setting["learning_rate"], setting["momentum"]))

    predictions = np.empty((len(settings), len(folds.test)))
    for shape, waiting in jobs.items():
        attempt = partial(_attempt, folds, seed, shape, predictions)
        while waiting:
            single = [job for job in waiting if job.momentum <= _SINGLE_PRECISION_MOMENTUM]
            double = [job for job in waiting if job.momentum > _SINGLE_PRECISION_MOMENTUM]
            # Single precision overflows long before Weka would, so double precision decides.
            overflowed = attempt(double + attempt(single, np.float32), np.float64)
            if any(job.rate <= _LEAST_RATE for job in overflowed):
                raise EstimatorError(
                    "The perceptron's error overflows at every learning rate. "
                    "Check that all values are finite, or lower the momentum."
                )
            waiting = [job._replace(rate=job.rate / 2) for job in overflowed]
    return predictions


def _hidden(inputs: int, setting: Settings) -> int:
    return setting["hidden"] or max((inputs + 1) // 2, 1)


def _attempt(
    folds: Folds, seed: int, shape: _Shape, predictions: Floats, jobs: list[_Job], dtype: type
) -> list[_Job]:
    """Fill in the jobs' predictions, and return the jobs that overflowed instead."""
    order, start = _start(seed, shape.rows, shape.inputs, shape.hidden)
    width, overflowed = lanes(dtype), []
    all_groups = math.ceil(len(jobs) / width)
    batches = math.ceil(all_groups / groups_at_once(shape.rows, shape.inputs, shape.hidden))
    for number in range(batches):
        first, stop = (all_groups * edge // batches for edge in (number, number + 1))
        batch = jobs[first * width : stop * width]
        padded = batch + batch[-1:] * (-len(batch) % width)
        fold, setting, rate, momentum = (np.array(field) for field in zip(*padded, strict=True))
        rows = vectors((shape.rows, stop - first, shape.inputs + 1), dtype)
        ranges = np.empty((len(padded), shape.inputs + 1, 2))
        _gather(folds, fold, order, rows, ranges)
        networks, finite = train(rows, start, rate, momentum, shape.epochs)
        del rows  # the next batch's may be as large
        _apply(folds, fold, setting, networks, ranges, finite[: len(batch)], predictions)
        overflowed += [job for job, is_finite in zip(batch, finite, strict=False) if not is_finite]
    return overflowed


@lru_cache(maxsize=32)
def _start(seed: int, rows: int, inputs: int, hidden: int) -> tuple[Ints, Networks]:
    """The order of the rows and the first weights, drawn in Weka's order."""
    random = JavaRandom(seed)
    order = random.shuffled(rows)
    count = 1 + (INPUTS + inputs) * hidden
    draws = np.array([random.next_double() for _ in range(count)]) * 0.1 - 0.05
    # The output weights are drawn last, but their line comes first.
    return order, Networks(draws[:1], np.roll(draws[1:].reshape(1, -1, hidden), 1, axis=1))


@kernel
def _scaled(value: float, middle: float, half: float) -> float:
    """Map the training range to [-1, 1]. A constant column taught nothing, so it counts for 0."""
    return (value - middle) / half if half > 0 else 0.0


@kernel
def _gather(folds: Folds, fold_of: Ints, order: Ints, rows: NDArray[Any], ranges: Floats) -> None:
    """Give each job its training rows, scaled and shuffled, and each column's middle and half."""
    width = rows.shape[3]
    for job in range(len(fold_of)):
        columns = training_columns(folds, fold_of[job])
        group, lane = job // width, job % width
        for column in range(len(columns)):
            low, high = span(columns[column])
            middle, half = low / 2 + high / 2, high / 2 - low / 2
            ranges[job, column, 0], ranges[job, column, 1] = middle, half
            for at in range(len(order)):
                rows[at, group, column, lane] = _scaled(columns[column, order[at]], middle, half)


@kernel
def _apply(
    folds: Folds,
    fold_of: Ints,
    setting_of: Ints,
    networks: Networks,
    ranges: Floats,
    finite: NDArray[np.bool_],
    predictions: Floats,
) -> None:
    """Predict the test rows of the finite jobs, in double precision."""
    biases, weights = networks
    _, lines, hidden = weights.shape
    sums = np.empty(hidden)
    for job in range(len(finite)):
        if not finite[job]:
            continue
        fold = fold_of[job]
        for at in range(folds.test_start[fold], folds.test_start[fold + 1]):
            for unit in range(hidden):
                sums[unit] = weights[job, BIAS, unit]
            for column in range(lines - INPUTS):
                value = folds.x[folds.table[fold], folds.test[at], column]
                value = _scaled(value, ranges[job, column, 0], ranges[job, column, 1])
                # Far enough out to saturate any unit, yet infinities cannot meet in the sum.
                value = min(max(value, -1e100), 1e100)
                for unit in range(hidden):
                    sums[unit] += value * weights[job, INPUTS + column, unit]
            output = biases[job]
            for unit in range(hidden):
                output += weights[job, OUTPUT, unit] / (1 + math.exp(-sums[unit]))
            predictions[setting_of[job], at] = ranges[job, -1, 0] + ranges[job, -1, 1] * output


def _cost(rows: int, columns: int, settings: Settings) -> float:
    each = 7.5e-11 if settings["momentum"] <= _SINGLE_PRECISION_MOMENTUM else 2e-10
    return 2e-5 + each * settings["epochs"] * rows * (columns + 7) * _hidden(columns, settings)


LEARNER = Learner(
    summary="A perceptron with one hidden layer, trained by back-propagation with momentum.",
    revision=1,
    parameters={
        "hidden": Parameter(int, None, "Hidden units; by default one per two inputs.", 1, 10_000),
        "learning_rate": Parameter(float, 0.3, "The step size.", 0, 1, exclusive=True),
        "momentum": Parameter(float, 0.2, "The share of a step that carries on.", 0, 1),
        "epochs": Parameter(int, 500, "Passes over the training rows.", low=1),
    },
    cost=_cost,
    predict=predict,
    is_random=lambda settings: True,
)
