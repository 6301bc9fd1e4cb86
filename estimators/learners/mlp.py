"""Weka's multilayer perceptron: one layer of logistic units, trained by online back-propagation.

A job is one fold under one setting. Jobs of the same shape are trained side by side.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backpropagation import BIAS, INPUTS, OUTPUT, Networks, groups_at_once, train
from ..folds import Floats, Folds, Ints
from ..java_random import JavaRandom
from ..jit import kernel
from ..simd import lanes, vectors
from ..spec import EstimatorError, Learner, Parameter, Settings

# Above this, a step of one last place rounds back up to itself, so an idle weight would creep.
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

    work = _Work(folds, seed, len(settings))
    for shape, waiting in jobs.items():
        while waiting:
            single = [job for job in waiting if job.momentum <= _SINGLE_PRECISION_MOMENTUM]
            double = [job for job in waiting if job.momentum > _SINGLE_PRECISION_MOMENTUM]
            # Single precision overflows long before Weka would, so double precision has the say.
            double += work.run(shape, single, np.float32)
            overflowed = work.run(shape, double, np.float64)
            if any(job.rate <= _LEAST_RATE for job in overflowed):
                raise EstimatorError(
                    "The perceptron's error overflows at every learning rate. "
                    "Check that all values are finite, or lower the momentum."
                )
            waiting = [job._replace(rate=job.rate / 2) for job in overflowed]
    return work.predictions


def _hidden(inputs: int, setting: Settings) -> int:
    return setting["hidden"] or max((inputs + 1) // 2, 1)


class _Work:
    """The folds of one call, and the predictions so far."""

    def __init__(self, folds: Folds, seed: int, settings: int) -> None:
        self.folds, self.seed = folds, seed
        self.predictions = np.empty((settings, len(folds.test)))
        self.ranges = np.zeros((folds.size, 2, folds.x.shape[2] + 1))
        _find_ranges(folds, self.ranges)

    def run(self, shape: _Shape, jobs: list[_Job], dtype: type) -> list[_Job]:
        """Train and predict. Returns the jobs that overflowed instead."""
        groups = math.ceil(len(jobs) / lanes(dtype))
        batches = math.ceil(groups / groups_at_once(shape.rows, shape.inputs, shape.hidden))
        overflowed = []
        for batch in range(batches):
            begin, end = (groups * edge // batches * lanes(dtype) for edge in (batch, batch + 1))
            overflowed += self._run_batch(shape, jobs[begin:end], dtype)
        return overflowed

    def _run_batch(self, shape: _Shape, jobs: list[_Job], dtype: type) -> list[_Job]:
        groups = math.ceil(len(jobs) / lanes(dtype))
        # Spare lanes repeat the last job.
        padded = jobs + jobs[-1:] * (groups * lanes(dtype) - len(jobs))
        fold, setting, rate, momentum = (np.array(field) for field in zip(*padded, strict=True))
        order, start = _start(self.seed, shape.rows, shape.inputs, shape.hidden)
        rows = vectors((shape.rows, groups, shape.inputs + 1), dtype)
        _gather(self.folds, self.ranges, fold, order, rows)
        networks, sound = train(rows, start, rate, momentum, shape.epochs)
        done = np.flatnonzero(sound[: len(jobs)])
        _apply(self.folds, self.ranges, networks, done, fold, setting, self.predictions)
        return [job for job, is_sound in zip(jobs, sound, strict=False) if not is_sound]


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
def _find_ranges(folds: Folds, ranges: Floats) -> None:
    """Each fold's middle and half range for every column of its table, and last for the target."""
    for fold in range(len(ranges)):
        x = folds.x[folds.table[fold]]
        for column in range(ranges.shape[2]):
            low, high = np.inf, -np.inf
            for at in range(folds.train_start[fold], folds.train_start[fold + 1]):
                row = folds.train[at]
                value = x[row, column] if column < x.shape[1] else folds.y[row]
                low = value if value < low else low
                high = value if value > high else high
            ranges[fold, 0, column] = low / 2 + high / 2
            ranges[fold, 1, column] = high / 2 - low / 2


@kernel
def _scaled(value: float, middle: float, half: float) -> float:
    """Map the training range to [-1, 1]. A constant column taught nothing, so it counts for 0."""
    return (value - middle) / half if half > 0 else 0.0


@kernel
def _gather(folds: Folds, ranges: Floats, fold_of: Ints, order: Ints, rows: NDArray[Any]) -> None:
    """Give each lane its fold's training rows, scaled and shuffled."""
    count, groups, columns, width = rows.shape
    for at in range(count):
        for job in range(groups * width):
            fold, group, lane = fold_of[job], job // width, job % width
            table, row = folds.table[fold], folds.train[folds.train_start[fold] + order[at]]
            for column in range(columns - 1):
                rows[at, group, column, lane] = _scaled(
                    folds.x[table, row, column], ranges[fold, 0, column], ranges[fold, 1, column]
                )
            rows[at, group, -1, lane] = _scaled(
                folds.y[row], ranges[fold, 0, -1], ranges[fold, 1, -1]
            )


@kernel
def _apply(
    folds: Folds,
    ranges: Floats,
    networks: Networks,
    jobs: Ints,
    fold_of: Ints,
    setting_of: Ints,
    predictions: Floats,
) -> None:
    """Predict the jobs' test rows, in double precision."""
    biases, weights = networks
    _, lines, hidden = weights.shape
    sums = np.empty(hidden)
    for job in jobs:
        fold = fold_of[job]
        for at in range(folds.test_start[fold], folds.test_start[fold + 1]):
            for unit in range(hidden):
                sums[unit] = weights[job, BIAS, unit]
            for column in range(lines - INPUTS):
                value = folds.x[folds.table[fold], folds.test[at], column]
                value = _scaled(value, ranges[fold, 0, column], ranges[fold, 1, column])
                # Far enough out to saturate any unit, yet infinities cannot meet in the sum.
                value = min(max(value, -1e100), 1e100)
                for unit in range(hidden):
                    sums[unit] += value * weights[job, INPUTS + column, unit]
            output = biases[job]
            for unit in range(hidden):
                output += weights[job, OUTPUT, unit] / (1 + math.exp(-sums[unit]))
            predictions[setting_of[job], at] = ranges[fold, 0, -1] + ranges[fold, 1, -1] * output


def _cost(rows: int, columns: int, settings: Settings) -> float:
    return 7e-11 * settings["epochs"] * rows * (columns + 7) * _hidden(columns, settings)


LEARNER = Learner(
    summary="A perceptron with one hidden layer, trained by back-propagation with momentum.",
    revision=1,
    parameters={
        "hidden": Parameter(int, None, "Hidden units; by default half of inputs + 1.", 1, 10_000),
        "learning_rate": Parameter(float, 0.3, "The step size.", low=0, high=1, exclusive=True),
        "momentum": Parameter(float, 0.2, "The share of a step that carries on.", low=0, high=1),
        "epochs": Parameter(int, 500, "Passes over the training rows.", low=1),
    },
    cost=_cost,
    predict=predict,
)
