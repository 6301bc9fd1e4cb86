"""Bins of equal width, as Weka's Discretize."""

import numpy as np

from ..folds import Folds
from ..kernels.columns import extremes
from ..spec import Preprocessor, Settings
from .bins import BINS, binned


def transform(folds: Folds, settings: Settings) -> Folds:
    limits, bins = extremes(folds), settings["bins"]
    low, high = limits[:, :1], limits[:, 1:]
    # Values do fall on cuts, so this order of operations is part of the definition.
    cuts = low + (high - low) / bins * np.arange(1, bins)[:, np.newaxis]
    return binned(folds, np.where(high > low, cuts, np.inf))


PREPROCESSOR = Preprocessor(
    summary="Each feature's bin number, among bins of equal width.",
    revision=1,
    parameters=BINS,
    cost=lambda rows, columns, settings: 2e-9 * rows * columns,
    transform=transform,
)
