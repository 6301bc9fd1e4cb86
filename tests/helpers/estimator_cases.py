"""Made-up projects, folds and short ways to call an estimator, for the estimators' tests."""

import numpy as np

from effortdb.estimators import CATEGORY, NUMBER, ORDINAL, Folds, encode, learner, preprocessor


def projects(rows, columns, seed=0):
    """Skewed counts, with every third column a rating, so that equal values are common."""
    random = np.random.RandomState(seed)  # unlike default_rng, its stream is frozen
    size = random.normal(4, 1, (rows, 1))
    spread = size * random.uniform(0.3, 1, columns) + random.normal(0, 0.5, (rows, columns))
    x = np.round(np.exp(spread))
    x[:, 2::3] = random.randint(0, 5, x[:, 2::3].shape)
    return x, np.round(np.exp(size[:, 0] + 2 + random.normal(0, 0.4, rows)), 1)


def untidy_projects(rows=26, seed=0):
    """Projects with gaps, a category with a rare level, and a column that is nearly constant."""
    x, y = projects(rows, 6, seed)
    x[:, 4] = np.arange(rows) == 3
    x[:, 5] = np.arange(rows) % 3
    x[7, 5] = 3
    x[[1, 9], 1] = x[5, 5] = np.nan
    return x, y, [NUMBER, NUMBER, ORDINAL, NUMBER, NUMBER, CATEGORY]


def leave_one_out(x, y, kind=NUMBER):
    rows = np.arange(len(y))
    return Folds.of(x, y, [np.delete(rows, row) for row in rows], list(rows[:, None]), kind)


def one_fold(x, y, new=None, kind=NUMBER):
    """Train on `x`; test on `new`, or else on `x` itself."""
    rows = np.arange(len(y))
    if new is None:
        return Folds.of(x, y, [rows], [rows], kind)
    test = len(y) + np.arange(len(new))
    return Folds.of(np.vstack([x, new]), np.append(y, np.ones(len(new))), [rows], [test], kind)


def mixed_folds(x, y, kind=NUMBER):
    """Leave-one-out, 3-fold and growing-window folds in one batch."""
    rows = np.arange(len(y))
    test = [*rows[:9, None], *(rows[part::3] for part in range(3))]
    train = [np.setdiff1d(rows, held) for held in test]
    for end in (1, 2, 3, 8, 20):
        train.append(rows[:end])
        test.append(rows[end : end + 2])
    return Folds.of(x, y, train, test, kind)


def transform(name, folds, **given):
    spec = preprocessor(name)
    return spec.transform(encode(folds), spec.settings(given))


def predict(name, folds, seed=1, **given):
    spec = learner(name)
    return spec.predict(folds if spec.takes_raw else encode(folds), [spec.settings(given)], seed)[0]


def seen_by(folds, fold):
    """All that a learner may read of one fold, as plain lists that compare exactly."""
    table, train = folds.table[fold], folds.train_rows(fold)
    columns, x = slice(folds.width[table]), folds.features(fold)
    parts = train, x[train], x[folds.test_rows(fold)]
    return [
        part.tolist() for part in (*parts, folds.source[table, columns], folds.kind[table, columns])
    ]
