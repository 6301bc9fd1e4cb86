"""The search for a node's split, for every kind of regression tree.

A node's rows come as one list for each feature, in order of that feature's values.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..folds import Floats
from .draws import fraction
from .jit import inner, signed, unsigned

Places = NDArray[np.uint32]

# Squared errors closer than this share of the node's own count as equal, so that a rule settles
# a tie and rounding does not.
TIE = 1e-11
ANY_GAIN = -0.5  # as a least gain: a split that gains nothing may still lead to some that do


class Search(NamedTuple):
    """What a search reads about each training row, and its scratch space."""

    x: Floats  # [features, rows]
    weights: Places  # how often each row is in the sample
    centred: Floats  # its weight times its target's excess over the node's mean
    scales: Floats  # [training rows + 1]
    gains: Floats  # [2, training rows]: of each cut on the best feature so far, and on the next


class Node(NamedTuple):
    start: int  # its stretch of every list
    size: int
    weight: int
    error: float  # the weighted sum of squares about its mean


@inner
def best_split(
    search: Search,
    lists: NDArray,
    node: Node,
    features: Iterable[int],
    margin: int,
    least_gain: float,
) -> tuple[int, int]:
    """The feature, and how many rows go left: 0 if no split gains more than `least_gain`.

    Each side keeps `margin` rows. Of equally good splits, the one on the earliest of `features`
    wins, and then the lowest.
    """
    x, weights, centred, scales, gains = search
    start, size, weight, error = node
    # A cut with weight w on its left gains the square of the sum there, times scales[w].
    for on_left in range(1, weight):
        scales[unsigned(on_left)] = weight / (on_left * float(weight - on_left))
    scales[0] = np.nan  # for a cut between equal values, which then loses every comparison
    best_feature, best_gain, spare = -1, 0.0, 0
    to_beat = least_gain if least_gain == ANY_GAIN else max(least_gain, TIE * error)
    for feature in features:
        total, on_left, gain = 0.0, 0, -1.0
        for at in range(start, start + margin - 1):
            total += centred[lists[feature, unsigned(at)]]
            on_left += weights[lists[feature, unsigned(at)]]
        row = lists[feature, unsigned(start + margin - 1)]
        value = x[feature, row]
        for left in range(margin, size - margin + 1):  # no branch here, as none could be predicted
            total += centred[row]
            on_left += weights[row]
            row, low = lists[feature, unsigned(start + left)], value
            value = x[feature, row]
            found = total * total * scales[unsigned(on_left * (low < value))]
            gains[unsigned(spare), unsigned(left)] = found
            gain = found if found > gain else gain
        if gain > to_beat:
            best_feature, best_gain, spare = signed(feature), gain, 1 - spare
            to_beat = gain + TIE * error
            if to_beat >= error:
                break
    if best_feature < 0:
        return 0, 0
    left = margin
    while not gains[unsigned(1 - spare), unsigned(left)] >= best_gain - TIE * error:
        left += 1
    return best_feature, left


@inner
def random_split(
    search: Search, lists: Places, node: Node, features: Places, margin: int, key: int
) -> tuple[int, int, float]:
    """The best of one random threshold on each feature, as `best_split` and then the threshold."""
    x, weights, centred, _, _ = search
    start, size, weight, error = node
    best_feature, best_left, best_threshold, to_beat = 0, 0, 0.0, -1.0
    for number, feature in enumerate(features):
        low = x[feature, lists[feature, unsigned(start)]]
        high = x[feature, lists[feature, unsigned(start + size - 1)]]
        threshold = low + fraction(key, number) * (high - low)
        threshold = threshold if threshold < high else low
        total, on_left, left = 0.0, 0, 0
        row = lists[feature, unsigned(start)]
        while x[feature, row] <= threshold:
            total, on_left, left = total + centred[row], on_left + weights[row], left + 1
            row = lists[feature, unsigned(start + left)]
        gain = total * total * weight / (on_left * float(weight - on_left))
        if gain > to_beat and min(left, size - left) >= margin:
            best_feature, best_left, best_threshold = signed(feature), left, threshold
            to_beat = gain + TIE * error
    return best_feature, best_left, float(best_threshold)


@inner
def halfway(low: float, high: float) -> float:
    """A threshold that `low` does not exceed and `high` does, even where they are adjacent."""
    middle = low / 2 + high / 2
    return middle if middle < high else low
