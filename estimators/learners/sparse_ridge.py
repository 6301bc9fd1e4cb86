"""Sparse ridge regression. The caller scales each column so that its prior is standard normal."""

from typing import Any, cast

from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from ..folds import Floats

TOLERANCE, MOST_STEPS = 1e-3, 100


def ridge(design: csr_array, y: Floats, precisions: Floats, start: Floats | None = None) -> Floats:
    """The coefficients, by conjugate gradients, which never form the square matrix."""
    across = design.T
    diagonal = 1 + across.power(2) @ precisions
    shape, operator = (len(diagonal), len(diagonal)), cast(Any, LinearOperator)
    gram = operator(shape, lambda b: b + across @ (precisions * (design @ b)), dtype=float)
    scaling = operator(shape, lambda b: b / diagonal, dtype=float)
    sums = across @ (precisions * y)
    return cg(gram, sums, start, rtol=TOLERANCE, maxiter=MOST_STEPS, M=scaling)[0]
