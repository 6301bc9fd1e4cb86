"""Each project is estimated from the other folds, which are dealt at random."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

from ....data.dataset import Dataset
from ....estimators.folds import Ints
from ...study.errors import StudyError
from ..splits import Repeat
from .base import Scheme


@dataclass(frozen=True, kw_only=True)
class KFold(Scheme):
    folds: Annotated[int, Ge(2)] = 10

    def in_words(self) -> str:
        return f"{self.folds}-fold cross-validation"

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        if self.folds > len(shuffle):
            raise StudyError(
                f'dataset "{dataset.name}" has {len(shuffle)} projects, too few for {self.folds} '
                'folds. Use fewer folds, or validation = "loo".'
            )
        return Repeat.of(shuffle % self.folds + 1)
