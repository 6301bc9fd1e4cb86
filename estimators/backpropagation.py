"""Online back-propagation for many networks of one shape, each in its own vector lane.

Lanes never mix, so a network's bits do not depend on its neighbours. Three rearrangements of the
textbook steps leave three multiplications and one store for each weight and row:

- One pass over the weights applies the last row's update and sums the next row's inputs.
- The momentum term is the difference between the weights and the weights before them. The new
  weights overwrite the older copy, and the copies then swap roles.
- Hidden weights are stored times `GAIN`, which turns the logistic function's e into 2.

Within a network each step waits for the one before, so several groups of lanes take turns.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .jit import kernel
from .simd import Pointer, Value, Variable, array, loop

GAIN = -1 / math.log(2)
# Weka's logistic function is exactly 0 or 1 beyond 45. Diverging networks depend on that.
_SATURATED = 45 * -GAIN
# 2^f is (f² + af + b) / (f² - af + b) to within 5e-7 for |f| ≤ 1/2: a minimax fit.
_A, _B = 8.67783884, 25.03910668
# The most units that one pass keeps in registers: two each, and five to spare, of AVX2's 16.
_TILE = 5

# A group's `state` holds these, then one vector for each hidden unit.
RATE, MOMENTUM, ERROR, BIAS, _OTHER_BIAS, UNITS = range(6)
# The lines of `weights`: output weights, hidden biases, then the hidden weights input by input.
OUTPUT, HIDDEN_BIAS, INPUTS = range(3)


@kernel
def train(
    rows: NDArray[Any], weights: NDArray[Any], state: NDArray[Any], first: int, last: int
) -> None:
    """Take steps `first` to `last - 1`. Step s learns from row s - 1 and reads row s, cyclically.

    rows:    [rows, groups, inputs + 1, lanes], with the target last
    weights: [groups, INPUTS + inputs, 2, hidden, lanes]; step s writes copy s % 2
    state:   [groups, UNITS + hidden, lanes]; the output's bias has its two copies from BIAS on
    """
    _train(rows, weights, state, first, last)  # pyright: ignore[reportCallIssue]


class _Group(NamedTuple):
    """Where one group of lanes finds its numbers during one step."""

    last_row: Pointer
    row: Pointer
    current: Pointer  # the weights that the last row met
    other: Pointer  # the weights before those, until the step replaces them
    state: Pointer
    inputs: Value
    hidden: Value
    copy: Value  # which copy `other` is


@intrinsic
def _train(typing: Any, rows: Any, weights: Any, state: Any, first: Any, last: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row_data, (count, groups, columns) = array(context, builder, rows, arguments[0])
        weight_data, (_, lines, _, hidden) = array(context, builder, weights, arguments[1])
        state_data, (_, state_size) = array(context, builder, state, arguments[2])
        start, stop = (Value(builder, argument) for argument in arguments[3:])
        position = Variable((start + count - 1) % count)
        tiles = _tiles(hidden)

        with loop(start, stop) as step:
            before = position.get()
            now = (before + 1).where("<", count, before + 1, 0)
            position.set(now)
            copy = step % 2

            def group(index: Value) -> _Group:
                own = weight_data + index * lines * hidden * 2
                return _Group(
                    last_row=row_data + (before * groups + index) * columns,
                    row=row_data + (now * groups + index) * columns,
                    current=own + (hidden - copy * hidden),
                    other=own + copy * hidden,
                    state=state_data + index * state_size,
                    inputs=columns - 1,
                    hidden=hidden,
                    copy=copy,
                )

            with loop(0, groups) as index:
                for size, begin, end in tiles:
                    with loop(begin, end, size) as unit:
                        _update_and_sum(group(index), unit, size)
            with loop(0, groups) as index:
                _activate(group(index), np.finfo(rows.dtype.name))

    return types.void(rows, weights, state, types.int64, types.int64), emit


def _tiles(hidden: Value) -> list[tuple[int, Value, Value]]:
    """Share the units evenly among the fewest passes: each size, with the units that it takes."""
    passes = (hidden + (_TILE - 1)) / _TILE
    tiles, begin = [], hidden.like(0)
    for size in range(_TILE, 0, -1):
        # The units that would be left over if every remaining pass were one smaller.
        over = hidden - begin - passes * (size - 1)
        count = over.where(">", 0, over, 0)
        tiles.append((size, begin, begin + count * size))
        begin, passes = begin + count * size, passes - count
    return tiles


def _coasted(current: Value, previous: Value, momentum: Value) -> Value:
    """Where momentum alone takes a weight."""
    return (current - previous).times_plus(momentum, current)


def _update_and_sum(group: _Group, first: Value, size: int) -> None:
    """Move the weights of `size` units, and leave their sums for the new row in the state."""
    current, other, units = group.current + first, group.other + first, group.state + UNITS + first
    momentum, error = group.state[MOMENTUM], group.state[ERROR]
    line = group.hidden * 2
    deltas, sums = [], []
    for unit in range(size):
        level, weight = units[unit], current[unit]
        other[unit] = error.times_plus(level, _coasted(weight, other[unit], momentum))
        delta = (-level).times_plus(level, level) * weight * (error * GAIN)
        at = line * HIDDEN_BIAS + unit
        other[at] = bias = _coasted(current[at], other[at], momentum) + delta
        deltas.append(delta)
        sums.append(Variable(bias))
    with loop(0, group.inputs) as column:
        last_x, x = group.last_row[column], group.row[column]
        here, there = current + line * (column + INPUTS), other + line * (column + INPUTS)
        for unit, (delta, total) in enumerate(zip(deltas, sums, strict=True)):
            weight = delta.times_plus(last_x, _coasted(here[unit], there[unit], momentum))
            there[unit] = weight
            total.set(weight.times_plus(x, total.get()))
    for unit, total in enumerate(sums):
        units[unit] = total.get()


def _activate(group: _Group, number: np.finfo) -> None:
    """Turn the sums into the units' levels, and find the row's error times the learning rate."""
    state = group.state
    current, other = state + (BIAS + 1) + group.copy * -1, state + BIAS + group.copy
    other[0] = bias = _coasted(current[0], other[0], state[MOMENTUM]) + state[ERROR]
    excess = Variable(bias - group.row[group.inputs])
    with loop(0, group.hidden) as unit:
        state[unit + UNITS] = level = _logistic(state[unit + UNITS], number)
        excess.set(level.times_plus(group.other[unit], excess.get()))
    state[ERROR] = excess.get() * -state[RATE]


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
