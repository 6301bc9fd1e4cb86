"""Simple linear regression, as Weka's: a line on the one feature that fits best."""

from ..folds import Floats, Folds
from ..kernels.columns import TIE
from ..kernels.moments import linear_predictions, moments, ratio
from ..spec import Learner, without_settings


@without_settings
def predict(folds: Folds) -> Floats:
    means, squares, products = moments(folds, pairs=False)
    slopes = ratio(products[:, 0, :-1], squares[:, :-1])
    explained = slopes * products[:, 0, :-1]
    best = explained >= explained.max(axis=1, keepdims=True, initial=0) * (1 - TIE)
    first_best = best & (best.cumsum(axis=1) == 1)
    return linear_predictions(folds, means, slopes * first_best)


LEARNER = Learner(
    summary="A least-squares line on the single feature that fits best.",
    revision=1,
    cost=lambda rows, columns, settings: 3e-9 * rows * (columns + 1),
    predict=predict,
)
