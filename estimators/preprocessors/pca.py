"""Scores on the leading principal components, as Weka's PrincipalComponents."""

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.columns import TIE
from ..kernels.jit import kernel
from ..kernels.moments import correlations, moments
from ..spec import Parameter, Preprocessor, Settings
from .tables import with_derived


def transform(folds: Folds, settings: Settings) -> Folds:
    means, squares, products = moments(folds, pairs=True)
    matrices, varies = correlations(squares, products), squares[:, :-1] > 0
    freedom = np.diff(folds.train_start)[:, np.newaxis] - 1
    axes = np.zeros((folds.size, varies.shape[1], varies.shape[1]))
    width = np.zeros(folds.size, dtype=np.int64)
    counts = varies.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)[:, np.newaxis]
        used = np.nonzero(varies[alike[:, 0]])[1].reshape(-1, count)
        matrix = matrices[alike[:, np.newaxis], used[:, :, np.newaxis], used[:, np.newaxis]]
        vectors, width[alike[:, 0]] = _leading(matrix, settings["variance"])
        deviations = np.sqrt(squares[alike, used] / freedom[alike[:, 0]])
        axes[alike, used, :count] = vectors / deviations[:, :, np.newaxis]
    x = np.zeros((folds.size, len(folds.y), width.max()))
    _project(folds, means, axes, width, x)
    return with_derived(folds, x, width)


def _leading(matrices: Floats, share: float) -> tuple[Floats, Ints]:
    """Eigenvectors as columns, leading first, and how many cover `share` of the variance."""
    values, vectors = np.linalg.eigh(matrices)
    covered, vectors = values[:, ::-1].cumsum(axis=1), vectors[:, :, ::-1]
    # A vector's sign is arbitrary, yet steers the perceptron: make its largest loading positive.
    largest = np.abs(vectors).round(8).argmax(axis=1, keepdims=True)
    signs = np.sign(np.take_along_axis(vectors, largest, axis=1))
    return vectors * signs, (covered < covered[:, -1:] * (share - TIE)).sum(axis=1) + 1


@kernel
def _project(folds: Folds, means: Floats, axes: Floats, width: Ints, scores: Floats) -> None:
    for fold in range(len(folds.table)):
        x = folds.x[folds.table[fold]]
        for row in range(len(x)):
            for column in range(folds.width[folds.table[fold]]):
                value = x[row, column] - means[fold, column]
                for component in range(width[fold]):
                    scores[fold, row, component] += value * axes[fold, column, component]


PREPROCESSOR = Preprocessor(
    summary="Scores on the leading principal components of the standardised features.",
    revision=1,
    parameters={
        "variance": Parameter(
            float, 0.95, "The share of variance to cover.", low=0, high=1, exclusive=True
        )
    },
    cost=lambda rows, columns, settings: 1e-5 + 6e-10 * (rows + 2 * columns) * (columns + 4) ** 2,
    transform=transform,
)
