"""What a validation scheme provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le

from ....data.dataset import Dataset
from ....estimators.folds import Ints
from ...study.errors import StudyError
from ..inner import InnerScheme
from ..splits import Assumption, Repeat, Splits, random_ranks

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

    def inner(self, dataset: Dataset, first: Repeat, shuffle: Ints) -> InnerScheme:
        """How choices are validated inside a fold. It should mirror the scheme itself."""
        return InnerScheme(shuffle)

    def assumption(self, dataset: Dataset, first: Repeat) -> Assumption | None:
        """What the report should say that the scheme had to assume about a dataset."""
        return None

    @property
    def group_column(self) -> str | None:
        """The column that says who is tested. It fills `Dataset.groups`, and is no feature."""
        return None

    def donors(self, name: str, datasets: Sequence[str]) -> list[str] | None:
        """The other datasets that one of a study's trains on, or None if it trains on itself."""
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
        first = repeats[0]
        return Splits.of(
            repeats, self.inner(dataset, first, inner), self.assumption(dataset, first)
        )
