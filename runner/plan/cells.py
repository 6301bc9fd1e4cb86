"""A cell is one method on one dataset. Its fingerprint covers all that its predictions rest on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...estimators import COMBINER_REVISION, ENCODE_REVISION
from ...schema import SELECTION_REVISION
from ..study.methods import BestCandidate, Ensemble, Method, Tuned
from ..study.steps import Step
from .fingerprint import digest
from .problem import Problem

DEFAULT_INNER_FOLDS = 3
# A member that is being computed anyway also stores inner predictions if they are this few, so
# that a change of combiner refits nothing.
SPARE_INNER_PREDICTIONS = 1_000_000

Inner = Literal["no", "spare", "needed"]


@dataclass(frozen=True, eq=False)
class Cell:
    problem: Problem
    method: Method
    fingerprint: str
    members: tuple["Cell", ...] = ()
    inner: Inner = "no"  # whether it is to store inner predictions

    @property
    def key(self) -> tuple[str, str]:
        return self.problem.dataset.name, self.method.name


class CellMaker:
    """Makes the cells of a study's methods. `codes` has the digest of each outside step's code."""

    def __init__(self, methods: Mapping[str, Method], codes: Mapping[str, str]) -> None:
        self._methods, self._codes = methods, codes
        self._recipes: dict[str, str] = {}
        self.inner: dict[str, Inner] = {}
        for method in reversed([*methods.values()]):
            if isinstance(method, Ensemble):
                needed = method.scores_members or self.inner.get(method.name) == "needed"
                for member in method.members:
                    self.inner[member] = "needed" if needed else self.inner.get(member, "spare")

    def cells(self, problem: Problem, settled: Mapping[str, str] | None = None) -> list[Cell]:
        """One cell for each method. Those named in `settled` keep the fingerprint given there."""
        made: dict[str, Cell] = {}
        for name, method in self._methods.items():
            members = tuple(made[member] for member in method.members)
            inner = "no" if problem.published else self.inner.get(name, "no")
            # Three inner folds are the default, so they are not in a member's fingerprint. Joining
            # an ensemble then refits nothing.
            unusual = inner != "no" and problem.inner_folds != DEFAULT_INNER_FOLDS
            fingerprint = (settled or {}).get(name) or digest(
                problem.fingerprint,
                self._recipe(method, problem),
                problem.inner_folds if unusual or isinstance(method, Tuned) else None,
                [member.fingerprint for member in members],
            )
            if inner == "spare" and (
                method.timeout or problem.inner_size > SPARE_INNER_PREDICTIONS
            ):
                inner = "no"
            made[name] = Cell(problem, method, fingerprint, members, inner)
        return list(made.values())

    def _recipe(self, method: Method, problem: Problem) -> str:
        """A digest of what a method does. Its name is no part of it."""
        if method.name not in self._recipes:
            self._recipes[method.name] = digest([*self._facts(method, problem)])
        return self._recipes[method.name]

    def _facts(self, method: Method, problem: Problem) -> Iterator[Any]:
        scoring = (SELECTION_REVISION, problem.published)
        match method:
            case Tuned() | BestCandidate():
                yield from (*scoring, *(pipeline.point for pipeline in method.pipelines))
            case Ensemble():
                yield from scoring if method.scores_members else ()
                yield from (COMBINER_REVISION, method.combiner, method.members, method.best)
                yield from (method.groups, problem.statistics) if method.groups else ()
        for pipeline in method.pipelines if method.is_fitted else ():
            steps = [self._step(step) for step in pipeline.steps]
            yield from (ENCODE_REVISION, pipeline.filters_see_all, steps)

    def _step(self, step: Step) -> Any:
        if step.is_outside:
            return self._codes[step.key]
        return [step.use, step.spec.revision, step.settings]


def with_dependants(methods: Mapping[str, Method], names: Iterable[str]) -> set[str]:
    reached = set(names)
    for name, method in methods.items():
        if not reached.isdisjoint(method.members):
            reached.add(name)
    return reached
