"""From a study's grids, methods and ensembles to a flat list of checked methods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from typing import Any

from ...estimators import registry
from ...estimators.spec import EstimatorError
from ...messages import listed, suggestion
from . import limits
from .errors import StudyError
from .methods import BestCandidate, Candidate, Ensemble, Method, Single, Tuned
from .model import EnsembleTable, GridTable, MethodTable, StepTable, Study
from .steps import Pipeline, Role, Step, object_name, spelled, spelled_settings


@dataclass(frozen=True)
class _Draft:
    """A step whose tuned parameters are still open."""

    role: Role
    use: str
    prototype: Any
    given: dict[str, Any]
    tune: dict[str, list[Any]]
    label: str | None

    @classmethod
    def of(cls, table: StepTable, role: Role) -> "_Draft":
        use, prototype = table.use, None
        if not isinstance(use, str):
            if not hasattr(use, "fit"):
                raise StudyError(f"{use!r:.60} is not a {role}. Give a name, or a table with use.")
            use, prototype = object_name(use), use
        return cls(role, use, prototype, dict(table.model_extra or {}), table.tune, table.label)

    @property
    def word(self) -> str:
        return self.use.rpartition(":")[2]

    @property
    def title(self) -> str:
        shown = {**self.given, **dict.fromkeys(self.tune, "tuned")}
        if self.label is not None:
            return self.label
        return f"{self.word}({spelled_settings(shown)})" if shown else self.word

    def step(self, point: dict[str, Any]) -> Step:
        step = Step(self.role, self.use, {**self.given, **point}, self.title, self.prototype)
        if step.is_outside:
            return step
        names = registry.LEARNERS if self.role == "learner" else registry.PREPROCESSORS
        if self.use not in names:
            hint = suggestion(self.use, names)
            if "." in self.use:
                hint = 'An outside estimator is written "module:Class", with a colon.'
            raise EstimatorError(f'uses the unknown {self.role} "{self.use}". {hint}')
        for name, value in self.given.items():
            if isinstance(value, list):
                raise EstimatorError(
                    f"has a list for {name}. Write tune = {{ {name} = [...] }} to choose among "
                    "the values, or put it in [[grids]] for one method each."
                )
        return replace(step, settings=step.spec.settings(step.settings))


def expand(study: Study) -> dict[str, Method]:
    """Every method by name, members before what is built from them."""
    size = sum(map(_grid_size, study.grids)) + sum(map(_method_size, study.methods))
    limits.check(size, limits.METHODS, "it has {} configurations", "Use smaller grids.")
    methods: dict[str, Method] = {}
    for method in _all_methods(study):
        if method.name in methods:
            raise StudyError(f'two methods are named "{method.name}". Rename or remove one.')
        methods[method.name] = method
    if not methods:
        raise StudyError(
            'it has no methods. Add [[methods]] or [[grids]], or extends = "baselines".'
        )
    contestants = sum(not isinstance(method, Candidate) for method in methods.values())
    advice = "Tune over a grid instead of ranking all its points."
    limits.check(contestants, limits.CONTESTANTS, "it ranks {} methods", advice)
    for method in methods.values():
        for member in method.members:
            if member not in methods:
                raise StudyError(
                    f'ensemble "{method.name}" has the unknown member "{member}". '
                    + suggestion(member, methods.keys() - {method.name})
                )
    ensembles = {name: one.members for name, one in methods.items() if isinstance(one, Ensemble)}
    try:
        order = [name for name in TopologicalSorter(ensembles).static_order() if name in ensembles]
    except CycleError as error:
        raise StudyError(f"ensembles contain each other: {listed(error.args[1])}.") from None
    return {name: methods[name] for name in [*(n for n in methods if n not in ensembles), *order]}


def needed_by(methods: dict[str, Method], name: str | None) -> dict[str, Method]:
    """One method, after all that it is built from. A study's only method needs no name."""
    if name is None and len(methods) > 1:
        raise StudyError(f"name one of its methods with --method: {listed(methods, 30)}.")
    needed = {name or next(iter(methods))}
    if name and name not in methods:
        raise StudyError(f'it has no method "{name}". {suggestion(name, methods)}')
    for method in reversed(methods.values()):
        needed.update(method.members if method.name in needed else ())
    return {own: method for own, method in methods.items() if own in needed}


def _all_methods(study: Study) -> Iterator[Method]:
    for grid in study.grids:
        for chain, learner in product(grid.preprocessors, grid.learners):
            axes = [_variants(table, "preprocessor") for table in chain]
            for drafts in product(*axes, _variants(learner, "learner")):
                name = _default_name(drafts)
                if grid.name:
                    name = grid.name.replace("{preprocessor}", _default_name(drafts[:-1]))
                    name = name.replace("{learner}", drafts[-1].title)
                yield from _fitted(name, drafts, grid.timeout or study.timeout, study)
    for table in study.methods:
        drafts = _method_drafts(table)
        name = table.name or _default_name(drafts)
        yield from _fitted(name, drafts, table.timeout or study.timeout, study)
    for ensemble in study.ensembles:
        yield _ensemble(ensemble, study)


def _axes(table: StepTable) -> dict[str, list[Any]]:
    given = table.model_extra or {}
    return {name: given[name] for name in sorted(given) if isinstance(given[name], list)}


def _points(grid: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Keys are sorted, so that grid order does not depend on the order they were written in."""
    names = sorted(grid)
    for values in product(*(grid[name] for name in names)):
        yield dict(zip(names, values, strict=True))


def _size(*grids: dict[str, list[Any]]) -> int:
    return prod(len(values) for grid in grids for values in grid.values())


def _grid_size(grid: GridTable) -> int:
    for table in (*(table for chain in grid.preprocessors for table in chain), *grid.learners):
        for name, values in _axes(table).items():
            if not values:
                raise StudyError(f"a grid has no values for {name}. Give at least one.")
    chains = sum(prod(_size(_axes(t), t.tune) for t in chain) for chain in grid.preprocessors)
    return chains * sum(_size(_axes(table), table.tune) for table in grid.learners)


def _method_size(table: MethodTable) -> int:
    return _size(table.tune, *(step.tune for step in (*table.preprocessors, table.learner)))


def _variants(table: StepTable, role: Role) -> list[_Draft]:
    draft, drafts = _Draft.of(table, role), []
    for point in _points(_axes(table)):
        label = draft.label
        if label is not None and point:
            label = f"{label}({spelled_settings(point)})"
        drafts.append(replace(draft, given={**draft.given, **point}, label=label))
    return drafts


def _method_drafts(table: MethodTable) -> list[_Draft]:
    learner = _Draft.of(table.learner, "learner")
    chain = [_Draft.of(step, "preprocessor") for step in table.preprocessors]
    return [*chain, replace(learner, tune={**learner.tune, **table.tune})]


def _default_name(drafts: Sequence[_Draft]) -> str:
    return "+".join(draft.title for draft in drafts)


def _fitted(
    name: str, drafts: Sequence[_Draft], timeout: float | None, study: Study
) -> Iterator[Method]:
    published = study.protocol == "published"
    try:
        pipelines = tuple(_pipelines(drafts, published))
    except EstimatorError as error:
        raise StudyError(f'method "{name}" {error}') from None
    plain = _default_name([replace(draft, label=None) for draft in drafts])
    if not any(draft.tune for draft in drafts):
        yield Single(name=name, description=plain, pipelines=pipelines, timeout=timeout)
        return
    description = f"{plain}: the lowest MAE of {len(pipelines)} settings"
    if not published:
        yield Tuned(name=name, description=description, pipelines=pipelines, timeout=timeout)
        return
    names = tuple(f"{name}({','.join(pipeline.point)})" for pipeline in pipelines)
    role = f"a candidate for {name}"
    for own, one in zip(names, pipelines, strict=True):
        yield Candidate(name=own, description=role, pipelines=(one,), parent=name, timeout=timeout)
    yield BestCandidate(name=name, description=description, pipelines=pipelines, members=names)


def _pipelines(drafts: Sequence[_Draft], published: bool) -> Iterator[Pipeline]:
    for draft in drafts:
        for name, values in draft.tune.items():
            if name in draft.given:
                raise EstimatorError(f"both sets and tunes {name}. Keep one of the two.")
            if len(set(map(spelled, values))) < len(values):
                raise EstimatorError(f"tunes {name} over a list that repeats a value.")
    for points in product(*(_points(draft.tune) for draft in drafts)):
        pairs = list(zip(drafts, points, strict=True))
        *chain, learner = (draft.step(point) for draft, point in pairs)
        place = tuple(
            ("" if draft.role == "learner" else f"{draft.word}.") + f"{name}={spelled(value)}"
            for draft, point in pairs
            for name, value in point.items()
        )
        filters_see_all = published and any(step.is_filter for step in chain)
        yield Pipeline(tuple(chain), learner, place, filters_see_all)


def _ensemble(table: EnsembleTable, study: Study) -> Ensemble:
    def refusal(problem: str) -> StudyError:
        return StudyError(f'ensemble "{table.name}" {problem}')

    if bool(table.members) == bool(table.select):
        raise refusal("needs either members or select, and not both.")
    # Sorted, so that reordering them in the study changes nothing.
    groups = sorted(map(sorted, table.select or [table.members]))
    members = [member for group in groups for member in group]
    if len(set(members)) < len(members):
        twice = next(member for member in members if members.count(member) > 1)
        raise refusal(f'names "{twice}" twice.')
    if table.best and table.best > len(table.select or members):
        raise refusal(f"has best = {table.best}, which is more than it has to choose from.")
    if table.select and study.protocol == "published" and study.validation.scheme != "loo":
        raise refusal(
            'uses select, which the published protocol defines for validation = "loo" only.'
        )
    among = "; ".join(map(", ".join, groups))
    if table.select:
        among = f"one from each group: {among}"
    if table.best:
        among = f"the {table.best} with the lowest MAE of {among}"
    numbers = [number for number, group in enumerate(groups) for _ in group] if table.select else []
    return Ensemble(
        name=table.name,
        description=f"{table.combiner} of {among}",
        members=tuple(members),
        groups=tuple(numbers),
        best=table.best,
        combiner=table.combiner,
    )
