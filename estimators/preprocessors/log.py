"""The natural logarithm of each feature, with 0 kept as 0 and below the other values."""

from collections.abc import Callable

import numpy as np

from ..folds import INDICATOR, Floats, Folds
from ..spec import ColumnError, Preprocessor, Settings
from .tables import copied, distinct

# Taking ln 0 as 0 makes a 1 look like a 0. That is harmless in a size, where a 1 is a rarity.
RARE_ONES = 0.1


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
    is_zero, is_small = folds.x == 0, (folds.x > 0) & (folds.x <= 1)
    at_risk = is_zero.any(axis=1) & is_small.any(axis=1) & (folds.kind != INDICATOR)
    if not at_risk.any():
        return logged(folds, lambda x: np.log(np.where(x == 0, 1.0, x)))
    columns = np.flatnonzero(at_risk.any(axis=0))
    rules = np.zeros((folds.size, 3, folds.x.shape[2]))
    rules[:, 2] = 1
    for fold, table in enumerate(folds.table):
        rules[fold][:, columns] = _rule(folds.x[table][np.ix_(folds.train_rows(fold), columns)])
    first, group = distinct(folds, rules)
    shifted, floor, zero = rules[first, :, np.newaxis].transpose(1, 0, 2, 3)

    def logarithm(x: Floats) -> Floats:
        plain = np.log(np.where(x == 0, zero, np.maximum(x, floor)))
        return np.where(shifted, np.log2(1 + x), plain)

    return logged(copied(folds, first, group), logarithm)


def _rule(x: Floats) -> Floats:
    """For each column: whether to take log2(1 + x); if not, its least value and what 0 counts as.

    The last two keep a test value in order where it is below all positive training values.
    """
    has_zero, least = (x == 0).any(axis=0), x.min(axis=0, where=x > 0, initial=1)
    many_ones = (x == 1).sum(axis=0) > RARE_ONES * (x > 0).sum(axis=0)
    return np.array([has_zero & ((least < 1) | many_ones), has_zero, least])


PREPROCESSOR = Preprocessor(
    summary="The natural logarithm of each feature; 0 stays 0, and a yes/no column as it is.",
    revision=2,
    cost=lambda rows, columns, settings: 1e-10 * rows * columns,
    transform=transform,
)
