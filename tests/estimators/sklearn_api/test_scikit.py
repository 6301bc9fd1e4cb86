import doctest
import inspect
import pickle
import subprocess
import sys

import estimator_signatures
import numpy as np
import pandas as pd
import pytest
from estimator_cases import leave_one_out, one_fold, predict, projects, transform
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from effortdb import estimators
from effortdb.estimators import LEARNERS, PREPROCESSORS, EstimatorError
from effortdb.estimators.sklearn_api.class_names import REGISTRIES, classes

from support import ROOT

every_class = pytest.mark.parametrize("title", classes())


@every_class
def test_check_estimator_passes(title):
    results = estimator_checks.check_estimator(getattr(estimators, title)(), on_skip=None)
    skipped = {result["check_name"] for result in results if result["status"] != "passed"}
    # scikit-learn runs that one only when SCIPY_ARRAY_API is set.
    assert skipped <= {"check_array_api_input"} and len(results) > 40


@every_class
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_data_frames_keep_their_column_names(title):
    model = getattr(estimators, title)()
    estimator_checks.check_dataframe_column_names_consistency(title, model)
    if hasattr(model, "transform"):
        estimator_checks.check_transformer_get_feature_names_out(title, model)
        estimator_checks.check_transformer_get_feature_names_out_pandas(title, model)
        estimator_checks.check_set_output_transform_pandas(title, model)


@every_class
def test_the_example_in_each_docstring_runs(title):
    example = doctest.DocTestParser().get_doctest(getattr(estimators, title).__doc__, {}, "", "", 0)
    assert tuple(doctest.DocTestRunner().run(example)) == (0, 3)


def gapped():
    x, y = projects(12, 5)
    x[2, 1] = np.nan
    return x, y


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "expert"])
def test_a_learners_class_gives_the_bits_of_a_study(name):
    x, y = gapped()
    model = estimators.make_learner(name, random_state=5)
    ours = cross_val_predict(model, x, y, cv=LeaveOneOut())
    assert ours.tolist() == predict(name, leave_one_out(x, y), seed=5).tolist()


@pytest.mark.parametrize("name", [name for name in REGISTRIES["preprocessor"] if name != "bamboo"])
def test_a_pipeline_gives_the_bits_of_a_study(name):
    x, y = gapped()
    model = make_pipeline(estimators.make_preprocessor(name), estimators.OLS())
    ours = cross_val_predict(model, x, y, cv=LeaveOneOut())
    assert ours.tolist() == predict("ols", transform(name, leave_one_out(x, y))).tolist()


def test_bamboo_drops_rows_through_fit_resample():
    x, y = projects(30, 4)
    step = estimators.BambooRows()
    kept, efforts = step.fit_resample(x[:25], y[:25])
    ours = estimators.Stump().fit(kept, efforts).predict(step.transform(x[25:]))
    study = predict("stump", transform("bamboo", one_fold(x[:25], y[:25], x[25:])))
    assert len(kept) == 5 and ours.tolist() == study.tolist()


def test_a_pipeline_cannot_ignore_the_rows_that_bamboo_drops():
    with pytest.raises(EstimatorError, match="Pipeline cannot"):
        make_pipeline(estimators.BambooRows(), estimators.Stump()).fit(*projects(30, 4))


def test_signatures_and_presets():
    assert str(inspect.signature(estimators.KNN)) == "(*, k=1, random_state=1)"
    assert repr(estimators.make_learner("abe0")) == "KNN(k=5)"
    assert repr(estimators.make_preprocessor("freq5bin")) == "FrequencyBins(bins=5)"
    assert {"KNN", "make_learner", "encode"} <= set(dir(estimators))


def test_the_stub_that_editors_read_is_current():
    assert (
        estimator_signatures.FILE.read_text(encoding="utf-8") == estimator_signatures.current()
    ), "Run: python tests/helpers/estimator_signatures.py"


def test_grid_search_tunes_a_parameter():
    x = np.c_[0.0:30]
    assert GridSearchCV(estimators.KNN(), {"k": np.array([20, 1])}).fit(
        x, x[:, 0]
    ).best_params_ == {"k": 1}


def test_filters_name_the_features_that_they_keep():
    frame = pd.DataFrame({"Noise": [3, 1, 4, 1], "Size": [1, 2, 3, 4]})
    step = estimators.LC(keep=1).fit(frame, [10, 20, 30, 41])
    assert step.get_support().tolist() == [False, True]
    assert step.get_feature_names_out().tolist() == ["Size"]


def test_changing_the_callers_arrays_after_fit_changes_nothing():
    x, y = projects(10, 2)
    model, new, expected = estimators.KNN().fit(x, y), x.copy(), y.tolist()
    x[:], y[:] = 0, 0
    assert model.predict(new).tolist() == expected


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: estimators.make_learner("kstr"), 'Did you mean "kstar"'),
        (lambda: estimators.KNN(k=0).fit([[1]], [1]), "KNN has k = 0; k must be 1 or more"),
        (lambda: estimators.KNN(random_state=-1).fit([[1]], [1]), "random_state must be 0 or"),
        (lambda: estimators.Log().fit(pd.DataFrame({"Team": [-1]})), 'column "Team" holds -1'),
        (lambda: estimators.LogLog().fit([[1]], [0]), "needs efforts above 0"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(EstimatorError, match=message):
        mistake()


def test_an_unknown_parameter_is_refused():
    with pytest.raises(TypeError, match='no parameter "n_neighbors"'):
        estimators.KNN(n_neighbors=3)


def test_the_package_is_light_and_a_new_process_can_unpickle_a_model():
    script = """
import pickle, sys
import effortdb.estimators
print(sorted({"numba", "sklearn", "scipy", "pandas"} & set(sys.modules)))
print(pickle.load(sys.stdin.buffer).predict([[2.9]]))
"""
    model = pickle.dumps(estimators.KNN(k=2).fit([[1], [2], [3]], [10, 20, 40]))
    done = subprocess.run([sys.executable, "-c", script], input=model, capture_output=True)
    assert done.stdout.decode().split() == ["[]", "[30.]"], done.stderr


def test_the_manual_names_everything_and_its_example_runs():
    page = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    names = [*LEARNERS, *PREPROCESSORS, *estimators.COMBINERS, *classes()]
    assert [name for name in names if f"`{name}`" not in page] == []
    found = {}
    exec(page.split("```python")[1].split("```")[0], found)
    assert found["estimates"][0] == (820 + 1150) / 2
    assert 140 < found["estimate"][0] < 2900
