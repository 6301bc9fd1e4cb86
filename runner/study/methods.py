"""The kinds of method that a study can hold, once its grids are spelled out."""

from dataclasses import dataclass
from typing import ClassVar

from .steps import Pipeline, Step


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
    def is_outside(self) -> bool:
        return any(step.is_outside for step in self.steps)


class Single(Method):
    """One pipeline with fixed settings."""

    kind = "single"


class Candidate(Single):
    """One setting of a `BestCandidate`. It is stored, but not ranked."""

    kind = "candidate"


class Tuned(Method):
    """In each fold, the pipeline that does best on the inner validation."""

    kind = "tuned"


class BestCandidate(Method):
    """Tuning under the published protocol: the member whose reported predictions are best."""

    kind = "tuned"


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(Method):
    kind = "ensemble"
    combiner: str
    best: int | None = None

    @property
    def scores_members(self) -> bool:
        return self.combiner == "irwm" or bool(self.groups or self.best)
