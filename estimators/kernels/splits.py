"""The search for a node's split, for every kind of regression tree.

A node's rows come as one list for each feature, in order of that feature's values. A list may
leave out the rows at the feature's least value: for an indicator or a word, nearly all of them.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..folds import Floats
from .columns import Places
from .draws import fraction
from .jit import inner, signed, unsigned

# Squared errors closer than this share of the node's own count as equal, so that a rule settles
# a tie and rounding does not.
TIE = 1e-11
ANY_GAIN = -0.5  # as a least gain: a split that gains nothing may still lead to some that do


class Search(NamedTuple):
    """What a search reads about each training row, and its scratch space."""

    x: Floats  # [features, rows]
    floors: Floats  # [features]: the value of the rows that a list leaves out
    weights: Places  # how often each row is in the sample
    centred: Floats  # its weight times its target's excess over the node's mean
    scales: Floats  # [training rows + 1]
    gains: Floats  # [2, training rows]: of each cut on the best feature so far, and on the next


class Node(NamedTuple):
    lists: Places  # [features, places]
    starts: Places  # [features]: where its stretch of each list starts
    stops: Places
    size: int
    weight: int
    error: float  # the weighted sum of squares about its mean


@inner
def best_split(
    search: Search, node: Node, features: Iterable[int], margin: int, least_gain: float
) -> tuple[int, int]:
    """The feature, and how many rows go left: 0 if no split gains more than `least_gain`.

    Each side keeps `margin` rows. Of equally good splits, the one on the earliest of `features`
    wins, and then the lowest.
    """
    x, floors, weights, centred, scales, gains = search
    lists, starts, stops, size, weight, error = node
    # A cut with weight w on its left gains the square of the sum there, times scales[w].
    for on_left in range(1, weight):
        share = float(np.int32(on_left))  # from 32 bits, the conversion vectorises
        scales[unsigned(on_left)] = weight / (share * (weight - share))
    scales[0] = np.nan  # for a cut between equal values, which then loses every comparison
    best_feature, best_gain, best_left, spare = 0, 0.0, 0, 0
    to_beat = least_gain if least_gain == ANY_GAIN else max(least_gain, TIE * error)
    for feature in features:
        start, stop = signed(starts[feature]), signed(stops[feature])
        total, on_left, gain, value = 0.0, 0, -1.0, floors[feature]
        if stop - start < size:  # the unlisted rows have what the listed ones lack of the whole
            on_left = weight
            for at in range(start, stop):
                total -= centred[lists[feature, unsigned(at)]]
                on_left -= weights[lists[feature, unsigned(at)]]
        origin = stop - size
        least_left = max(margin, start - origin)
        for at in range(start, origin + least_left):
            row = lists[feature, unsigned(at)]
            total, on_left, value = total + centred[row], on_left + weights[row], x[feature, row]
        for left in range(least_left, size - margin + 1):  # no branch: none could be predicted
            row = lists[feature, unsigned(origin + left)]
            found = total * total * scales[unsigned(on_left if value < x[feature, row] else 0)]
            gains[unsigned(spare), unsigned(left)] = found
            gain = found if found > gain else gain
            total, on_left, value = total + centred[row], on_left + weights[row], x[feature, row]
        if gain > to_beat:
            best_feature, best_gain, best_left = signed(feature), gain, least_left
            to_beat, spare = gain + TIE * error, 1 - spare
            if to_beat >= error:
                break
    enough = best_gain - TIE * error if error < np.inf else 0.0  # NaN would never be reached
    while best_left and not gains[unsigned(1 - spare), unsigned(best_left)] >= enough:
        best_left += 1
    return best_feature, best_left


@inner
def random_split(
    search: Search, node: Node, features: Places, margin: int, key: int
) -> tuple[int, int, float]:
    """The best of one random threshold on each feature, as `best_split` and then the threshold."""
    x, _, weights, centred, _, _ = search
    lists, starts, stops, size, weight, error = node
    best_feature, best_left, best_threshold, to_beat = 0, 0, 0.0, -1.0
    for number, feature in enumerate(features):
        low, high = value_at(search, node, feature, 0), value_at(search, node, feature, size - 1)
        threshold = low + fraction(key, number) * (high - low)
        threshold = threshold if threshold < high else low
        total, on_right, left = 0.0, 0, size
        for at in range(signed(stops[feature]) - 1, signed(starts[feature]) - 1, -1):
            row = lists[feature, unsigned(at)]
            if x[feature, row] <= threshold:
                break
            total, on_right, left = total + centred[row], on_right + weights[row], left - 1
        gain = total * total * weight / (on_right * float(weight - on_right))
        if gain > to_beat and min(left, size - left) >= margin:
            best_feature, best_left, best_threshold = signed(feature), left, threshold
            to_beat = gain + TIE * error
    return best_feature, best_left, float(best_threshold)


@inner
def value_at(search: Search, node: Node, feature: int, rank: int) -> float:
    """A feature's value in the node's row of this rank, counting from 0."""
    feature = unsigned(feature)
    at = signed(node.stops[feature]) - node.size + rank
    if at < node.starts[feature]:
        return search.floors[feature]
    return search.x[feature, node.lists[feature, unsigned(at)]]


@inner
def halfway(low: float, high: float) -> float:
    """A threshold that `low` does not exceed and `high` does, even where they are adjacent."""
    middle = low / 2 + high / 2
    return middle if middle < high else low
