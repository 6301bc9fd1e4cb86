"""A dataset under a study's validation: all that fitting needs besides the method."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...data.dataset import Dataset
from ...estimators.folds import Floats
from ...estimators.spec import Part
from .fingerprint import digest
from .inner import Forward
from .splits import Splits

REVISION = 1  # of how the runner itself fits, tunes and combines


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    dataset: Dataset  # as it is stored and reported
    projects: Dataset  # what the splits are over: the same, or with the donors' projects below it
    splits: Splits
    seed: int = 1
    inner_folds: int = 3
    published: bool = False
    statistics: dict[str, Any] = field(default_factory=dict)  # the options that choices go by
    levels: tuple[float, ...] = ()  # of the intervals that every method gets
    donors: tuple[str, ...] = ()

    def seed_of(self, repeat: int) -> int:
        """The learners' seed in a repeat, which counts from 1."""
        return (self.seed + repeat - 1) % 2**32

    @property
    def is_optimistic(self) -> bool:
        assumed = self.splits.assumption and self.splits.assumption.is_optimistic
        return bool(self.published or self.projects.accepted or assumed)

    @cached_property
    def content(self) -> str:
        features = [[one.name, one.kind, one.levels] for one in self.projects.features]
        return digest(features, self.projects.x, self.projects.effort)

    @property
    def time(self) -> Floats | None:
        """When each project started, or else its row, if the study takes the rows to be in order.

        A finish will not do: it is not known in advance, and is later the larger the effort.
        """
        projects = self.projects
        if projects.started is not None:
            return projects.started
        by_row = isinstance(self.splits.inner, Forward) and projects.finished is None
        return np.arange(len(projects.effort), dtype=float) if projects.ordered or by_row else None

    @cached_property
    def context_digests(self) -> dict[Part, str]:
        """For each part of a `Context` that the projects have."""
        parts: dict[Part, Any] = {
            "texts": [*self.projects.texts.items()] or None,
            "time": self.time,
            "expert": self.projects.expert,
        }
        return {name: digest(name, part) for name, part in parts.items() if part is not None}

    @cached_property
    def fingerprint(self) -> str:
        splits = self.splits
        training = (splits.position, splits.train_from, splits.train_to)
        shared = (rows[0] if (rows == rows[0]).all() else rows for rows in training)
        return digest(REVISION, self.content, self.seed, splits.fold, *shared, splits.inner.shuffle)

    @cached_property
    def inner_facts(self) -> int | str:
        """What the inner folds rest on, beyond the fingerprint: their count, and any scheme."""
        facts = self.splits.inner.facts
        return digest(self.inner_folds, *facts) if facts else self.inner_folds

    @cached_property
    def inner_size(self) -> int:
        """How many inner predictions a cell has, at most."""
        return int(self.splits.train_sizes.sum())

    @cached_property
    def width(self) -> int:
        """Columns, once categories are indicators."""
        return sum(len(feature.levels) or 1 for feature in self.projects.features)
