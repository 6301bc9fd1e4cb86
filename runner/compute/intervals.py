"""Conformal intervals on a ratio scale, from a method's errors on projects that it had not seen."""

import math

import numpy as np

from ...estimators.folds import Floats


def projects_needed(level: float, misses: int = 1) -> int:
    """How many errors it takes for an interval to rest on the `misses`-th worst of them."""
    return max(math.ceil((misses - 1e-9) / (1 - level)) - 1, 2)


def intervals(actual: Floats, held_out: Floats, estimates: Floats, level: float) -> Floats:
    """[2, estimates]: low and high, or NaN if there are too few errors to go by.

    `held_out` are predictions of `actual`. Each estimate is widened by the ratio that a share
    `level` of them stayed within.
    """
    if len(actual) < projects_needed(level):
        return np.full((2, len(estimates)), np.nan)
    # An estimate of zero or less has no ratio; it stands for the smallest effort.
    past, new = (np.where(values > 0, values, actual.min()) for values in (held_out, estimates))
    ratios = np.sort(np.maximum(actual / past, past / actual))
    ratio = ratios[-min(math.floor((1 - level) * (len(actual) + 1) + 1e-9), len(actual))]
    return np.stack([new / ratio, new * ratio])
