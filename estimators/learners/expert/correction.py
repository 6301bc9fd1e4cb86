"""The team's estimate, corrected by how the team has erred.

Teams often log exactly what they estimated, so the ratio of effort to estimate has two parts: the
chance that it is 1, and its logarithm when it is not. Each is a ridge regression on the people, the
kind of work, the words, the estimate's own size and recent drift. The answer is near the median of
the two together, so it leaves the team's number alone unless the evidence is strong. An item
without an estimate gets a regression of log effort itself on the same terms.
"""

import numpy as np
from scipy.sparse import csr_array

from ...context import Context
from ...folds import NUMBER, Floats, Folds, Ints
from ..one_fold import from_log
from ..sparse_ridge import ridge
from .terms import (
    Items,
    indicators,
    is_estimate,
    recent_items,
    side_by_side,
    standard_scores,
    terms,
)

# Prior standard deviations, as shares of the target's mean absolute deviation.
OVERALL, SIZE, ROUND_VALUE, TREND = 0.3, 0.3, 0.05, 0.07
LEVEL, LARGE_ITEM_LEVEL, AMOUNT, WORD = 0.17, 0.06, 0.05, 0.15
# Without an estimate, sizes and words are all that tells a large item from a small one.
UNAIDED_AMOUNT, UNAIDED_WORD = 0.2, 0.4

LONG_HISTORY = 300  # rows
BAND = 2.0  # Huber's: a residual beyond this many typical ones pulls no harder
EXACT = 0.01  # a log ratio within this of zero is the estimate, logged as it stood
CHANCE_PRECISION = 4.0  # of a yes or no, whose variance is at most a quarter
HESITATION = 0.4  # how far the odds of an exact estimate pull the answer back towards it
SIZE_WEIGHT = 0.4  # large items make most of the error in hours, so they weigh more


def applies(folds: Folds, fold: int, context: Context) -> bool:
    """Whether the team's estimate is the place to start from.

    In a short history of projects with other sizes too, it is better taken as one size among them.
    """
    assert context.expert is not None
    train = folds.train_rows(fold)
    expert = context.expert[train]
    if not (expert > 0).any():
        return False
    if context.texts or len(train) >= LONG_HISTORY:
        return True
    x = folds.features(fold)[train]
    numbers = x[
        :, (folds.kind[folds.table[fold], : x.shape[1]] == NUMBER) & ~is_estimate(x, expert)
    ]
    return not (numbers > 1).any()


def corrected(folds: Folds, fold: int, context: Context) -> Floats:
    """One fold's estimates. `context.expert` must be there."""
    assert context.expert is not None
    train, test = folds.train_rows(fold), folds.test_rows(fold)
    estimated = train[context.expert[train] > 0]
    predicted = context.expert[test]
    given = predicted > 0
    if given.any() and len(estimated):
        items = recent_items(estimated, test[given], context.time)
        logs = np.log(context.expert[items.rows])
        predicted[given] *= from_log(_log_ratios(folds, fold, context, items, logs))
    if not given.all():
        predicted[~given] = _unaided(folds, fold, context, train, test[~given])
    return predicted


def _log_ratios(folds: Folds, fold: int, context: Context, items: Items, logs: Floats) -> Floats:
    count = items.trained
    size = standard_scores(np.exp(logs)[:, None], count).sum(axis=1)
    large = np.maximum(size, 0)
    found = terms(folds, fold, context, items)
    curve = np.column_stack([size, large, np.maximum(size - 1, 0)]) * SIZE
    design = side_by_side(
        [
            csr_array(np.column_stack([np.full(len(size), OVERALL), curve])),
            indicators(logs[:, None], count) * ROUND_VALUE,
            found.levels * LEVEL,
            csr_array(found.levels.multiply(large[:, None] * LARGE_ITEM_LEVEL)),
            found.numbers * AMOUNT,
            found.words * WORD,
            found.trends * TREND,
        ]
    )
    ratios = np.log(folds.y[items.train]) - logs[:count]
    is_exact = np.abs(ratios) < EXACT
    missed = np.flatnonzero(~is_exact)
    if not len(missed):
        return np.zeros(len(logs) - count)
    weights = np.exp(SIZE_WEIGHT * (logs[:count] - logs[:count].max()))
    weights *= items.weights / weights.mean()
    new = design[count:]
    shift, spread = _regression(design[missed], ratios[missed], weights[missed], new)
    if not is_exact.any():
        return shift
    share = is_exact.mean()
    chance = share + new @ ridge(design[:count], is_exact - share, CHANCE_PRECISION * items.weights)
    # The mixture's median is a quantile of the misses, which moves towards the estimate as the
    # chance grows, and reaches it when the chance is a half.
    room = np.clip(1 - 2 * chance, 1e-4, 1)
    return np.sign(shift) * np.maximum(np.abs(shift) + HESITATION * spread * np.log(room), 0)


def _unaided(folds: Folds, fold: int, context: Context, train: Ints, test: Ints) -> Floats:
    """Estimated items teach it too, with an offset: those left unestimated are often different."""
    assert context.expert is not None
    items = recent_items(train, test, context.time)
    count, found = items.trained, terms(folds, fold, context, items)
    blank = ~(context.expert[items.rows] > 0)
    offset = blank * 0.5 * blank[:count].any()
    lengths = np.array([text.lengths[items.rows] for text in context.texts.values()], np.float64)
    design = side_by_side(
        [
            csr_array(np.column_stack([np.full(len(blank), OVERALL), offset])),
            csr_array(standard_scores(lengths.reshape(-1, len(blank)).T, count) * AMOUNT),
            found.levels * LEVEL,
            found.numbers * UNAIDED_AMOUNT,
            found.words * UNAIDED_WORD,
            found.trends * TREND,
        ]
    )
    logs = np.log(folds.y[items.train])
    return from_log(_regression(design[:count], logs, items.weights, design[count:])[0])


def _regression(
    past: csr_array, y: Floats, weights: Floats, new: csr_array
) -> tuple[Floats, float]:
    """The new rows' values, and the spread of `y`, to which all priors are relative."""
    centre = float(np.median(y))
    spread = max(float(np.abs(y - centre).mean()), 1e-9)
    scaled, coefficients = (y - centre) / spread, past.T @ np.zeros(len(y))
    # Reweighting keeps a few wild rows from setting a person's or a word's effect.
    for _ in range(2):
        pull = BAND / np.maximum(np.abs(scaled - past @ coefficients), BAND)
        coefficients = ridge(past, scaled, weights * pull, coefficients)
    return centre + spread * np.asarray(new @ coefficients), spread
