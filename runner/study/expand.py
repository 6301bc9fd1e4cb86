"""From a study's grids, methods and ensembles to a flat list of checked methods."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from typing import Any

from ...estimators.spec import EstimatorError
from ...messages import listed, suggestion
from . import limits
from .drafts import Draft, default_name, grid_points
from .errors import StudyError
from .methods import Candidate, Ensemble, Method
from .model import EnsembleTable, GridTable, MethodTable, StepTable, Study
from .steps import Role, spelled_settings
from .tuning import Tuning


def expand(study: Study) -> dict[str, Method]:
    """Every method by name, members before what is built from them."""
    if study.intervals and study.protocol == "published":
        raise StudyError('intervals rest on inner predictions, so they need protocol = "nested".')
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
    _check_configurations(sum(map(_grid_size, study.grids)))
    tunings = []
    for name, drafts, table in _drafts(study):
        with _about(name):
            tunings.append((name, Tuning(drafts, table.search, study), table.timeout))
    _check_configurations(sum(tuning.size for _, tuning, _ in tunings))
    for name, tuning, timeout in tunings:
        with _about(name):
            yield from tuning.methods(name, timeout or study.timeout)
    yield from (_ensemble(table, study) for table in study.ensembles)


def _check_configurations(count: int) -> None:
    limits.check(count, limits.METHODS, "it has {} configurations", "Use smaller grids.")


@contextmanager
def _about(method: str) -> Iterator[None]:
    try:
        yield
    except EstimatorError as error:
        raise StudyError(f'method "{method}" {error}') from None


def _drafts(study: Study) -> Iterator[tuple[str, Sequence[Draft], GridTable | MethodTable]]:
    """Each pipeline's name and steps, and the table that it comes from."""
    for grid in study.grids:
        for chain, learner in product(grid.preprocessors, _learners(grid)):
            axes = [_variants(table, "preprocessor") for table in chain]
            for drafts in product(*axes, _variants(learner, "learner")):
                name = default_name(drafts)
                if grid.name:
                    name = grid.name.replace("{preprocessor}", default_name(drafts[:-1]))
                    name = name.replace("{learner}", drafts[-1].title)
                yield name, drafts, grid
    for table in study.methods:
        drafts = _method_drafts(table)
        name = table.name or default_name(drafts)
        if table.search and not any(draft.tune for draft in drafts):
            raise StudyError(
                f'method "{name}" has a search, but nothing to tune. Add tune = {{...}}.'
            )
        yield name, drafts, table


def _learners(grid: GridTable) -> list[StepTable]:
    """A grid's `target_transform` is a parameter of each learner that has none of its own."""
    several = grid.target_transform
    shared = {"target_transform": several if len(several) > 1 else several[0]} if several else {}
    return [
        table.model_copy(update={**shared, **(table.model_extra or {})}) for table in grid.learners
    ]


def _grid_size(grid: GridTable) -> int:
    def size(table: StepTable) -> int:
        if empty := [name for name, values in _axes(table).items() if not values]:
            raise StudyError(f"a grid has no values for {empty[0]}. Give at least one.")
        return prod(map(len, _axes(table).values()))

    chains = sum(prod(map(size, chain)) for chain in grid.preprocessors)
    return chains * sum(map(size, _learners(grid)))


def _axes(table: StepTable) -> dict[str, list[Any]]:
    given = table.model_extra or {}
    return {name: given[name] for name in sorted(given) if isinstance(given[name], list)}


def _variants(table: StepTable, role: Role) -> list[Draft]:
    draft, drafts = Draft.of(table, role), []
    for point in grid_points(_axes(table)):
        label = draft.label
        if label is not None and point:
            label = f"{label}({spelled_settings(point)})"
        drafts.append(replace(draft, given={**draft.given, **point}, label=label))
    return drafts


def _method_drafts(table: MethodTable) -> list[Draft]:
    learner = Draft.of(table.learner, "learner")
    chain = [Draft.of(step, "preprocessor") for step in table.preprocessors]
    given = {**learner.given, **table.model_dump(include={"target_transform"}, exclude_none=True)}
    return [*chain, replace(learner, given=given, tune={**learner.tune, **table.tune})]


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
