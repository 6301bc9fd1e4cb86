"""Least squares on all features, as Weka's LinearRegression without feature selection."""

import numpy as np

from ..folds import Floats, Folds
from ..kernels.moments import linear_predictions, moments, ratio
from ..spec import Learner, without_settings

# On standardised features. It gives collinear or too many features one definite answer.
RIDGE = 1e-8


@without_settings
def predict(folds: Folds) -> Floats:
    means, squares, products = moments(folds, pairs=True)
    freedom = np.diff(folds.train_start)[:, np.newaxis] - 1.0
    scales = np.sqrt(ratio(freedom, squares[:, :-1]))  # 0 drops a constant feature
    slopes, widths = np.zeros_like(scales), folds.width[folds.table]
    # Solved at each fold's own width: a batch's unused columns would change the last bits.
    for width in np.unique(widths):
        alike = widths == width
        scale = scales[alike, :width, np.newaxis]
        normal = products[alike, :width, :width] * scale * scale.transpose(0, 2, 1)
        target = products[alike, :width, -1:] * scale
        solved = np.linalg.solve(normal + RIDGE * np.eye(width), target)
        slopes[alike, :width] = (solved * scale)[:, :, 0]
    return linear_predictions(folds, means, slopes)


LEARNER = Learner(
    summary="Least squares on all features, with an intercept.",
    revision=1,
    cost=lambda rows, columns, settings: 3e-6 + 2e-10 * (rows + columns) * (columns + 8) ** 2,
    predict=predict,
)
