"""Least squares on all features, as Weka's LinearRegression without feature selection."""

import numpy as np

from ..encode import encode
from ..folds import CATEGORY, Floats, Folds, Ints
from ..kernels.moments import linear_predictions, moments, ratio
from ..spec import Learner, Settings, without_settings
from .one_fold import weighted_sums

# On standardised features. It gives collinear or too many features one definite answer.
RIDGE = 1e-8
WIDE = 200  # a fold with more columns, once encoded, is solved by itself
BATCH_VALUES = 6_000_000  # the most numbers in the tables that are encoded at once


@without_settings
def predict(folds: Folds) -> Floats:
    widest = max(_encoded_widths(*table).sum() for table in zip(folds.x, folds.kind, strict=True))
    size = 1 if widest > WIDE else max(BATCH_VALUES // (len(folds.y) * (widest + 1)), 1)
    parts = []
    for start in range(0, folds.size, size):
        part = folds if size >= folds.size else folds.take(range(folds.size)[start : start + size])
        parts.append(_one_fold(part) if widest > WIDE else _all_folds(encode(part)))
    return np.concatenate(parts)


def _encoded_widths(x: Floats, kind: Ints) -> Ints:
    """How many columns `encode` makes of each."""
    widths = np.ones(x.shape[1], dtype=np.int64)
    for column in np.flatnonzero(kind[: x.shape[1]] == CATEGORY):
        widths[column] = np.isfinite(np.unique(x[:, column])).sum()
    return widths


def _all_folds(folds: Folds) -> Floats:
    means, squares, products = moments(folds, pairs=True)
    freedom = np.diff(folds.train_start)[:, np.newaxis] - 1.0
    scales = np.sqrt(ratio(freedom, squares[:, :-1]))  # 0 drops a constant feature
    slopes, widths = np.zeros_like(scales), folds.width[folds.table]
    # Solved at each fold's own width: a batch's unused columns would change the last bits.
    for width in np.unique(widths):
        alike = widths == width
        slopes[alike, :width] = _slopes(products[alike, :width], scales[alike, :width])
    return linear_predictions(folds, means, slopes)


def _slopes(products: Floats, scales: Floats) -> Floats:
    """From each fold's `products[features, entries]`, whose last entry is the effort."""
    width, scale = scales.shape[1], scales[:, :, np.newaxis]
    normal = products[:, :, :width] * scale * scale.transpose(0, 2, 1)
    solved = np.linalg.solve(normal + RIDGE * np.eye(width), products[:, :, -1:] * scale)
    return (solved * scale)[:, :, 0]


def _one_fold(fold: Folds) -> Floats:
    """The same model, with no indicator made for the category that has the most levels.

    A level's coefficient only moves its rows' mean. So the other slopes come from the rows about
    their level's mean, and from those means with the little weight that the ridge leaves them.
    """
    table = fold.table[0]
    x, rows = fold.features(0), fold.train
    widths = _encoded_widths(x[rows], fold.kind[table])
    if widths.sum() <= WIDE:
        return _all_folds(encode(fold))
    codes = np.full(len(x), np.inf)  # where no indicator is set
    if widths.max() > 1:
        codes = np.nan_to_num(x[:, widths.argmax()], nan=np.inf, posinf=np.inf)
        x = x.copy()
        x[:, widths.argmax()] = np.nan
    rows = rows[np.argsort(codes[rows], kind="stable")]
    levels, starts, counts = np.unique(codes[rows], return_index=True, return_counts=True)
    x = encode(Folds.of(x, fold.y, [fold.train], [fold.test], fold.kind[table, : x.shape[1]])).x[0]
    origin = np.append(x[rows[0]], fold.y[rows[0]])  # less which a constant column is exactly 0
    data = np.column_stack([x[rows], fold.y[rows]])
    data -= origin
    scales = np.sqrt(ratio(np.array(1 - 1 / len(rows)), data[:, :-1].var(axis=0)))

    means = np.add.reduceat(data, starts) / counts[:, np.newaxis]
    data -= np.repeat(means, counts, axis=0)
    penalties = RIDGE * counts * (1 - counts / len(rows)) / max(len(rows) - 1, 1)
    unfitted = np.where(np.isinf(levels), 1, penalties / (counts + penalties))
    weights = counts * unfitted
    centre = np.average(means, axis=0, weights=weights)
    means -= centre
    products = data.T @ data + (means.T * weights) @ means
    (slopes,) = _slopes(products[np.newaxis, :-1], scales[np.newaxis])
    effects = (1 - unfitted) * (means[:, -1] - weighted_sums(means[:, :-1], slopes))

    centre += origin
    level = np.minimum(np.searchsorted(levels, codes[fold.test]), len(levels) - 1)
    own_effects = np.where(levels[level] == codes[fold.test], effects[level], 0)
    return centre[-1] + weighted_sums(x[fold.test] - centre[:-1], slopes) + own_effects


def _cost(rows: int, columns: int, settings: Settings) -> float:
    """Columns past `WIDE` are taken to be the levels of one category."""
    return 3e-6 + 2e-10 * (rows + columns) * (min(columns, WIDE) + 8) ** 2


LEARNER = Learner(
    summary="Least squares on all features, with an intercept.",
    revision=2,
    cost=_cost,
    predict=predict,
    takes_raw=True,
)
