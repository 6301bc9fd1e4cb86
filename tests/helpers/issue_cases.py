"""Made-up issues whose points follow from their words."""

import numpy as np
import pandas as pd

from effortdb.estimators import Context, Folds, learner

POINTS = {"typo": 1.0, "button": 2.0, "report": 3.0, "importer": 5.0, "migration": 8.0}
FILLER = [
    f"{first}{second}" for first in "bdfgklmnprst" for second in ("ada", "ilo", "uven", "ery")
]


def issues(rows=300, seed=0, slips=0.2):
    """One word of the title sets the points, but a share `slips` of them is drawn at random."""
    random = np.random.RandomState(seed)  # unlike default_rng, its stream is frozen

    def filler(least, most):
        return " ".join(random.choice(FILLER, random.randint(least, most)))

    topics = random.choice([*POINTS], rows)
    points = np.array([POINTS[topic] for topic in topics])
    return pd.DataFrame(
        {
            "title": [f"{filler(1, 3)} {topic} {filler(1, 4)}" for topic in topics],
            "description": [filler(5, 30) if random.rand() < 0.8 else "" for _ in topics],
            "points": np.where(random.rand(rows) < slips, random.permutation(points), points),
        }
    )


def context_of(frame, ordered=True):
    texts = {name: frame[name].tolist() for name in ("title", "description") if name in frame}
    return Context.of(texts, np.arange(len(frame), dtype=float) if ordered else None)


def last_fifth(y, x=None):
    rows, count = np.arange(len(y)), len(y) * 4 // 5
    return Folds.of(np.empty((len(y), 0)) if x is None else x, y, [rows[:count]], [rows[count:]])


def estimated(name, folds, context):
    spec = learner(name)
    return spec.predict(folds, [spec.settings({})], 1, context)[0]


def mae(folds, predicted):
    return np.abs(folds.y[folds.test] - predicted).mean()
