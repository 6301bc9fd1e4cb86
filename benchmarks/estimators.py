"""Every preprocessor, filter and learner under leave-one-out, beside Weka and scikit-learn."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, QuantileRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    MinMaxScaler,
    StandardScaler,
)
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from effortdb.estimators import LEARNERS, PREPROCESSORS, Folds, encode, learner, preprocessor

from .harness import Case, Cost, call, history, leave_one_out, weka

SIZES = [(60, 10), (500, 10)]
GROWTH = [(10_000, 3)]
FULL_SIZES = [(15, 3), (500, 100), (5000, 10), (10_000, 100)]
WEKA_SIZES = [*SIZES, (5000, 10)]  # each of its cases costs seconds of start-up
# 1nn, nnet, no work at all, and those that trees.py times.
LEFT_OUT = {"knn", "mlp", "none", "cart", "forest", "boost", "tfidf", "embed", "tfidf_svm"}
# Work that would take longer than this is timed on a sample of folds.
OUR_SECONDS, PEER_SECONDS, WEKA_SECONDS = 0.3, 0.3, 1.0
WEKA_LAG = 30  # a guess at Weka's time over ours, which only sizes its sample

SELECT = (
    "weka.filters.supervised.attribute.AttributeSelection"
    ' -E weka.attributeSelection.{} -S "weka.attributeSelection.{}"'
)
RADIAL = "weka.classifiers.functions.supportVector.RBFKernel -G 0.01"
WEKA_LEARNERS = {
    "zeror": "rules.ZeroR",
    "1nn": "lazy.IBk -K 1",
    "abe0": "lazy.IBk -K 5",
    "slreg": "functions.SimpleLinearRegression",
    "plsr": 'functions.PLSClassifier -filter "weka.filters.supervised.attribute.PLSFilter -C 2"',
    "stump": "trees.DecisionStump",
    "kstar": "lazy.KStar",
    "nnet": "functions.MultilayerPerceptron",
    "svr": f'functions.SMOreg -C 1 -K "{RADIAL}"',
    "tree": "trees.REPTree",
    "ols": "functions.LinearRegression -S 1 -C",
}
# Weka's driver needs a learner, so its figure for a preprocessor includes ZeroR.
WEKA_FILTERS = {
    **{name: name for name in PREPROCESSORS if name not in ("bamboo", "lc")},
    "cfs": SELECT.format("CfsSubsetEval", "BestFirst"),
    "rrelieff": SELECT.format("ReliefFAttributeEval", "Ranker -N 4"),
}


def scaled(model: Any) -> Any:
    steps = make_pipeline(MinMaxScaler(), model)
    return TransformedTargetRegressor(steps, transformer=MinMaxScaler(), check_inverse=False)


def nearest_in_scikit_learn(columns: int) -> dict[str, Any]:
    """The closest model that scikit-learn has, where it has one."""
    # Weka updates after every row; MLPRegressor is spared that, and takes its default batches.
    network = MLPRegressor(
        hidden_layer_sizes=((columns + 1) // 2,),
        activation="logistic",
        solver="sgd",
        max_iter=500,
        n_iter_no_change=500,
    )
    logs = make_pipeline(FunctionTransformer(np.log1p), LinearRegression())
    return {
        "zeror": DummyRegressor(),
        "median": DummyRegressor(strategy="median"),
        "1nn": make_pipeline(MinMaxScaler(), KNeighborsRegressor(1, algorithm="brute")),
        "abe0": make_pipeline(MinMaxScaler(), KNeighborsRegressor(5, algorithm="brute")),
        "slreg": make_pipeline(SelectKBest(f_regression, k=1), LinearRegression()),
        "plsr": PLSRegression(2, scale=False),
        "stump": DecisionTreeRegressor(max_depth=1),
        "nnet": scaled(network),
        "svr": scaled(SVR(C=1, gamma=0.01, epsilon=0.001)),
        "tree": DecisionTreeRegressor(min_samples_leaf=2),
        "ols": LinearRegression(),
        "loglog": TransformedTargetRegressor(logs, func=np.log, inverse_func=np.exp),
        "lp4ee": QuantileRegressor(alpha=0, fit_intercept=False),
        "log": FunctionTransformer(lambda x: np.log(np.where(x == 0, 1, x))),
        "log1p": FunctionTransformer(np.log1p),
        "norm": MinMaxScaler(),
        "pca": make_pipeline(StandardScaler(), PCA(0.95)),
        "lc": SelectKBest(f_regression, k=min(4, columns)),
        **{
            f"{prefix}{bins}bin": KBinsDiscretizer(bins, encode="ordinal", strategy=strategy)
            for prefix, strategy in (("freq", "quantile"), ("width", "uniform"))
            for bins in (3, 5)
        },
    }


@cache
def ours(role: str, name: str, rows: int, columns: int) -> Cost:
    spec: Any = learner(name) if role == "learner" else preprocessor(name)
    settings = spec.settings({})
    affordable = max(16, int(OUR_SECONDS / spec.cost(rows, columns, settings)))
    count = rows if rows <= 500 and columns <= 10 else affordable
    count = min(count, rows, 4_000_000 // (rows * columns))  # as large as a runner's batch
    folds = Folds.of(*history(rows, columns), *leave_one_out(rows, count))
    if role == "learner":
        return call(lambda: spec.predict(encode(folds), [settings], 1)).scaled(count, rows)
    return call(lambda: spec.transform(encode(folds), settings)).scaled(count, rows)


def scikit_loop(model: Any, rows: int, columns: int) -> Cost:
    x, y = history(rows, columns)
    use = "predict" if hasattr(model, "predict") else "transform"
    times: list[float] = []
    for row in np.random.default_rng(0).permutation(rows):
        start = time.process_time()
        with warnings.catch_warnings(action="ignore"):
            fitted = clone(model).fit(np.delete(x, row, axis=0), np.delete(y, row))
            getattr(fitted, use)(x[[row]] if use == "predict" else x)
        times.append(time.process_time() - start)
        if sum(times) > PEER_SECONDS:
            break
    return Cost(float(np.median(times)) * len(times)).scaled(len(times), rows)


def warm_weka(line: str, role: str, name: str, rows: int, columns: int) -> Cost:
    """The last of as many passes as fit in a second or two, judging by our own time."""
    affordable = int(rows * WEKA_SECONDS / (WEKA_LAG * ours(role, name, rows, columns).cpu))
    passes = min(max(affordable // rows, 2), 100)
    folds = min(max(affordable // passes, 1), 500)
    return weka(*history(rows, columns), [line], folds=folds, passes=passes)


def peers(role: str, name: str, rows: int, columns: int) -> dict[str, Callable[[], Cost]]:
    found: dict[str, Callable[[], Cost]] = {}
    first, second = ("none", name) if role == "learner" else (name, "zeror")
    if first in WEKA_FILTERS and second in WEKA_LEARNERS and (rows, columns) in WEKA_SIZES:
        line = f"{WEKA_FILTERS[first]} | {WEKA_LEARNERS[second]}"
        found["warm Weka"] = partial(warm_weka, line, role, name, rows, columns)
    model = nearest_in_scikit_learn(columns).get(name)
    if model is not None and not (name == "lp4ee" and rows * columns > 50_000):
        found["scikit-learn"] = partial(scikit_loop, model, rows, columns)
    return found


def cases() -> Iterator[Case]:
    for rows, columns in SIZES + GROWTH + FULL_SIZES:
        for role, registry in (("preprocessor", PREPROCESSORS), ("learner", LEARNERS)):
            for name in registry:
                if name not in LEFT_OUT:
                    yield Case(
                        f"{role} {name}, {rows} x {columns}",
                        partial(ours, role, name, rows, columns),
                        peers(role, name, rows, columns),
                        slow=(rows, columns) in FULL_SIZES,
                    )
