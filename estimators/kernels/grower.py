"""Grows the regression trees of cart, forest, boost and tree.

Each feature is sorted once. A node owns the same stretch of every sorted list, and a split deals
that stretch out to its children in order, so nothing is sorted again. The rows to be estimated
are passed down as the tree grows, and a branch that none of them reaches need not be grown.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats, Folds, Ints
from .columns import training_order
from .draws import below, substream
from .jit import inner, kernel, signed, unsigned
from .splits import TIE, Node, Places, Search, best_split, halfway, random_split

# A node's whole numbers. CHILD is the left child, or 0 for a leaf; the right one follows it.
# Its rows are START to START + SIZE of list LISTED_BY in copy LISTED_IN, and the rows to estimate
# that reach it are FIRST to STOP of `queries`. VARYING features were not constant in its parent.
START, SIZE, DEPTH, CHILD, FEATURE, LISTED_IN, LISTED_BY, FIRST, STOP, VARYING, KEY = range(11)
# Its real numbers. A value above THRESHOLD goes right, and LOW is the greatest that went left.
MEAN, VARIANCE, THRESHOLD, LOW = range(4)
# The first copy of the lists has all training rows. Levels of a tree alternate between the others.
ALL_ROWS, SAMPLE = range(2)
UNLIMITED = 2**62


class Rules(NamedTuple):
    depth: int
    min_leaf: int  # a node whose best split leaves fewer rows on a side stays a leaf
    margin: int  # splits that leave fewer are not considered
    features: int  # how many each node draws; 0 to try all, in their order
    random_thresholds: bool
    only_reached: bool  # whether to skip the branches that no query reaches
    least_gain: float
    min_variance: float  # as a share of the root's


class Grower(NamedTuple):
    """One fold's rows and the latest tree. Training rows are numbered first, then test rows."""

    search: Search
    targets: Floats  # [training rows]; the efforts, unless the caller changes them
    queries: Places  # the rows to pass down the tree; at first the test rows
    nodes: Ints
    stats: Floats
    lists: Places  # [3, features, training rows + 1]
    varying: Places  # [depths, features]: those not yet found constant on the way to a node
    goes_left: NDArray[np.uint8]
    stack: Ints


@kernel
def grower_for(folds: Folds, order: Ints, fold: int) -> Grower:
    """`order` is the `value_order` of the folds. With no feature, a constant one stands in."""
    places = training_order(folds, order, fold)
    (given, count), table = places.shape, folds.table[fold]
    width, tests = max(given, 1), folds.test_start[fold + 1] - folds.test_start[fold]
    x, targets = np.empty((width, count + tests)), np.empty(count)
    weights, queries = np.empty(count, np.uint32), np.empty(count + tests, np.uint32)
    lists = np.empty((3, width, count + 1), np.uint32)
    for place in range(count + tests):
        if place < count:
            row = folds.train[folds.train_start[fold] + place]
            targets[place], weights[place] = folds.y[row], 1
        else:
            row = folds.test[folds.test_start[fold] + place - count]
            queries[place - count] = place
        for feature in range(width):
            x[feature, place] = folds.x[table, row, feature] if given else 0.0
    varying = np.empty((count + 1, width), np.uint32)
    for feature in range(width):
        varying[0, feature] = feature
        for rank in range(count):
            lists[ALL_ROWS, feature, rank] = places[feature, rank] if given else rank
    search = Search(x, weights, np.empty(count), np.empty(count + 1), np.empty((2, count)))
    nodes, stats = np.empty((2 * count, KEY + 1), np.int64), np.empty((2 * count, LOW + 1))
    goes_left, stack = np.empty(count, np.uint8), np.empty(count + 1, np.int64)
    return Grower(search, targets, queries, nodes, stats, lists, varying, goes_left, stack)


@inner
def grow(grower: Grower, rules: Rules, queries: int, key: int) -> int:
    """Grow a tree on the rows that have a weight, and count its nodes. Children follow parents.

    `queries` is how many of `grower.queries` to pass down, and `key` names a random stream.
    """
    search, _, _, nodes, stats, lists, varying, _, stack = grower
    size, root_copy = _sample(search.weights, lists)
    _add_node(nodes, 0, 0, size, 0, queries)
    nodes[0, DEPTH], nodes[0, LISTED_IN], nodes[0, LISTED_BY] = 0, root_copy, 0
    nodes[0, VARYING], nodes[0, KEY] = lists.shape[1], key
    stack[0], waiting, count = 0, 1, 1
    while waiting:
        waiting -= 1
        at = unsigned(stack[unsigned(waiting)])
        start, size, depth, key = (
            nodes[at, START],
            nodes[at, SIZE],
            nodes[at, DEPTH],
            nodes[at, KEY],
        )
        may_split = depth < rules.depth and size >= 2 * rules.min_leaf
        node = _measure(grower, at, may_split)
        least_variance = rules.min_variance * stats[0, VARIANCE] * (1 - TIE)
        if node.error == 0 or stats[at, VARIANCE] < least_variance:
            continue

        copy = _next_copy(nodes[at, LISTED_IN]) if depth else root_copy
        own, features = lists[unsigned(copy)], varying[unsigned(depth + 1)]
        found = _varying(
            search.x, own, node, varying[unsigned(depth)], nodes[at, VARYING], features
        )
        tried = _draw(features, found, rules.features, key) if rules.features else found
        threshold = 0.0
        if rules.random_thresholds:
            feature, left, threshold = random_split(
                search, own, node, features[:tried], rules.margin, substream(key, -3)
            )
        else:
            feature, left = best_split(
                search, own, node, features[:tried], rules.margin, rules.least_gain
            )
        if min(left, size - left) < rules.min_leaf:
            continue

        column, rows = search.x[unsigned(feature)], own[unsigned(feature)]
        low = column[rows[unsigned(start + left - 1)]]
        if not rules.random_thresholds:
            threshold = halfway(low, column[rows[unsigned(start + left)]])
        nodes[at, CHILD], nodes[at, FEATURE] = count, feature
        stats[at, THRESHOLD], stats[at, LOW] = threshold, low
        first, stop = nodes[at, FIRST], nodes[at, STOP]
        middle = _pass_down(grower.queries, first, stop, column, threshold)
        _add_node(nodes, count, start, left, first, middle)
        _add_node(nodes, count + 1, start + left, size - left, middle, stop)
        largest = 0
        for side in range(2):
            child = nodes[unsigned(count + side)]
            child[DEPTH], child[LISTED_IN], child[LISTED_BY] = depth + 1, copy, feature
            child[VARYING], child[KEY] = found, substream(key, side - 2)
            if child[FIRST] < child[STOP] or not rules.only_reached:
                stack[unsigned(waiting)], largest = count + side, max(largest, child[SIZE])
                waiting += 1
        count += 2
        if depth + 1 < rules.depth and largest >= 2 * rules.min_leaf:
            for rank in range(size):
                grower.goes_left[rows[unsigned(start + rank)]] = rank < left
            dealt = lists[unsigned(_next_copy(copy))]
            _deal(own, dealt, node, left, features[:found], grower.goes_left)
    return count


@inner
def _next_copy(copy: int) -> int:
    return 2 if copy == 1 else 1


@inner
def _add_node(nodes: Ints, at: int, start: int, size: int, first: int, stop: int) -> None:
    node = nodes[unsigned(at)]
    node[START], node[SIZE], node[FIRST], node[STOP], node[CHILD] = start, size, first, stop, 0


@inner
def _sample(weights: Places, lists: Places) -> tuple[int, int]:
    """List the rows that have a weight; say how many they are, and in which copy."""
    size = 0
    for weight in weights:
        size += signed(weight > 0)
    if size == len(weights):
        return size, ALL_ROWS
    for feature in range(lists.shape[1]):
        filled = 0
        for rank in range(len(weights)):
            row = lists[SAMPLE, feature, unsigned(filled)] = lists[ALL_ROWS, feature, rank]
            filled += weights[row] > 0
    return size, SAMPLE


@inner
def _measure(grower: Grower, at: int, may_split: bool) -> Node:
    """Find a node's mean. If it may split, also centre its targets and find their error."""
    nodes, targets, weights = grower.nodes, grower.targets, grower.search.weights
    start, size = nodes[at, START], nodes[at, SIZE]
    rows = grower.lists[unsigned(nodes[at, LISTED_IN]), unsigned(nodes[at, LISTED_BY])]
    # Offsets from one of the targets make the error of equal ones exactly 0.
    origin, total, weight, error = targets[rows[unsigned(start)]], 0.0, 0, 0.0
    for rank in range(size):
        row = rows[unsigned(start + rank)]
        total += weights[row] * (targets[row] - origin)
        weight += weights[row]
    offset = total / weight
    for rank in range(size if may_split else 0):
        row = rows[unsigned(start + rank)]
        excess = targets[row] - origin - offset
        grower.search.centred[row] = weights[row] * excess
        error += weights[row] * excess * excess
    grower.stats[at, MEAN], grower.stats[at, VARIANCE] = origin + offset, error / weight
    return Node(start, size, signed(weight), float(error))


@inner
def _varying(x: Floats, lists: Places, node: Node, before: Places, count: int, now: Places) -> int:
    """Copy the features that are not constant in the node, of the first `count`; count them."""
    found, first, last = 0, unsigned(node.start), unsigned(node.start + node.size - 1)
    for index in range(count):
        feature = now[unsigned(found)] = before[index]
        found += signed(x[feature, lists[feature, first]] < x[feature, lists[feature, last]])
    return found


@inner
def _draw(features: Places, varying: int, wanted: int, key: int) -> int:
    """Move a random choice of the `varying` features to the front, and count it.

    As in scikit-learn, a constant feature uses up a draw, but one that varies is always found.
    """
    width, drawn = len(features), varying
    if wanted < width:
        drawn = 0
        for number in range(wanted):
            drawn += below(key, width + number, width - number) < varying - drawn
        drawn = min(max(drawn, 1), varying)
    for number in range(drawn):
        other = unsigned(number + below(key, number, varying - number))
        features[number], features[other] = features[other], features[number]
    return drawn


@inner
def _pass_down(queries: Places, first: int, stop: int, column: Floats, threshold: float) -> int:
    """Move the queries that go left to the front, and say where the others start."""
    middle = first
    for at in range(first, stop):
        row = queries[unsigned(at)]
        queries[unsigned(at)], queries[unsigned(middle)] = queries[unsigned(middle)], row
        middle += signed(column[row] <= threshold)
    return middle


@inner
def _deal(
    lists: Places, dealt: Places, node: Node, left: int, features: Places, goes_left: NDArray
) -> None:
    """Copy a node's stretch of each list, with the `left` rows that go left first."""
    for feature in features:
        on_left, on_right = node.start, node.start + left
        for at in range(node.start, node.start + node.size):
            row = lists[feature, unsigned(at)]
            step = signed(goes_left[row])
            dealt[feature, unsigned(on_left if step else on_right)] = row
            on_left, on_right = on_left + step, on_right + 1 - step
