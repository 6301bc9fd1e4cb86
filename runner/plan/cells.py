"""A cell is one method on one dataset. Its fingerprint covers all that its predictions rest on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ...estimators import COMBINER_REVISION, ENCODE_REVISION
from ...schema import SELECTION_REVISION
from ..study.methods import MAE, Choosing, Ensemble, Method, Searched, Tuned
from ..study.steps import Step
from .context_use import context_facts
from .fingerprint import digest
from .problem import Problem

if TYPE_CHECKING:
    from ..user_code.load import Code

INTERVAL_REVISION = 2  # raise it when compute/intervals.py gives other bounds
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
    is_random: bool = False  # whether fitting it uses the seed
    base: str | None = None  # an ensemble's fingerprint without its members' names

    @property
    def folds(self) -> int:
        """How many folds are fitted. Without a seed, repeats of the same folds are only copied."""
        splits = self.problem.splits
        is_copied = self.method.is_fitted and not self.is_random and splits.repeats_alike
        return splits.size // splits.repeats if is_copied else splits.size

    @property
    def needs_inner(self) -> bool:
        return self.inner != "no" or bool(self.problem.levels)

    @property
    def key(self) -> tuple[str, str]:
        return self.problem.dataset.name, self.method.name


class CellMaker:
    """Makes the cells of a study's methods. `codes` has the code of each outside step.

    `with_files` adds to a fingerprint the files that its fit depends on; see `watched.py`.
    """

    def __init__(
        self,
        methods: Mapping[str, Method],
        codes: Mapping[str, "Code"],
        with_files: Callable[[str], str] = lambda fingerprint: fingerprint,
    ) -> None:
        self._methods, self._codes, self._with_files = methods, codes, with_files
        self._recipes: dict[str, str] = {}
        self._inner: dict[str, Inner] = {}
        for method in reversed([*methods.values()]):
            if isinstance(method, Ensemble):
                needed = method.scores_members or self._inner.get(method.name) == "needed"
                for member in method.members:
                    self._inner[member] = "needed" if needed else self._inner.get(member, "spare")

    def cells(self, problem: Problem, settled: Mapping[str, str] | None = None) -> list[Cell]:
        """One cell for each method. Those named in `settled` keep the fingerprint given there."""
        made: dict[str, Cell] = {}
        for name, method in self._methods.items():
            members = tuple(made[member] for member in method.members)
            inner = "no" if problem.published else self._inner.get(name, "no")
            if settled and name in settled:
                made[name] = Cell(problem, method, settled[name], members, inner)
                continue
            is_random = method.is_fitted and self._is_random(method)
            fingerprint = digest(
                problem.fingerprint,
                self._recipe(method, problem),
                _inner_facts(problem, method, inner),
                [member.fingerprint for member in members],
                *(["a seed for each repeat"] if is_random and problem.splits.repeats > 1 else []),
                *([INTERVAL_REVISION, problem.levels] if problem.levels else []),
                *context_facts(method, problem, self._codes),
            )
            base = (
                _without_names(problem, method, members, inner)
                if isinstance(method, Ensemble)
                else None
            )
            # Renaming a member changes nothing: the ensemble takes the result that is stored.
            is_stored = base is not None and self._with_files(base) != base
            fingerprint = self._with_files(base if base and is_stored else fingerprint)
            is_costly = method.timeout or problem.inner_size > SPARE_INNER_PREDICTIONS
            if inner == "spare" and problem.levels:  # its ensemble's intervals rest on them
                inner = "needed"
            elif inner == "spare" and is_costly:
                inner = "no"
            made[name] = Cell(problem, method, fingerprint, members, inner, is_random, base)
        return list(made.values())

    def _is_random(self, method: Method) -> bool:
        return isinstance(method, Searched) or any(
            self._codes[step.origin.key].is_random if step.is_outside else step.is_random
            for step in method.steps
        )

    def _recipe(self, method: Method, problem: Problem) -> str:
        """A digest of what a method does. Its name is no part of it."""
        if method.name not in self._recipes:
            self._recipes[method.name] = digest([*self._facts(method, problem)])
        return self._recipes[method.name]

    def _facts(self, method: Method, problem: Problem) -> Iterator[Any]:
        scoring = (SELECTION_REVISION, problem.published)
        if isinstance(method, Choosing):
            yield from (*scoring, *(pipeline.point for pipeline in method.pipelines))
            if method.objective != MAE:
                yield from (method.objective[1:], problem.statistics["strict_pred"])
        if isinstance(method, Searched):
            yield from (type(method).__name__, method.trials, repr(method.space.axes))
        if isinstance(method, Ensemble):
            yield from scoring if method.scores_members else ()
            yield from (COMBINER_REVISION, method.combiner, method.members, method.best)
            yield from (method.groups, problem.statistics) if method.groups else ()
        for pipeline in method.pipelines if method.is_fitted else ():
            steps = [self._step(step) for step in pipeline.steps]
            yield from (ENCODE_REVISION, pipeline.filters_see_all, steps)

    def _step(self, step: Step) -> Any:
        if not step.is_outside:
            own = [step.use, step.spec.revision, step.settings]
        elif step.base:
            own = [self._codes[step.base.key].digest, step.settings]
        else:
            own = self._codes[step.key].digest
        return [own, step.target_transform] if step.target_transform else own


def _without_names(
    problem: Problem, method: Ensemble, members: Iterable[Cell], inner: Inner
) -> str:
    """Names break ties among members that compete, so there the order of the names still counts."""
    built_on = [member.fingerprint for member in members]
    is_ordered = method.groups or method.best or method.combiner == "stack"
    return digest(
        [SELECTION_REVISION, COMBINER_REVISION, INTERVAL_REVISION],
        [
            problem.fingerprint,
            problem.published,
            problem.levels,
            _inner_facts(problem, method, inner),
        ],
        [
            method.combiner,
            method.best,
            method.groups,
            problem.statistics if method.groups else None,
        ],
        built_on if is_ordered else sorted(built_on),
    )


def _inner_facts(problem: Problem, method: Method, inner: Inner) -> Any:
    """What a cell's fingerprint holds about its inner folds."""
    # Three folds dealt at random are the default, so a member's fingerprint leaves them out.
    # Joining an ensemble then refits nothing.
    is_default = problem.inner_facts == DEFAULT_INNER_FOLDS
    matter = isinstance(method, Tuned) or problem.levels or (inner != "no" and not is_default)
    return problem.inner_facts if matter else None


def with_dependants(methods: Mapping[str, Method], names: Iterable[str]) -> set[str]:
    reached = set(names)
    for name, method in methods.items():
        if not reached.isdisjoint(method.members):
            reached.add(name)
    return reached
