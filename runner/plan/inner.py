"""Inner validation: how a fold's training rows are split again, to make choices on them."""

import heapq
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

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

    @property
    def facts(self) -> tuple[Any, ...]:
        """For fingerprints: what its folds rest on, besides the shuffle."""
        own = [getattr(self, one.name) for one in fields(self)[1:]]
        return (type(self).__name__, *own) if own else ()

    def split(self, rows: Ints, count: int) -> InnerFolds:
        ranks = self.shuffle[rows]
        if len(rows) == len(self.shuffle) - 1 >= count:
            # With one project held out the others keep their inner fold. The fit that leaves out
            # that project's inner fold is then the same for all of its members, and is made once.
            return InnerFolds.of(rows, ranks % count)
        return InnerFolds.of(rows, ranks.argsort().argsort() % count)


@dataclass(frozen=True, eq=False)
class Forward(InnerScheme):
    """Equal blocks of the latest rows, each predicted from all before it, as in TimeSeriesSplit."""

    position: Ints  # each project's place in time

    def split(self, rows: Ints, count: int) -> InnerFolds:
        rows, count = rows[self.position[rows].argsort()], min(count, len(rows) - 1)
        size = len(rows) // (count + 1)
        starts = range(len(rows) - count * size, len(rows), size)
        return InnerFolds(
            [np.sort(rows[:start]) for start in starts],
            [np.sort(rows[start : start + size]) for start in starts],
        )


@dataclass(frozen=True, eq=False)
class ByGroup(InnerScheme):
    """Whole groups are held out. With a single group to train on, its rows are dealt at random."""

    group: Ints

    def split(self, rows: Ints, count: int) -> InnerFolds:
        found = InnerFolds.of(rows, deal_groups(self.group[rows], self.shuffle[rows], count))
        return found if found.test else super().split(rows, count)


@dataclass(frozen=True, eq=False)
class GivenRows(InnerScheme):
    """The rows marked for validation are predicted from the others."""

    is_validation: np.ndarray

    def split(self, rows: Ints, count: int) -> InnerFolds:
        return InnerFolds([rows[~self.is_validation[rows]]], [rows[self.is_validation[rows]]])


def deal_groups(group: Ints, shuffle: Ints, count: int) -> Ints:
    """Each row's fold, from 0. In random order, each group joins the fold with the fewest rows."""
    _, first, index, sizes = np.unique(group, True, True, True)
    folds, fold_of = [(0, fold) for fold in range(min(count, len(sizes)))], np.empty_like(sizes)
    for one in shuffle[first].argsort():
        rows, fold_of[one] = folds[0]
        heapq.heapreplace(folds, (rows + int(sizes[one]), folds[0][1]))
    return fold_of[index]
