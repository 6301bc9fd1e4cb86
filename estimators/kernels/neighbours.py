"""Distances and nearest rows, for knn, the bamboo learner and rrelieff."""

import numpy as np

from ..folds import Floats, Ints
from .columns import TIE, span
from .jit import kernel


@kernel
def spans(columns: Floats) -> Floats:
    """[columns, 2]: each column's least and greatest value."""
    found = np.empty((len(columns), 2))
    for column in range(len(columns)):
        found[column, 0], found[column, 1] = span(columns[column])
    return found


@kernel
def squared_distances(columns: Floats, limits: Floats, query: Floats, distances: Floats) -> None:
    """From `query` to each training row, with features scaled by their range over both."""
    for place in range(len(distances)):
        distances[place] = 0.0
    for column in range(len(columns) - 1):
        value, low, high = query[column], limits[column, 0], limits[column, 1]
        reach = (value if value > high else high) - (value if value < low else low)
        if reach > 1e-300:  # 1 / reach must be finite
            scale = 1 / reach
            for place in range(len(distances)):
                gap = (columns[column, place] - value) * scale
                distances[place] += gap * gap


@kernel
def nearest(distances: Floats, places: Ints) -> None:
    """Fill `places` with the nearest rows, nearest first; a tie goes to the earlier row."""
    last, filled, limit = len(places) - 1, 0, np.inf
    for place in range(len(distances)):
        if distances[place] < limit or filled <= last:
            slot = filled if filled < last else last
            while slot > 0 and distances[place] < distances[places[slot - 1]] * (1 - TIE):
                places[slot] = places[slot - 1]
                slot -= 1
            places[slot] = place
            filled += 1
            if filled > last:
                limit = distances[places[last]] * (1 - TIE)
