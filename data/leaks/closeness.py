"""Columns that follow effort more closely than anything known before the work does.

No formula has to hold exactly. Errors are standard deviations of log effort, so 0.15 is about 15%.
Every verdict uses an upper confidence bound, so a short history is given the benefit of the doubt.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..names import suggests
from ..spelling import quote
from .evidence import Floats, correlations, median, spread

# The closest estimates in the catalogue, kitchenham's, have an error of 0.3.
LIMIT = 0.15
_LIMIT_FOR_SIZES = 0.08
_LIMIT_FOR_PLANS = 0.06
_LIMIT_FOR_SEVERAL = 0.1
_SHARE_OF_SPREAD = 0.25  # where efforts hardly differ, anything is close to them
_FEWEST_ROWS = 8
_MOST_PARTS = 9
_MOST_PAIRS = 5000


def too_close(names: Sequence[str], x: Floats, effort: Floats, target: str) -> dict[int, str]:
    """The columns of `x` that follow effort too closely, alone or with others, and how."""
    with np.errstate(all="ignore"):
        y, logs = np.log(effort), np.log(np.where(x > 0, x, math.nan))
        found = {
            i: f"follows {quote(target)} to within {_percent(error)}"
            for i, error in _single_columns(names, x, logs, y)
        }
        # Where a column is close by itself, so is its product with nearly anything.
        rest = [i for i in range(len(names)) if i not in found]
        for rate, size, error in _products(names, logs, y, rest):
            how = f"with {quote(names[size])}, follows {quote(target)}"
            found.setdefault(rate, f"{how} to within {_percent(error)}")
        parts, error = _parts(names, x, effort)
        why = f"one of {len(parts)} columns whose sum follows {quote(target)} to within "
        return found | dict.fromkeys(parts, why + _percent(error))


def _percent(error: float) -> str:
    return f"{max(error, 0.01):.0%}"


def _error(misses: Floats) -> Floats:
    """Each column's standard deviation, from the nearest nine tenths of its known values."""
    known = np.isfinite(misses).sum(axis=0)
    used = known - known // 10
    squares = np.sort(np.where(np.isfinite(misses), misses**2, math.inf), axis=0)
    total = np.where(np.arange(len(misses))[:, None] < used, squares, 0).sum(axis=0)
    # Of a normal sample, the nearest nine tenths have 0.62 of the variance.
    return np.sqrt(total / used / (1 - 3.8 * (known // 10) / known))


def _is_close(
    error: Floats, rows: NDArray, limit: float, y_spread: float, tried: int = 1
) -> NDArray:
    """Whether an error lies below the limit by more than chance explains, among so many tried."""
    z = 1.3 + math.sqrt(2 * math.log(tried)) / 2
    bound = error * np.exp(z / np.sqrt(np.maximum(2 * (rows - 4), 1)))
    return (rows >= _FEWEST_ROWS) & (bound < min(limit, _SHARE_OF_SPREAD * y_spread))


def _line_error(x: Floats, y: Floats) -> float:
    """The error of the straight line that gives y from x, refitted without its worst misses."""
    near = known = np.isfinite(x + y)
    miss = np.full(len(y), math.nan)
    for _ in range(3):
        if near.sum() < 3:
            break
        centred = x - x[near].mean()
        slope = centred[near] @ y[near] / (centred[near] @ centred[near])
        miss = y - y[near].mean() - slope * centred
        near = known & (np.abs(miss) <= 4 * median(np.abs(miss)))
    return float(_error(miss[:, None])[0] * math.sqrt(known.sum() / max(known.sum() - 2, 1)))


def _curve_error(values: Floats, y: Floats) -> float:
    """The error of the best curve from a column to log effort: a power, exponential or line."""
    logs = np.log(np.where(values > 0, values, math.nan))
    errors = [_line_error(values, y)]
    if np.isfinite(logs).sum() >= 0.8 * np.isfinite(values).sum():
        errors.append(_line_error(logs, y))
    known = np.isfinite(values + y)
    if known.sum() > 2:  # a fee and a price per hour, fitted for relative errors
        design = np.column_stack([np.exp(-y), values * np.exp(-y)])[known]
        if np.isfinite(design).all():
            fit = design @ np.linalg.lstsq(design, np.ones(len(design)))[0]
            errors.append(_line_error(np.log(np.maximum(fit, 0.01)) + y[known], y[known]))
    # Noise of a fixed amount looks large only in the smallest projects. The 1.3 makes up for how
    # much of an honest column's error, which grows with effort, lies in the tenth that is ignored.
    errors.append(1.3 * _line_error(values, np.exp(y)) * spread(y) / np.float64(spread(np.exp(y))))
    return float(np.fmin.reduce(errors))


def error_limit(name: str) -> float:
    if suggests(name, "planned"):
        return _LIMIT_FOR_PLANS
    return _LIMIT_FOR_SIZES if suggests(name, "size") else LIMIT


def _single_columns(
    names: Sequence[str], x: Floats, logs: Floats, y: Floats
) -> Iterator[tuple[int, float]]:
    # A zero is often a blank: no cost was booked.
    x = np.where((x == 0) & ~(x < 0).any(axis=0), math.nan, x)
    agreement = np.fmax(np.abs(correlations(logs, y)), np.abs(correlations(x, y)))
    candidates = np.flatnonzero(agreement > 0.5).tolist()
    errors = {
        i: _curve_error(x[:, i], y) for i in sorted(candidates, key=lambda i: -agreement[i])[:150]
    }
    close = []
    for i, error in errors.items():
        known = np.isfinite(x[:, i])
        if _is_close(np.array(error), known.sum(), error_limit(names[i]), spread(y[known])):
            close.append(i)
    trusted = [i for i in errors if i not in close and error_limit(names[i]) < LIMIT]
    for i in close:
        # A quote or a logarithm that was worked out from the team's estimate is as early as it.
        if not any(_curve_error(x[:, i], logs[:, j]) < errors[i] / 1.5 for j in trusted[:5]):
            yield i, errors[i]


def _products(
    names: Sequence[str], logs: Floats, y: Floats, pool: list[int]
) -> Iterator[tuple[int, int, float]]:
    """Rates too coarse for the guard's formulas, or of a size that is a little different."""
    agreement = np.nan_to_num(correlations(logs, y))
    sizes = sorted((i for i in pool if agreement[i] > 0.3), key=lambda i: -agreement[i])
    # A rating, or a factor for a kind of project, was not worked out from each project's effort.
    rates = [i for i in pool if not suggests(names[i], "planned", "size")]
    rates = [i for i in rates if len(np.unique(logs[np.isfinite(logs[:, i]), i])) > 5]
    tried = 2 * len(sizes) * len(rates)
    for size in sizes[: max(3, _MOST_PAIRS // (len(rates) + 1))]:
        rest = y - logs[:, size]
        fits = correlations(logs[:, rates], rest)
        for at in np.flatnonzero(np.abs(fits) > 0.6).tolist():
            rate = rates[at]
            misses = rest - np.sign(fits[at]) * logs[:, rate]
            error = _error((misses - median(misses))[:, None])
            rows, limit = np.isfinite(misses).sum(), min(_LIMIT_FOR_SEVERAL, spread(rest) / 2)
            is_rate = error_limit(names[size]) < LIMIT or agreement[size] > abs(agreement[rate])
            if rate != size and is_rate and _is_close(error, rows, limit, spread(y), tried)[0]:
                yield rate, size, float(error[0])


def _parts(names: Sequence[str], x: Floats, effort: Floats) -> tuple[list[int], float]:
    """Phases that leave a remainder, and the error of their sum."""
    shares = np.nan_to_num(x) / effort[:, None]
    is_part = ((shares >= 0) & (shares < 1)).mean(axis=0) >= 0.9
    agreement = correlations(np.log(np.where(x > 0, x, math.nan)), np.log(effort))
    candidates = np.flatnonzero(is_part & (agreement > 0.4) & (shares.mean(axis=0) > 0.02))
    pool = [i for i in candidates.tolist() if error_limit(names[i]) == LIMIT]
    pool = sorted(pool, key=lambda i: -agreement[i])[:_MOST_PARTS]
    if len(pool) < 2:
        return [], 0
    subsets = np.arange(1, 2 ** len(pool)) >> np.arange(len(pool))[:, None] & 1
    totals = shares[shares[:, pool].any(axis=1)][:300, pool] @ subsets
    typical = np.median(totals, axis=0)
    errors = np.nan_to_num(_error(np.log(np.maximum(totals / typical, 0.01))), nan=math.inf)
    errors[(typical < 0.3) | (typical > 1.05)] = math.inf
    counts, rows = subsets.sum(axis=0), np.array(len(totals))
    # Each further column has to earn its place, as in Schwarz's criterion.
    best = np.argmin(rows * np.log(errors + 0.005) + counts * np.log(rows))
    parts = [pool[i] for i in np.flatnonzero(subsets[:, best])]
    is_close = _is_close(errors[best], rows, LIMIT, spread(np.log(effort)), len(errors))
    return (parts if len(parts) > 1 and is_close else []), float(errors[best])
