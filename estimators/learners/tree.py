"""A regression tree with reduced-error pruning, which behaves as Weka's REPTree does.

A node's best split does not depend on the settings, which only say where to stop. So each fold
grows one tree, as far as any setting allows, and every setting reads its own top part of it.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats, Folds, Ints
from ..kernels.columns import value_order
from ..kernels.grower import (
    ALL_ROWS,
    CHILD,
    DEPTH,
    FEATURE,
    LISTED_BY,
    LISTED_IN,
    LOW,
    SIZE,
    START,
    THRESHOLD,
    UNLIMITED,
    VARIANCE,
    Grower,
    Rules,
    grow,
    grower_for,
)
from ..kernels.java_random import JavaRandom
from ..kernels.jit import inner, kernel, unsigned
from ..kernels.splits import TIE
from ..spec import Learner, Parameter, Settings

Flags = NDArray[np.bool_]

# What pruning knows of a node: the mean of the rows that grew it, and then of the rows set aside.
MEAN, ASIDE_COUNT, ASIDE_SUM, ASIDE_ERROR = range(4)
MIN_LEAF, MIN_VARIANCE, MAX_DEPTH = range(3)  # a setting's limits
LEAST_GAIN = 1e-6  # Weka's, in squared units of effort


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    order, out = value_order(folds), np.empty((len(settings), len(folds.test)))
    for prune in {setting["prune"] for setting in settings}:
        chosen = [at for at, setting in enumerate(settings) if setting["prune"] == prune]
        limits = np.array([_limits(settings[at]) for at in chosen], dtype=np.float64)
        loosest = np.append(limits[:, :MAX_DEPTH].min(axis=0), limits[:, MAX_DEPTH].max())
        aside = np.zeros(len(folds.train), dtype=np.bool_)
        if prune:
            sizes = np.diff(folds.train_start).tolist()
            np.concatenate([_set_aside(size, seed) for size in sizes], out=aside)
        found = np.empty((len(chosen), len(folds.test)))
        _predict(folds, order, aside, limits, loosest, prune, found)
        out[chosen] = found
    return out


def _limits(setting: Settings) -> tuple[float, float, float]:
    depth = setting["max_depth"]
    return setting["min_leaf"], setting["min_variance"], UNLIMITED if depth is None else depth


@lru_cache(maxsize=64)
def _set_aside(size: int, seed: int) -> Flags:
    """Which training rows prune the tree. A lone row has to grow it."""
    aside = np.zeros(size, dtype=np.bool_)
    aside[JavaRandom(seed).shuffled(size)[: math.ceil(size / 3)]] = size > 1
    return aside


@kernel
def _predict(
    folds: Folds,
    order: Ints,
    aside: Flags,
    limits: Floats,
    loosest: Floats,
    prune: bool,
    out: Floats,
) -> None:
    depth, min_leaf = int(loosest[MAX_DEPTH]), int(loosest[MIN_LEAF])
    rules = Rules(depth, min_leaf, 1, 0, False, False, LEAST_GAIN, loosest[MIN_VARIANCE])
    for fold in range(len(folds.table)):
        grower, start = grower_for(folds, order, fold), folds.test_start[fold]
        rows, tests = len(grower.targets), folds.test_start[fold + 1] - start
        for row in range(rows):
            grower.search.weights[row] = not aside[folds.train_start[fold] + row]
        count = grow(grower, rules, 0, 0)
        totals, leaves = np.zeros((count, ASIDE_ERROR + 1)), np.empty(tests, np.int64)
        splits, values = np.empty(count, np.bool_), np.empty(count)
        _add_up(grower, totals, np.empty(count, np.int64), np.empty(rows, np.int64))
        for test in range(tests):
            node = 0
            while node >= 0:
                leaves[test], node = node, _below(grower, rows + test, node)
        for setting in range(len(limits)):
            _cut_back(grower, totals, limits[setting], prune, splits, values)
            for test in range(tests):
                out[setting, start + test] = values[leaves[test]]


@inner
def _below(grower: Grower, row: int, node: int) -> int:
    """The child that a row goes to, or -1 at a leaf. In Weka a value on a threshold goes right."""
    if grower.nodes[node, CHILD] == 0:
        return -1
    value, stats = grower.search.x[grower.nodes[node, FEATURE], row], grower.stats
    return grower.nodes[node, CHILD] + (
        (value >= stats[node, THRESHOLD]) & (value > stats[node, LOW])
    )


@inner
def _add_up(grower: Grower, totals: Floats, parents: Ints, leaf_of: Ints) -> None:
    """Add each row that grew the tree to the nodes above it, and send down those set aside."""
    efforts, weights, nodes = grower.targets, grower.search.weights, grower.nodes
    parents[0] = -1
    for node in range(len(totals)):
        child, start = nodes[node, CHILD], nodes[node, START]
        if child:
            parents[child] = parents[child + 1] = node
        else:
            for at in range(start, start + nodes[node, SIZE]):
                leaf_of[grower.lists[nodes[node, LISTED_IN], nodes[node, LISTED_BY], at]] = node
    for row in grower.lists[ALL_ROWS, 0, : len(efforts)]:
        node = leaf_of[row] if weights[row] else -1
        while node >= 0:
            totals[unsigned(node), MEAN] += efforts[row]
            node = parents[unsigned(node)]
    for node in range(len(totals)):
        totals[node, MEAN] /= nodes[node, SIZE]
    for row in range(len(efforts)):
        node = -1 if weights[row] else 0
        while node >= 0:
            totals[node, ASIDE_COUNT] += 1
            totals[node, ASIDE_SUM] += efforts[row]
            totals[node, ASIDE_ERROR] += (efforts[row] - totals[node, MEAN]) ** 2
            node = _below(grower, row, node)


@inner
def _cut_back(
    grower: Grower, totals: Floats, limits: Floats, prune: bool, splits: Flags, values: Floats
) -> None:
    """Fill `values` with what one setting predicts for a row that reaches each node."""
    nodes, stats = grower.nodes, grower.stats
    least_variance = limits[MIN_VARIANCE] * stats[0, VARIANCE] * (1 - TIE)
    for node in range(len(totals) - 1, -1, -1):  # children first; `values` holds their errors
        child, error = nodes[node, CHILD], totals[node, ASIDE_ERROR]
        splits[node] = (
            child > 0
            and min(nodes[child, SIZE], nodes[child + 1, SIZE]) >= limits[MIN_LEAF]
            and nodes[node, DEPTH] < limits[MAX_DEPTH]
            and stats[node, VARIANCE] >= least_variance
            and (not prune or values[child] + values[child + 1] < error * (1 - TIE))
        )
        values[node] = values[child] + values[child + 1] if splits[node] else error
    values[0] = _mean_of_both_parts(0, nodes, totals)
    for node in range(len(totals)):
        if nodes[node, CHILD]:
            for child in range(nodes[node, CHILD], nodes[node, CHILD] + 2):
                splits[child] &= splits[node]
                values[child] = (
                    _mean_of_both_parts(child, nodes, totals) if splits[node] else values[node]
                )


@inner
def _mean_of_both_parts(node: int, nodes: Ints, totals: Floats) -> float:
    mean, aside = totals[node, MEAN], totals[node, ASIDE_COUNT]
    return mean + (totals[node, ASIDE_SUM] - aside * mean) / (nodes[node, SIZE] + aside)


def _cost(rows: int, columns: int, settings: Settings) -> float:
    """A tenth of growing a tree, since the settings of a grid share it."""
    return 2e-7 + 2e-9 * rows * (columns + 1)


LEARNER = Learner(
    summary="A regression tree with reduced-error pruning, as Weka's REPTree.",
    revision=1,
    parameters={
        "min_leaf": Parameter(int, 2, "The fewest rows in a leaf.", low=1),
        "min_variance": Parameter(
            float, 0.001, "The share of the root's variance that a node needs to split.", low=0
        ),
        "max_depth": Parameter(int, None, "The most splits above a leaf; else unlimited.", low=0),
        "prune": Parameter(bool, True, "Whether a third of the rows is set aside for pruning."),
    },
    cost=_cost,
    predict=predict,
    is_random=lambda settings: settings["prune"],
)
