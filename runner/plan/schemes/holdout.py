"""The latest projects, or a random share, are estimated from the rest."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt, Lt

from ....data.dataset import Dataset
from ....estimators.folds import Floats, Ints
from ....messages import counted
from ...study.errors import StudyError
from ..inner import Forward, InnerScheme
from ..splits import Assumption, Repeat
from .base import Scheme


@dataclass(frozen=True, kw_only=True)
class Holdout(Scheme):
    test: Annotated[float, Gt(0), Lt(1)] = 0.2
    shuffle: bool = False

    def in_words(self) -> str:
        which = "a random" if self.shuffle else "the last"
        return f"a hold-out of {which} {self.test * 100:.6g}% of the projects"

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        order = shuffle if self.shuffle else _times(dataset)
        position, known = order.argsort(kind="stable").argsort(), ~np.isnan(order)
        training = math.floor((1 - self.test) * known.sum() + 1e-9)
        if not 0 < training < known.sum():
            raise StudyError(
                f'dataset "{dataset.name}" has {counted(known.sum(), "project")} to split, so '
                f"test = {self.test:g} leaves none to {'test' if training else 'train on'}."
            )
        return Repeat.after(position, training, (known & (position >= training)).astype(np.int64))

    def inner(self, dataset: Dataset, first: Repeat, shuffle: Ints) -> InnerScheme:
        return InnerScheme(shuffle) if self.shuffle else Forward(shuffle, first.position)

    def assumption(self, dataset: Dataset, first: Repeat) -> Assumption | None:
        if self.shuffle:
            return None
        if dataset.started is None and dataset.finished is None:
            by_row = "No date column is named, so the rows were taken to be in order of time."
            return None if dataset.ordered else Assumption(by_row)
        times, said = _times(dataset), []
        if undated := np.isnan(times).sum():
            said.append(f"{counted(undated, 'project')} without a date took no part.")
        if dataset.started is not None and dataset.finished is not None:
            finished = dataset.finished[first.position < first.train_to]
            if late := (finished >= times[first.fold > 0].min()).sum():
                said.append(
                    f"{counted(late, 'training project')} had not finished when the first test "
                    "project started, which chronological validation would rule out."
                )
        return Assumption(" ".join(said)) if said else None


def _times(dataset: Dataset) -> Floats:
    """Each project's start, or else its finish; in a dataset without dates, its row."""
    dates = [one for one in (dataset.started, dataset.finished) if one is not None]
    if not dates:
        return np.arange(len(dataset.effort), dtype=np.float64)
    return np.where(np.isnan(dates[0]), dates[-1], dates[0])
