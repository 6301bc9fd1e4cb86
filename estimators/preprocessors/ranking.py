"""What the filters that rank features share."""

import numpy as np

from ..folds import Floats, Folds
from ..spec import Parameter
from .tables import selected

KEEP = {
    "keep": Parameter(
        int, None, "How many features to keep; by default round(log2 N) + 1 of N.", low=1
    )
}


def best(folds: Folds, scores: Floats, keep: int | None) -> Folds:
    """Keep each fold's columns with the highest `scores[fold]`; a tie goes to the first."""
    used = np.arange(folds.x.shape[2]) < folds.width[folds.table, np.newaxis]
    widths = np.maximum(used.sum(axis=1, keepdims=True), 1)
    order = np.argsort(np.where(used, -scores.round(12), np.inf), axis=1, kind="stable")
    ranks = np.argsort(order, axis=1)
    return selected(folds, used & (ranks < (keep or np.round(np.log2(widths)) + 1)))
