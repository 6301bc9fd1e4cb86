"""Running pipelines over many folds, sharing each preprocessing between its learners."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data import Dataset
from ...estimators import CATEGORY, NUMBER, ORDINAL, EstimatorError, Folds, encode
from ...estimators.folds import Floats, Ints, end_to_end
from ..grouping import grouped
from ..plan.problem import Problem
from ..study.steps import Pipeline, Step

if TYPE_CHECKING:
    from ..user_code.load import Code

BATCH_VALUES = 6_000_000  # the most numbers in one batch of tables, rows or predictions
BATCH_FOLDS = 256
_KINDS = {"numeric": NUMBER, "ordinal": ORDINAL, "category": CATEGORY}


class Predicted(NamedTuple):
    values: Floats  # [pipelines, test rows]
    features: list[list[list[str]]]  # for each pipeline and fold, what its filter kept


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
        self.problem = problem
        self.seconds: dict[Pipeline, float] = defaultdict(float)
        self._outside = {key: code.load() for key, code in codes.items()}
        self._whole: dict[tuple[str, ...], Folds] = {}

    def predict(
        self, pipelines: Sequence[Pipeline], train: Sequence[Ints], test: Sequence[Ints]
    ) -> Predicted:
        starts = end_to_end(test)[1]
        result = Predicted(np.empty((len(pipelines), starts[-1])), [[] for _ in pipelines])
        for alike in grouped(range(len(pipelines)), lambda i: pipelines[i].chain_key):
            first = pipelines[alike[0]]
            chain = first.chain_key
            learners = grouped(alike, lambda i: pipelines[i].learner.module)
            specs = [self._spec(pipelines[group[0]].learner) for group in learners]
            raw = [spec.takes_raw and not chain for spec in specs]
            width = 1 if all(raw) or not (chain or self._needs_encoding) else self.problem.width
            for batch in batches(len(train), len(self.problem.dataset.effort) * width):
                clock = time.perf_counter()
                rows = train[batch], test[batch]
                given = _over(self._all_rows, *rows) if any(raw) else None
                folds, kept = (None, []) if all(raw) else self._prepared(first, *rows)
                shared = (time.perf_counter() - clock) / len(alike)
                for group, spec, is_raw in zip(learners, specs, raw, strict=True):
                    clock = time.perf_counter()
                    settings = [pipelines[index].learner.settings for index in group]
                    values = spec.predict(given if is_raw else folds, settings, self.problem.seed)
                    result.values[group, starts[batch.start] : starts[batch.stop]] = values
                    own = (time.perf_counter() - clock) / len(group)
                    for index in group:
                        self.seconds[pipelines[index]] += shared + own
                        result.features[index] += kept
        return result

    def warm_up(self, steps: Sequence[Step]) -> None:
        """Import and compile what the steps need, so that a timeout counts their fitting alone."""
        rows = np.arange(6)
        folds = Folds.of(np.stack([rows + 1, rows % 3], axis=1), rows + 1, [rows[1:]], [rows[:1]])
        for step in steps:
            spec = self._spec(step)
            if step.is_outside:
                continue
            if step.role == "learner":
                spec.predict(folds, [spec.settings({})], 0)
            else:
                spec.transform(folds, spec.settings({}))

    @cached_property
    def _all_rows(self) -> Folds:
        """The dataset as one fold that trains on everything."""
        dataset = self.problem.dataset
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
        features = self.problem.dataset.features
        sources = dict.fromkeys(folds.source[table, : folds.width[table]].tolist())
        return [features[source].name for source in sources if source >= 0]

    def _spec(self, step: Step) -> Any:
        if not step.is_outside:
            return step.spec
        from ...estimators.sklearn_api.external import outside_learner, outside_preprocessor

        if step.role == "preprocessor":
            return outside_preprocessor(*self._outside[step.key], self.problem.seed)
        columns = [(feature.name, feature.levels) for feature in self.problem.dataset.features]
        return outside_learner(*self._outside[step.key], columns, self.problem.seed)
