"""Running pipelines over many folds, sharing each preprocessing between its learners."""

import time
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data import Dataset
from ...estimators import (
    CATEGORY,
    NUMBER,
    ORDINAL,
    Context,
    EstimatorError,
    Folds,
    Learner,
    Settings,
    encode,
    preprocessor,
)
from ...estimators.folds import Floats, Ints, end_to_end
from ...estimators.preprocessors import tfidf
from ...estimators.sklearn_api.inputs import Inputs
from ...estimators.target_transforms import Transform, on_transformed_effort
from ..grouping import grouped
from ..plan.context_use import raw_texts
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


def _steps(pipeline: Pipeline) -> list[Step]:
    return [step for step in pipeline.steps if step.use != "none"]


class Predictor:
    def __init__(self, problem: Problem, codes: Mapping[str, "Code"]) -> None:
        self.problem, self.seed = problem, problem.seed
        self.seconds: dict[Pipeline, float] = defaultdict(float)
        self.context = Context.of(problem.projects.texts, problem.time, problem.projects.expert)
        self._codes = codes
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
        for alike in grouped(range(len(pipelines)), lambda i: self._preparation(pipelines[i])):
            first = pipelines[alike[0]]
            chain = first.chain_key
            learners = grouped(alike, lambda i: pipelines[i].learner.call_key)
            specs = [self._spec(_steps(pipelines[group[0]])) for group in learners]
            raw = [spec.takes_raw and not chain for spec in specs]
            width = 1 if all(raw) or not (chain or self._needs_encoding) else self._width(first)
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
                    seen = given if is_raw else folds
                    values = self._learned(learner, spec, seen, settings, self.context)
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
        own = self.context
        numbers = (None if part is None else folds.y for part in (own.time, own.expert))
        context = Context.of({name: ["two words"] * len(rows) for name in own.texts}, *numbers)
        for step in steps:
            key = step.role, step.call_key, *self.problem.context_digests
            if key in _warm:
                continue
            _warm.add(key)
            with suppress(Exception):  # the real fit will report it
                spec = self._spec([step])
                if step.is_outside:
                    continue
                if step.role == "learner":
                    self._learned(step, spec, folds, [spec.settings({})], context)
                else:
                    spec.transform(folds, spec.settings({}))

    def _learned(
        self, step: Step, spec: Learner, folds: Any, settings: list[Any], context: Context
    ) -> Floats:
        def predict(part: Folds, transform: Transform | None = None) -> Floats:
            if not spec.uses:
                return spec.predict(part, settings, self.seed)
            if transform and context.expert is not None:  # it is in the unit of effort too
                expert = transform.forward(context.expert)
                return spec.predict(part, settings, self.seed, replace(context, expert=expert))
            return spec.predict(part, settings, self.seed, context)

        self._searched.clear()
        if not step.target_transform:
            return predict(folds)
        positive = spec.needs_positive_effort
        return on_transformed_effort(step.target_transform, folds, predict, positive)

    def _preparation(self, pipeline: Pipeline) -> Hashable:
        """Equal for pipelines whose learners get the same folds."""
        return pipeline.chain_key, self._takes_sparse_words(_steps(pipeline))

    def _takes_sparse_words(self, steps: Sequence[Step]) -> bool:
        """Whether the last step follows `tfidf`, and can take its weights as a sparse matrix."""
        follows = len(steps) > 1 and steps[-2].use == "tfidf" and steps[-1].is_outside
        if not (follows and self.context.texts):
            return False
        return self._codes[steps[-1].origin.key].needs.takes_sparse

    def _width(self, pipeline: Pipeline) -> int:
        ours = [step for step in pipeline.chain if not step.is_outside]
        added = sum(preprocessor(step.use).added_columns(step.settings) for step in ours)
        return self.problem.width + added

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
        steps = _steps(pipeline)
        cut = max((index + 1 for index, step in enumerate(steps) if step.is_filter), default=0)
        if pipeline.filters_see_all:
            folds = _over(self._on_whole_dataset(steps[:cut]), train, test)
        else:
            folds = self._transformed(encode(_over(self._all_rows, train, test)), steps, range(cut))
        kept = {table: self._names(folds, table) for table in np.unique(folds.table)} if cut else {}
        features = [kept[table] for table in folds.table] if cut else []
        return self._transformed(folds, steps, range(cut, len(steps) - 1)), features

    def _on_whole_dataset(self, chain: list[Step]) -> Folds:
        """As the papers did: a filter, and whatever precedes it, sees every project."""
        key = tuple(step.key for step in chain)
        if key not in self._whole:
            self._whole[key] = self._transformed(encode(self._all_rows), chain, range(len(chain)))
        if len(self._whole[key].train) < len(self._all_rows.train):
            raise EstimatorError(
                "under the published protocol, no step before a filter may drop rows"
            )
        return self._whole[key]

    def _transformed(self, folds: Folds, steps: list[Step], places: range) -> Folds:
        for place in places:
            if self._takes_sparse_words(steps[: place + 2]) and place + 1 < len(steps):
                continue  # the next step adds the words itself, fold by fold
            spec = self._spec(steps[: place + 1])
            folds = spec.transform(folds, steps[place].settings, *[self.context] * bool(spec.uses))
        return folds

    def _names(self, folds: Folds, table: int) -> list[str]:
        features = self.problem.projects.features
        sources = dict.fromkeys(folds.source[table, : folds.width[table]].tolist())
        return [features[source].name for source in sources if source >= 0]

    def _spec(self, steps: Sequence[Step]) -> Any:
        """The last of a pipeline's first steps, ready to be called."""
        *before, step = steps
        if not step.is_outside:
            return step.spec
        from ...estimators.sklearn_api.external import (
            outside_learner,
            outside_preprocessor,
            with_parameters,
        )

        estimator, reset = self._outside[step.origin.key]
        if step.base:
            estimator = with_parameters(estimator, step.settings)
        inputs = Inputs(
            self._codes[step.origin.key].needs,
            [(feature.name, feature.levels) for feature in self.problem.projects.features],
            raw_texts(step, before, self.problem, self._codes),
            self.context,
        )
        if self._takes_sparse_words(steps):
            words = partial(tfidf.weights, self.context, before[-1].settings)
            inputs = inputs._replace(words=words)
        if step.role == "preprocessor":
            return outside_preprocessor(estimator, reset, inputs, self.seed)
        return outside_learner(estimator, reset, inputs, self.seed, self._searched)
