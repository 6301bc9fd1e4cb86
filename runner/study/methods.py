"""The kinds of method that a study can hold, once its grids are spelled out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from .search import Space
from .steps import Pipeline, Step


class Objective(NamedTuple):
    """The measure that tuning goes by."""

    name: str
    measure: str  # a built-in measure's name, or a custom one's SQL
    better: str | None = None  # for a custom measure


MAE = Objective("MAE", "mae")
SMALLEST_POPULATION = 5  # that SciPy's differential evolution accepts


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """A method fits its `pipelines`, or is built from the predictions of its `members`."""

    kind: ClassVar[str]  # as the table `methods` names it
    name: str
    description: str
    pipelines: tuple[Pipeline, ...] = ()
    members: tuple[str, ...] = ()
    groups: tuple[int, ...] = ()  # when members are selected: the group that each competes in
    parent: str | None = None  # the tuned method that this one is a candidate for
    timeout: float | None = None

    @property
    def is_fitted(self) -> bool:
        return not self.members

    @property
    def steps(self) -> list[Step]:
        return [step for pipeline in self.pipelines for step in pipeline.steps]

    @property
    def outside_steps(self) -> list[Step]:
        """Those whose code must be packed for the workers."""
        return [step.origin for step in self.steps if step.is_outside]

    @property
    def fits(self) -> int:
        """How many pipelines it tries in one fold."""
        return len(self.pipelines)

    @property
    def is_outside(self) -> bool:
        return any(step.is_outside for step in self.steps)


class Single(Method):
    """One pipeline with fixed settings."""

    kind = "single"


class Candidate(Single):
    """One setting of a `BestCandidate`. It is stored, but not ranked."""

    kind = "candidate"


@dataclass(frozen=True, eq=False, kw_only=True)
class Choosing(Method):
    """A method that chooses its settings."""

    kind = "tuned"
    objective: Objective = MAE


class BestCandidate(Choosing):
    """Tuning under the published protocol: the member whose reported predictions are best."""


class Tuned(Choosing):
    """In each fold, the pipeline that does best on the inner validation."""

    def candidates(self, seed: int) -> Sequence[Pipeline]:
        return self.pipelines


@dataclass(frozen=True, eq=False, kw_only=True)
class Searched(Tuned):
    """Tuning within a budget. Its one pipeline is the middle of the space."""

    space: Space
    trials: int

    @property
    def fits(self) -> int:
        return self.trials


class RandomSearch(Searched):
    def candidates(self, seed: int) -> Sequence[Pipeline]:
        return self.space.sample(self.trials, seed)


class Evolution(Searched):
    """Differential evolution, whose later points depend on how the earlier ones did."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(Method):
    kind = "ensemble"
    combiner: str
    best: int | None = None

    @property
    def scores_members(self) -> bool:
        return self.combiner in ("irwm", "stack") or bool(self.groups or self.best)
