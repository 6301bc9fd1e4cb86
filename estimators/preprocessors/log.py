"""The natural logarithm of each feature, with 0 kept as 0."""

from collections.abc import Callable

import numpy as np

from ..folds import INDICATOR, Floats, Folds
from ..spec import ColumnError, Preprocessor, Settings


def logged(folds: Folds, logarithm: Callable[[Floats], Floats]) -> Folds:
    """Apply a logarithm to every column but the indicators."""
    if (negative := folds.x < 0).any():
        table, row, column = np.argwhere(negative)[0]
        raise ColumnError(
            int(folds.source[table, column]),
            f"holds {folds.x[table, row, column]:g}, and a negative number has no logarithm. "
            "Leave the column out, or use another preprocessor.",
        )
    is_indicator = (folds.kind == INDICATOR)[:, np.newaxis]
    return folds._replace(x=np.where(is_indicator, folds.x, logarithm(folds.x)))


def transform(folds: Folds, settings: Settings) -> Folds:
    return logged(folds, lambda x: np.log(np.where(x == 0, 1.0, x)))


PREPROCESSOR = Preprocessor(
    summary="The natural logarithm of each feature; 0 stays 0.",
    revision=1,
    cost=lambda rows, columns, settings: 1e-10 * rows * columns,
    transform=transform,
)
