"""The Box-Cox transform, and how far errors are from normal."""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.special import kolmogorov, ndtr

from .arrays import Floats
from .grouping import unit

GOLDEN = (math.sqrt(5) - 1) / 2

# Above 0.1, Lilliefors' p-value is a polynomial in Stephens' modified statistic, up to each limit.
UPPER_TAIL = {
    0.302: [1.0],
    0.5: [2.76773, -19.828315, 80.709644, -138.55152, 81.218052],
    0.9: [-4.901232, 40.662806, -97.490286, 94.029866, -32.355711],
    1.31: [6.198765, -19.558097, 23.186922, -12.234627, 2.423045],
}


def fit_box_cox(errors: Floats) -> tuple[float, float]:
    """The likeliest exponent within [-2, 2] for all the errors, and the shift for zeros.

    Selection calls this in every fold, and SciPy's `boxcox_normmax` takes over 20 times as long.
    """
    if errors.min() == errors.max():
        return 1.0, 0.0
    shift = 0.0 if errors.min() > 0 else float(errors[errors > 0].min() / 2)
    logs = np.log(np.sort(errors, axis=None) + shift)
    logs -= logs.mean()
    from_lowest, from_highest = logs - logs[0], logs - logs[-1]

    def log_variance(exponent: float) -> float:
        """Of the transformed errors at a geometric mean of 1; the likeliest exponent has least."""
        reach, end = (from_highest, logs[-1]) if exponent > 0 else (from_lowest, logs[0])
        values = np.expm1(exponent * reach)
        values -= values.sum() / len(values)
        squares = max(np.square(values, out=values).sum(), 1e-300)
        return math.log(squares / exponent**2) + 2 * exponent * end

    low, high = -2.0, 2.0
    left, right = high - GOLDEN * 4, low + GOLDEN * 4
    at_left, at_right = log_variance(left), log_variance(right)
    while high - low > 2e-7:
        if at_left < at_right:
            high, right, at_right = right, left, at_left
            left = high - GOLDEN * (high - low)
            at_left = log_variance(left)
        else:
            low, left, at_left = left, right, at_right
            right = low + GOLDEN * (high - low)
            at_right = log_variance(right)
    return round((low + high) / 2, 6) + 0.0, shift


def box_cox_shape(errors: Floats, exponent: float, shift: float) -> Floats:
    """The transformed errors up to a change of unit and origin, chosen so that no digit is lost."""
    if errors.min() == errors.max():
        return errors
    logs = np.log(errors + shift)
    if exponent == 0:
        return logs
    logs *= exponent
    return np.expm1(logs - logs.max()) / exponent


def normal_distance(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's Kolmogorov-Smirnov distance and its two p-values; NaN for a constant row."""
    n = rows.shape[1]
    ordered = np.sort(rows / unit(rows, axis=1), axis=1)
    varies = ordered[:, 0] < ordered[:, -1]
    ordered -= ordered.mean(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        ordered /= np.sqrt(np.square(ordered).sum(axis=1, keepdims=True) / (n - 1))
    gaps = ndtr(ordered) - np.arange(n) / n
    distance = np.where(varies, np.maximum(gaps.max(axis=1), 1 / n - gaps.min(axis=1)), np.nan)
    return distance, kolmogorov(math.sqrt(n) * distance), _lilliefors(distance, n)


def _lilliefors(distance: Floats, n: int) -> Floats:
    """Dallal and Wilkinson's approximation, as in R's nortest."""
    if n < 5:
        return np.full_like(distance, np.nan)
    size = min(n, 100)
    d = distance * (n / size) ** 0.49 * math.sqrt(size + 2.78019)
    constant = 0.974598 / math.sqrt(size) + 1.67997 / size - 0.122119
    p = np.exp(-7.01256 * d * d + 2.99587 * d + constant)
    modified = (math.sqrt(n) - 0.01 + 0.85 / math.sqrt(n)) * distance
    upper = np.select(
        [modified <= limit for limit in UPPER_TAIL],
        [polyval(modified, terms) for terms in UPPER_TAIL.values()],
    )
    return np.where(p > 0.1, upper, p)
