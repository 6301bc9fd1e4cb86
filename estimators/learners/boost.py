"""Gradient boosting of regression trees, as scikit-learn's GradientBoostingRegressor."""

import math
from collections.abc import Sequence

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.draws import below, substream
from ..kernels.grower import (
    CHILD,
    FIRST,
    LISTED_BY,
    LISTED_IN,
    MEAN,
    SIZE,
    START,
    STOP,
    Grower,
    Rules,
    grow,
    grower_for,
)
from ..kernels.jit import inner, kernel
from ..kernels.splits import ANY_GAIN
from ..spec import Learner, Parameter, Settings
from .cart import MIN_LEAF, tree_cost
from .stages import by_stages

SQUARED = 0.0  # in place of a quantile


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    models = [
        (s["depth"], s["min_leaf"], s["learning_rate"], s["subsample"], _quantile(s), seed)
        for s in settings
    ]
    return by_stages(_predict, folds, models, [setting["trees"] for setting in settings])


def _quantile(setting: Settings) -> float:
    return {"squared": SQUARED, "absolute": 0.5, "quantile": setting["quantile"]}[setting["loss"]]


@kernel
def _predict(
    folds: Folds,
    order: Ints,
    sizes: Ints,
    out: Floats,
    depth: int,
    min_leaf: int,
    rate: float,
    subsample: float,
    quantile: float,
    seed: int,
) -> None:
    rules = Rules(depth, min_leaf, min_leaf, 0, False, False, ANY_GAIN, 0.0)
    for fold in range(len(folds.table)):
        grower, start = grower_for(folds, order, fold), folds.test_start[fold]
        count, tests = len(grower.targets), folds.test_start[fold + 1] - start
        efforts, spare, fitted = np.empty(count), np.empty(count), np.empty(count + tests)
        for row in range(count):
            efforts[row] = spare[row] = grower.targets[row]
        first = _first_estimate(spare, quantile)
        for row in range(count + tests):
            fitted[row] = first
        sampled, stage = max(int(subsample * count), 1), 0
        for tree in range(sizes[-1]):
            for row in range(count):
                # A quantile's gradient takes two values, and which two changes no split.
                residual = efforts[row] - fitted[row]
                grower.targets[row] = residual if quantile == SQUARED else residual >= 0
            if sampled < count:
                _subsample(grower, sampled, substream(substream(seed, 0), tree))
            for node in range(grow(grower, rules, tests + count - sampled, 0)):
                if grower.nodes[node, CHILD] == 0:
                    _add_leaf(grower, node, rate, quantile, efforts, fitted, spare)
            if tree + 1 == sizes[stage]:
                for test in range(tests):
                    out[stage, start + test] = fitted[count + test]
                stage += 1


@inner
def _first_estimate(efforts: Floats, quantile: float) -> float:
    """The mean, or the quantile by linear interpolation. Reorders the efforts."""
    if quantile == SQUARED:
        total = 0.0
        for effort in efforts:
            total += effort - efforts[0]
        return efforts[0] + total / len(efforts)
    position = quantile * (len(efforts) - 1)
    low, high = _select(efforts, math.floor(position)), _select(efforts, math.ceil(position))
    return low + (high - low) * (position - math.floor(position))


@inner
def _subsample(grower: Grower, wanted: int, key: int) -> None:
    """Draw rows without replacement. The others are passed down the tree with the test rows."""
    weights, queries = grower.search.weights, grower.queries
    count, filled = len(weights), 0
    for row in range(len(queries)):
        is_drawn = row < count and below(key, row, count - row) < wanted
        if row < count:
            weights[row] = is_drawn
        queries[filled] = row
        wanted, filled = wanted - is_drawn, filled + (not is_drawn)


@inner
def _add_leaf(
    grower: Grower,
    node: int,
    rate: float,
    quantile: float,
    efforts: Floats,
    fitted: Floats,
    spare: Floats,
) -> None:
    """Move the estimates of a leaf's rows by a share of the step that lowers their loss most."""
    leaf, step = grower.nodes[node], grower.stats[node, MEAN]
    rows = grower.lists[leaf[LISTED_IN], leaf[LISTED_BY], leaf[START] : leaf[START] + leaf[SIZE]]
    if quantile != SQUARED:
        for at, row in enumerate(rows):
            spare[at] = efforts[row] - fitted[row]
        step = _select(spare[: len(rows)], math.ceil(quantile * len(rows)) - 1)
    for row in rows:
        fitted[row] += rate * step
    for row in grower.queries[leaf[FIRST] : leaf[STOP]]:
        fitted[row] += rate * step


@inner
def _select(values: Floats, rank: int) -> float:
    """The value at this place in rising order, by Hoare's method. Reorders the values."""
    first, last = 0, len(values) - 1
    while first < last:
        pivot, up, down = values[rank], first, last
        while up <= down:
            while values[up] < pivot:
                up += 1
            while values[down] > pivot:
                down -= 1
            if up <= down:
                values[up], values[down] = values[down], values[up]
                up, down = up + 1, down - 1
        first, last = up if down < rank else first, down if rank < up else last
    return values[rank]


def _cost(rows: int, columns: int, settings: Settings) -> float:
    sampled = rows * settings["subsample"]
    return settings["trees"] * tree_cost(sampled, columns, settings["depth"], settings["min_leaf"])


LEARNER = Learner(
    summary="Gradient boosting: small trees, each fitted to what the earlier ones missed.",
    revision=2,
    parameters={
        "trees": Parameter(int, 100, "How many trees.", low=1),
        "depth": Parameter(int, 3, "The most splits above a leaf.", low=1),
        "learning_rate": Parameter(
            float, 0.1, "The share of each tree that is added.", 0, 1, exclusive=True
        ),
        "min_leaf": MIN_LEAF,
        "subsample": Parameter(
            float, 1.0, "The share of the projects drawn for each tree.", 0, 1, exclusive=True
        ),
        "loss": Parameter(
            str,
            "squared",
            'The error to lower: "squared", "absolute" or "quantile".',
            choices=("squared", "absolute", "quantile"),
            aliases={"squared_error": "squared", "absolute_error": "absolute"},
        ),
        "quantile": Parameter(
            float, 0.9, 'The quantile that loss = "quantile" estimates.', 0, 1, exclusive=True
        ),
    },
    cost=_cost,
    predict=predict,
    is_random=lambda settings: settings["subsample"] < 1,
)
