"""A cell is one method on one dataset. Its fingerprint covers all that its predictions rest on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ...data.dataset import Dataset
from ...estimators import COMBINER_REVISION, ENCODE_REVISION
from ...schema import JUDGING_REVISION
from ..study.methods import Method, Step
from .fingerprint import digest
from .splits import Splits

REVISION = 1  # of how the runner itself fits, tunes and combines
DEFAULT_INNER_FOLDS = 3
# A member that is being computed anyway also stores inner predictions if they are this few, so
# that a change of combiner refits nothing.
SPARE_INNER_PREDICTIONS = 1_000_000

Inner = Literal["no", "spare", "needed"]


@dataclass(frozen=True, eq=False)
class Problem:
    """A dataset under a study's validation: all that a worker needs besides the method."""

    dataset: Dataset
    splits: Splits
    seed: int
    inner_folds: int
    published: bool
    judging: dict[str, Any]  # the options of the statistics that select members

    @cached_property
    def content(self) -> str:
        features = [[one.name, one.kind, one.levels] for one in self.dataset.features]
        return digest(features, self.dataset.x, self.dataset.effort)

    @cached_property
    def fingerprint(self) -> str:
        splits = self.splits
        arrays = (splits.fold, splits.position, splits.train_from, splits.train_to, splits.shuffle)
        return digest(REVISION, self.content, self.seed, *arrays)

    @cached_property
    def inner_size(self) -> int:
        return int(self.splits.train_sizes.sum())

    @cached_property
    def width(self) -> int:
        """Columns, once categories are indicators."""
        return sum(len(feature.levels) or 1 for feature in self.dataset.features)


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
            if method.combiner:
                needed = method.judges_members or self.inner.get(method.name) == "needed"
                for member in method.members:
                    self.inner[member] = "needed" if needed else self.inner.get(member, "spare")

    def cells(self, problem: Problem, settled: Mapping[str, str] | None = None) -> list[Cell]:
        """One cell for each method. Those named in `settled` keep the fingerprint given there."""
        made: dict[str, Cell] = {}
        for name, method in self._methods.items():
            members = tuple(made[member] for member in method.members)
            inner = "no" if problem.published else self.inner.get(name, "no")
            # The usual count is left unsaid, so that joining an ensemble changes no fingerprint.
            unusual = inner != "no" and problem.inner_folds != DEFAULT_INNER_FOLDS
            tunes = method.kind == "tuned" and method.is_fitted
            fingerprint = (settled or {}).get(name) or digest(
                problem.fingerprint,
                self._recipe(method, problem),
                problem.inner_folds if unusual or tunes else None,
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
            facts: list[Any] = []
            if method.kind == "tuned" or method.judges_members:
                facts += [JUDGING_REVISION, problem.published]
                facts += [pipeline.point for pipeline in method.pipelines]
            if method.combiner:
                facts += [COMBINER_REVISION, method.combiner, method.members, method.best]
                facts += [method.groups, problem.judging] if method.groups else []
            for pipeline in method.pipelines if method.is_fitted else ():
                whole = problem.published and any(step.is_filter for step in pipeline.chain)
                facts += [ENCODE_REVISION, whole, [self._step(step) for step in pipeline.steps]]
            self._recipes[method.name] = digest(facts)
        return self._recipes[method.name]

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
