"""Our own estimator. It reads ordinary columns first, and then words and the order of the work."""

from collections.abc import Sequence

import numpy as np

from ...context import NO_CONTEXT, Context
from ...folds import Floats, Folds
from ...spec import Learner, Settings
from ..one_fold import Fold, from_log
from .power_law import power_law
from .scale import Scale, has_few_values, may_have_few_values

# Of all but the power law, whose cells keep their fingerprints when only the rest changes.
REVISION = 3
# Columns often leave nothing for words or time to tell, so beside them those need more evidence.
ODDS_BESIDE_COLUMNS = 0.1
FORMULA = 0.05  # the most that a formula misses the logarithm of an effort by


def predict(
    folds: Folds, settings: Sequence[Settings], seed: int, context: Context = NO_CONTEXT
) -> Floats:
    predicted = np.concatenate([estimate(folds, number, context) for number in range(folds.size)])
    return np.tile(predicted, (len(settings), 1))


def estimate(folds: Folds, number: int, context: Context) -> Floats:
    if context.expert is not None:
        from ..expert.correction import applies, corrected

        if applies(folds, number, context):
            return corrected(folds, number, context)
    fold = Fold.of(folds, number)
    count, logs = len(fold.y), np.log(fold.y)
    spread = float(logs.std())
    if spread < 1e-9:
        return np.full(len(fold.new), fold.y[0])

    def completed(y: Floats, fitted: Floats) -> tuple[Floats, float]:
        """The test rows' part of `fitted`, corrected by words and time; and the noise left."""
        errors = y - fitted[:count]
        if not context.texts and context.time is None:
            return fitted[count:], float(errors.std())
        from .remainder import remainder

        rows = folds.train_rows(number), folds.test_rows(number)
        shift, noise = remainder(
            errors, context, *rows, ODDS_BESIDE_COLUMNS if fold.x.shape[1] else 1
        )
        return fitted[count:] + shift, noise

    # Without columns there is no size to extrapolate by, and efforts of any kind act as a scale.
    if not fold.x.shape[1] and (context.texts or has_few_values(fold.y)):
        scale = Scale.of(fold.y)
        return scale.value(*completed(scale.scores, np.zeros(count + len(fold.new))))
    fitted = power_law(fold, logs)
    if not has_few_values(fold.y):
        return from_log(completed(logs, fitted)[0])

    # The power law's priors are about logarithms of effort, so the scores take their spread.
    scale = Scale.of(fold.y)
    values = scale.value(*completed(scale.scores, power_law(fold, spread * scale.scores) / spread))
    # Efforts that follow a formula, such as six hours a point, are few only until a new size comes.
    is_formula = np.abs(logs - fitted[:count]).max() < FORMULA
    is_new = np.abs(fitted[count:, None] - np.log(scale.values)).min(axis=1) > FORMULA
    return np.where(is_formula & is_new, from_log(fitted[count:]), values)


LEARNER = Learner(
    summary="A robust Bayesian power law in size, then words and drift. It has no settings.",
    revision=1,
    predict=predict,
    uses=("texts", "time", "expert"),
    depends_on=lambda _, y, parts: REVISION if parts or may_have_few_values(y) else None,
    takes_raw=True,
    needs_positive_effort=True,
    cost=lambda rows, columns, settings: 2e-3 + rows * columns * (2e-7 + 1e-9 * columns),
)
