"""Efforts as steps on a scale, as story points are: only their order and their shares count."""

from typing import NamedTuple

import numpy as np

from ...folds import Floats

# A few fixed values: this many hold nearly all rows, and the average value is used several times.
FEW_VALUES, NEARLY_ALL = 12, 0.95
ROWS_PER_VALUE, LEAST_ROWS = 4, 24
# How far past a boundary a score must lie for the answer to leave the median, in spreads of the
# noise. Steps widen upwards, so a wrong step up costs more than a wrong step down.
MARGIN_DOWN, MARGIN_UP = 0.05, 0.2


def has_few_values(y: Floats) -> bool:
    counts = _descending_counts(y)
    repeated = len(y) >= max(ROWS_PER_VALUE * len(counts), LEAST_ROWS)
    return repeated and counts[:FEW_VALUES].sum() >= NEARLY_ALL * len(y)


def may_have_few_values(y: Floats) -> bool:
    """False only if `has_few_values` is false of every subset of these rows."""
    return bool(_descending_counts(y)[: LEAST_ROWS // ROWS_PER_VALUE].sum() >= LEAST_ROWS)


def _descending_counts(y: Floats) -> np.ndarray:
    return np.sort(np.unique(y, return_counts=True)[1])[::-1]


class Scale(NamedTuple):
    """A standard normal variable, cut into one stretch for each value in proportion to its use."""

    values: Floats
    cuts: Floats  # between neighbouring values
    scores: Floats  # for each training row, the mean of its value's stretch

    @classmethod
    def of(cls, y: Floats) -> "Scale":
        from scipy.special import ndtri

        values, step, counts = np.unique(y, return_inverse=True, return_counts=True)
        cuts = ndtri(np.cumsum(counts[:-1]) / len(y))
        density = np.pad(np.exp(-(cuts**2) / 2) / np.sqrt(2 * np.pi), 1)
        return cls(values, cuts, (-np.diff(density) * len(y) / counts)[step])

    def value(self, scores: Floats, noise: float) -> Floats:
        """The value whose stretch holds each score: the median, and so best for absolute error."""
        cuts = self.cuts + noise * np.where(self.cuts < 0, -MARGIN_DOWN, MARGIN_UP)
        return self.values[np.searchsorted(cuts, scores)]
