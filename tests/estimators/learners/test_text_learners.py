"""`recommended` and `tfidf_svm` on text, on the order of the work, and on scales of few values."""

import numpy as np
import pytest
from estimator_cases import mixed_folds, projects
from hypothesis import given
from hypothesis import strategies as st
from issue_cases import POINTS, context_of, estimated, issues, last_fifth, mae

from effortdb.estimators import Context, EstimatorError
from effortdb.estimators.learners.recommended.learner import REVISION
from effortdb.estimators.learners.recommended.scale import has_few_values, may_have_few_values

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("name", ["recommended", "tfidf_svm"])


def median_mae(folds):
    return mae(folds, np.median(folds.y[folds.train]))


@both
@pytest.mark.parametrize("columns", [["title"], ["title", "description"]])
def test_words_that_set_the_points_are_learnt(name, columns):
    frame = issues(500, slips=0)
    folds = last_fifth(frame.points)
    predicted = estimated(name, folds, context_of(frame[columns]))
    assert set(predicted) == set(POINTS.values())
    assert mae(folds, predicted) < 0.2 * median_mae(folds)


def test_words_that_say_nothing_leave_the_median():
    at_median = []
    for seed in range(8):
        frame = issues(seed=seed, slips=1)
        folds = last_fifth(frame.points)
        predicted = estimated("recommended", folds, context_of(frame))
        at_median.append(np.mean(predicted == np.median(folds.y[folds.train])))
    assert np.mean(at_median) > 0.9


def test_an_issue_in_unknown_words_gets_the_median():
    frame = issues()[["title", "points"]]
    frame.loc[298:, "title"] = ["völlig unbekannte Wörter", ""]
    assert estimated("recommended", last_fifth(frame.points), context_of(frame))[-2:].tolist() == [
        3,
        3,
    ]


@both
def test_no_test_issue_moves_another_or_its_own_estimate(name):
    frame = issues()
    expected = estimated(name, last_fifth(frame.points), context_of(frame))
    frame.loc[240:, "points"] = 1000
    frame.loc[241::2, ["title", "description"]] = ["aaa typo typo", "zzz bada " * 500]
    changed = estimated(name, last_fifth(frame.points), context_of(frame))
    assert changed[::2].tolist() == expected[::2].tolist()
    assert changed[1::2].tolist() != expected[1::2].tolist()


def sized(rows, seed, power):
    """Hours that grow with a size, and with the title's points to some power."""
    frame, (x, y) = issues(rows, seed, slips=0), projects(rows, 2, seed)
    return frame, last_fifth(y * frame.points.to_numpy() ** power, x)


def test_an_estimate_in_hours_has_the_same_bits_alone_as_beside_other_issues():
    frame, folds = sized(100, 0, power=1)
    expected = estimated("recommended", folds, context_of(frame))
    frame.loc[81:, "title"] = "aaa other words"
    alone = folds._replace(test=folds.test[:1], test_start=np.array([0, 1]))
    assert estimated("recommended", alone, context_of(frame)).tolist() == [expected[0]]


def test_columns_and_words_together_beat_either():
    frame, folds = sized(400, 0, power=1)

    def error(folds, context):
        return np.abs(np.log(estimated("recommended", folds, context) / folds.y[folds.test])).mean()

    alone = error(folds, Context()), error(last_fifth(folds.y), context_of(frame))
    assert error(folds, context_of(frame)) < 0.8 * min(alone)


@pytest.mark.parametrize("rows", [25, 80])
def test_idle_text_and_dates_cost_a_table_next_to_nothing(rows):
    moves = []
    for seed in range(10):
        frame, folds = sized(rows, seed, power=0)
        plain = estimated("recommended", folds, Context())
        moves.append(np.log(estimated("recommended", folds, context_of(frame)) / plain))
    assert np.abs(moves).mean() < 0.02


def test_a_lasting_change_of_level_is_followed():
    x, y = projects(300, 2)
    folds = last_fifth(y * np.where(np.arange(300) < 120, 1, 4), x)
    timed = estimated("recommended", folds, Context(time=np.arange(300.0)))
    assert 0.8 < np.median(timed / folds.y[folds.test]) < 1.2
    assert np.median(estimated("recommended", folds, Context()) / folds.y[folds.test]) < 0.7


def test_a_few_fixed_values_are_kept_to_without_any_text():
    x, y = projects(200, 2)
    points = np.array([1.0, 2, 3, 5, 8])[np.searchsorted(np.quantile(y, [0.2, 0.4, 0.6, 0.8]), y)]
    folds = last_fifth(points, x)
    predicted = estimated("recommended", folds, Context())
    assert set(predicted) == set(points)
    assert mae(folds, predicted) < 0.7 * median_mae(folds)


@given(st.lists(st.integers(1, 9), min_size=20, max_size=60), st.lists(st.integers(1, 99)))
def test_a_dataset_whose_fold_has_few_values_is_fingerprinted_as_such(fold, others):
    assert may_have_few_values(np.array(fold + others)) or not has_few_values(np.array(fold))


@both
@pytest.mark.parametrize("title", ["", "same words", "?!"])
@pytest.mark.parametrize("time", [np.nan, 5.0, [np.nan, 1, 2] * 8])
def test_awkward_text_and_dates_give_efforts_that_were_seen(name, title, time):
    y = np.resize([1.0, 2, 5], 24)
    context = Context.of({"title": [title] * 24, "notes": [""] * 24}, np.resize(time, 24))
    assert set(estimated(name, mixed_folds(np.empty((24, 0)), y), context)) <= {1, 2, 5}


def test_the_svm_refuses_efforts_that_are_no_classes():
    frame = issues(500)
    with pytest.raises(EstimatorError, match="400 different ones"):
        estimated("tfidf_svm", last_fifth(1.0 + np.arange(500)), context_of(frame))


def test_estimates_from_words_and_time_change_only_with_their_revision():
    frame, folds = sized(100, 0, power=1)
    hours = estimated("recommended", folds, context_of(frame))
    points = estimated("recommended", last_fifth(issues(100).points), context_of(frame))
    assert (REVISION, hours.sum(), points.sum()) == (3, pytest.approx(36311.68, 1e-4), 70)
