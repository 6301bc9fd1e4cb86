"""The team's estimate as a learner, so that a study can rank the team among the methods."""

from collections.abc import Sequence

import numpy as np

from ...context import NO_CONTEXT, Context
from ...folds import Floats, Folds
from ...spec import EstimatorError, Learner, Part, Settings


def predict(
    folds: Folds, settings: Sequence[Settings], seed: int, context: Context = NO_CONTEXT
) -> Floats:
    predicted = np.full(len(folds.test), np.nan)
    if context.expert is not None:
        predicted = context.expert[folds.test]
    for fold in range(folds.size):
        estimates = predicted[folds.test_slice(fold)]
        if np.isnan(estimates).any():
            estimates[np.isnan(estimates)] = np.median(folds.y[folds.train_rows(fold)])
    return np.tile(predicted, (len(settings), 1))


def _refuse_without_column(settings: Settings, y: Floats, parts: Sequence[Part]) -> None:
    """A study must not rank the median under the team's name."""
    if "expert" not in parts:
        raise EstimatorError(
            "there is no estimate by the team. Name its column with the key `expert`."
        )


LEARNER = Learner(
    summary="The team's own estimate, or the median training effort where it made none.",
    revision=1,
    predict=predict,
    uses=("expert",),
    depends_on=_refuse_without_column,
    takes_raw=True,
)
