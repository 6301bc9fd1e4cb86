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
from ..kernels.java_random import JavaRandom
from ..kernels.jit import kernel
from ..spec import Learner, Parameter, Settings

Flags = NDArray[np.bool_]

# A node's whole numbers. CHILD is the left child, or 0 for a leaf; the right one follows it.
START, SIZE, DEPTH, CHILD, FEATURE = range(5)
# Its real numbers: first from the rows that grow the tree, then from the rows set aside.
THRESHOLD, MEAN, VARIANCE, ASIDE_COUNT, ASIDE_SUM, ASIDE_ERROR = range(6)

LEAST_GAIN = 1e-6  # Weka's, in squared units of effort
# Squared errors closer than this share of the node's own count as equal, so that a rule settles
# a tie and rounding does not.
TIE = 1e-11


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    out = np.empty((len(settings), len(folds.test)))
    for prune in {setting["prune"] for setting in settings}:
        chosen = [at for at, setting in enumerate(settings) if setting["prune"] == prune]
        limits = np.array([_limits(settings[at]) for at in chosen], dtype=np.float64)
        loosest = np.append(limits[:, :2].min(axis=0), limits[:, 2].max())
        aside = np.zeros(len(folds.train), dtype=np.bool_)
        if prune:
            sizes = np.diff(folds.train_start).tolist()
            np.concatenate([_set_aside(size, seed) for size in sizes], out=aside)
        found = np.empty((len(chosen), len(folds.test)))
        for table in np.unique(folds.table):
            width = folds.width[table]
            x = folds.x[table, :, :width].T.copy() if width else np.zeros((1, len(folds.y)))
            order = np.argsort(x, axis=1, kind="stable")
            _predict_table(folds, table, x, order, aside, limits, loosest, prune, found)
        out[chosen] = found
    return out


def _limits(setting: Settings) -> tuple[float, float, float]:
    depth = setting["max_depth"]
    return setting["min_leaf"], setting["min_variance"], math.inf if depth is None else depth


@lru_cache(maxsize=64)
def _set_aside(size: int, seed: int) -> Flags:
    """Which training rows prune the tree. A lone row has to grow it."""
    aside = np.zeros(size, dtype=np.bool_)
    aside[JavaRandom(seed).shuffled(size)[: math.ceil(size / 3)]] = size > 1
    return aside


@kernel
def _predict_table(
    folds: Folds,
    table: int,
    x: Floats,
    order: Ints,
    aside: Flags,
    limits: Floats,
    loosest: Floats,
    prune: bool,
    out: Floats,
) -> None:
    width, rows = x.shape
    y = folds.y
    nodes, stats = np.empty((2 * rows, 5), np.int64), np.empty((2 * rows, 6))
    lists, grows = np.empty((width, rows + 1), np.int64), np.empty(rows, np.int64)
    leaves, values = np.empty(len(folds.test), np.int64), np.empty(2 * rows)
    splits = np.empty(2 * rows, np.bool_)

    for fold in range(len(folds.table)):
        if folds.table[fold] != table:
            continue
        training = range(folds.train_start[fold], folds.train_start[fold + 1])
        testing = range(folds.test_start[fold], folds.test_start[fold + 1])
        for row in range(rows):
            grows[row] = 0
        for at in training:
            grows[folds.train[at]] = not aside[at]
        size = 0
        for feature in range(width):
            size = 0
            for row in order[feature]:
                lists[feature, size] = row
                size += int(grows[row])
        count = _grow(x, y, lists, size, loosest, nodes, stats)

        for at in training:
            if aside[at]:
                row = folds.train[at]
                node = 0
                while node >= 0:
                    stats[node, ASIDE_COUNT] += 1
                    stats[node, ASIDE_SUM] += y[row]
                    stats[node, ASIDE_ERROR] += (y[row] - stats[node, MEAN]) ** 2
                    node = _below(x, row, node, nodes, stats)
        for at in testing:
            node = 0
            while node >= 0:
                leaves[at] = node
                node = _below(x, folds.test[at], node, nodes, stats)
        for setting in range(len(limits)):
            _cut_back(nodes, stats, count, limits[setting], prune, splits, values)
            for at in testing:
                out[setting, at] = values[leaves[at]]


@kernel
def _below(x: Floats, row: int, node: int, nodes: Ints, stats: Floats) -> int:
    """The child that a row goes to, or -1 at a leaf."""
    if nodes[node, CHILD] == 0:
        return -1
    return nodes[node, CHILD] + (x[nodes[node, FEATURE], row] >= stats[node, THRESHOLD])


@kernel
def _grow(
    x: Floats, y: Floats, lists: Ints, size: int, limits: Floats, nodes: Ints, stats: Floats
) -> int:
    """Grow breadth first and count the nodes. Each owns a stretch of every sorted list of rows."""
    spare = np.empty(size, np.int64)
    nodes[0, START], nodes[0, SIZE], nodes[0, DEPTH] = 0, size, 0
    node, count = 0, 1
    while node < count:
        start, size = nodes[node, START], nodes[node, SIZE]
        total = error = 0.0
        for at in range(start, start + size):
            total += y[lists[0, at]]
        mean = float(total / size)
        for at in range(start, start + size):
            error += (y[lists[0, at]] - mean) ** 2
        stats[node, MEAN], stats[node, VARIANCE] = mean, error / size
        stats[node, ASIDE_COUNT] = stats[node, ASIDE_SUM] = stats[node, ASIDE_ERROR] = 0.0
        nodes[node, CHILD] = 0

        if size >= 2 * limits[0] and _may_split(node, limits, nodes, stats):
            feature, left = _best_split(x, y, lists, start, size, mean, float(error))
            if min(left, size - left) >= limits[0]:
                low = x[feature, lists[feature, start + left - 1]]
                high = x[feature, lists[feature, start + left]]
                middle = low / 2 + high / 2
                stats[node, THRESHOLD] = middle if middle > low else high
                nodes[node, CHILD], nodes[node, FEATURE] = count, feature
                nodes[count, START], nodes[count, SIZE] = start, left
                nodes[count + 1, START], nodes[count + 1, SIZE] = start + left, size - left
                nodes[count, DEPTH] = nodes[count + 1, DEPTH] = nodes[node, DEPTH] + 1
                count += 2
                for other in range(len(lists)):
                    _partition(lists[other, start : start + size], x[feature], high, spare)
        node += 1
    return count


@kernel
def _may_split(node: int, limits: Floats, nodes: Ints, stats: Floats) -> bool:
    least = limits[1] * stats[0, VARIANCE] * (1 - TIE)
    return nodes[node, DEPTH] < limits[2] and stats[node, VARIANCE] >= least


@kernel
def _best_split(
    x: Floats, y: Floats, lists: Ints, start: int, size: int, mean: float, error: float
) -> tuple[int, int]:
    """The feature, and how many rows go left: 0 if no split gains enough.

    Of equally good splits, the first feature and then the lowest threshold wins.
    """
    best_feature = best_left = 0
    to_beat = max(LEAST_GAIN, TIE * error)
    drift = 0.0  # what rounding left out of the mean
    for at in range(start, start + size):
        drift += y[lists[0, at]] - mean
    drift /= size
    for feature in range(len(lists)):
        rows, column = lists[feature, start : start + size], x[feature]
        total = 0.0
        for left in range(1, size):
            total += y[rows[left - 1]] - mean - drift
            gain, weight = total * total * size, left * (size - left)
            if gain > to_beat * weight and column[rows[left - 1]] < column[rows[left]]:
                best_feature, best_left = feature, left
                to_beat = gain / weight + TIE * error
    return best_feature, best_left


@kernel
def _partition(rows: Ints, column: Floats, high: float, spare: Ints) -> None:
    """Move the rows below `high` to the front, keeping the order on both sides."""
    left = right = 0
    for at in range(len(rows)):
        row = rows[at]
        rows[left] = spare[right] = row  # writing both saves a branch that cannot be predicted
        goes_left = column[row] < high
        left += goes_left
        right += not goes_left
    for at in range(right):
        rows[left + at] = spare[at]


@kernel
def _cut_back(
    nodes: Ints,
    stats: Floats,
    count: int,
    limits: Floats,
    prune: bool,
    splits: Flags,
    values: Floats,
) -> None:
    """Fill `values` with what one setting predicts for a row that reaches each node."""
    for node in range(count - 1, -1, -1):  # children first; `values` holds their errors for now
        child, error = nodes[node, CHILD], stats[node, ASIDE_ERROR]
        splits[node] = (
            child > 0
            and min(nodes[child, SIZE], nodes[child + 1, SIZE]) >= limits[0]
            and _may_split(node, limits, nodes, stats)
            and (not prune or values[child] + values[child + 1] < error * (1 - TIE))
        )
        values[node] = values[child] + values[child + 1] if splits[node] else error
    values[0] = _mean_of_both_parts(0, nodes, stats)
    for node in range(count):
        if nodes[node, CHILD]:
            for child in range(nodes[node, CHILD], nodes[node, CHILD] + 2):
                splits[child] &= splits[node]
                values[child] = (
                    _mean_of_both_parts(child, nodes, stats) if splits[node] else values[node]
                )


@kernel
def _mean_of_both_parts(node: int, nodes: Ints, stats: Floats) -> float:
    mean, aside = stats[node, MEAN], stats[node, ASIDE_COUNT]
    return mean + (stats[node, ASIDE_SUM] - aside * mean) / (nodes[node, SIZE] + aside)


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
