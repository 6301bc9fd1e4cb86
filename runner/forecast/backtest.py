"""An estimate as a study: ordinary validation on the history, and a last fold of new projects."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data import Dataset, NewProjects
from ...estimators import LEARNERS, EstimatorError, learner
from ...estimators.folds import Floats, Ints
from ...messages import suggestion
from ..compute.engine import predict, whole
from ..compute.intervals import intervals, main_size
from ..compute.pipeline import Predictor
from ..plan.cells import CellMaker
from ..plan.inner import InnerScheme
from ..plan.problem import Problem
from ..plan.schemes.kfold import KFold
from ..plan.schemes.leave_one_out import LeaveOneOut
from ..plan.splits import Repeat, Splits
from ..study.methods import Method, Single
from ..study.steps import Pipeline, Step

if TYPE_CHECKING:
    from ..user_code.load import Code

LEAVE_ONE_OUT = 150  # a longer history is cross-validated in FOLDS folds instead
FOLDS = 20
ENOUGH_WITHOUT_SIZE = 40  # past projects that lack the main size, to give such a project its range


@dataclass(frozen=True)
class Setup:
    """A method, and what its study says about fitting it."""

    methods: Mapping[str, Method]  # the members, if it has any, and last the method itself
    codes: Mapping[str, "Code"] = field(default_factory=dict)
    seed: int = 1
    inner_folds: int = 3
    statistics: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def built_in(cls, name: str) -> "Setup":
        """A learner with its default settings."""
        if name not in LEARNERS:
            raise EstimatorError(f'There is no method "{name}". {suggestion(name, LEARNERS)}')
        pipeline = Pipeline((), Step("learner", name, learner(name).settings({}), name))
        return cls({name: Single(name=name, description=name, pipelines=(pipeline,))})

    @property
    def name(self) -> str:
        return [*self.methods][-1]

    def predict(self, dataset: Dataset, splits: Splits) -> Floats:
        problem = Problem(
            dataset=dataset,
            projects=dataset,
            splits=splits,
            seed=self.seed,
            inner_folds=self.inner_folds,
            statistics=self.statistics,
        )
        maker = CellMaker(self.methods, self.codes)
        cell = maker.cells(problem)[-1]
        prediction = whole(cell, predict(Predictor(problem, self.codes), [cell]))
        if prediction.error:
            raise EstimatorError(f'Method "{self.name}": {prediction.error}')
        return prediction.predicted


@dataclass(frozen=True)
class Backtest:
    splits: Splits  # of the history alone
    actual: Floats  # of the past projects that were tested, in the order of `splits.keys`
    held_out: Floats  # each from a fit that had not seen it
    estimates: Floats  # of the new projects, from the whole history
    lacking: tuple[np.ndarray, np.ndarray]  # which of those two lack the main size
    without_size: Floats  # the held-out projects again with that size blanked; may be empty

    def intervals(self, level: float) -> Floats:
        """[2, new projects]. One that lacks the main size goes by the errors of those like it."""
        bounds = intervals(self.actual, self.held_out, self.estimates, level, self.lacking)
        if self.without_size.size:
            blanked = intervals(self.actual, self.without_size, self.estimates, level)
            bounds = np.where(self.lacking[1], blanked, bounds)
        return bounds


def backtest(history: Dataset, new: NewProjects, setup: Setup) -> Backtest:
    past, count = _validation(history, setup.seed), len(history.effort)
    tested, size = past.keys[2] - 1, main_size(history, np.arange(count))
    lacking = [
        np.isnan(x[:, size]) if size is not None else np.zeros(len(x), bool)
        for x in (history.x[tested], new.x)
    ]
    # Where few past projects lack that size, copies without it show how much is lost.
    copied = tested if lacking[1].any() and lacking[0].sum() < ENOUGH_WITHOUT_SIZE else tested[:0]
    copies = np.where(np.arange(history.x.shape[1]) == size, np.nan, history.x[copied])
    # No fit reads a test row's effort, so any positive number can stand for the unknown ones.
    projects = replace(
        history,
        x=np.concatenate([history.x, copies, new.x]),
        effort=np.append(history.effort, np.full(len(copied) + len(new.x), history.effort[0])),
    )
    splits, predicted = _extended(past, copied, len(new.x)), np.empty(len(projects.effort))
    predicted[splits.keys[2] - 1] = setup.predict(projects, splits)
    without_size, estimates = np.split(predicted[count:], [len(copied)])
    return Backtest(
        past,
        history.effort[tested],
        predicted[tested],
        estimates,
        (lacking[0], lacking[1]),
        without_size,
    )


def _validation(history: Dataset, seed: int) -> Splits:
    size = len(history.effort)
    if size == 1:
        untested = Repeat.of(np.zeros(1, np.int64))
        return Splits.of([untested], InnerScheme(untested.position))
    scheme = LeaveOneOut() if size <= LEAVE_ONE_OUT else KFold(folds=FOLDS)
    # Folds are dealt by a dataset's name, and renaming a file must not move an estimate.
    return scheme.split(replace(history, name="history"), seed)


def _extended(past: Splits, copied: Ints, new: int) -> Splits:
    """Copies join their originals' folds, and new projects form a last one. Neither ever trains."""
    size = past.fold.shape[1]
    fold, train_from, train_to = (
        np.concatenate([old[0], old[0, copied], np.full(new, last)])
        for old, last in (
            (past.fold, past.fold.max() + 1),
            (past.train_from, 0),
            (past.train_to, size),
        )
    )
    position = np.append(past.position, np.arange(size, len(fold)))
    return Splits.of([Repeat(fold, position, train_from, train_to)], past.inner)
