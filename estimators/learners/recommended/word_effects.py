"""The effects of words, which count only as far as they foretell training rows held out in turn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...folds import Floats
from ..sparse_ridge import ridge

FOLDS = 5
ENOUGH_HELD_OUT = 3000  # rows, after which further folds would add only time
# The words are believed to say nothing, or else what the regression claims, give or take this.
TRUST_SPREAD = 0.3
# Usually many words say a little each. To believe that a few say much instead, that model must
# explain this much more of the variance.
KEYWORD_GAIN = 0.05


class Regression(NamedTuple):
    design: csr_array
    is_word: NDArray[np.bool_]  # for each column
    y: Floats
    precisions: Floats


class WordEffects(NamedTuple):
    coefficients: Floats
    trust: float  # the factor that they deserve
    explained: float  # the share of the held-out rows' variance


def word_effects(regression: Regression, odds: float) -> WordEffects:
    fit, (trust, explained) = _all_words, _validated(_all_words, regression, odds)
    if trust > 1 + TRUST_SPREAD / 2:  # the words say more than their prior allows
        rival = _validated(_keywords, regression, odds)
        if rival[1] > explained + KEYWORD_GAIN:
            fit, (trust, explained) = _keywords, rival
    # Held-out rows have close kin among the rest, as future ones will not: they cannot raise trust.
    return WordEffects(fit(regression), min(trust, 1), explained)


def _all_words(regression: Regression) -> Floats:
    return ridge(regression.design, regression.y, regression.precisions)


def _keywords(regression: Regression) -> Floats:
    """Fitted again, with the same prior variance shared out by the first fit's squared effects."""
    design, is_word, y, precisions = regression
    squares = _all_words(regression) ** 2
    use = (design.power(2).T @ precisions) * is_word
    scale = np.where(is_word, np.sqrt(squares * use.sum() / (squares @ use + 1e-300)), 1)
    return scale * ridge(csr_array(design * scale), y, precisions)


def _validated(
    fit: Callable[[Regression], Floats], regression: Regression, odds: float
) -> tuple[float, float]:
    """The `trust` and `explained` of a way of fitting."""
    design, is_word, y, precisions = regression
    claims, facts = [], []
    for fold in range(min(FOLDS, 1 + ENOUGH_HELD_OUT * FOLDS // len(y))):
        is_held = np.arange(len(y)) % FOLDS == fold
        effects = fit(regression._replace(precisions=precisions * ~is_held)) * is_word
        claim = (design @ effects)[is_held]
        claims.append(claim - claim.mean())
        facts.append(y[is_held] - y[is_held].mean())
    claim, fact = np.concatenate(claims), np.concatenate(facts)
    if min(claim @ claim, fact @ fact) < 1e-12:
        return 0, 0
    slope = claim @ fact / (claim @ claim)
    # Each pair of rows meets twice, once with either held out, which doubles the slope's variance.
    error = 2 * np.mean((fact - slope * claim) ** 2) / (claim @ claim) + 1e-12
    both = error + TRUST_SPREAD**2
    evidence = (slope**2 / error - (slope - 1) ** 2 / both + np.log(error / both)) / 2
    chance = (1 + np.tanh((evidence + np.log(odds)) / 2)) / 2
    trust = chance * max(1 + (slope - 1) * TRUST_SPREAD**2 / both, 0)
    return trust, 1 - np.sum((fact - trust * claim) ** 2) / (fact @ fact)
