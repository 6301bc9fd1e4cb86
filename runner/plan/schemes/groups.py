"""Each group of projects, such as a company, is estimated from the other groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from ....data.dataset import Dataset
from ....estimators.folds import Ints
from ....messages import counted, listed
from ...study.errors import StudyError
from ..inner import ByGroup, InnerScheme, deal_groups
from ..splits import Repeat
from .base import Scheme


@dataclass(frozen=True, kw_only=True)
class ByColumn(Scheme):
    """A scheme that goes by the labels in one column."""

    column: str

    @property
    def group_column(self) -> str:
        return self.column

    def labels(self, dataset: Dataset) -> np.ndarray:
        labels = np.array(dataset.groups, object)
        if blank := (np.flatnonzero(labels == "") + 1).tolist():
            raise StudyError(
                f'dataset "{dataset.name}" has no "{self.column}" for project {listed(blank)}. '
                f"Fill it in, or leave those out with where = '\"{self.column}\" is not null'."
            )
        return labels


@dataclass(frozen=True, kw_only=True)
class Groups(ByColumn):
    folds: Annotated[int, Ge(2)] | None = None

    def in_words(self) -> str:
        if self.folds:
            return f"{self.folds}-fold cross-validation over whole groups by {self.column}"
        return f"leave-one-group-out by {self.column}"

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        group = numbered(self.labels(dataset))
        if group.max() + 1 < (self.folds or 2):
            raise StudyError(
                f'dataset "{dataset.name}" has {counted(group.max() + 1, "group")} by '
                f'"{self.column}", too few for {self.folds or 2} folds.'
            )
        return Repeat.of(1 + (deal_groups(group, shuffle, self.folds) if self.folds else group))

    def inner(self, dataset: Dataset, first: Repeat, shuffle: Ints) -> InnerScheme:
        return ByGroup(shuffle, numbered(self.labels(dataset)))


def numbered(labels: Sequence[str] | np.ndarray) -> Ints:
    """Each label's number, from 0, in sorted order with 2 before 10."""
    known = sorted(set(labels), key=lambda label: (label.isdecimal() and len(label), label))
    number = {label: place for place, label in enumerate(known)}
    return np.array([number[label] for label in labels], np.int64)
