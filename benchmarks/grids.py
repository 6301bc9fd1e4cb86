"""Support vector regression and the regression tree, alone and on the grids of Hosni et al."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from effortdb.estimators import registry
from effortdb.estimators.folds import Folds
from effortdb.estimators.spec import Settings

from .harness import Case, Cost, call, history, leave_one_out, weka

AXES = {
    "svr": {
        "c": [5, 10, 50, 100, 150],
        "epsilon": [0.0001, 0.001, 0.01, 0.1],
        "gamma": [0.0001, 0.001, 0.01, 0.1],
    },
    "tree": {
        "min_leaf": [1, 2, 3, 4, 5],
        "min_variance": [0.0001, 0.001, 0.01, 0.1],
        "max_depth": [1, 2, 4, 6, 8],
    },
}
WEKA = {
    "svr": "none | functions.SMOreg -C {c}"
    ' -K "weka.classifiers.functions.supportVector.RBFKernel -G {gamma}"'
    ' -I "weka.classifiers.functions.supportVector.RegSMOImproved -V -L {epsilon}"',
    "tree": "none | trees.REPTree -M {min_leaf} -V {min_variance} -L {max_depth}",
}


def ours(name: str, settings: list[Settings], rows: int, columns: int, folds: int) -> Cost:
    batch = Folds.of(*history(rows, columns), *leave_one_out(rows, folds))
    return call(lambda: registry.learner(name).predict(batch, settings, 1)).scaled(folds, rows)


def in_weka(name: str, settings: list[Settings], rows: int, columns: int, folds: int) -> Cost:
    specs = [WEKA[name].format(**{**s, "max_depth": s.get("max_depth") or -1}) for s in settings]
    passes = 1 if len(specs) > 1 or columns > 8 else 8 if name == "tree" or rows < 100 else 2
    return weka(*history(rows, columns), specs, folds, passes)


def in_sklearn(name: str, settings: list[Settings], rows: int, columns: int, folds: int) -> Cost:
    """Scaling is done once and not timed, and the tree is not pruned: both favour the peer."""
    x, y = history(rows, columns)
    x, y = minmax_scale(x), minmax_scale(y)

    def work() -> None:
        for setting, (train, test) in product(
            settings, zip(*leave_one_out(rows, folds), strict=True)
        ):
            _model(name, setting).fit(x[train], y[train]).predict(x[test])

    return call(work, warm=False).scaled(folds, rows)


def _model(name: str, setting: Settings) -> Any:
    if name == "svr":
        return SVR(C=setting["c"], epsilon=setting["epsilon"], gamma=setting["gamma"])
    return DecisionTreeRegressor(
        min_samples_leaf=setting["min_leaf"], max_depth=setting["max_depth"]
    )


def cases() -> Iterator[Case]:
    for name, axes in AXES.items():
        checked = registry.learner(name).settings
        grid = [checked(dict(zip(axes, values, strict=True))) for values in product(*axes.values())]
        alone, slow = [checked({})], name == "svr"
        for settings, rows, columns, folds, sampled in [
            (alone, 60, 8, 60, 60),
            (alone, 500, 8, 500, 10 if slow else 50),
            (alone, 500, 100, 100, 3 if slow else 10),
            (alone, 10_000, 8, 20, 1),
            (grid, 500, 8, 500, 1 if slow else 2),
        ]:
            job = (name, settings, rows, columns)
            peers = {"scikit-learn": partial(in_sklearn, *job, sampled)}
            if rows <= 500:  # beyond that Weka is too slow for a quick benchmark
                peers["Weka"] = partial(in_weka, *job, sampled)
            what = name if settings is alone else f"{name}, {len(grid)} settings"
            yield Case(
                f"{what}, leave-one-out, {rows:,} x {columns}",
                partial(ours, *job, folds),
                peers,
                slow=slow and rows * columns > 4000,
            )
