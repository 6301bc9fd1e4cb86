"""Each project is estimated from all the others."""

import numpy as np

from ....data.dataset import Dataset
from ....estimators.folds import Ints
from ..splits import Repeat
from .base import Scheme


class LeaveOneOut(Scheme):
    def in_words(self) -> str:
        return "leave-one-out"

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        return Repeat.of(np.arange(len(shuffle)) + 1)
