"""What the numerical modules share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

HUGE = 1e300  # stands for anything larger, infinity too, so that sums and differences stay finite
NOISE = 1.1e-9  # one step in the tenth significant digit is at most this share of a number


def stream(seed: int, purpose: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, purpose])


def without_noise(rows: Floats) -> Floats:
    """Give the values of a column that differ by noise the lowest among them.

    Rounding alone leaves two such values apart whenever they lie on either side of a boundary.
    """
    order = np.argsort(rows, axis=0)
    ordered = np.take_along_axis(rows, order, axis=0)
    alike = np.diff(ordered, axis=0) <= NOISE * np.abs(ordered[1:])
    ordered[1:][alike] = -np.inf
    merged = np.empty_like(rows)
    np.put_along_axis(merged, order, np.maximum.accumulate(ordered, axis=0), axis=0)
    return merged
