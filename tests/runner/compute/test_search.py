"""Ranges, random search, differential evolution, and the measure that tuning goes by."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import computed, fits, history, rows, run, table, write_study

from effortdb import runner
from effortdb.estimators import KNN
from effortdb.runner import StudyError
from effortdb.runner.compute.result import Choice

FRAME = history(40, seed=2)
X, Y = FRAME.drop(columns="Effort").to_numpy(), FRAME.Effort.to_numpy()
STUDY = {"validation": {"scheme": "kfold", "folds": 4}, "datasets": [table(FRAME)]}
WORST = {"name": "worst", "sql": "max(ae)", "better": "lower"}


def tuned(study=(), **method):
    return computed({**STUDY, **dict(study), "methods": [{"name": "m", **method}]})["ours", "m"]


def inner_predictions(model, inner):
    predicted = np.full(len(Y), np.nan)
    for train, test in zip(*inner, strict=True):
        predicted[test] = model.fit(X[train], Y[train]).predict(X[test])
    return Y[inner.tested], predicted[inner.tested]


@pytest.mark.parametrize(
    ("measure", "loss"),
    [
        ("mae", lambda y, p: np.abs(y - p).mean()),
        ("MMRE", lambda y, p: np.abs(1 - p / y).mean()),
        ("pred25", lambda y, p: -(np.abs(1 - p / y) <= 0.25).mean()),
        ("worst", lambda y, p: np.abs(y - p).max()),
    ],
)
def test_a_whole_range_is_a_grid_and_any_measure_picks_from_it(measure, loss):
    tune = {"k": {"low": 1, "high": 12}}
    cell, prediction = tuned(
        {"measures": [WORST]}, learner="knn", tune=tune, search={"measure": measure}
    )
    for fold in range(4):
        inner = cell.problem.splits.inner_folds(fold, 3)
        losses = [loss(*inner_predictions(KNN(k=k), inner)) for k in range(1, 13)]
        [chosen] = [one.value for one in prediction.choices if one.fold == fold + 1]
        assert chosen == f"k={np.argmin(np.round(losses, 9)) + 1}"


def test_random_search_picks_the_best_of_its_draws_and_reports_the_very_value():
    tune = {"alpha": {"low": 0.01, "high": 1e6, "log": True}, "fit_intercept": [True, False]}
    cell, prediction = tuned(learner=Ridge(), tune=tune, search={"method": "random", "trials": 12})
    draws = [pipeline.learner.settings for pipeline in cell.method.candidates(1)]
    alphas = [draw["alpha"] for draw in draws]
    assert len(set(alphas)) == 12
    assert 0.01 <= min(alphas) < 10 < 1e4 < max(alphas) <= 1e6
    assert draws != [pipeline.learner.settings for pipeline in cell.method.candidates(2)]
    splits = cell.problem.splits
    for fold in range(4):
        inner, train = splits.inner_folds(fold, 3), splits.train_rows(fold)
        best = min(
            draws,
            key=lambda one: np.abs(np.subtract(*inner_predictions(Ridge(**one), inner))).mean(),
        )
        assert Choice(1, fold + 1, "parameter", f"alpha={best['alpha']}") in prediction.choices
        expected = Ridge(**best).fit(X[train], Y[train]).predict(X[splits.test_rows(fold)])
        assert prediction.predicted[prediction.keys[1] == fold + 1] == pytest.approx(expected)


def test_evolution_keeps_to_its_budget_finds_the_optimum_and_repeats(tmp_path):
    body = """
        validation = "holdout"
        [[methods]]
        learner = "mine:Mean"
        tune = { factor = { low = 0.01, high = 20.0 } }
        search = { method = "de", trials = 100 }
    """
    db = run(write_study(tmp_path, body, rows=40)).db
    assert 50 * 3 < len(fits(tmp_path)) <= 100 * 3 + 1
    effort = history(40).Effort.to_numpy()[:32]
    means = np.repeat([effort[:end].mean() for end in (8, 16, 24)], 8)

    def loss(factor):
        return np.abs(factor * means - effort[8:]).mean()

    [(chosen,)] = rows(db, "select value from selections")
    assert loss(float(chosen.removeprefix("factor="))) < 1.03 * min(
        map(loss, np.arange(0, 3, 0.01))
    )
    assert runner.rerun(db, jobs=1).outcome.tolist() == ["identical"]


def test_under_the_published_protocol_each_draw_is_a_candidate():
    method = {"name": "m", "learner": Ridge(), "search": {"trials": 3, "measure": "mmre"}}
    method["tune"] = {"alpha": {"low": 1.0, "high": 1e7, "log": True}}
    found = computed({**STUDY, "protocol": "published", "methods": [method]})
    *candidates, best = (prediction for _, prediction in found.values())
    errors = [np.abs(1 - one.predicted / Y[one.keys[2] - 1]).mean() for one in candidates]
    assert len(set(errors)) == 3
    assert np.array_equal(best.predicted, candidates[np.argmin(errors)].predicted)


def test_what_a_users_own_search_chose_is_recorded():
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 3.0, 100.0]}, cv=3)
    cell, prediction = tuned(learner=(model := make_pipeline(StandardScaler(), search)))
    trains = map(cell.problem.splits.train_rows, range(4))
    expected = [model.fit(X[train], Y[train])[-1].best_params_["alpha"] for train in trains]
    assert [one[1:4] for one in prediction.choices] == [
        (fold, "parameter", f"alpha={alpha}") for fold, alpha in enumerate(expected, 1)
    ]


K = {"k": {"low": 1, "high": 5}}


@pytest.mark.parametrize(
    ("method", "words"),
    [
        (
            {"tune": {"k": {"low": 1, "hihg": 5}}},
            'range of k, "hihg" is not a known key. Did you mean "high"',
        ),
        ({"tune": {"k": {"low": 5, "high": 1}}}, "low must be below high"),
        ({"tune": {"k": {"low": 0, "high": 5, "log": True}}}, "low must be above 0"),
        ({"tune": {"k": {"low": 0, "high": 5}}, "search": "random"}, "k must be 1 or more"),
        ({"tune": {"k": {"low": 1.5, "high": 5}}, "search": "random"}, "k must be a whole number"),
        ({"learner": "svr", "tune": {"c": {"low": 1, "high": 5}}}, "no grid can cover. Add search"),
        ({"tune": K, "search": {"measure": "mea"}}, 'unknown measure "mea". Did you mean'),
        ({"tune": K, "search": {"method": "de", "trials": 4}}, "10 trials or more"),
        ({"tune": K, "search": "bayes"}, "'grid', 'random' or 'de'"),
        ({"tune": K, "search": {"trails": 5}}, 'Did you mean "trials"'),
        ({"search": "random"}, "nothing to tune"),
        ({"target_transform": "logg"}, 'Did you mean "log"'),
    ],
)
def test_a_mistake_names_the_method_and_the_fix(method, words):
    with pytest.raises(StudyError, match=f'"m".*{words}'):
        tuned(**{"learner": "knn", **method})
