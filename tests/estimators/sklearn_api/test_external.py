"""Users' preprocessors that drop training rows."""

import numpy as np
import pytest
from estimator_cases import leave_one_out, predict, projects, seen_by, transform
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from studies import history, predictions, run, write_study

from effortdb import runner
from effortdb.estimators import BambooRows, EstimatorError, ZeroR
from effortdb.estimators.sklearn_api.external import ignored_sampler, outside_preprocessor
from effortdb.estimators.sklearn_api.inputs import Inputs, Needs

SAMPLER = """
class WithoutLargest:
    def fit_resample(self, x, y):
        return x[y < y.max()], y[y < y.max()]
"""


class Sampler:
    def __init__(self, sample):
        self.sample = sample

    def fit_resample(self, x, y):
        return self.sample(x, y)


def sampled(sampler, folds):
    return outside_preprocessor(sampler, lambda: None, Inputs(Needs(), ()), 1).transform(folds, {})


def test_bamboo_rows_is_the_bamboo_preprocessor():
    x, y = projects(20, 4)
    folds = leave_one_out(x, np.ceil(y / 300))  # efforts repeat, as story points do
    theirs, ours = sampled(BambooRows(), folds), transform("bamboo", folds)
    for fold in range(folds.size):
        assert seen_by(theirs, fold)[:3] == seen_by(ours, fold)[:3]
    assert predict("zeror", theirs).tolist() == predict("zeror", ours).tolist()


def test_a_sample_may_come_in_any_order_and_hold_equal_projects():
    folds = leave_one_out([[1], [1], [2], [1], [3]], [5, 5, 5, 5, 9]).take([4])
    thinned = sampled(Sampler(lambda x, y: (x[[2, 1, 0]], y[[2, 1, 0]])), folds)
    assert thinned.train.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (lambda x, y: (x[[0, 0]], y[[0, 0]]), "repeated, new or changed"),
        (lambda x, y: (x, y * 2), "repeated, new or changed"),
        (lambda x, y: (x + 0.5, y), "repeated, new or changed"),
        (lambda x, y: (x[:0], y[:0]), "kept no training project"),
    ],
)
def test_a_sample_that_is_not_a_part_of_the_training_rows_is_refused(sample, message):
    with pytest.raises(EstimatorError, match=message):
        sampled(Sampler(sample), leave_one_out(*projects(6, 2)))


def test_a_sampler_is_found_however_deep_its_pipeline_lies():
    pipeline = make_pipeline(BambooRows(), ZeroR())
    assert ignored_sampler(TransformedTargetRegressor(pipeline)) == "BambooRows"
    assert ignored_sampler(make_pipeline(ZeroR())) is ignored_sampler(BambooRows()) is None


def test_a_study_drops_the_rows_or_is_refused(tmp_path):
    (tmp_path / "samplers.py").write_text(SAMPLER)
    step = '{ use = "samplers:WithoutLargest" }'
    run(write_study(tmp_path, f'[[methods]]\npreprocessors = [{step}]\nlearner = "zeror"'))
    efforts = history()["Effort"].to_numpy()
    expected = [np.sort(np.delete(efforts, row))[:-1].mean() for row in range(len(efforts))]
    assert list(predictions(tmp_path / "effort.duckdb").values()) == [pytest.approx(expected)]

    steps = f'[["thin", {step}], ["mean", {{ use = "mine:Mean" }}]]'
    learner = f'{{ use = "sklearn.pipeline:Pipeline", steps = {steps} }}'
    with pytest.raises(runner.StudyError, match="WithoutLargest inside a scikit-learn pipeline"):
        run(write_study(tmp_path, f"[[methods]]\nlearner = {learner}"))
