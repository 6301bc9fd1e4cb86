"""Grows the regression trees of cart, forest, boost and tree.

Each feature is sorted once. A node owns a stretch of every sorted list, and a split deals
that stretch out to its children in order, so nothing is sorted again. The rows to be estimated
are passed down as the tree grows, and a branch that none of them reaches need not be grown.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats, Folds, Ints
from .columns import Places, training_order
from .draws import below, substream
from .jit import inner, kernel, signed, unsigned
from .splits import TIE, Node, Search, best_split, halfway, random_split, value_at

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
    lists: Places  # [3, features, training rows + 1]; the first feature's has every row
    lengths: Places  # [features]: of the lists of all training rows
    edges: Places  # [depths, 3, features]: the stretches of the two children last made at a depth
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
    floors, lengths = np.empty(width), np.empty(width, np.uint32)
    edges = np.empty((count + 1, 3, width), np.uint32)
    for feature in range(width):
        varying[0, feature], edges[0, 0, feature] = feature, 0
        floor = floors[feature] = x[feature, places[feature, 0] if given else 0]
        # Leaving out the rows at the least value pays once they are three quarters of all.
        is_sparse = feature > 0 and x[feature, places[feature, count * 3 // 4]] == floor
        length = 0
        for rank in range(count):
            place = lists[ALL_ROWS, feature, length] = places[feature, rank] if given else rank
            length += x[feature, place] > floor or not is_sparse
        lengths[feature] = length
    search = Search(x, floors, weights, np.empty(count), np.empty(count + 1), np.empty((2, count)))
    nodes, stats = np.empty((2 * count, KEY + 1), np.int64), np.empty((2 * count, LOW + 1))
    goes_left, stack = np.empty(count, np.uint8), np.empty(count + 1, np.int64)
    return Grower(
        search, targets, queries, nodes, stats, lists, lengths, edges, varying, goes_left, stack
    )


@inner
def grow(grower: Grower, rules: Rules, queries: int, key: int) -> int:
    """Grow a tree on the rows that have a weight, and count its nodes. Children follow parents.

    `queries` is how many of `grower.queries` to pass down, and `key` names a random stream.
    """
    search, _, _, nodes, stats, lists, lengths, edges, varying, goes_left, stack = grower
    root_copy = _sample(search.weights, lists, lengths, edges[0, 1])
    _add_node(nodes, 0, 0, signed(edges[0, 1, 0]), 0, queries)
    nodes[0, DEPTH], nodes[0, LISTED_IN], nodes[0, LISTED_BY] = 0, root_copy, 0
    nodes[0, VARYING], nodes[0, KEY] = len(lengths), key
    stack[0], waiting, count = 0, 1, 1
    while waiting:
        waiting -= 1
        at = stack[unsigned(waiting)]
        own, own_stats = nodes[unsigned(at)], stats[unsigned(at)]
        start, size, depth, key = own[START], own[SIZE], own[DEPTH], own[KEY]
        members = lists[unsigned(own[LISTED_IN]), unsigned(own[LISTED_BY])]
        may_split = depth < rules.depth and size >= 2 * rules.min_leaf
        weight, error = _measure(grower, members, start, size, may_split, own_stats)
        if error == 0 or own_stats[VARIANCE] < rules.min_variance * stats[0, VARIANCE] * (1 - TIE):
            continue

        level, next_level = unsigned(depth), unsigned(depth + 1)
        side = unsigned(at > 0 and at % 2 == 0)  # 1 for a right child
        copy, next_copy = SAMPLE + depth % 2 if depth else root_copy, SAMPLE + (depth + 1) % 2
        starts, stops = edges[level, side], edges[level, unsigned(side + 1)]
        node = Node(lists[unsigned(copy)], starts, stops, size, weight, error)
        features = varying[next_level]
        found = _varying(search, node, varying[level], own[VARYING], features)
        tried = features[: _draw(features, found, rules.features, key) if rules.features else found]
        threshold = 0.0
        if rules.random_thresholds:
            feature, left, threshold = random_split(
                search, node, tried, rules.margin, substream(key, -3)
            )
        else:
            feature, left = best_split(search, node, tried, rules.margin, rules.least_gain)
        if min(left, size - left) < rules.min_leaf:
            continue

        column, low = search.x[unsigned(feature)], value_at(search, node, feature, left - 1)
        if not rules.random_thresholds:
            threshold = halfway(low, value_at(search, node, feature, left))
        own[CHILD], own[FEATURE] = count, feature
        own_stats[THRESHOLD], own_stats[LOW] = threshold, low
        middle = _pass_down(grower.queries, own[FIRST], own[STOP], column, threshold)
        _add_node(nodes, count, start, left, own[FIRST], middle)
        _add_node(nodes, count + 1, start + left, size - left, middle, own[STOP])
        # A whole list of the split's feature already has each child's rows together.
        is_whole, largest = lengths[unsigned(feature)] == lengths[0], 0
        for right in range(2):
            child = nodes[unsigned(count + right)]
            child[LISTED_IN], child[LISTED_BY] = (copy, feature) if is_whole else (next_copy, 0)
            child[DEPTH], child[VARYING], child[KEY] = depth + 1, found, substream(key, right - 2)
            if child[FIRST] < child[STOP] or not rules.only_reached:
                stack[unsigned(waiting)], largest = count + right, max(largest, child[SIZE])
                waiting += 1
        count += 2

        splits_again = depth + 1 < rules.depth and largest >= 2 * rules.min_leaf
        if splits_again or not is_whole:
            for rank in range(size):
                row = members[unsigned(start + rank)]
                goes_left[row] = column[row] <= threshold
            dealt = lists[unsigned(next_copy)]
            _deal(node, unsigned(0), left, goes_left, dealt, edges[next_level])
            for other in features[: found * splits_again]:
                if other:
                    _deal(node, unsigned(other), left, goes_left, dealt, edges[next_level])
    return count


@inner
def _add_node(nodes: Ints, at: int, start: int, size: int, first: int, stop: int) -> None:
    node = nodes[unsigned(at)]
    node[START], node[SIZE], node[FIRST], node[STOP], node[CHILD] = start, size, first, stop, 0


@inner
def _sample(weights: Places, lists: Places, lengths: Places, stops: Places) -> int:
    """List the rows that have a weight, and say in which copy. `stops` receives their lengths."""
    size = 0
    for weight in weights:
        size += signed(weight > 0)
    for feature, length in enumerate(lengths):
        filled = 0
        for rank in range(signed(length) if size < len(weights) else 0):
            row = lists[SAMPLE, feature, unsigned(filled)] = lists[ALL_ROWS, feature, rank]
            filled += weights[row] > 0
        stops[feature] = filled if size < len(weights) else length
    return SAMPLE if size < len(weights) else ALL_ROWS


@inner
def _measure(
    grower: Grower, rows: Places, start: int, size: int, may_split: bool, stats: Floats
) -> tuple[int, float]:
    """Store a node's mean. Return its weight and, if it may split, the error of centred targets."""
    targets, weights = grower.targets, grower.search.weights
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
    stats[MEAN], stats[VARIANCE] = origin + offset, error / weight
    return signed(weight), float(error)


@inner
def _varying(search: Search, node: Node, before: Places, count: int, now: Places) -> int:
    """Copy the features that are not constant in the node, of the first `count`; count them."""
    found = 0
    for index in range(count):
        feature = now[unsigned(found)] = before[index]
        found += value_at(search, node, feature, 0) < value_at(search, node, feature, node.size - 1)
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
    node: Node, feature: int, left: int, goes_left: NDArray, dealt: Places, edges: Places
) -> None:
    """Copy a node's stretch of one list, with those of its `left` rows that go left first."""
    lists, start, stop = node.lists, signed(node.starts[feature]), signed(node.stops[feature])
    if stop - start < node.size:
        left = 0
        for at in range(start, stop):
            left += signed(goes_left[lists[feature, unsigned(at)]])
    on_left, on_right = start, start + left
    edges[0, feature], edges[1, feature], edges[2, feature] = start, on_right, stop
    for at in range(start, stop):
        row = lists[feature, unsigned(at)]
        step = signed(goes_left[row])
        dealt[feature, unsigned(on_left if step else on_right)] = row
        on_left, on_right = on_left + step, on_right + 1 - step
