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
    "stack": "A weighted mean, whose weights fit the members' inner predictions best.",
}


def combine(
    name: str, predicted: ArrayLike, scores: ArrayLike | None = None
) -> tuple[Floats, Floats | None]:
    """Combine `predicted[members, projects]`; also return the members' weights, if they differ.

    `scores[members]` are the weights under `stack`, and the MAEs under `irwm`, which compares them
    exactly, so round them first. Terms are added in order of size, which keeps the members' order
    out of the last bit.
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
    errors = np.asarray(scores, dtype=np.float64)
    if name == "stack":
        return _total(values * errors[:, np.newaxis]), errors
    if errors.shape != (members,) or np.isnan(errors).any():
        raise EstimatorError(f"irwm needs an MAE for each of its {members} members.")
    rivals = errors[:, np.newaxis]
    points = (rivals > errors).sum(axis=0) + ((rivals == errors).sum(axis=0) + 1) / 2
    return _total(values * points[:, np.newaxis]) / points.sum(), points / points.sum()


def stacking_weights(predicted: Floats, actual: Floats) -> Floats:
    """The non-negative weights that sum to one and give the least squared error."""
    from scipy.optimize import nnls

    # With such weights the error is a weighted sum of the members' errors. One more equation asks
    # for a sum of one; the solution then differs from the exact one only by a factor.
    errors = (predicted - actual) / actual.mean()
    scale = np.maximum(np.abs(errors).max(axis=1), 1)  # a wild member must not swamp the others
    system = np.vstack([errors.T, np.ones(len(errors))]) / scale
    weights = nnls(system, np.append(np.zeros(len(actual)), 1))[0] / scale
    return weights / weights.sum()


def _total(terms: Floats) -> Floats:
    # Unlike sum, cumsum adds in the same order however many projects there are.
    return np.sort(terms, axis=0).cumsum(axis=0)[-1]
