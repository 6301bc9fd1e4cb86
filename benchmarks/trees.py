"""cart, forest and boost beside scikit-learn, LightGBM and XGBoost, on log effort."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from effortdb.estimators import Folds, encode, learner
from effortdb.runner.compute.pipeline import kinds

from .harness import Case, Cost, call, history, leave_one_out
from .papers import planned, study_file, whole_run

STUDY_SAMPLE = ("desharnais", "maxwell")  # China alone takes minutes
COLUMNS = 10
PEER_FOLDS = 3  # of leave-one-out, whose folds all cost the same
# Of 10-fold validation one fold is timed, and of a forest's 100 trees only so many, on both sides.
LARGE = {10_000: 20, 100_000: 5}

THEIR_NAMES = {"depth": "max_depth", "min_leaf": "min_samples_leaf", "features": "max_features"}


def lightgbm() -> Any:
    from lightgbm import LGBMRegressor

    # Its default of 20 rows a leaf would leave it next to nothing to grow on 60 rows.
    shape = {"max_depth": 3, "num_leaves": 8, "min_child_samples": 1, "min_data_in_bin": 1}
    return LGBMRegressor(n_jobs=1, verbose=-1, **shape)


def xgboost() -> Any:
    from xgboost import XGBRegressor

    return XGBRegressor(max_depth=3, learning_rate=0.1, n_jobs=1)


# title: (learner, settings, peers)
MODELS: dict[str, tuple[str, dict[str, Any], dict[str, Callable[..., Any]]]] = {
    "cart": ("cart", {}, {"scikit-learn": DecisionTreeRegressor}),
    "forest": ("forest", {}, {"scikit-learn": RandomForestRegressor}),
    "extra trees": ("forest", {"extra": True}, {"scikit-learn": ExtraTreesRegressor}),
    "boost": (
        "boost",
        {},
        {"scikit-learn": GradientBoostingRegressor, "LightGBM": lightgbm, "XGBoost": xgboost},
    ),
    "boost with absolute loss": (
        "boost",
        {"loss": "absolute"},
        {"scikit-learn": partial(GradientBoostingRegressor, loss="absolute_error")},
    ),
}


def sampled_folds(rows: int, count: int) -> Folds:
    x, y = history(rows, COLUMNS)
    if rows not in LARGE:
        return Folds.of(x, np.log(y), *leave_one_out(rows, count))
    return Folds.of(x, np.log(y), [np.arange(rows // 10, rows)], [np.arange(rows // 10)])


def whole(cost: Cost, rows: int, folds: int, trees: int | None) -> Cost:
    if trees:
        return cost.scaled(trees, 10 * 100, "trees")
    return cost.scaled(folds, 10 if rows in LARGE else rows)


def ours(name: str, given: dict[str, Any], rows: int, trees: int | None) -> Cost:
    spec, folds = learner(name), sampled_folds(rows, 60)
    settings = spec.settings(given | ({"trees": trees} if trees else {}))
    return whole(call(lambda: spec.predict(folds, [settings], 1)), rows, folds.size, trees)


def peer(make: Callable[..., Any], rows: int, trees: int | None) -> Cost:
    folds = sampled_folds(rows, PEER_FOLDS)
    parts, options = list(folds.each()), {"n_estimators": trees} if trees else {}
    with warnings.catch_warnings(action="ignore"):
        cost = call(
            lambda: [make(**options).fit(x, y).predict(new) for x, y, new in parts],
            warm=False,
            trace=False,
        )
    return whole(cost, rows, folds.size, trees)


def search_in_scikit_learn(datasets: Sequence[str]) -> Cost:
    """The study's own trials, on one inner fold of each dataset, and scaled up to all its fits.

    Encoding, the baselines and the statistics are not charged to it.
    """
    study, seconds = planned(study_file("trees", datasets)), 0.0
    for problem in study.problems:
        dataset, inner = problem.dataset, problem.splits.inner_folds(0, problem.inner_folds)
        fold = Folds.of(
            dataset.x, np.log(dataset.effort), inner.train[:1], inner.test[:1], kinds(dataset)
        )
        ((x, y, new),) = encode(fold).each()
        for name in ("cart", "forest", "boost"):
            make, trials = (
                MODELS[name][2]["scikit-learn"],
                study.methods[name].candidates(problem.seed),
            )
            tuned = [point.partition("=")[0] for point in trials[0].point]
            start = time.process_time()
            for trial in trials:
                given = {THEIR_NAMES.get(key, key): trial.learner.settings[key] for key in tuned}
                make(**given).fit(x, y).predict(new)
            fits = problem.splits.size * (len(trials) * len(inner.train) + 1)
            seconds += (time.process_time() - start) / len(trials) * fits
    return Cost(seconds, note="one inner fold of each dataset")


def cases() -> Iterator[Case]:
    for datasets in (STUDY_SAMPLE, ()):
        yield Case(
            "run trees" + (f", on {' and '.join(datasets)} only" if datasets else ""),
            partial(whole_run, "trees", datasets),
            {"scikit-learn": partial(search_in_scikit_learn, datasets)},
            slow=not datasets,
        )
    for rows in (60, 500, *LARGE):
        for title, (name, given, peers) in MODELS.items():
            trees = LARGE.get(rows) if name == "forest" else None
            yield Case(
                f"{title}, {'10-fold' if rows in LARGE else 'leave-one-out'}, {rows} x {COLUMNS}",
                partial(ours, name, given, rows, trees),
                {library: partial(peer, make, rows, trees) for library, make in peers.items()},
            )
