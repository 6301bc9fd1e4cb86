"""Each project is estimated from those that had finished before it started."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt

from ....data.dataset import Dataset
from ....estimators.folds import Floats, Ints
from ...study.errors import StudyError
from ..inner import Forward, InnerScheme
from ..splits import Assumption, Repeat
from .base import Count, Scheme

LAST_YEAR = 2200  # as days since 1970, which is how dates are held, this is in 1976


@dataclass(frozen=True, kw_only=True)
class Chronological(Scheme):
    window: Count | None = None
    window_days: Annotated[float, Gt(0)] | None = None
    min_history: Count | None = None
    step: Count = 1

    def __post_init__(self) -> None:
        if self.window and self.window < self.least:
            raise StudyError("validation has a window smaller than its min_history.")

    @property
    def least(self) -> int:
        """The shortest history that a project is estimated from."""
        return self.min_history or min(self.window or 10, 10)

    def in_words(self) -> str:
        limits = [f"{self.window} projects"] if self.window else []
        limits += [f"{self.window_days:g} days"] if self.window_days else []
        window = f"a sliding window of {' within '.join(limits)}" if limits else "a growing window"
        refits = f", refitted every {self.step} projects" if self.step > 1 else ""
        return (
            f"chronological validation with {window} and a minimum history of {self.least}{refits}"
        )

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        started, finished = self._dates(dataset)
        order = finished.argsort(kind="stable")  # those with no finish come last, and never train
        train_to = np.searchsorted(finished[order], started)
        train_from = np.maximum(train_to - (self.window or len(order)), 0)
        if self.window_days:
            recent = np.searchsorted(finished[order], started - self.window_days)
            train_from = np.maximum(train_from, recent)
        tested = np.flatnonzero(~np.isnan(started) & (train_to - train_from >= self.least))
        if not len(tested):
            within = f" within {self.window_days:g} days" if self.window_days else ""
            raise StudyError(
                f'no project of dataset "{dataset.name}" started after {self.least} others '
                f"had finished{within}. Lower min_history, or check the date columns."
            )
        # Each run of `step` projects is estimated from what the first of them knew.
        tested = tested[started[tested].argsort(kind="stable")]
        first = tested[np.arange(len(tested)) // self.step * self.step]
        fold, start, stop = np.zeros((3, len(order)), np.int64)
        start[tested], stop[tested] = train_from[first], train_to[first]
        fold[tested] = np.unique((stop * len(order) + start)[tested], return_inverse=True)[1] + 1
        return Repeat(fold, order.argsort(), start, stop)

    def inner(self, dataset: Dataset, first: Repeat, shuffle: Ints) -> InnerScheme:
        return Forward(shuffle, first.position)

    def assumption(self, dataset: Dataset, first: Repeat) -> Assumption | None:
        if (dataset.started is None) == (dataset.finished is None):
            return None
        only = "finish" if dataset.started is None else "start"
        rule = (
            f"Only {only} dates are known, so each project was estimated from those with a "
            f"strictly earlier {only} date"
        )
        if dataset.set_at_start and only == "start":
            return Assumption(f"{rule}, whose {dataset.target} was set by then.")
        return Assumption(
            f"{rule}, although some of them may not have finished by its start.", True
        )

    def _dates(self, dataset: Dataset) -> tuple[Floats, Floats]:
        dates = [one for one in (dataset.started, dataset.finished) if one is not None]
        if not dates and dataset.ordered and not self.window_days:
            dates = [np.arange(len(dataset.effort), dtype=np.float64)]
        if not dates:
            needs = "window_days" if self.window_days else "chronological validation"
            by_row = "" if self.window_days else " If its rows are in order, say ordered = true."
            raise StudyError(
                f'dataset "{dataset.name}" has no dates, which {needs} needs. '
                f'Name its date columns: started = "...", finished = "...".{by_row}'
            )
        started, finished = dates[0], dates[-1]
        if self.window_days and not (started > LAST_YEAR).any():
            raise StudyError(
                f'dataset "{dataset.name}" has years or plain numbers for dates, so window_days '
                "cannot be counted. Use window, or write full dates."
            )
        # A finish recorded before the start must not put a project into its own history.
        return started, np.where(started > finished, started, finished)
