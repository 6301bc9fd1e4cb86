"""Each project is estimated from those that had finished before it started."""

from dataclasses import dataclass

import numpy as np

from ....data.dataset import Dataset
from ....estimators.folds import Floats, Ints
from ...study.errors import StudyError
from ..splits import Repeat
from .base import Count, Scheme


@dataclass(frozen=True, kw_only=True)
class Chronological(Scheme):
    window: Count | None = None
    min_history: Count | None = None

    def __post_init__(self) -> None:
        if self.window and self.window < self.least:
            raise StudyError("validation has a window smaller than its min_history.")

    @property
    def least(self) -> int:
        """The shortest history that a project is estimated from."""
        return self.min_history or min(self.window or 10, 10)

    def in_words(self) -> str:
        window = "a growing window"
        if self.window:
            window = f"a sliding window of {self.window} projects"
        return f"chronological validation with {window} and a minimum history of {self.least}"

    def assign(self, dataset: Dataset, shuffle: Ints) -> Repeat:
        started, finished = _dates(dataset)
        order = finished.argsort(kind="stable")  # those with no finish come last, and never train
        train_to = np.searchsorted(finished[order], started, side="left")
        tested = ~np.isnan(started) & (train_to >= self.least)
        if not tested.any():
            raise StudyError(
                f'no project of dataset "{dataset.name}" started after {self.least} others '
                "had finished. Lower min_history, or check the date columns."
            )
        train_to = np.where(tested, train_to, 0)
        train_from = np.maximum(train_to - (self.window or len(order)), 0)
        fold = np.zeros(len(order), np.int64)
        fold[tested] = np.unique(train_to[tested], return_inverse=True)[1] + 1
        return Repeat(fold, order.argsort(), train_from, train_to)

    def assumption(self, dataset: Dataset) -> str | None:
        if dataset.started is not None and dataset.finished is not None:
            return None
        only = "finish" if dataset.started is None else "start"
        return (
            f"Only {only} dates are known, so each project was estimated from those with a "
            f"strictly earlier {only} date, although some of them may have overlapped it."
        )


def _dates(dataset: Dataset) -> tuple[Floats, Floats]:
    dates = [one for one in (dataset.started, dataset.finished) if one is not None]
    if not dates:
        raise StudyError(
            f'dataset "{dataset.name}" has no dates, which chronological validation needs. '
            'Name its date columns: started = "...", finished = "...".'
        )
    started, finished = dates[0], dates[-1]
    # A finish recorded before the start must not put a project into its own history.
    return started, np.where(started > finished, started, finished)
