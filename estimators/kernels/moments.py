"""Means and sums of products, for the linear learners, pca and the correlation filters."""

import numpy as np

from ..folds import Floats, Folds
from .columns import training_columns
from .jit import kernel


@kernel
def dot(left: Floats, right: Floats) -> float:
    """A sum of products in four fixed lanes: faster than one chain, and the same bits each time."""
    a = b = c = d = 0.0
    for block in range(len(left) // 4):
        place = 4 * block
        a += left[place] * right[place]
        b += left[place + 1] * right[place + 1]
        c += left[place + 2] * right[place + 2]
        d += left[place + 3] * right[place + 3]
    for place in range(len(left) // 4 * 4, len(left)):
        a += left[place] * right[place]
    return (a + b) + (c + d)


@kernel
def centred_columns(folds: Folds, fold: int, means: Floats) -> Floats:
    """`training_columns` less their means, which go to `means`, the efforts' at its very end."""
    columns = training_columns(folds, fold)
    width, count = len(columns) - 1, columns.shape[1]
    for column in range(width + 1):
        # Summing offsets from the first value makes a constant column exactly 0.
        first, total = columns[column, 0], 0.0
        for place in range(count):
            total += columns[column, place] - first
        mean = first + total / count
        for place in range(count):
            columns[column, place] -= mean
        means[column if column < width else -1] = mean
    return columns


def moments(folds: Folds, pairs: bool) -> tuple[Floats, Floats, Floats]:
    """Each fold's means, sums of squares and sums of products about those means.

    Each has one entry per column and a last for the effort. The products are [folds, entries,
    entries] with `pairs`, and otherwise [folds, 1, entries], for the products with effort alone.
    """
    entries = folds.x.shape[2] + 1
    means, squares = np.zeros((2, folds.size, entries))
    products = np.zeros((folds.size, entries if pairs else 1, entries))
    _moments(folds, means, squares, products)
    return means, squares, products


@kernel
def _moments(folds: Folds, means: Floats, squares: Floats, products: Floats) -> None:
    for fold in range(len(folds.table)):
        columns = centred_columns(folds, fold, means[fold])
        width = len(columns) - 1
        for column in range(width + 1):
            entry = column if column < width else -1
            squares[fold, entry] = dot(columns[column], columns[column])
            products[fold, -1, entry] = dot(columns[column], columns[width])
            if products.shape[1] > 1 and column < width:
                products[fold, column, -1] = products[fold, -1, column]
        if products.shape[1] > 1:
            _pair_products(columns, products[fold])


@kernel
def _pair_products(columns: Floats, products: Floats) -> None:
    """Add four rows at a time to all pairs of features, which vectorises where `dot` cannot."""
    width, count = len(columns) - 1, columns.shape[1]
    rows = np.empty((4, width))
    for block in range((count + 3) // 4):
        for row in range(4):
            for column in range(width):
                place = 4 * block + row
                rows[row, column] = columns[column, place] if place < count else 0.0
        for column in range(width):
            a, b, c, d = rows[0, column], rows[1, column], rows[2, column], rows[3, column]
            for other in range(column + 1):
                products[column, other] += (a * rows[0, other] + b * rows[1, other]) + (
                    c * rows[2, other] + d * rows[3, other]
                )
    for column in range(width):
        for other in range(column):
            products[other, column] = products[column, other]


def correlations(squares: Floats, products: Floats) -> Floats:
    """Pearson's r for each of `products`; 0 beside a constant column."""
    norms = np.sqrt(squares)
    scale = norms[:, -products.shape[1] :, np.newaxis] * norms[:, np.newaxis]
    return ratio(products, scale)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, or 0 where `bottom` is 0."""
    return top / np.where(bottom == 0, np.inf, bottom)


def linear_predictions(folds: Folds, means: Floats, slopes: Floats) -> Floats:
    """Each test row on its fold's plane through `means`, with `slopes[folds, columns]`."""
    fold = np.repeat(np.arange(folds.size), np.diff(folds.test_start))
    terms = means[fold]
    terms[:, :-1] = (folds.x[folds.table[fold], folds.test] - terms[:, :-1]) * slopes[fold]
    # Unlike sum, cumsum adds from left to right, so a batch's unused columns change no bit.
    return terms.cumsum(axis=1)[:, -1]
