"""Agreement with Weka 3.6, on the demo histories and on public datasets."""

import csv
import os
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
import weka_demo
from estimator_cases import leave_one_out, one_fold, predict, projects, transform

from effortdb.data import Source, load
from effortdb.estimators.preprocessors import lc, rrelieff

from support import absent, program, reference

NAMES = {
    "ZeroR": "zeror",
    "IBk": "knn",
    "SimpleLinearRegression": "slreg",
    "LinearRegression": "ols",
    "PLSClassifier": "plsr",
    "DecisionStump": "stump",
    "KStar": "kstar",
}


def differing(learner, ours, theirs):
    """The rows that differ, among those that Weka could estimate."""
    tolerance = 1e-5 if learner == "ols" else 1e-6
    return np.flatnonzero(~np.isclose(ours, theirs, tolerance, 0) & ~np.isnan(theirs))


def tied_answers(learner, x, y, query):
    """Every estimate that rounding could give, when splits or neighbours are exactly tied."""
    if learner == "stump":
        splits = []
        for column, value in zip(x.T, query, strict=True):
            levels = np.unique(column)
            for cut in (levels[1:] + levels[:-1]) / 2:
                left, right = y[column <= cut], y[column > cut]
                error = left.var() * len(left) + right.var() * len(right)
                splits.append((error, (left if value <= cut else right).mean()))
        return [answer for error, answer in splits if error <= min(splits)[0] * (1 + 1e-12)]
    if learner not in ("1nn", "abe0"):
        return []
    reach = np.ptp(np.vstack([x, query]), axis=0)
    distances = (((x - query)[:, reach > 0] / reach[reach > 0]) ** 2).sum(axis=1)
    kth = np.sort(distances)[0 if learner == "1nn" else 4]
    tied = np.isclose(distances, kth, 1e-12, 0)
    sure, edge = y[(distances < kth) & ~tied], y[tied]
    return [
        np.append(sure, edge[(subset >> np.arange(len(edge))) % 2 == 1]).mean()
        for subset in range(1, 2 ** len(edge))
    ]


@pytest.mark.parametrize("name", weka_demo.DATASETS)
def test_the_demo_histories_give_wekas_predictions(name):
    dataset, recorded = load(Source(name=name)), weka_demo.recorded()
    for first, second in weka_demo.METHODS:
        options = {"weighted": True} if first == "cfs" else {}
        folds = transform(first, leave_one_out(dataset.x, dataset.effort), **options)
        ours, theirs = predict(second, folds), recorded[name, first, second]
        assert not np.isnan(theirs).any()
        for row in differing(second, ours, theirs):
            x, y, (query,) = next(folds.take([row]).each())
            answers = tied_answers(second, x, y, query)
            for value in (ours[row], theirs[row]):
                assert np.isclose(answers, value, 1e-6, 0).any(), (first, second, row)


def table(name):
    with reference(f"reference/weka/{name}.csv").open() as file:
        return list(csv.DictReader(file))


def inputs(name):
    rows = table(f"inputs/{name}")
    values = np.array([list(row.values()) for row in rows], dtype=float)
    return list(rows[0])[:-1], values[:, :-1], values[:, -1]


@pytest.mark.parametrize("name", ["albrecht", "kemerer", "cocomo81"])
def test_public_datasets_give_wekas_predictions(name):
    ties, expected = {tuple(row.values()) for row in table("ties")}, defaultdict(list)
    for row in table("predictions"):
        dataset, first, second, options, number, value = row.values()
        is_ours = second in NAMES and "nominal" not in first and "standardize" not in options
        if dataset == name and is_ours:
            is_tie = (dataset, first, second, options, number) in ties
            expected[first, NAMES[second], options].append(np.nan if is_tie else float(value))
    assert len(expected) == 73
    folds = leave_one_out(*inputs(name)[1:])
    for (first, second, options), theirs in expected.items():
        parameter = {"knn": "k", "plsr": "components"}.get(second)
        given = {parameter: int(re.search(r"-[KC] (\d+)", options)[1])} if parameter else {}
        ours = predict(second, transform(first, folds), **given)
        assert not differing(second, ours, np.array(theirs)).size, (first, second, options)


def kept(filter_name, name, **given):
    features, x, y = inputs(name)
    return [
        features[column] for column in transform(filter_name, one_fold(x, y), **given).source[0]
    ]


@pytest.mark.parametrize("name", ["albrecht", "cocomo81", "china", "china_hosni"])
def test_filters_give_wekas_scores_and_subsets(name):
    found = defaultdict(list)
    for row in table("feature_filters"):
        if row["dataset"] == name:
            found[row["preprocessor"], row["method"], row["params"]].append(row)
    fold = one_fold(*inputs(name)[1:])
    for key, filter_name, given, scores in [
        (("none", "CfsSubsetEval", ""), "cfs", {"weighted": True}, None),
        (("standardize", "CfsSubsetEval", ""), "cfs", {}, None),
        (("none", "Pearson", ""), "lc", {}, lc.scores(fold)),
        (("none", "ReliefFAttributeEval", ""), "rrelieff", {}, rrelieff.scores(fold, 10)),
        (
            ("none", "ReliefFAttributeEval", "-K 5"),
            "rrelieff",
            {"neighbours": 5},
            rrelieff.scores(fold, 5),
        ),
    ]:
        chosen = [row["feature"] for row in found[key] if row["selected"] == "1"]
        assert kept(filter_name, name, **given) == chosen, key
        if scores is not None:
            theirs = np.array([float(row["score"]) for row in found[key]])
            theirs = abs(theirs) if filter_name == "lc" else theirs
            np.testing.assert_allclose(scores[0], theirs, 1e-9, err_msg=str(key))


@pytest.mark.parametrize(
    ("name", "filter_name", "published"),
    [
        ("albrecht", "cfs", "Output Inquiry RawFPcounts"),
        ("albrecht", "rrelieff", "Output Inquiry RawFPcounts AdjFP"),
        ("china_hosni", "cfs", "Output Enquiry Interface Added Resource Duration"),
        ("china_hosni", "lc", "AFP Input File Added"),
        ("china_hosni", "rrelieff", "Output Enquiry File Duration"),
    ],
)
def test_filters_reproduce_table_2_of_hosni(name, filter_name, published):
    given = {"weighted": True} if filter_name == "cfs" else {}
    assert kept(filter_name, name, **given) == published.split()


def test_cfs_follows_weka_past_a_constant_and_a_copied_feature():
    """At weight 0, a constant filled the search's five places and ended it early."""
    program("java")
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not jar.exists():
        absent("Weka (set WEKA_JAR)")
    x, y = projects(20, 9, seed=3)
    x[:, 4], x[:, 1] = 3, x[:, 0]
    (theirs,) = weka_demo.run_weka(jar.resolve(), x, y, [("cfs", "ols")])
    ours = predict("ols", transform("cfs", leave_one_out(x, y), weighted=True))
    np.testing.assert_allclose(ours, theirs, 1e-5)
