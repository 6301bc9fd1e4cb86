"""Splits: which projects are held out, and which may be learned from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...estimators.folds import Ints
from .inner import InnerFolds, InnerScheme


class Repeat(NamedTuple):
    """One repeat's folds, as four numbers for each project, so that nothing grows with its square.

    A fold trains on the projects outside it whose `position` lies in its [train_from, train_to).
    """

    fold: Ints  # from 1; 0 for a project that is never tested
    position: Ints
    train_from: Ints
    train_to: Ints

    @classmethod
    def of(cls, fold: Ints) -> "Repeat":
        """Folds that each train on every project outside them."""
        size = len(fold)
        return cls(fold, np.arange(size), np.zeros(size, np.int64), np.full(size, size))

    @classmethod
    def after(cls, position: Ints, training: int, fold: Ints) -> "Repeat":
        """Folds that all train on the projects in the first `training` positions."""
        return cls(fold, position, np.zeros(len(fold), np.int64), np.full(len(fold), training))


class Assumption(NamedTuple):
    """What a scheme had to assume about a dataset."""

    text: str
    is_optimistic: bool = False


@dataclass(frozen=True, eq=False)
class Splits:
    """The arrays of every `Repeat`, as [repeats, projects].

    Folds are indexed from 0 across repeats, and predictions are kept in that order.
    """

    fold: Ints
    position: Ints
    train_from: Ints
    train_to: Ints
    inner: InnerScheme
    assumption: Assumption | None = None

    @classmethod
    def of(
        cls, repeats: Sequence[Repeat], inner: InnerScheme, assumption: Assumption | None = None
    ) -> "Splits":
        fold, position, train_from, train_to = map(np.stack, zip(*repeats, strict=True))
        return cls(fold, position, train_from, train_to, inner, assumption)

    @property
    def repeats(self) -> int:
        return len(self.fold)

    @cached_property
    def repeats_alike(self) -> bool:
        """Whether every repeat has the same folds."""
        arrays = (self.fold, self.position, self.train_from, self.train_to)
        return all((rows == rows[0]).all() for rows in arrays)

    @cached_property
    def keys(self) -> Ints:
        """The repeat, fold and project of each prediction, all counting from 1."""
        repeat, row = np.nonzero(self.fold)
        keys = np.stack([repeat + 1, self.fold[repeat, row], row + 1])
        return keys[:, np.lexsort(keys[::-1])]

    @cached_property
    def starts(self) -> Ints:
        """Where each fold's predictions start, and where the last ends."""
        changes = np.flatnonzero(np.diff(self.keys[:2]).any(axis=0)) + 1
        return np.concatenate([[0], changes, [self.keys.shape[1]]])

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def train_sizes(self) -> Ints:
        at = self.keys[0] - 1, self.keys[2] - 1
        position, first, last = self.position[at], self.train_from[at], self.train_to[at]
        held_out = np.add.reduceat((position >= first) & (position < last), self.starts[:-1])
        return (last - first)[self.starts[:-1]] - held_out

    def by_repeat(self, folds: range) -> list[range]:
        """These folds, parted where a new repeat begins."""
        repeat = self.keys[0, self.starts[folds.start : folds.stop]]
        cuts = (folds.start + np.flatnonzero(np.diff(repeat)) + 1).tolist()
        return [range(*ends) for ends in pairwise([folds.start, *cuts, folds.stop])]

    def label(self, index: int) -> tuple[int, int]:
        """A fold's repeat and number."""
        repeat, fold, _ = self.keys[:, self.starts[index]].tolist()
        return repeat, fold

    def test_rows(self, index: int) -> Ints:
        return self.keys[2, self.starts[index] : self.starts[index + 1]] - 1

    def train_rows(self, index: int) -> Ints:
        test, repeat = self.test_rows(index), self.keys[0, self.starts[index]] - 1
        inside = self.position[repeat] >= self.train_from[repeat, test[0]]
        inside &= self.position[repeat] < self.train_to[repeat, test[0]]
        inside[test] = False
        return np.flatnonzero(inside)

    def inner_folds(self, index: int, count: int) -> InnerFolds:
        """The inner validation of a fold's training rows."""
        return self.inner.split(self.train_rows(index), count)


def random_ranks(seed: int, name: str, size: int, repeat: int) -> Ints:
    """A shuffle drawn from a hash, so that no library's upgrade can move the folds."""
    stream = hashlib.shake_128(f"{seed}/{size}/{repeat}/{name}".encode()).digest(8 * size)
    return np.frombuffer(stream, "<u8").argsort(kind="stable").argsort()
