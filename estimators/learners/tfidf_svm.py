"""The usual baseline for story points, after Porru et al. 2016: each value is a class."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..context import NO_CONTEXT, Context
from ..folds import Floats, Folds
from ..spec import EstimatorError, Learner, Parameter, Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_CLASSES = 300  # each has a model of its own


def predict(
    folds: Folds, settings: Sequence[Settings], seed: int, context: Context = NO_CONTEXT
) -> Floats:
    predicted = np.empty((len(settings), len(folds.test)))
    for fold in range(folds.size):
        y = folds.y[folds.train_rows(fold)]
        values, classes = np.unique(y, return_inverse=True)
        if len(values) > MOST_CLASSES:
            raise EstimatorError(
                f"it takes each effort for a class, and there are {len(values):,} different ones; "
                f'the most is {MOST_CLASSES}. Use "recommended", or "tfidf" and a regressor'
            )
        x = _features(folds, fold, context)
        for row, setting in zip(predicted, settings, strict=True):
            chosen = _classified(x[: len(y)], classes, x[len(y) :], setting["c"])
            row[folds.test_slice(fold)] = values[chosen]
    return predicted


def _features(folds: Folds, fold: int, context: Context) -> "csr_array":
    """Training rows, then test rows: ordinary columns and length from 0 to 1, and the words."""
    from scipy.sparse import csr_array, hstack

    from ..text.tfidf import Tfidf

    train = folds.train_rows(fold)
    rows = np.append(train, folds.test_rows(fold))
    x, words = folds.features(fold)[rows], []
    if context.texts:
        x = np.column_stack([x, np.log1p(context.all_text.lengths[rows])])
        words = [Tfidf.fit(context.all_text, train).transform(rows)]
    low, high = x[: len(train)].min(axis=0), x[: len(train)].max(axis=0)
    x = (np.clip(x, low, high) - low)[:, low < high] / (high - low)[low < high]
    return csr_array(hstack([csr_array(x), *words], format="csr"))


def _classified(x: "csr_array", classes: np.ndarray, new: "csr_array", c: float) -> np.ndarray:
    from sklearn.svm import LinearSVC

    if not x.nnz or not classes.any():
        return np.full(len(new.indptr) - 1, np.bincount(classes).argmax())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes|Liblinear failed")
        # The seed only orders the solver's steps towards the one optimum.
        model = LinearSVC(C=c, random_state=0).set_params(dual=True)
        return np.asarray(model.fit(x, classes).predict(new))


LEARNER = Learner(
    summary="A linear SVM on TF-IDF weights that takes each value of effort for a class.",
    revision=1,
    parameters={"c": Parameter(float, 1.0, "The penalty on errors.", 0, exclusive=True)},
    uses=("texts",),
    predict=predict,
    cost=lambda rows, columns, settings: 2e-3 + 1e-6 * rows * (columns + 1),
)
