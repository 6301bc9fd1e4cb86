"""Folds, reference values and checks that the tests of svr and tree share."""

import csv
from collections import defaultdict
from itertools import product

import numpy as np

from effortdb.estimators.folds import Folds

from support import reference


def grid(learner, **axes):
    return [learner.settings(dict(zip(axes, v, strict=True))) for v in product(*axes.values())]


def weka_input(name):
    table = np.loadtxt(reference(f"reference/weka/inputs/{name}.csv"), delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def weka_rows(file, dataset, learner):
    with reference(f"reference/weka/{file}.csv").open() as lines:
        rows = csv.DictReader(lines)
        return [row for row in rows if (row["dataset"], row["learner"]) == (dataset, learner)]


def weka_predictions(dataset, learner):
    """{options: {row: prediction}}, without the rows that hang on a tie."""
    ties = {(row["params"], row["row"]) for row in weka_rows("ties", dataset, learner)}
    found = defaultdict(dict)
    for row in weka_rows("predictions", dataset, learner):
        if (row["params"], row["row"]) not in ties:
            found[row["params"]][int(row["row"])] = float(row["predicted"])
    return found


def option(options, letter):
    words = options.replace('"', " ").split()
    return float(words[words.index(f"-{letter}") + 1])


def leave_one_out(x, y, held=None):
    rows = np.arange(len(y))
    held = rows if held is None else held
    return Folds.of(x, y, [rows[rows != row] for row in held], [np.array([row]) for row in held])


def inner_folds(x, y, held):
    """Three folds for each held-out project, over fixed groups of the others."""
    rows = np.arange(len(y))
    parts = [(rows % 3 == group, rows != row) for row in held for group in range(3)]
    train = [rows[~group & kept] for group, kept in parts]
    return Folds.of(x, y, train, [rows[group & kept] for group, kept in parts])


def one_fold(x, y, new):
    rows = np.arange(len(y) + len(new))
    table, efforts = np.vstack([x, new]), np.concatenate([y, np.ones(len(new))])
    return Folds.of(table, efforts, [rows[: len(y)]], [rows[len(y) :]])


def tie_heavy(seed):
    """A few small whole numbers, so that rows, efforts and errors repeat. Columns may be none."""
    random = np.random.default_rng(seed)
    rows, columns = random.choice([6, 9, 14, 25, 40]), random.integers(0, 5)
    x = random.integers(0, random.choice([2, 3, 5, 50]), (rows, columns))
    return x.astype(float), 1.0 + random.integers(0, random.choice([2, 3, 6, 11, 200]), rows)


def assert_same_bits_alone(learner, folds, settings, pairs, seed=0):
    """Some (fold, setting) pairs, each in a table of its own, against the whole batch."""
    together = learner.predict(folds, settings, 1)
    problems, random = list(folds.each()), np.random.default_rng(seed)
    for fold, at in random.integers(0, [folds.size, len(settings)], (pairs, 2)):
        alone = learner.predict(one_fold(*problems[fold]), [settings[at]], 1)[0]
        assert alone.tolist() == together[at, folds.test_slice(fold)].tolist(), settings[at]


def assert_blind_to_held_out_effort(learner, x, y, settings, held):
    """The first held-out project's own and inner predictions keep their bits."""
    for make, own_folds in ((leave_one_out, 1), (inner_folds, 3)):
        folds = make(x, y, held)
        own = slice(folds.test_start[own_folds])
        before = learner.predict(folds, settings, 1)[:, own]
        for factor in (100, 1.3):  # the small change stays within the range, so folds still share
            changed = y.copy()
            changed[held[0]] *= factor
            after = learner.predict(make(x, changed, held), settings, 1)[:, own]
            np.testing.assert_array_equal(after, before)


def mixed_batch():
    """Three tables of different widths, under k-fold, chronological and leave-one-out folds."""
    random = np.random.default_rng(5)
    rows = np.arange(40)
    x = random.lognormal(size=(3, 40, 4))
    x[1, :, 2:] = x[2] = 0
    test = [rows[rows % 5 == part] for part in range(5)] + [rows[[row]] for row in range(10)]
    train = [np.setdiff1d(rows, held) for held in test] + [rows[:size] for size in range(1, 39)]
    test += [rows[size : size + 2] for size in range(1, 39)]
    folds = Folds.of(x[0], x[0, :, 0] * 50 + random.lognormal(3, 1, 40), train, test)
    return folds._replace(
        x=x,
        table=random.choice(3, folds.size, p=[0.6, 0.3, 0.1]),
        width=np.array([4, 2, 0]),
        source=np.tile(folds.source, (3, 1)),
        kind=np.tile(folds.kind, (3, 1)),
    )
