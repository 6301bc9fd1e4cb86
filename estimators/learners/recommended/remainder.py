"""What words and the order of the work say about the part of effort that columns leave over.

One ridge regression holds both, so that the words of a busy month are not credited with its level.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ...context import Context
from ...folds import Floats, Ints
from ...text.tfidf import Tfidf
from ...text.topics import topics
from ..sparse_ridge import ridge
from .drift import drift_terms, places
from .word_effects import FOLDS, Regression, word_effects

# Prior variances, as shares of the remainder's.
NOISE = 0.6
ALL_TEXT = 0.3
SHORT_TEXTS = 0.15  # a word says more in a title or a label, so those count once more
TOPICS = 0.1
LENGTH = 0.01

SHORT = 200  # the most characters in an average short text
FORGETTING = 1.5  # for the words, the newest row weighs exp(this) times the oldest
CLIP = 3.0  # a row that lies more spreads away than this pulls no harder


class Remainder(NamedTuple):
    expected: Floats  # for each test row
    noise: float  # the standard deviation that the words leave


def remainder(y: Floats, context: Context, train: Ints, test: Ints, odds: float) -> Remainder:
    """Fit `y`, less its mean. `odds` are the prior odds that words or time say anything."""
    count, spread = len(train), float(y.std())
    if spread < 1e-9:
        return Remainder(np.zeros(len(test)), 0)
    y = np.clip((y - y.mean()) / spread, -CLIP, CLIP)
    y -= y.mean()

    place = np.ones(count + len(test))
    level = csr_array(place[:, None])
    if context.time is not None:
        place = places(context.time[train], context.time[test])
        level = csr_array(hstack([level, drift_terms(place, y, odds)], format="csr"))
    expected = level[count:] @ ridge(level[:count], y, np.ones(count))
    if not context.texts or count < 2 * FOLDS:
        return Remainder(spread * expected, spread)

    design = csr_array(hstack([level, *_word_terms(context, train, test)], format="csr"))
    is_word = np.arange(design.shape[1]) >= level.shape[1]  # pyright: ignore[reportOptionalSubscript]
    past, new = design[:count], design[count:]
    del design  # for 100,000 issues, each copy is half a gigabyte
    precisions = np.exp(FORGETTING * (place[:count] - place[:count].mean())) / NOISE
    words = word_effects(Regression(past, is_word, y, precisions), odds)
    expected += words.trust * (new @ words.coefficients - expected)
    return Remainder(spread * expected, spread * (1 - words.explained) ** 0.5)


def _word_terms(context: Context, train: Ints, test: Ints) -> list[csr_array]:
    """Blocks of columns, scaled so that their coefficients are standard normal."""
    rows, columns = np.append(train, test), context.texts.values()
    short = [text for text in columns if 0 < text.lengths[train].mean() <= SHORT]
    variances = dict.fromkeys(short, SHORT_TEXTS / max(len(short), 1))
    variances[context.all_text] = variances.get(context.all_text, 0) + ALL_TEXT
    weights = {text: Tfidf.fit(text, train, stems=True).transform(rows) for text in variances}
    blocks = [weights[text] * variance**0.5 for text, variance in variances.items()]
    blocks.append(csr_array(topics(weights[context.all_text], len(train)) * TOPICS**0.5))
    lengths = np.column_stack([text.lengths[rows] for text in columns])
    sizes = np.hstack([np.log(lengths + 20), lengths == 0])
    past = sizes[: len(train)]
    sizes = np.clip(sizes, past.min(axis=0), past.max(axis=0)) - past.mean(axis=0)
    return [*blocks, csr_array(sizes * LENGTH**0.5 / (past.std(axis=0) + 0.1))]
