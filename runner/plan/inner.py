"""Inner validation: how a fold's training rows are split again, to make choices on them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...estimators.folds import Ints


class InnerFolds(NamedTuple):
    train: list[Ints]
    test: list[Ints]

    @classmethod
    def of(cls, rows: Ints, fold: Ints) -> "InnerFolds":
        """Cross-validation of `rows`, given the fold of each. One fold alone makes none."""
        numbers = np.unique(fold)
        numbers = numbers if len(numbers) > 1 else []
        return cls([rows[fold != one] for one in numbers], [rows[fold == one] for one in numbers])

    @property
    def tested(self) -> Ints:
        """The rows that get an inner prediction, in the order in which those are kept."""
        return np.sort(np.concatenate([np.empty(0, np.int64), *self.test]))


@dataclass(frozen=True, eq=False)
class InnerScheme:
    """Cross-validation on folds that are dealt at random."""

    shuffle: Ints  # each project's random rank

    def split(self, rows: Ints, count: int) -> InnerFolds:
        ranks = self.shuffle[rows]
        if len(rows) == len(self.shuffle) - 1 >= count:
            # With one project held out the others keep their inner fold. The fit that leaves out
            # that project's inner fold is then the same for all of its members, and is made once.
            return InnerFolds.of(rows, ranks % count)
        return InnerFolds.of(rows, ranks.argsort().argsort() % count)
