"""The batch of train and test problems that every estimator takes at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# What a column holds. Only `encode` and learners marked `takes_raw` meet CATEGORY (codes) or NaN.
NUMBER, ORDINAL, INDICATOR, CATEGORY = range(4)


class Folds(NamedTuple):
    """Many folds over the same projects. A named tuple, so that numba kernels take it whole.

    Fold `f` sees the features `x[table[f], :, :width[table[f]]]`. Folds whose preprocessing came
    out alike share a table, so leave-one-out does not copy the data once per project. All arrays
    are C-contiguous and writable, to keep one compiled signature, but are never written to.
    """

    x: Floats  # [tables, rows, columns]; columns past a table's width hold zeros
    y: Floats  # [rows]; a fold's result may depend on its training rows' efforts only
    table: Ints  # [folds]
    width: Ints  # [tables]; may be 0
    source: Ints  # [tables, columns]: the dataset's feature behind a column, or -1 for a mixture
    kind: Ints  # [tables, columns]
    train: Ints  # training rows of all folds, end to end, ascending within a fold; at least one
    train_start: Ints  # [folds + 1]
    test: Ints  # test rows of all folds, end to end; predictions come back in this order
    test_start: Ints  # [folds + 1]

    @classmethod
    def of(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        train: Sequence[Ints],
        test: Sequence[Ints],
        kind: ArrayLike = NUMBER,
    ) -> "Folds":
        """Folds that share the one table `x`."""
        table = np.array(x, dtype=np.float64, order="C")
        columns = table.shape[1]
        return cls(
            table[np.newaxis],
            np.array(y, dtype=np.float64),
            np.zeros(len(train), dtype=np.int64),
            np.array([columns], dtype=np.int64),
            np.arange(columns, dtype=np.int64)[np.newaxis],
            np.full((1, columns), kind, dtype=np.int64),
            *end_to_end(train),
            *end_to_end(test),
        )

    @property
    def size(self) -> int:
        return len(self.table)

    def train_rows(self, fold: int) -> Ints:
        return self.train[self.train_start[fold] : self.train_start[fold + 1]]

    def test_rows(self, fold: int) -> Ints:
        return self.test[self.test_slice(fold)]

    def test_slice(self, fold: int) -> slice:
        """Where a fold's predictions go."""
        return slice(self.test_start[fold], self.test_start[fold + 1])

    def features(self, fold: int) -> Floats:
        """Every row's features, as this fold sees them."""
        table = self.table[fold]
        return self.x[table, :, : self.width[table]]

    def each(self) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Each fold's training features, training efforts and test features, as fresh arrays."""
        for fold in range(self.size):
            x, rows = self.features(fold), self.train_rows(fold)
            yield x[rows], self.y[rows], x[self.test_rows(fold)]

    def take(self, folds: Sequence[int] | Ints) -> "Folds":
        """The given folds, over the same tables."""
        train, train_start = end_to_end([self.train_rows(fold) for fold in folds])
        test, test_start = end_to_end([self.test_rows(fold) for fold in folds])
        return self._replace(
            table=self.table[np.asarray(folds, dtype=np.int64)],
            train=train,
            train_start=train_start,
            test=test,
            test_start=test_start,
        )


def end_to_end(parts: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Join lists of rows, and say where each starts."""
    starts = np.zeros(len(parts) + 1, dtype=np.int64)
    np.cumsum([len(part) for part in parts], out=starts[1:])
    return np.concatenate(parts).astype(np.int64, copy=False), starts
