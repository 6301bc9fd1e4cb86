"""Latent semantic analysis, by which words that occur together stand in for each other."""

import numpy as np
from scipy.sparse import csr_array

from ..folds import Floats

TOPICS = 60
MOST_ROWS = 2000  # evenly spaced training rows, which are enough to find that many topics
FAINT = 0.05  # a row that touches the topics less than this is not blown up to their length


def topics(weights: csr_array, count: int) -> Floats:
    """[rows, topics], each row of length about 1. Fitted on the first `count` rows."""
    sample = weights[np.arange(0, count, 1 + count // MOST_ROWS)]
    across = csr_array(sample.T)
    # Subspace iteration from a fixed start, among the sampled rows, which are fewer than the terms.
    basis = np.random.RandomState(0).normal(size=(len(sample.indptr) - 1, TOPICS + 10))
    for _ in range(2):
        basis = np.linalg.qr(sample @ (across @ basis))[0]
    loadings = across @ basis
    strengths, axes = np.linalg.eigh(loadings.T @ loadings)
    # The strongest direction is only what all texts have in common.
    kept = np.flatnonzero(strengths > 1e-6)[-TOPICS - 1 : -1]
    scores = weights @ (loadings @ (axes[:, kept] / np.sqrt(strengths[kept])))
    return scores / (np.linalg.norm(scores, axis=1, keepdims=True) + FAINT)
