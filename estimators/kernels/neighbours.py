"""Distances and nearest rows, for knn, the bamboo learner and rrelieff."""

import numpy as np

from ..folds import Floats, Ints
from .columns import TIE
from .jit import kernel


@kernel
def squared_distances(columns: Floats, limits: Floats, query: Floats, distances: Floats) -> None:
    """From `query` to each training row, with features scaled by their range over both."""
    for place in range(len(distances)):
        distances[place] = 0.0
    for column in range(len(columns) - 1):
        value, low, high = query[column], limits[0, column], limits[1, column]
        spread = (value if value > high else high) - (value if value < low else low)
        if spread > 1e-300:  # 1 / spread must be finite
            scale = 1 / spread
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
