"""Each dataset is estimated from other datasets, its donors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import MinLen

from ....data.dataset import Dataset
from ....estimators.folds import Ints
from ....messages import listed
from ..inner import ByGroup, InnerScheme
from ..splits import Assumption, Repeat
from .base import Scheme
from .groups import numbered


@dataclass(frozen=True, kw_only=True)
class Cross(Scheme):
    """It splits a dataset that `donors.stacked` made, whose groups are the datasets' names."""

    train: Annotated[list[str], MinLen(1)] | None = None

    def in_words(self) -> str:
        return (
            f"cross-dataset validation, trained on {listed(self.train or ['the other datasets'])}"
        )

    def donors(self, name: str, datasets: Sequence[str]) -> list[str]:
        # Sorted, so that reordering them in the study changes nothing.
        return sorted(set(self.train or datasets) - {name})

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        group = numbered(dataset.groups or ())
        return Repeat.of((group == group[0]).astype(np.int64))

    def inner(self, dataset: Dataset, first: Repeat, shuffle: Ints) -> InnerScheme:
        return ByGroup(shuffle, numbered(dataset.groups or ()))

    def assumption(self, dataset: Dataset, first: Repeat) -> Assumption:
        donors = [*dict.fromkeys(dataset.groups or ())][1:]
        columns = [*(feature.name for feature in dataset.features), *dataset.texts]
        return Assumption(
            f"It was estimated from {listed(donors)}, on the columns that they share with it: "
            f"{listed(columns, 12)}."
        )
