"""The matrices behind support vector regression: the kernel, and a factor of its free part."""

import math
from typing import NamedTuple

import numpy as np

from ...folds import Floats, Ints
from ...kernels.jit import kernel

CACHE_BYTES = 128 * 2**20
# A pivot below this share of its diagonal entry is rounding noise.
PIVOT_FLOOR = 1e-14


class Gram(NamedTuple):
    """Rows of exp(-gamma |a - b|^2) - 1, made on demand; the oldest gives way when space is short.

    Subtracting 1 leaves the fit as it is, because the coefficients sum to zero, and keeps the
    digits that a small gamma would push off the end.
    """

    x: Floats  # [features, points]: the training points, then those that are only predicted
    gamma: float
    rows: Floats  # [slots, training points]
    slot: Ints  # [points]: where a point's row is, or -1
    owner: Ints  # [slots + 1]: whose row a slot holds; last, the slot to fill next

    @classmethod
    def of(cls, x: Floats, training: int, gamma: float) -> "Gram":
        points = x.shape[1]
        slots = max(4, min(points, CACHE_BYTES // (8 * training)))
        owner = np.full(slots + 1, -1)
        owner[slots] = 0
        return cls(x, gamma, np.empty((slots, training)), np.full(points, -1), owner)


class Factor(NamedTuple):
    """The Cholesky factor of the kernel among the free points, on moves that sum to zero.

    The first free point balances the moves of the others, so row and column 0 go unused.
    """

    upper: Floats  # [capacity, capacity]
    free: Ints  # [capacity]
    work: Floats  # [4, capacity]

    @classmethod
    def of(cls, capacity: int) -> "Factor":
        free = np.empty(capacity, dtype=np.int64)
        return cls(np.empty((capacity, capacity)), free, np.empty((4, capacity)))


@kernel
def slot_of(gram: Gram, point: int) -> int:
    """Where in `gram.rows` a point's row is, until the next call."""
    if gram.slot[point] < 0:
        _fill(gram, point)
    return gram.slot[point]


@kernel
def _fill(gram: Gram, point: int) -> None:
    slot = gram.owner[-1]
    if gram.owner[slot] >= 0:
        gram.slot[gram.owner[slot]] = -1
    gram.slot[point], gram.owner[slot], gram.owner[-1] = slot, point, (slot + 1) % len(gram.rows)
    row = gram.rows[slot]
    for at in range(len(row)):
        row[at] = 0.0
    for feature in range(len(gram.x)):
        column, own = gram.x[feature], gram.x[feature, point]
        for at in range(len(row)):
            row[at] += (column[at] - own) * (column[at] - own)
    # The C library's expm1 is several times slower, since it takes one number at a time.
    # Here: a short series at 1/256 of the argument, then expm1(2u) = expm1(u) (expm1(u) + 2).
    for at in range(len(row)):
        u = -min(gram.gamma * row[at], 40.0) / 256
        tail = 1 / 720 + u * (1 / 5040 + u * (1 / 40320 + u * (1 / 362880)))
        row[at] = u + u * u * (1 / 2 + u * (1 / 6 + u * (1 / 24 + u * (1 / 120 + u * tail))))
    for _ in range(4):
        for at in range(len(row)):
            doubled = row[at] * (row[at] + 2)
            row[at] = doubled * (doubled + 2)


@kernel
def append(gram: Gram, factor: Factor, size: int, point: int) -> float:
    """Put a point after `size` free ones. Returns the share of its curvature that is new.

    A point that adds none gets a tiny pivot, which sends the next step along the flat direction
    until a bound stops it.
    """
    upper, free, column = factor.upper, factor.free, factor.work[0]
    free[size] = point
    if size == 0:
        return 1.0
    slot = slot_of(gram, free[0])
    for at in range(1, size + 1):
        column[at] = gram.rows[slot, free[at]]
    shared = column[size]
    slot = slot_of(gram, point)
    for at in range(1, size):
        column[at] = gram.rows[slot, free[at]] - column[at] - shared
    forward(upper, column, 1, size)
    diagonal = pivot = -2 * shared
    for at in range(1, size):
        upper[at, size] = column[at]
        pivot -= column[at] * column[at]
    upper[size, size] = math.sqrt(max(pivot, PIVOT_FLOOR * diagonal, 1e-200))
    return pivot / diagonal if diagonal > 0 else 0.0


@kernel
def remove(factor: Factor, size: int, position: int) -> None:
    """Take out one of `size` free points, and rotate the factor back into a triangle."""
    upper, free = factor.upper, factor.free
    for at in range(position, size - 1):
        free[at] = free[at + 1]
    if position == 0 and size > 1:  # the second point takes over the balancing
        for at in range(2, size):
            upper[1, at] -= upper[1, 1]
    position = max(position, 1)
    for row in range(1, size):
        for at in range(max(position, row - 1), size - 1):
            upper[row, at] = upper[row, at + 1]
    for row in range(position, size - 1):
        a, b = upper[row, row], upper[row + 1, row]
        length = math.sqrt(a * a + b * b)
        cos, sin = a / length, b / length
        for at in range(row, size - 1):
            a, b = upper[row, at], upper[row + 1, at]
            upper[row, at], upper[row + 1, at] = cos * a + sin * b, cos * b - sin * a


@kernel
def forward(upper: Floats, vector: Floats, start: int, size: int) -> None:
    """Solve with the transposed factor, in place, for a vector that is zero before `start`."""
    for row in range(start, size):
        value = vector[row] = vector[row] / upper[row, row]
        for at in range(np.uint64(row + 1), np.uint64(size)):  # unsigned, so that it vectorises
            vector[at] -= value * upper[row, at]


@kernel
def newton(gram: Gram, factor: Factor, size: int, excess: float) -> None:
    """The move (`work[0]`) that levels the free points' gaps (`work[1]`) and sums to `-excess`."""
    upper, move, gap = factor.upper, factor.work[0], factor.work[1]
    slot = slot_of(gram, factor.free[0])
    for at in range(1, size):
        move[at] = gap[at] - gap[0] + excess * gram.rows[slot, factor.free[at]]
    forward(upper, move, 1, size)
    move[0] = -excess
    for row in range(size - 1, 0, -1):
        value = move[row]
        for at in range(size - 1, row, -1):
            value -= upper[row, at] * move[at]
        move[row] = value / upper[row, row]
        move[0] -= move[row]


@kernel
def sensitivity(factor: Factor, size: int, position: int) -> float:
    """How far a free point's coefficient moves for each unit that its target moves."""
    vector, start = factor.work[0], max(position, 1)
    for at in range(start, size):
        vector[at] = position == 0 or position == at
    forward(factor.upper, vector, start, size)
    total = 0.0
    for at in range(start, size):
        total += vector[at] * vector[at]
    return total
