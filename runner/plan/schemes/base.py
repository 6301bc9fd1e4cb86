"""What a validation scheme provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le

from ....data.dataset import Dataset
from ....estimators.folds import Ints
from ...study.errors import StudyError
from ..inner import InnerScheme
from ..splits import Repeat, Splits, random_ranks

Count = Annotated[int, Ge(1)]


@dataclass(frozen=True, kw_only=True)
class Scheme(ABC):
    """A subclass's fields are its keys in a study file. It needs only `in_words` and `assign`."""

    repeats: Annotated[Count, Le(1000)] = 1

    @abstractmethod
    def in_words(self) -> str:
        """What captions call it."""

    @abstractmethod
    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        """One repeat's folds. `shuffle` gives each project a random rank, anew for each repeat."""

    def assumption(self, dataset: Dataset) -> str | None:
        """What the report should say that the scheme had to assume about a dataset."""
        return None

    def description(self) -> str:
        return self.in_words() + (f", repeated {self.repeats} times" if self.repeats > 1 else "")

    def split(self, dataset: Dataset, seed: int) -> Splits:
        size = len(dataset.effort)
        if size < 2:
            raise StudyError(f'dataset "{dataset.name}" has fewer than two projects.')
        inner, *shuffles = (
            random_ranks(seed, dataset.name, size, repeat) for repeat in range(self.repeats + 1)
        )
        repeats = [self.assign(dataset, shuffle) for shuffle in shuffles]
        return Splits.of(repeats, InnerScheme(inner), self.assumption(dataset))
