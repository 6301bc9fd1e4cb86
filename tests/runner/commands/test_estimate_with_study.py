"""`estimate` takes any method of a study."""

import json

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from studies import effortdb, history, write_study

from effortdb.estimators import EstimatorError
from effortdb.runner import StudyError, estimate

STUDY = """
[[methods]]
name = "mine"
learner = { use = "mine:Mean", factor = 1.5 }
[[methods]]
name = "crashing"
learner = { use = "mine:Mean", trouble = "crash" }
[[methods]]
name = "tuned"
learner = "mine:Mean"
tune = { factor = [0.1, 1, 10] }
[[grids]]
learners = ["ols", "median"]
[[ensembles]]
name = "blend"
members = ["mine", "ols", "median"]
[[ensembles]]
name = "choosy"
members = ["tuned", "ols"]
best = 1
"""
PAST, NEW = history(19), history(3, seed=1).drop(columns="Effort") + 0.5


def least_squares(x, y, new):
    weights = np.linalg.lstsq(np.c_[x, np.ones(len(x))], y)[0]
    return np.c_[new, np.ones(len(new))] @ weights


def blend(x, y, new):
    return (1.5 * y.mean() + least_squares(x, y, new) + np.median(y)) / 3


@pytest.fixture
def study(tmp_path):
    NEW.to_csv(tmp_path / "new.csv", index=False)
    return write_study(tmp_path, STUDY, rows=19)


def test_an_ensemble_with_a_users_estimator_equals_plain_numpy(study):
    words = "estimate projects.csv new.csv --study study.toml --method blend --format json"
    done = effortdb(study.parent, *words.split())
    assert done.returncode == 0, done.stderr
    x, y = PAST.drop(columns="Effort").to_numpy(), PAST.Effort.to_numpy()
    held_out = [blend(np.delete(x, i, 0), np.delete(y, i), x[i : i + 1])[0] for i in range(19)]
    ratio = np.exp(np.sort(np.abs(np.log(held_out / y)))[16 - 1])
    found = [[row[key] for key in ("estimate", "low", "high")] for row in json.loads(done.stdout)]
    assert found == pytest.approx(np.outer(blend(x, y, NEW.to_numpy()), [1, 1 / ratio, ratio]))


def test_settings_and_members_are_chosen_on_the_history(study):
    def estimates(method):
        return estimate(PAST, NEW, target="Effort", study=study, method=method).frame().estimate

    assert estimates("tuned").tolist() == pytest.approx([PAST.Effort.mean()] * 3)
    assert estimates("choosy").tolist() == estimates("ols").tolist()


def test_a_study_of_one_python_object_needs_no_datasets_and_no_name():
    study = {"methods": [{"learner": DummyRegressor(strategy="quantile", quantile=1)}]}
    found = estimate(PAST, NEW, target="Effort", study=study)
    assert set(found.frame().estimate) == {PAST.Effort.max()}


@pytest.mark.parametrize(
    ("method", "error", "words"),
    [
        (None, StudyError, "study.toml: name one of its methods with --method: ols, median, mine"),
        ("blnd", StudyError, 'Did you mean "blend"'),
        ("crashing", EstimatorError, 'Method "crashing": its process crashed'),
    ],
)
def test_a_method_that_cannot_serve_is_named(study, method, error, words):
    with pytest.raises(error, match=words):
        estimate(PAST, NEW, target="Effort", study=study, method=method)
