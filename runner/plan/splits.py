"""Validation schemes: which projects are held out, and which may be learned from."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...data.dataset import Dataset
from ...estimators.folds import Ints
from ..study.errors import StudyError

if TYPE_CHECKING:
    from ..study.model import Validation


@dataclass(frozen=True, eq=False)
class Splits:
    """All folds in a form that grows with the projects, not with their square.

    A fold trains on the projects outside it whose `position` lies in its [train_from, train_to).
    Folds are indexed from 0 across repeats, and predictions are kept in that order.
    """

    fold: Ints  # [repeats, projects]; from 1 within a repeat, 0 for a project never tested
    position: Ints  # [projects]
    train_from: Ints  # [projects]
    train_to: Ints  # [projects]
    shuffle: Ints  # [projects]: a random rank, from which the inner folds are dealt
    assumption: str | None = None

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
        first = self.keys[2, self.starts[:-1]] - 1
        reach = self.train_to[first] - self.train_from[first]
        return np.where(reach == len(self.position), reach - np.diff(self.starts), reach)

    def label(self, index: int) -> tuple[int, int]:
        repeat, fold, _ = self.keys[:, self.starts[index]].tolist()
        return repeat, fold

    def test_rows(self, index: int) -> Ints:
        return self.keys[2, self.starts[index] : self.starts[index + 1]] - 1

    def train_rows(self, index: int) -> Ints:
        test = self.test_rows(index)
        inside = self.position >= self.train_from[test[0]]
        inside &= self.position < self.train_to[test[0]]
        inside[test] = False
        return np.flatnonzero(inside)

    def inner_groups(self, train: Ints, count: int) -> Ints:
        """The inner fold of each training row."""
        ranks = self.shuffle[train]
        if len(train) == len(self.shuffle) - 1 >= count:
            # With one project held out the others keep their inner fold. The fit that leaves out
            # that project's group is then the same for its whole group, and is made once.
            return ranks % count
        return ranks.argsort().argsort() % count


def split(dataset: Dataset, validation: "Validation", seed: int) -> Splits:
    size = len(dataset.effort)
    if size < 2:
        raise StudyError(f'dataset "{dataset.name}" has fewer than two projects.')
    shuffle = _ranks(seed, dataset.name, size, 0)
    if validation.scheme == "chronological":
        return _chronological(dataset, validation, shuffle)
    if validation.scheme == "loo":
        return leave_one_out(size, shuffle)
    if validation.folds > size:
        raise StudyError(
            f'dataset "{dataset.name}" has {size} projects, too few for {validation.folds} folds. '
            'Use fewer folds, or validation = "loo".'
        )
    ranks = [_ranks(seed, dataset.name, size, repeat + 1) for repeat in range(validation.repeats)]
    return _over_everything(np.stack(ranks) % validation.folds + 1, shuffle)


def leave_one_out(size: int, shuffle: Ints | None = None, repeats: int = 1) -> Splits:
    rows = np.arange(size)
    return _over_everything(np.tile(rows + 1, (repeats, 1)), rows if shuffle is None else shuffle)


def in_words(validation: "Validation") -> str:
    if validation.scheme == "loo":
        return "leave-one-out"
    if validation.scheme == "kfold":
        repeats = f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
        return f"{validation.folds}-fold cross-validation{repeats}"
    window = "a growing window"
    if validation.window:
        window = f"a sliding window of {validation.window} projects"
    return (
        f"chronological validation with {window} and a minimum history of {validation.min_history}"
    )


def _over_everything(fold: Ints, shuffle: Ints) -> Splits:
    size = len(shuffle)
    return Splits(fold, np.arange(size), np.zeros(size, np.int64), np.full(size, size), shuffle)


def _ranks(seed: int, name: str, size: int, repeat: int) -> Ints:
    """A shuffle drawn from a hash, so that no library's upgrade can move the folds."""
    stream = hashlib.shake_128(f"{seed}/{size}/{repeat}/{name}".encode()).digest(8 * size)
    return np.frombuffer(stream, "<u8").argsort(kind="stable").argsort()


def _chronological(dataset: Dataset, validation: "Validation", shuffle: Ints) -> Splits:
    started, finished, assumption = dataset.started, dataset.finished, None
    if started is None or finished is None:
        only = "finish" if started is None else "start"
        started = finished = finished if started is None else started
        assumption = (
            f"Only {only} dates are known, so each project was estimated from those with a "
            f"strictly earlier {only} date, although some of them may have overlapped it."
        )
    if started is None or finished is None:
        raise StudyError(
            f'dataset "{dataset.name}" has no dates, which chronological validation needs. '
            'Name its date columns: started = "...", finished = "...".'
        )
    # A finish recorded before the start must not put a project into its own history.
    known = np.where(started > finished, started, finished)
    order = known.argsort(kind="stable")  # projects with no finish come last, and never train
    train_to = np.searchsorted(known[order], started, side="left")
    tested = ~np.isnan(started) & (train_to >= validation.min_history)
    if not tested.any():
        raise StudyError(
            f'no project of dataset "{dataset.name}" started after {validation.min_history} others '
            "had finished. Lower min_history, or check the date columns."
        )
    train_to = np.where(tested, train_to, 0)
    train_from = np.maximum(train_to - (validation.window or len(order)), 0)
    fold = np.zeros((1, len(order)), np.int64)
    fold[0, tested] = np.unique(train_to[tested], return_inverse=True)[1] + 1
    return Splits(fold, order.argsort(), train_from, train_to, shuffle, assumption)
