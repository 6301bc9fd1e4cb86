"""An estimate as a study: ordinary validation on the history, and a last fold of new projects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data import Dataset, NewProjects
from ...estimators import LEARNERS, EstimatorError, learner
from ...estimators.folds import Floats, Ints
from ...messages import suggestion
from ..compute.engine import predict, whole
from ..compute.pipeline import Predictor
from ..plan.cells import CellMaker
from ..plan.inner import Forward, InnerScheme
from ..plan.problem import Problem
from ..plan.schemes.chronological import Chronological
from ..plan.schemes.kfold import KFold
from ..plan.schemes.leave_one_out import LeaveOneOut
from ..plan.splits import Repeat, Splits
from ..study.errors import StudyError
from ..study.methods import Method, Single
from ..study.steps import Pipeline, Step

if TYPE_CHECKING:
    from ..user_code.load import Code

LEAVE_ONE_OUT = 150  # a longer history is cross-validated in FOLDS folds instead
FOLDS, FEW_FOLDS = 20, 5
LARGE = 200_000  # a history of more values than this gets few folds
ENOUGH_TESTED = 2000  # more errors than this would hardly change a range
LEAST_TESTED = 9  # with fewer, going by date would leave too few errors for a range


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
    """A method's estimates of past projects that it had not seen, and of the new ones."""

    method: str
    splits: Splits  # of the history alone
    rows: Ints  # the past projects that were tested, ascending
    held_out: Floats
    without_size: Floats  # the same projects with their main size blanked; may be empty
    estimates: Floats  # of the new projects, from the whole history


def backtest(
    history: Dataset, new: NewProjects, setup: Setup, past: Splits, blanked: int | None = None
) -> Backtest:
    """`past` comes from `validation`. `blanked` is the feature to test without, as well as with."""
    count, tested = len(history.effort), np.flatnonzero(past.fold[0])
    copied = tested[:0] if blanked is None else tested
    projects = _stacked(history, copied, blanked, new)
    splits, predicted = _extended(past, copied, len(new.x)), np.empty(len(projects.effort))
    predicted[splits.keys[2] - 1] = setup.predict(projects, splits)
    without_size, estimates = np.split(predicted[count:], [len(copied)])
    return Backtest(setup.name, past, tested, predicted[tested], without_size, estimates)


def times(history: Dataset) -> Floats | None:
    return history.finished if history.started is None else history.started


def is_forward(splits: Splits) -> bool:
    return isinstance(splits.inner, Forward)


def validation(history: Dataset, seed: int) -> Splits:
    """From past to future if the history's dates or order allow it, and else at random."""
    size = len(history.effort)
    if size == 1:
        untested = Repeat.of(np.zeros(1, np.int64))
        return Splits.of([untested], InnerScheme(untested.position))
    # Folds are dealt by a dataset's name, and renaming a file must not move an estimate.
    history = replace(history, name="history")
    folds = FEW_FOLDS if history.x.size > LARGE else FOLDS
    if forward := _forward(history, seed, 2 * folds if size <= LEAVE_ONE_OUT else folds):
        return forward
    splits = (LeaveOneOut() if size <= LEAVE_ONE_OUT else KFold(folds=folds)).split(history, seed)
    needed = math.ceil(folds * ENOUGH_TESTED / size) if size > ENOUGH_TESTED else size
    return replace(splits, fold=np.where(splits.fold <= needed, splits.fold, 0))


def _forward(history: Dataset, seed: int, folds: int) -> Splits | None:
    """The latest projects, but never the first fifth: a fit on so few is unlike today's."""
    size = len(history.effort)
    wanted = min(size - max(size // 5, min(size // 2, 10)), max(ENOUGH_TESTED, size // 10))
    scheme = Chronological(min_history=size - wanted, step=math.ceil(wanted / folds))
    try:
        splits = scheme.split(history, seed)
    except StudyError:  # it has no dates, or no project began after enough others had ended
        return None
    return splits if np.count_nonzero(splits.fold) >= max(LEAST_TESTED, wanted / 5) else None


def _stacked(history: Dataset, copied: Ints, blanked: int | None, new: NewProjects) -> Dataset:
    """The history, the blanked copies, and the new projects, whose lack of a date means today."""
    count, rows = len(history.effort), np.append(np.arange(len(history.effort)), copied)
    x = np.concatenate([history.x[rows], new.x])
    expert = None
    if history.expert is not None and new.expert is not None:
        expert = np.append(history.expert[rows], new.expert)
    if blanked is not None:
        x[count : len(rows), blanked] = np.nan
        if expert is not None and history.features[blanked].name == history.expert_column:
            expert[count : len(rows)] = np.nan
    started, finished = (
        None if dates is None else np.append(dates[rows], np.full(len(new.x), np.nan))
        for dates in (history.started, history.finished)
    )
    return replace(
        history,
        x=x,
        # No fit reads a test row's effort, so any positive number can stand for the unknown ones.
        effort=np.append(history.effort, np.full(len(x) - count, history.effort[0])),
        texts={
            name: (*strings, *(strings[row] for row in copied), *new.texts[name])
            for name, strings in history.texts.items()
        },
        expert=expert,
        started=started,
        finished=finished,
    )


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
