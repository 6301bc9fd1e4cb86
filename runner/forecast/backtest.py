"""An estimate as a study: ordinary validation on the history, and a last fold of new projects."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data import Dataset, NewProjects
from ...estimators import LEARNERS, EstimatorError, learner
from ...estimators.folds import Floats
from ...messages import suggestion
from ..compute.engine import predict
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
        problem = Problem(dataset, splits, self.seed, self.inner_folds, False, self.statistics)
        maker = CellMaker(self.methods, {key: code.digest for key, code in self.codes.items()})
        (prediction,) = predict(Predictor(problem, self.codes), maker.cells(problem)[-1:])
        if prediction.error:
            raise EstimatorError(f'Method "{self.name}": {prediction.error}')
        return prediction.predicted


@dataclass(frozen=True)
class Backtest:
    splits: Splits  # of the history alone
    actual: Floats  # of the past projects that were tested, in the order of `splits.keys`
    held_out: Floats  # each from a fit that had not seen it
    estimates: Floats  # of the new projects, from the whole history


def backtest(history: Dataset, new: NewProjects, setup: Setup) -> Backtest:
    past = _validation(history, setup.seed)
    predicted = setup.predict(_with_new(history, new), _with_last_fold(past, len(new.x)))
    held_out, estimates = np.split(predicted, [past.keys.shape[1]])
    return Backtest(past, history.effort[past.keys[2] - 1], held_out, estimates)


def _validation(history: Dataset, seed: int) -> Splits:
    size = len(history.effort)
    if size == 1:
        untested = Repeat.of(np.zeros(1, np.int64))
        return Splits.of([untested], InnerScheme(untested.position))
    scheme = LeaveOneOut() if size <= LEAVE_ONE_OUT else KFold(folds=FOLDS)
    # Folds are dealt by a dataset's name, and renaming a file must not move an estimate.
    return scheme.split(replace(history, name="history"), seed)


def _with_last_fold(past: Splits, count: int) -> Splits:
    """New projects come after the history, where no fold trains on them."""
    size = past.fold.shape[1]
    last = (past.fold.max() + 1, size + np.arange(count), 0, size)
    arrays = (past.fold, past.position, past.train_from, past.train_to)
    longer = (np.append(old, np.full(count, new)) for old, new in zip(arrays, last, strict=True))
    return Splits.of([Repeat(*longer)], past.inner)


def _with_new(history: Dataset, new: NewProjects) -> Dataset:
    """No fit reads a test row's effort, so any positive number can stand for the unknown ones."""
    effort = np.append(history.effort, np.ones(len(new.x)))
    return replace(history, x=np.concatenate([history.x, new.x]), effort=effort)
