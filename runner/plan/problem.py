"""A dataset under a study's validation: all that fitting needs besides the method."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...data.dataset import Dataset
from .fingerprint import digest
from .splits import Splits

REVISION = 1  # of how the runner itself fits, tunes and combines


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset
    splits: Splits
    seed: int
    inner_folds: int
    published: bool
    statistics: dict[str, Any]  # the options of the statistics that select members

    @cached_property
    def content(self) -> str:
        features = [[one.name, one.kind, one.levels] for one in self.dataset.features]
        return digest(features, self.dataset.x, self.dataset.effort)

    @cached_property
    def fingerprint(self) -> str:
        splits = self.splits
        training = (splits.position, splits.train_from, splits.train_to)
        shared = (rows[0] if (rows == rows[0]).all() else rows for rows in training)
        return digest(REVISION, self.content, self.seed, splits.fold, *shared, splits.inner.shuffle)

    @cached_property
    def inner_size(self) -> int:
        """How many inner predictions a cell has, at most."""
        return int(self.splits.train_sizes.sum())

    @cached_property
    def width(self) -> int:
        """Columns, once categories are indicators."""
        return sum(len(feature.levels) or 1 for feature in self.dataset.features)
