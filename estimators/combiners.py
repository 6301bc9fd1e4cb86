"""Rules that make one estimate from those of an ensemble's members."""

import numpy as np
from numpy.typing import ArrayLike

from ..messages import suggestion
from .folds import Floats
from .spec import EstimatorError

COMBINER_REVISION = 1
COMBINERS = {
    "mean": "The mean of the members' estimates.",
    "median": "The median of the members' estimates.",
    "irwm": "Inverse ranked weighted mean: the lower a member's MAE ranks, the more it weighs.",
}


def combine(
    name: str, predicted: ArrayLike, mae: ArrayLike | None = None
) -> tuple[Floats, Floats | None]:
    """Combine `predicted[members, projects]`; also return the members' weights under `irwm`.

    Only `irwm` reads `mae[members]`. It compares them exactly, so round them first. Terms are
    added in order of size, which keeps the members' order out of the last bit.
    """
    values = np.asarray(predicted, dtype=np.float64)
    members = len(values)
    if name not in COMBINERS:
        raise EstimatorError(f'There is no combiner "{name}". {suggestion(name, COMBINERS)}')
    if values.ndim != 2 or members == 0:
        raise EstimatorError("A combiner needs one row of estimates for each member.")
    if name == "median":
        return np.median(values, axis=0), None
    if name == "mean":
        return _total(values) / members, None
    errors = np.asarray(mae, dtype=np.float64)
    if errors.shape != (members,) or np.isnan(errors).any():
        raise EstimatorError(f"irwm needs an MAE for each of its {members} members.")
    rivals = errors[:, np.newaxis]
    points = (rivals > errors).sum(axis=0) + ((rivals == errors).sum(axis=0) + 1) / 2
    return _total(values * points[:, np.newaxis]) / points.sum(), points / points.sum()


def _total(terms: Floats) -> Floats:
    # Unlike sum, cumsum adds in the same order however many projects there are.
    return np.sort(terms, axis=0).cumsum(axis=0)[-1]
