"""Nothing that an estimator learned elsewhere may reach a fold's fit."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.ensemble import StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from studies import history, predictions, run, write_study

from effortdb.runner import StudyError
from effortdb.runner.study.steps import Step
from effortdb.runner.user_code.digest import CodeDigest
from effortdb.runner.user_code.load import Code, pack

X, Y = history().drop(columns="Effort").to_numpy(), history().Effort.to_numpy()
HEAD = """
import collections, importlib, types
import numpy as np, pandas as pd

class Base:
    def predict(self, x):
        return np.full(len(x), self.seen_)

ROWS, COUNT, TOTALS = [], 0, np.zeros(1)
NOTES, QUEUE = types.SimpleNamespace(n=0), collections.deque()
FRAME = pd.DataFrame({"y": [1.0]})

def counter():
    n = 0
    def add(more):
        nonlocal n
        n += more
        return n
    return add

add = counter()

def kept(y, rows={}):
    rows.update(dict.fromkeys(y))
    return len(rows)
"""
# Each gives how many training projects it has ever seen.
PLACES = {
    "OnClass": "self.rows.extend(y); n = len(self.rows)",
    "NewOnClass": "type(self).n = n = getattr(self, 'n', 0) + len(y)",
    "InList": "ROWS.extend(y); n = len(ROWS)",
    "InGlobal": "global COUNT; COUNT += len(y); n = COUNT",
    "InArray": "TOTALS[0] += len(y); n = TOTALS[0]",
    "InObject": "NOTES.n += len(y); n = NOTES.n",
    "InQueue": "QUEUE.extend(y); n = len(QUEUE)",
    "InFrame": "FRAME.loc[len(FRAME)] = len(y); n = FRAME.y.sum() - 1",
    "InClosure": "n = add(len(y))",
    "InDefault": "n = kept(y)",
    "InPlugin": "p = importlib.import_module('PLUGIN'.lower()); p.N += len(y); n = p.N",
}


def test_what_a_fit_leaves_outside_its_estimator_is_undone(tmp_path):
    model = "class {}(Base):\n    rows = []\n    def fit(self, x, y):\n        {}; self.seen_ = n\n"
    (tmp_path / "mine.py").write_text(HEAD + "".join(model.format(*it) for it in PLACES.items()))
    (tmp_path / "plugin.py").write_text("N = 0")
    learners = [f"mine:{name}" for name in PLACES]
    outcome = run(write_study(tmp_path, f"[[grids]]\nlearners = {learners}", rows=5))
    assert outcome.failures == []
    assert predictions(outcome.db) == {("ours", name): [4] * 5 for name in PLACES}


class Cases:
    def __init__(self, k=1, columns=None):
        self._k, self.columns, self.cases = k, columns, []

    def fit(self, x, y):
        self.cases.extend(y)
        return self

    def predict(self, x):
        return np.zeros(len(x))


class Declared(BaseEstimator):
    def __init__(self):
        self.coef_ = None

    fit, predict = Cases.fit, Cases.predict


SCALER = StandardScaler().fit(X)


class UsingGlobal(Cases):
    def predict(self, x):
        return SCALER.transform(x)[:, 0]


def packed(estimator):
    return pack([Step("learner", "object:it", {}, "", prototype=estimator)], (), False)[0]


@pytest.mark.parametrize(
    "estimator",
    [
        Cases().fit(X, Y),
        FrozenEstimator(DecisionTreeRegressor().fit(X, Y)),
        make_pipeline(FrozenEstimator(SCALER), Ridge()),
        make_pipeline(StandardScaler(), Cases().fit(X, Y)),
        UsingGlobal(),
    ],
)
def test_what_was_fitted_before_is_refused(estimator):
    assert "seems to be fitted already" in packed(estimator)


@pytest.mark.parametrize("estimator", [Cases(3, [0, 1]), Declared(), Ridge().fit(X, Y)])
def test_what_is_unfitted_or_can_be_cloned_is_accepted(estimator):
    assert isinstance(packed(estimator), Code)


def test_the_first_releases_results_are_reused_for_a_library_but_not_for_a_users_code():
    # That release stored them under the bare digest, even if a fit had seen the test projects.
    assert packed(Cases()).digest != CodeDigest(Cases()).digest
    assert packed(Ridge()).digest == CodeDigest(Ridge()).digest


def test_a_stacking_regressor_that_hides_predict_runs(tmp_path):
    model = StackingRegressor([("ridge", Ridge())], cv=2)
    study = {
        "name": "s",
        "datasets": [{"name": "d", "frame": history(6), "target": "Effort"}],
        "methods": [{"name": "stack", "learner": model}],
    }
    frame = history(6).to_numpy()
    expected = model.fit(frame[1:, :3], frame[1:, 3]).predict(frame[:1, :3])[0]
    found = predictions(run(study, tmp_path / "effort.duckdb").db)["d", "stack"]
    assert found[0] == pytest.approx(expected)
    study["methods"][0]["learner"] = make_pipeline(StandardScaler())
    with pytest.raises(StudyError, match="not a learner"):
        run(study, tmp_path / "effort.duckdb")
