"""From a pipeline's drafts to its method: fixed, or tuned by a grid or a search."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from ...estimators.spec import EstimatorError
from ...messages import suggestion
from ...schema import measure_names
from .drafts import Draft, default_name
from .errors import StudyError
from .methods import (
    MAE,
    SMALLEST_POPULATION,
    BestCandidate,
    Candidate,
    Evolution,
    Method,
    Objective,
    RandomSearch,
    Single,
    Tuned,
)
from .mistakes import checked
from .model import RangeTable, SearchTable, Study
from .search import Axis, Options, Range, Space
from .steps import Pipeline, spelled

TRIALS = 30


class Tuning:
    """Errors' texts read on from the method's name."""

    def __init__(self, drafts: Sequence[Draft], search: SearchTable | None, study: Study) -> None:
        self._drafts, self._published = drafts, study.protocol == "published"
        self._seed = study.seed
        self._axes = tuple(
            Axis(place, name, _label(draft, name), _span(draft, name))
            for place, draft in enumerate(drafts)
            for name in sorted(draft.tune)
        )
        search = search or SearchTable()
        self._objective = _objective(search.measure, study)
        self._method = search.method or ("random" if search.trials else "grid")
        self._trials = search.trials or TRIALS
        if self._method == "grid" and search.trials:
            raise EstimatorError("has trials for a grid, which tries every point. Remove one.")
        if self._method == "de" and self._trials < 2 * SMALLEST_POPULATION:
            raise EstimatorError(f'needs {2 * SMALLEST_POPULATION} trials or more for "de".')
        if self._method == "de" and self._published:
            raise EstimatorError('searches by "de", which needs protocol = "nested". Use "random".')
        endless = [axis.name for axis in self._axes if axis.span.size == float("inf")]
        if self._method == "grid" and endless:
            raise EstimatorError(
                f"tunes {endless[0]} over a range that no grid can cover. "
                'Add search = { method = "random", trials = 30 }, or list the values.'
            )

    @property
    def size(self) -> int:
        """How many pipelines it tries."""
        is_grid = self._method == "grid" or not self._axes
        return int(prod(axis.span.size for axis in self._axes)) if is_grid else self._trials

    def methods(self, name: str, timeout: float | None) -> Iterator[Method]:
        """The method, after its candidates if those are stored too."""
        plain = default_name([replace(draft, label=None) for draft in self._drafts])
        if not self._axes:
            yield Single(name=name, description=plain, pipelines=self._grid(), timeout=timeout)
            return
        how = {"grid": "", "random": " drawn at random", "de": " tried by differential evolution"}
        best = "the lowest MAE" if self._objective == MAE else f"the best {self._objective.name}"
        keys: dict[str, Any] = {
            "name": name,
            "description": f"{plain}: {best} of {self.size} settings{how[self._method]}",
            "objective": self._objective,
        }
        if self._published:
            yield from self._candidates(keys, timeout)
        elif self._method == "grid":
            yield Tuned(**keys, pipelines=self._grid(), timeout=timeout)
        else:
            kind, space = Evolution if self._method == "de" else RandomSearch, self._space()
            yield kind(
                **keys, pipelines=(space.base,), space=space, trials=self._trials, timeout=timeout
            )

    def _candidates(self, keys: dict[str, Any], timeout: float | None) -> Iterator[Method]:
        is_grid, parent = self._method == "grid", keys["name"]
        pipelines = self._grid() if is_grid else self._space().sample(self._trials, self._seed)
        names = tuple(f"{parent}({','.join(pipeline.point)})" for pipeline in pipelines)
        role = f"a candidate for {parent}"
        for name, one in zip(names, pipelines, strict=True):
            yield Candidate(
                name=name, description=role, pipelines=(one,), parent=parent, timeout=timeout
            )
        yield BestCandidate(**keys, pipelines=pipelines, members=names)

    def _grid(self) -> tuple[Pipeline, ...]:
        return tuple(map(self._pipeline, product(*(axis.span.values() for axis in self._axes))))

    def _space(self) -> Space:
        space = Space(self._pipeline([axis.span.at(0.5) for axis in self._axes]), self._axes)
        for axis in self._axes:  # a wrong value is refused now, not when drawn
            ends = axis.span[:2] if isinstance(axis.span, Range) else axis.span.listed
            if not all(map(_is_plain, ends)):
                raise EstimatorError(
                    f"searches {axis.name} among tables or objects, which only a grid can do. "
                    "Remove search, or make one method of each."
                )
            for value in ends:
                space.base.steps[axis.step].with_settings({axis.name: value})
        return space

    def _pipeline(self, values: Sequence[Any]) -> Pipeline:
        pairs = list(zip(self._axes, values, strict=True))
        *chain, learner = (
            draft.step({axis.name: value for axis, value in pairs if axis.step == place})
            for place, draft in enumerate(self._drafts)
        )
        point = tuple(f"{axis.label}={spelled(value)}" for axis, value in pairs)
        filters_see_all = self._published and any(step.is_filter for step in chain)
        return Pipeline(tuple(chain), learner, point, filters_see_all)


def _label(draft: Draft, name: str) -> str:
    return name if draft.role == "learner" else f"{draft.word}.{name}"


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, bool | int | float | str)


def _span(draft: Draft, name: str) -> Range | Options:
    given = draft.tune[name]
    if name in draft.given:
        raise EstimatorError(f"both sets and tunes {name}. Keep one of the two.")
    if isinstance(given, list):
        if not given:
            raise EstimatorError(f"tunes {name} over a list, which should not be empty.")
        if len(set(map(spelled, given))) < len(given):
            raise EstimatorError(f"tunes {name} over a list that repeats a value.")
        return Options(tuple(given))
    try:
        table = checked(RangeTable, given, f"the range of {name}")
    except StudyError as error:
        raise EstimatorError(f"has a mistake: {error}") from None
    if table.low >= table.high:
        raise EstimatorError(
            f"tunes {name} from {table.low:g} to {table.high:g}; low must be below high."
        )
    if table.log and table.low <= 0:
        raise EstimatorError(f"tunes {name} on a log scale, so low must be above 0.")
    if all(isinstance(given[end], int) for end in ("low", "high")) and not draft.is_real(name):
        return Range(given["low"], given["high"], table.log, whole=True)
    return Range(table.low, table.high, table.log, whole=False)


def _objective(name: str, study: Study) -> Objective:
    known = {own: Objective(own, own) for own in measure_names()} | {"mae": MAE}
    known |= {one.name.lower(): Objective(one.name, one.sql, one.better) for one in study.measures}
    if name.lower() not in known:
        raise EstimatorError(f'is tuned on the unknown measure "{name}". {suggestion(name, known)}')
    return known[name.lower()]
