"""Online back-propagation for many networks of one shape, each in its own vector lane.

Lanes never mix, so a network's bits do not depend on its neighbours. Three rearrangements of the
textbook steps leave three multiplications and one store for each weight and row:

- One pass over the weights applies the last row's update and sums the next row's inputs.
- The momentum term is the difference between the weights and the weights before them. The new
  weights overwrite the older copy, and the copies then swap roles.
- Hidden weights are stored times `_GAIN`, which turns the logistic function's e into 2.

A network lies in memory in the order in which a step reads it: a header, then its hidden units in
tiles small enough for the registers. Each step waits for the one before, so several groups of
lanes take turns.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ...folds import Floats, Ints
from ...kernels.jit import kernel
from ...kernels.simd import VECTOR_BYTES, Pointer, Value, Variable, loop, switch, unpack, vectors

# Weights have a column for each hidden unit. Its lines: output weight, bias, then one per input.
OUTPUT, BIAS, INPUTS = range(3)
# In memory each tile has one line more, for its units' levels. It comes first.
_LEVEL = -1
_RATE, _MOMENTUM, _ERROR, _OUTPUT_BIAS, _HEADER = range(5)

_GAIN = -1 / math.log(2)
# Weka's logistic function is exactly 0 or 1 beyond 45. Diverging networks depend on that.
_SATURATED = 45 * -_GAIN
# 2^f is (f² + af + b) / (f² - af + b) to within 5e-7 for |f| ≤ 1/2: a minimax fit.
_A, _B = 8.67783884, 25.03910668
# Weka gives up on a learning rate when the squared error overflows a double.
_OVERFLOW = math.sqrt(np.finfo(np.float64).max)
# Three units are the fastest tile. The last may take a fourth, so that none is left alone.
_TILE, _TILE_SIZES = 3, range(1, 5)
# Groups that take turns should share the first-level cache, and their rows should stay small.
_GROUPS, _WEIGHT_BYTES, _ROW_BYTES = 4, 24 * 2**10, 16 * 2**20
# Steps times weights between checks for overflow, which also let an interrupt through.
_STRETCH = 1_000_000


class Networks(NamedTuple):
    output_bias: Floats  # [networks]
    weights: Floats  # [networks, INPUTS + inputs, hidden]


def groups_at_once(rows: int, inputs: int, hidden: int) -> int:
    weight_bytes = 2 * (1 + INPUTS + inputs) * hidden * VECTOR_BYTES
    row_bytes = rows * (inputs + 1) * VECTOR_BYTES
    return max(min(_GROUPS, _WEIGHT_BYTES // weight_bytes, _ROW_BYTES // row_bytes), 1)


def train(
    rows: NDArray[Any], start: Networks, rates: Floats, momenta: Floats, epochs: int
) -> tuple[Networks, NDArray[np.bool_]]:
    """Train one network in each lane, all from the one in `start`, and say which did not overflow.

    `rows` is [rows, groups, inputs + 1, lanes] with the target last, and sets the precision.
    """
    count, groups = rows.shape[:2]
    _, lines, hidden = start.weights.shape
    tiles, places = _layout(lines, hidden)
    gains = np.where(np.arange(lines) == OUTPUT, 1, _GAIN)[:, np.newaxis]
    memory = vectors((2, groups, _HEADER + (1 + lines) * hidden), rows.dtype)
    memory[:, :, _RATE] = rates.reshape(groups, -1)
    memory[:, :, _MOMENTUM] = momenta.reshape(groups, -1)
    memory[:, :, _OUTPUT_BIAS] = start.output_bias[0]
    memory[:, :, places] = (start.weights[0] * gains)[..., np.newaxis]

    steps, stretch = count * epochs + 1, _STRETCH // places.size + 1
    finite, latest = np.ones(len(rates), dtype=np.bool_), memory[0]
    for first in range(0, steps, stretch):
        stop = min(first + stretch, steps)
        _take_steps(rows, memory, tiles, first, stop)
        latest = memory[(stop - 1) % 2]
        finite &= np.abs(latest[:, _ERROR].ravel()) < _OVERFLOW * rates
        if not finite.any():
            break
    learned = np.concatenate(latest.transpose(0, 2, 1), dtype=np.float64)
    finite &= np.abs(learned).max(axis=1) < _OVERFLOW
    return Networks(learned[:, _OUTPUT_BIAS].copy(), learned.take(places, axis=1) / gains), finite


def _layout(lines: int, hidden: int) -> tuple[Ints, Ints]:
    """The size of each tile, and where each weight lies in a network's memory."""
    whole = max(hidden - 2, 0) // _TILE
    tiles = np.array([_TILE] * whole + [hidden - whole * _TILE], dtype=np.int64)
    size, first = np.repeat(tiles, tiles), np.repeat(np.cumsum(tiles) - tiles, tiles)
    line = np.arange(lines)[:, np.newaxis] - _LEVEL
    return tiles, _HEADER + first * (1 + lines) + line * size + np.arange(hidden) - first


@kernel
def _take_steps(
    rows: NDArray[Any], memory: NDArray[Any], tiles: Ints, first: int, stop: int
) -> None:
    """Step s learns from row s - 1, reads row s and writes copy s % 2. Rows wrap around."""
    _steps(rows, memory, tiles, first, stop)  # pyright: ignore[reportCallIssue]


@intrinsic
def _steps(typing: Any, rows: Any, memory: Any, tiles: Any, first: Any, stop: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, (count, groups, columns, _) = unpack(context, builder, rows, arguments[0])
        copies, (_, _, size, _) = unpack(context, builder, memory, arguments[1])
        sizes, (tile_count,) = unpack(context, builder, tiles, arguments[2])
        begin, end = (Value(builder, argument) for argument in arguments[3:])
        shape = _Shape(sizes, tile_count, columns - 1)
        position = Variable((begin + count - 1) % count)

        with loop(begin, end) as step:
            before = position.get()
            now = (before + 1).where("<", count, before + 1, 0)
            position.set(now)
            old, new = (copies + (step + turn) % 2 * groups * size for turn in (1, 0))
            last_rows, next_rows = (table + row * groups * columns for row in (before, now))
            reading, writing = Variable(old), Variable(new)
            with loop(0, groups) as group:
                at = group * columns
                _learn(shape, reading, writing, last_rows + at, next_rows + at)
            writing.set(new)
            with loop(0, groups) as group:
                target = next_rows[group * columns + shape.inputs]
                _respond(shape, writing, target, np.finfo(rows.dtype.name))

    return types.void(rows, memory, tiles, types.int64, types.int64), emit


class _Shape(NamedTuple):
    tile_sizes: Pointer
    tiles: Value
    inputs: Value

    def each_tile(self, emit: Callable[..., None], *cursors: Variable[Pointer]) -> None:
        """Run `emit(size, *tile)` on each tile, moving the cursors from one network to the next."""

        def visit(size: int) -> None:
            emit(size, *(cursor.get() for cursor in cursors))
            for cursor in cursors:
                cursor.set(cursor.get() + (self.inputs + (1 + INPUTS)) * size)

        for cursor in cursors:
            cursor.set(cursor.get() + _HEADER)
        with loop(0, self.tiles) as tile:
            switch(self.tile_sizes[tile], _TILE_SIZES, visit)


def _line(tile: Pointer, size: int, line: Value | int) -> Pointer:
    return tile + (line - _LEVEL) * size


def _learn(
    shape: _Shape,
    reading: Variable[Pointer],
    writing: Variable[Pointer],
    last_row: Pointer,
    row: Pointer,
) -> None:
    """Move every weight, and leave each unit's sum over the new row in place of its level."""
    header = reading.get()
    momentum, error = header[_MOMENTUM], header[_ERROR]
    hidden_error = error * _GAIN

    def move(old: Pointer, new: Pointer, at: int, push: Value, by: Value | None = None) -> Value:
        weight = old[at]
        pushed = weight + push if by is None else push.times_plus(by, weight)
        new[at] = moved = (weight - new[at]).times_plus(momentum, pushed)
        return moved

    def tile(size: int, old: Pointer, new: Pointer) -> None:
        def copies(line: Value | int) -> tuple[Pointer, Pointer]:
            return _line(old, size, line), _line(new, size, line)

        deltas, sums = [], []
        for unit in range(size):
            level, weight = old[unit], _line(old, size, OUTPUT)[unit]
            move(*copies(OUTPUT), unit, error, level)
            deltas.append((-level).times_plus(level, level) * weight * hidden_error)
            sums.append(Variable(move(*copies(BIAS), unit, deltas[unit])))
        with loop(0, shape.inputs) as column:
            last_x, x = last_row[column], row[column]
            for unit in range(size):
                weight = move(*copies(column + INPUTS), unit, deltas[unit], last_x)
                sums[unit].set(weight.times_plus(x, sums[unit].get()))
        for unit in range(size):
            new[unit] = sums[unit].get()

    move(header, writing.get(), _OUTPUT_BIAS, error)
    shape.each_tile(tile, reading, writing)


def _respond(shape: _Shape, cursor: Variable[Pointer], target: Value, number: np.finfo) -> None:
    """Turn the sums into levels, and find the row's error times the learning rate."""
    header = cursor.get()
    excess = Variable(header[_OUTPUT_BIAS] - target)

    def tile(size: int, units: Pointer) -> None:
        for unit in range(size):
            units[unit] = level = _logistic(units[unit], number)
            excess.set(level.times_plus(_line(units, size, OUTPUT)[unit], excess.get()))

    shape.each_tile(tile, cursor)
    header[_ERROR] = excess.get() * -header[_RATE]


def _logistic(power: Value, number: np.finfo) -> Value:
    """1 / (1 + 2^power), with the fraction for 2^power folded into the one division."""
    power = power.where(">", -_SATURATED, power, -_SATURATED)
    # Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
    rounder = 1.5 * 2.0**number.nmant + number.maxexp - 1
    rounded = power + rounder
    fraction = power - (rounded - rounder)
    even = fraction.times_plus(fraction, _B)
    above, below = fraction.times_plus(_A, even), fraction.times_plus(-_A, even)
    level = below / rounded.bits_shifted_left(number.nmant).times_plus(above, below)
    return power.where("<", _SATURATED, level, 0.0)
