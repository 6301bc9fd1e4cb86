"""A column of the dataset gives the split."""

import numpy as np

from ....data.dataset import Dataset
from ....estimators.folds import Ints
from ....messages import listed
from ...study.errors import StudyError
from ..inner import ByGroup, GivenRows, InnerScheme
from ..splits import Repeat
from .groups import ByColumn, numbered

TRAIN = ("train", "training")
VALIDATION = ("validation", "valid", "val", "dev")


class Given(ByColumn):
    """Every other label is a fold. If no row is marked for training, they train on each other."""

    def in_words(self) -> str:
        return f"the split given by {self.column}"

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        labels = self.labels(dataset)
        train, validation = self._marked(dataset)
        tested, fold = ~(train | validation), np.zeros(len(labels), np.int64)
        fold[tested] = numbered(labels[tested]) + 1
        if train.any() and tested.any():
            position = tested.argsort(kind="stable").argsort()
            return Repeat.after(position, int((~tested).sum()), fold)
        if tested.all() and fold.max() > 1:
            return Repeat.of(fold)
        raise StudyError(
            f'in dataset "{dataset.name}", "{self.column}" holds only '
            f'{listed(sorted(set(labels)))}. Mark some rows "train" and others "test", or give '
            "each row the label of its fold."
        )

    def inner(self, dataset: Dataset, first: Repeat, shuffle: Ints) -> InnerScheme:
        train, validation = self._marked(dataset)
        if validation.any():
            return GivenRows(shuffle, validation)
        return InnerScheme(shuffle) if train.any() else ByGroup(shuffle, first.fold)

    def _marked(self, dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
        labels = [label.lower() for label in self.labels(dataset)]
        return np.isin(labels, TRAIN), np.isin(labels, VALIDATION)
