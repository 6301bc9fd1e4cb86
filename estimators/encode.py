"""The first step of every method: fill missing numbers and turn categories into indicators."""

import numpy as np

from .folds import CATEGORY, INDICATOR, Floats, Folds
from .preprocessors.tables import Table, distinct, with_tables

ENCODE_REVISION = 1


def encode(folds: Folds) -> Folds:
    """Folds with neither NaN nor category codes, fitted on each fold's training rows.

    A missing number takes the training median; a column with no training value becomes 0. A
    category becomes one indicator per level seen in training, in place and in order of code. A
    missing category, like a level not seen in training, sets none of them.
    """
    if not (folds.kind == CATEGORY).any() and not np.isnan(folds.x).any():
        return folds
    encoders = [
        _Encoder(Table(x[:, :width], source[:width], kind[:width]))
        for x, width, source, kind in zip(
            folds.x, folds.width, folds.source, folds.kind, strict=True
        )
    ]
    fitted = [encoders[table].fit(folds.train_rows(fold)) for fold, table in enumerate(folds.table)]
    first, group = distinct(folds, fitted)
    tables = [encoders[folds.table[fold]].apply(fitted[fold]) for fold in first]
    return with_tables(folds, tables, group)


class _Encoder:
    """One table with an indicator for every level, from which each fold takes those it saw."""

    def __init__(self, table: Table) -> None:
        parts = [
            column[:, np.newaxis] == np.unique(column[~np.isnan(column)])
            if kind == CATEGORY
            else column[:, np.newaxis]
            for column, kind in zip(table.x.T, table.kind, strict=True)
        ]
        origin = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        is_level = table.kind[origin] == CATEGORY
        self.x = np.concatenate([table.x[:, :0], *parts], axis=1)
        self.source = table.source[origin]
        self.kind = np.where(is_level, INDICATOR, table.kind[origin])
        self.levels = np.flatnonzero(is_level)
        self.gapped = np.flatnonzero(np.isnan(self.x).any(axis=0))
        self.marks = self.x[:, self.levels] > 0
        self.gapped_columns = self.x[:, self.gapped].T.copy()

    def fit(self, rows: np.ndarray) -> Floats:
        """The medians of the columns with gaps (NaN for none), then 1 for each level seen."""
        values = np.sort(self.gapped_columns[:, rows])  # NaN sorts last
        known = len(rows) - np.isnan(values).sum(axis=1)
        each = np.arange(len(values))
        medians = (values[each, (known - 1) // 2] + values[each, known // 2]) / 2
        return np.concatenate([medians, self.marks[rows].any(axis=0)], dtype=np.float64)

    def apply(self, fitted: Floats) -> Table:
        medians, seen = np.split(fitted, [len(self.gapped)])
        filled = np.where(np.isnan(self.gapped_columns.T), medians, self.gapped_columns.T)
        filled[:, np.isnan(medians)] = 0
        x = self.x.copy()
        x[:, self.gapped] = filled
        keep = np.delete(np.arange(len(self.kind)), self.levels[seen == 0])
        return Table(x[:, keep], self.source[keep], self.kind[keep])
