"""Solves the dual of support vector regression, for a family of nearly equal training sets.

Minimise  b'Kb / 2 - y'b + epsilon sum|b|  over coefficients b with sum(b) = 0 and |b| <= c.
A point is *free* when its coefficient is strictly between 0 and either bound.

A fold starts from its family's solution, which has seen the fold's held-out efforts. Nothing of
that start survives. The search only finds out which points are free and where the others rest;
`_refit` works the numbers out afresh from that, and checks that no other answer comes close. If
one does, as with duplicate projects, the fold is solved again from zero.
"""

from typing import NamedTuple

import numpy as np

from ...folds import Floats, Ints
from ...kernels.jit import kernel
from .algebra import Factor, Gram, append, newton, remove, sensitivity, slot_of

# The rows of a state, which has a column per training point. The residual leaves out the bias,
# and is NaN for a point outside the fold. Less RISE it is the gain from raising the coefficient,
# and less FALL the loss from lowering it. `_set` keeps all four in step.
COEFFICIENT, RESIDUAL, RISE, FALL = range(4)

CLEAR = 1000  # how many times the rounding noise a gap must be, to be beyond doubt
WORST_NOISE = 1e-5  # of the effort range: a fit with more is refused, unless the tolerance allows


class Problem(NamedTuple):
    c: float
    epsilon: float
    kernel_bound: float  # no kernel value is larger in size


class Family(NamedTuple):
    """Folds in terms of a Gram's points. Each trains on all the training points but a few."""

    y: Floats
    absent: Ints  # the training points that each fold lacks, end to end
    absent_start: Ints
    test: Ints
    test_start: Ints


@kernel
def fit_family(
    gram: Gram,
    factor: Factor,
    family: Family,
    settings: Floats,
    starts: Floats,
    resume: bool,
    out: Floats,
) -> None:
    """Predict for each setting (c, epsilon, tolerance); NaN where double precision is too coarse.

    `starts` receives the family's coefficients. With `resume` it also holds good guesses at them.
    """
    y, points, folds = family.y, len(family.y), len(family.test_start) - 1
    shared, state = np.empty((4, points)), np.empty((4, points))
    support, weights = np.empty(points, np.int64), np.empty(points)
    kernel_bound = min(1.0, gram.gamma * len(gram.x))
    for setting in range(len(settings)):
        c, tolerance = settings[setting, 0], settings[setting, 2]
        problem = Problem(c, settings[setting, 1], kernel_bound)
        guess = starts[setting]
        if setting and not resume:
            for point in range(points):
                guess[point] = starts[setting - 1, point] / settings[setting - 1, 0] * c
        solved = False
        if resume or setting or folds > 1:  # else the family is its one fold, with no head start
            _reset(problem, shared, y)
            for point in range(points):
                _set(gram, problem, shared, point, min(max(guess[point], -c), c))
            if not resume and (setting == 0 or settings[setting - 1, 1] != problem.epsilon):
                _approach(gram, problem, shared, tolerance)
            solved = _active_set(gram, factor, problem, shared)

        for fold in range(folds):
            absent = family.absent[family.absent_start[fold] : family.absent_start[fold + 1]]
            count, bias, clear = 0, np.nan, False
            if solved:
                for row in range(4):
                    for point in range(points):
                        state[row, point] = shared[row, point]
                _leave_out(gram, problem, state, absent)
                if _active_set(gram, factor, problem, state):
                    count, bias, clear = _refit(gram, factor, problem, state, y, support, weights)
            if not clear:
                _reset(problem, state, y)
                _leave_out(gram, problem, state, absent)
                exact, bias = _from_zero(gram, factor, problem, state, tolerance)
                own_bias = np.nan
                if exact:
                    count, own_bias, _ = _refit(gram, factor, problem, state, y, support, weights)
                if np.isnan(own_bias):
                    count = _gather(state, support, weights)
                else:
                    bias = own_bias
            if _noise(problem, weights[:count]) > max(tolerance, WORST_NOISE):
                bias = np.nan
            for at in range(family.test_start[fold], family.test_start[fold + 1]):
                out[setting, at] = bias + _output(gram, family.test[at], support, weights, count)
        for point in range(points):
            guess[point] = (shared if solved else state)[COEFFICIENT, point]


@kernel
def _reset(problem: Problem, state: Floats, y: Floats) -> None:
    for point in range(len(y)):
        state[COEFFICIENT, point], state[RESIDUAL, point] = 0.0, y[point]
        state[RISE, point], state[FALL, point] = problem.epsilon, -problem.epsilon


@kernel
def _leave_out(gram: Gram, problem: Problem, state: Floats, absent: Ints) -> None:
    for point in absent:
        _set(gram, problem, state, point, 0.0)
        state[RESIDUAL, point] = np.nan


@kernel
def _set(gram: Gram, problem: Problem, state: Floats, point: int, value: float) -> None:
    change = value - state[COEFFICIENT, point]
    if change == 0:
        return
    slot = slot_of(gram, point)
    for at in range(state.shape[1]):
        state[RESIDUAL, at] -= change * gram.rows[slot, at]
    c, epsilon = problem.c, problem.epsilon
    state[COEFFICIENT, point] = value
    state[RISE, point] = np.inf if value == c else epsilon if value >= 0 else -epsilon
    state[FALL, point] = -np.inf if value == -c else epsilon if value > 0 else -epsilon


@kernel
def _extremes(state: Floats) -> tuple[int, float, int, float]:
    """The best points to raise and to lower, each with the bias that would put it on the tube.

    At the optimum the first bias is at most the second.
    """
    riser, low, faller, high = 0, -np.inf, 0, np.inf
    for point in range(state.shape[1]):
        residual = state[RESIDUAL, point]
        if residual - state[RISE, point] > low:
            riser, low = point, residual - state[RISE, point]
        if residual - state[FALL, point] < high:
            faller, high = point, residual - state[FALL, point]
    return riser, low, faller, high


@kernel
def _noise(problem: Problem, coefficients: Floats) -> float:
    """A generous estimate of the rounding error in a residual."""
    mass = 0.0
    for value in coefficients:
        mass += abs(value)
    return 2e-15 + 2e-16 * problem.kernel_bound * mass


@kernel
def _from_zero(
    gram: Gram, factor: Factor, problem: Problem, state: Floats, tolerance: float
) -> tuple[bool, float]:
    """Whether the optimum was found exactly, and the bias: NaN if not even within tolerance."""
    _approach(gram, problem, state, tolerance)
    exact = _active_set(gram, factor, problem, state)
    close = exact or _pair_steps(gram, problem, state, tolerance, 10_000_000)
    _, low, _, high = _extremes(state)
    return exact, (low + high) / 2 if close else np.nan


@kernel
def _approach(gram: Gram, problem: Problem, state: Floats, tolerance: float) -> None:
    """Take pair steps for about as long as the exact method would otherwise need."""
    members = free = 0
    for residual in state[RESIDUAL]:
        members += not np.isnan(residual)
    _pair_steps(gram, problem, state, tolerance, members)
    for value in state[COEFFICIENT]:
        free += 0 < abs(value) < problem.c
    _pair_steps(gram, problem, state, tolerance, free * free // 8)


@kernel
def _pair_steps(gram: Gram, problem: Problem, state: Floats, tolerance: float, steps: int) -> bool:
    """Sequential minimal optimisation: quick to get near the optimum, slow to arrive."""
    c, enough = problem.c, tolerance
    for step in range(steps):
        if step % 64 == 0:
            enough = max(tolerance, _noise(problem, state[COEFFICIENT]))
        riser, low, faller, high = _extremes(state)
        if low - high <= enough:
            return True
        slot = slot_of(gram, riser)
        best, length = 0.0, 0.0
        for point in range(state.shape[1]):
            gap = max(low - (state[RESIDUAL, point] - state[FALL, point]), 0.0)
            curvature = 1e-100 - 2 * gram.rows[slot, point]
            if gap * gap > best * curvature:
                faller, best, length = point, gap * gap / curvature, gap / curvature
        up, down = state[COEFFICIENT, riser], state[COEFFICIENT, faller]
        ceiling, floor = c if up >= 0 else 0.0, -c if down <= 0 else 0.0
        length = min(length, ceiling - up, down - floor)
        _set(gram, problem, state, riser, ceiling if length == ceiling - up else up + length)
        _set(gram, problem, state, faller, floor if length == down - floor else down - length)
    return False


@kernel
def _active_set(gram: Gram, factor: Factor, problem: Problem, state: Floats) -> bool:
    """Reach the optimum from any coefficients within bounds, unless too many points are free.

    Each round frees the point that is most out of place, then levels the free points.
    """
    c, free, side = problem.c, factor.free, factor.work[2]
    size, excess, members, largest = 0, 0.0, 0, 0.0
    for point in range(state.shape[1]):
        value = state[COEFFICIENT, point]
        excess += value
        largest = max(largest, abs(value))
        members += not np.isnan(state[RESIDUAL, point])
        if 0 < abs(value) < c and size < len(free) and append(gram, factor, size, point) > 1e-9:
            side[size] = 1.0 if value > 0 else -1.0
            size += 1
    noise = 0.0
    for turn in range(50 * members + 200):
        if turn % 32 == 0:
            noise = _noise(problem, state[COEFFICIENT])
        size, excess = _level(gram, factor, problem, state, size, excess)
        riser, low, faller, high = _extremes(state)
        if low - high <= noise and abs(excess) <= 1e-12 * largest:
            return True
        rises = excess <= 0
        if size:
            bias = state[RESIDUAL, free[0]] - side[0] * problem.epsilon
            rises = low - bias > bias - high
        point = riser if rises else faller
        value = state[COEFFICIENT, point]
        listed = False  # if so, rounding left it out of level, and the next round refines it
        for at in range(size):
            listed |= free[at] == point
        if not listed:
            if size == min(len(free), members):
                return False
            append(gram, factor, size, point)
            side[size] = 1.0 if value > 0 or (value == 0 and rises) else -1.0
            size += 1
    return False


@kernel
def _level(
    gram: Gram, factor: Factor, problem: Problem, state: Floats, size: int, excess: float
) -> tuple[int, float]:
    """Move the free points onto the tube's edges, dropping each that meets a bound on the way.

    Returns how many stay free, and what is left of the coefficients' sum.
    """
    c, free, work = problem.c, factor.free, factor.work
    move, gap, side, value = work[0], work[1], work[2], work[3]
    for at in range(size):
        gap[at] = state[RESIDUAL, free[at]] - side[at] * problem.epsilon
        value[at] = state[COEFFICIENT, free[at]]
    while size:
        newton(gram, factor, size, excess)
        length, blocked, stop = 1.0, -1, 0.0
        for at in range(size):
            bound = side[at] * c if side[at] * move[at] > 0 else 0.0
            if abs(bound - value[at]) < length * abs(move[at]):
                length, blocked, stop = abs((bound - value[at]) / move[at]), at, bound
        for at in range(size):
            value[at] = side[at] * min(max(side[at] * (value[at] + length * move[at]), 0.0), c)
            gap[at] *= 1 - length
        excess *= 1 - length
        if blocked < 0:
            break
        _set(gram, problem, state, free[blocked], stop)
        remove(factor, size, blocked)
        size -= 1
        for at in range(blocked, size):
            gap[at], side[at], value[at] = gap[at + 1], side[at + 1], value[at + 1]
    for at in range(size):
        _set(gram, problem, state, free[at], value[at])
    return size, excess


@kernel
def _gather(state: Floats, support: Ints, weights: Floats) -> int:
    """List the points with a coefficient, and count them."""
    count = 0
    for point in range(state.shape[1]):
        support[count], weights[count] = point, state[COEFFICIENT, point]
        count += state[COEFFICIENT, point] != 0
    return count


@kernel
def _output(gram: Gram, point: int, support: Ints, weights: Floats, count: int) -> float:
    """A prediction without its bias. Four sums run side by side, in a fixed order."""
    slot, rows = slot_of(gram, point), gram.rows
    a = b = c = d = 0.0
    for at in range(0, count - 3, 4):
        a += weights[at] * rows[slot, support[at]]
        b += weights[at + 1] * rows[slot, support[at + 1]]
        c += weights[at + 2] * rows[slot, support[at + 2]]
        d += weights[at + 3] * rows[slot, support[at + 3]]
    for at in range(count - count % 4, count):
        a += weights[at] * rows[slot, support[at]]
    return (a + b) + (c + d)


@kernel
def _refit(
    gram: Gram,
    factor: Factor,
    problem: Problem,
    state: Floats,
    y: Floats,
    support: Ints,
    weights: Floats,
) -> tuple[int, float, bool]:
    """Recompute an optimum from its free points and bounds alone, into `support` and `weights`.

    Returns their length; the bias, or NaN if the free points do not pin their coefficients down;
    and whether every start is sure to lead to the same free points and bounds.
    """
    c, free, work = problem.c, factor.free, factor.work
    size, last = 0, 0
    for point in range(len(y)):
        if 0 < abs(state[COEFFICIENT, point]) < c:
            size, last = size + 1, point
    if size == 1:  # the others sum to a multiple of c, so only rounding keeps it off a bound
        _set(gram, problem, state, last, c * np.rint(state[COEFFICIENT, last] / c))
    count = _gather(state, support, weights)
    places = np.empty(size, np.int64)
    size, balance = 0, 0.0
    for at in range(count):
        if abs(weights[at]) == c:
            balance += weights[at] / c
        elif size == len(free) or append(gram, factor, size, support[at]) < 1e-13:
            return count, np.nan, False
        else:
            work[2, size] = problem.epsilon if weights[at] > 0 else -problem.epsilon
            places[size], weights[at] = at, 0.0
            size += 1

    if size:
        for at in range(size):
            output = _output(gram, free[at], support, weights, count)
            work[1, at] = y[free[at]] - work[2, at] - output
        newton(gram, factor, size, balance * c)
        for at in range(size):
            weights[places[at]] = work[0, at]
    margin = CLEAR * _noise(problem, weights[:count])
    for at in range(size):
        value = weights[places[at]] * np.sign(state[COEFFICIENT, free[at]])
        if not min(value, c - value) > margin * sensitivity(factor, size, at):
            return count, np.nan, False

    # Any bias between these two would suit the points that are not free.
    _, rough_low, _, rough_high = _extremes(state)
    low, high = -np.inf, np.inf
    for point in range(len(y)):
        rise, fall = state[RISE, point], state[FALL, point]
        if not 0 < abs(state[COEFFICIENT, point]) < c:
            if state[RESIDUAL, point] - rise >= rough_low - margin:
                low = max(low, y[point] - _output(gram, point, support, weights, count) - rise)
            if state[RESIDUAL, point] - fall <= rough_high + margin:
                high = min(high, y[point] - _output(gram, point, support, weights, count) - fall)
    if size == 0:
        return count, (low + high) / 2, high - low > margin
    bias = y[free[0]] - work[2, 0] - _output(gram, free[0], support, weights, count)
    has_room = len(y) <= len(free) or 2 * size <= len(free)  # so a search from zero gets here too
    return count, bias, has_room and low == -np.inf and high == np.inf
