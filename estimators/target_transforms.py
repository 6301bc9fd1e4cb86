"""Fitting a learner to transformed effort, and turning its predictions back."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from .folds import Floats, Folds
from .learners.one_fold import from_log

BOX_COX_REACH = 1000.0  # its inverse has a pole, so it stops this far above the training efforts


class Transform(NamedTuple):
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]


def _box_cox(effort: Floats) -> Transform:
    from scipy.optimize import fminbound
    from scipy.special import boxcox, inv_boxcox

    logs = np.log(effort) - np.log(effort).mean()  # on this scale the likelihood is the variance

    def variance(power: float) -> float:
        return float(np.var(boxcox(np.exp(logs), power)))

    power = 1.0
    if np.ptp(effort) > 0:
        power = cast(float, fminbound(variance, -2, 2, xtol=1e-9))
    ends = boxcox([effort.min() / BOX_COX_REACH, effort.max() * BOX_COX_REACH], power)
    return Transform(lambda y: boxcox(y, power), lambda z: inv_boxcox(np.clip(z, *ends), power))


# Each is fixed, or is fitted to a fold's training efforts.
TARGET_TRANSFORMS: dict[str, Transform | Callable[[Floats], Transform]] = {
    "log": Transform(np.log, from_log),
    "sqrt": Transform(np.sqrt, lambda z: np.maximum(z, 0) ** 2),
    "boxcox": _box_cox,
}


def on_transformed_effort(
    name: str,
    folds: Folds,
    predict: Callable[[Folds, Transform], Floats],
    needs_positive_effort: bool = False,
) -> Floats:
    """What `predict` makes of the folds with their efforts transformed, on the original scale."""
    chosen = TARGET_TRANSFORMS[name]

    def through(part: Folds, transform: Transform) -> Floats:
        return transform.inverse(predict(part._replace(y=transform.forward(part.y)), transform))

    if isinstance(chosen, Transform) and not (
        needs_positive_effort and chosen.forward(folds.y).min() <= 0
    ):
        return through(folds, chosen)
    parts = []
    for fold in range(folds.size):
        effort = folds.y[folds.train_rows(fold)]
        transform = chosen if isinstance(chosen, Transform) else chosen(effort)
        least = transform.forward(effort).min()
        if needs_positive_effort and least <= 0:
            transform = _shifted(transform, 1 - least)
        # No learner reads a test row's effort, but one outside the domain could make it warn.
        part = folds.take([fold])._replace(y=np.maximum(folds.y, effort.min()))
        parts.append(through(part, transform))
    return np.concatenate(parts, axis=1)


def _shifted(transform: Transform, by: float) -> Transform:
    return Transform(lambda y: transform.forward(y) + by, lambda z: transform.inverse(z - by))
