"""Running pipelines over many folds, sharing each preprocessing between its learners."""

import time
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data import Dataset
from ...estimators import (
    CATEGORY,
    NUMBER,
    ORDINAL,
    EstimatorError,
    Folds,
    Learner,
    Settings,
    encode,
)
from ...estimators.folds import Floats, Ints, end_to_end
from ...estimators.target_transforms import on_transformed_effort
from ..grouping import grouped
from ..plan.problem import Problem
from ..study.steps import Pipeline, Step, spelled

if TYPE_CHECKING:
    from ..user_code.load import Code

BATCH_VALUES = 6_000_000  # the most numbers in one batch of tables, rows or predictions
BATCH_FOLDS = 256
_warm: set[Hashable] = set()  # the steps that this process has warmed up
_KINDS = {"numeric": NUMBER, "ordinal": ORDINAL, "category": CATEGORY}


Choices = list[tuple[str, str]]  # the kind and value of what one fit chose


class Predicted(NamedTuple):
    values: Floats  # [pipelines, test rows]
    choices: list[list[Choices]]  # for each pipeline and fold


def kinds(dataset: Dataset) -> Ints:
    return np.array([_KINDS[feature.kind] for feature in dataset.features], np.int64)


def batches(count: int, values_each: int) -> Iterator[slice]:
    size = min(max(BATCH_VALUES // max(values_each, 1), 1), BATCH_FOLDS)
    size -= size % 32 if size > 32 else 0  # whole vectors for the perceptron
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def _over(whole: Folds, train: Sequence[Ints], test: Sequence[Ints]) -> Folds:
    """New folds over the table of a single one."""
    table = np.full(len(train), whole.table[0])
    tables = (whole.x, whole.y, table, whole.width, whole.source, whole.kind)
    return Folds(*tables, *end_to_end(train), *end_to_end(test))


class Predictor:
    def __init__(self, problem: Problem, codes: Mapping[str, "Code"]) -> None:
        self.problem, self.seed = problem, problem.seed
        self.seconds: dict[Pipeline, float] = defaultdict(float)
        self._outside = {key: code.load() for key, code in codes.items()}
        self._searched: list[Settings] = []  # what a user's own search chose in each fit
        self._whole: dict[tuple[str, ...], Folds] = {}

    def in_repeat(self, repeat: int) -> "Predictor":
        """The same, with that repeat's seed."""
        other = copy(self)
        other.seed, other._whole = self.problem.seed_of(repeat), {}
        return other

    def predict(
        self, pipelines: Sequence[Pipeline], train: Sequence[Ints], test: Sequence[Ints]
    ) -> Predicted:
        starts = end_to_end(test)[1]
        result = Predicted(np.empty((len(pipelines), starts[-1])), [[] for _ in pipelines])
        for alike in grouped(range(len(pipelines)), lambda i: pipelines[i].chain_key):
            first = pipelines[alike[0]]
            chain = first.chain_key
            learners = grouped(alike, lambda i: pipelines[i].learner.call_key)
            specs = [self._spec(pipelines[group[0]].learner) for group in learners]
            raw = [spec.takes_raw and not chain for spec in specs]
            width = 1 if all(raw) or not (chain or self._needs_encoding) else self.problem.width
            for batch in batches(len(train), len(self.problem.projects.effort) * width):
                clock = time.perf_counter()
                rows = train[batch], test[batch]
                given = _over(self._all_rows, *rows) if any(raw) else None
                folds, kept = (None, []) if all(raw) else self._prepared(first, *rows)
                shared = (time.perf_counter() - clock) / len(alike)
                for group, spec, is_raw in zip(learners, specs, raw, strict=True):
                    clock = time.perf_counter()
                    settings = [pipelines[index].learner.settings for index in group]
                    learner = pipelines[group[0]].learner
                    values = self._learned(learner, spec, given if is_raw else folds, settings)
                    result.values[group, starts[batch.start] : starts[batch.stop]] = values
                    own = (time.perf_counter() - clock) / len(group)
                    choices = self._choices(kept, len(rows[0]))
                    for index in group:
                        self.seconds[pipelines[index]] += shared + own
                        result.choices[index] += choices
        return result

    def warm_up(self, steps: Iterable[Step]) -> None:
        """Import and compile what the steps need, so that timing counts their fitting alone."""
        rows = np.arange(6)
        folds = Folds.of(np.stack([rows + 1, rows % 3], axis=1), rows + 1, [rows[1:]], [rows[:1]])
        for step in steps:
            if (step.role, step.call_key) in _warm:
                continue
            _warm.add((step.role, step.call_key))
            with suppress(Exception):  # the real fit will report it
                spec = self._spec(step)
                if step.is_outside:
                    continue
                if step.role == "learner":
                    self._learned(step, spec, folds, [spec.settings({})])
                else:
                    spec.transform(folds, spec.settings({}))

    def _learned(self, step: Step, spec: Learner, folds: Any, settings: list[Any]) -> Floats:
        self._searched.clear()
        if not step.target_transform:
            return spec.predict(folds, settings, self.seed)
        return on_transformed_effort(
            step.target_transform,
            folds,
            lambda part, _: spec.predict(part, settings, self.seed),
            spec.needs_positive_effort,
        )

    def _choices(self, kept: list[list[str]], folds: int) -> list[Choices]:
        """What each fold's filter kept, and what the learner that has just run chose by itself."""
        searched = self._searched or [{}] * folds
        return [
            [("feature", name) for name in names]
            + [("parameter", f"{name}={spelled(best[name])}") for name in sorted(best)]
            for names, best in zip(kept or [()] * folds, searched, strict=True)
        ]

    @cached_property
    def _all_rows(self) -> Folds:
        """The dataset as one fold that trains on everything."""
        dataset = self.problem.projects
        rows = [np.arange(len(dataset.effort))]
        return Folds.of(dataset.x, dataset.effort, rows, rows, kinds(dataset))

    @cached_property
    def _needs_encoding(self) -> bool:
        return bool((self._all_rows.kind == CATEGORY).any() or np.isnan(self._all_rows.x).any())

    def _prepared(
        self, pipeline: Pipeline, train: Sequence[Ints], test: Sequence[Ints]
    ) -> tuple[Folds, list[list[str]]]:
        """The folds after the preprocessors, and what the last filter kept in each."""
        chain = [step for step in pipeline.chain if step.use != "none"]
        cut = max((index + 1 for index, step in enumerate(chain) if step.is_filter), default=0)
        if pipeline.filters_see_all:
            folds = _over(self._on_whole_dataset(chain[:cut]), train, test)
        else:
            folds = self._transformed(encode(_over(self._all_rows, train, test)), chain[:cut])
        kept = {table: self._names(folds, table) for table in np.unique(folds.table)} if cut else {}
        features = [kept[table] for table in folds.table] if cut else []
        return self._transformed(folds, chain[cut:]), features

    def _on_whole_dataset(self, chain: list[Step]) -> Folds:
        """As the papers did: a filter, and whatever precedes it, sees every project."""
        key = tuple(step.key for step in chain)
        if key not in self._whole:
            self._whole[key] = self._transformed(encode(self._all_rows), chain)
        if len(self._whole[key].train) < len(self._all_rows.train):
            raise EstimatorError(
                "under the published protocol, no step before a filter may drop rows"
            )
        return self._whole[key]

    def _transformed(self, folds: Folds, chain: list[Step]) -> Folds:
        for step in chain:
            folds = self._spec(step).transform(folds, step.settings)
        return folds

    def _names(self, folds: Folds, table: int) -> list[str]:
        features = self.problem.projects.features
        sources = dict.fromkeys(folds.source[table, : folds.width[table]].tolist())
        return [features[source].name for source in sources if source >= 0]

    def _spec(self, step: Step) -> Any:
        if not step.is_outside:
            return step.spec
        from ...estimators.sklearn_api.external import (
            outside_learner,
            outside_preprocessor,
            with_parameters,
        )

        estimator, generators = self._outside[step.origin.key]
        if step.base:
            estimator = with_parameters(estimator, step.settings)
        if step.role == "preprocessor":
            return outside_preprocessor(estimator, generators, self.seed)
        columns = [(feature.name, feature.levels) for feature in self.problem.projects.features]
        return outside_learner(estimator, generators, columns, self.seed, self._searched)
