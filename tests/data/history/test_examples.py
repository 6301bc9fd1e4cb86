"""Made-up files that once gave flattering numbers, from the file to the result."""

from pathlib import Path

import numpy as np
import pytest
from studies import computed

from effortdb.estimators import BambooRows
from effortdb.runner import estimate

EXAMPLES = Path(__file__).with_name("examples")


def cells(folder, learner, validation="loo", **options):
    paths = sorted((EXAMPLES / folder).glob("*.csv"))
    datasets = [{"path": path, "target": "Hours", **options} for path in paths]
    study = {"datasets": datasets, "methods": [{"learner": learner}], "validation": validation}
    return {dataset: found for (dataset, _), found in computed(study).items()}


def mean_error(cell, prediction):
    return np.abs(prediction.predicted.ravel() - cell.problem.dataset.effort).mean()


def accuracy(cell, prediction):
    """Standardised accuracy under leave-one-out."""
    effort = cell.problem.dataset.effort
    guessing = np.abs(effort[:, None] - effort).sum() / (len(effort) * (len(effort) - 1))
    return 1 - mean_error(cell, prediction) / guessing


@pytest.mark.parametrize(
    ("folder", "learner", "right"),
    [("leak-columns", "recommended", [0.624] * 5), ("duplicate-rows", "1nn", [0.493] * 3)],
)
def test_late_columns_and_copied_rows_leave_the_honest_accuracy(folder, learner, right):
    found = cells(folder, learner)
    assert [accuracy(*one) for one in found.values()] == pytest.approx(right, abs=5e-3)


@pytest.mark.parametrize(
    ("folder", "clean", "files"), [("leak-columns", "base", 5), ("duplicate-rows", "once", 3)]
)
def test_late_columns_and_copied_rows_change_no_prediction(folder, clean, files):
    found = cells(folder, "1nn")
    cell, expected = found[clean]
    assert (len(found), cell.problem.dataset.x.shape) == (files, (30, 2))
    for _, prediction in found.values():
        np.testing.assert_array_equal(prediction.predicted, expected.predicted)


def test_the_eighth_project_trains_on_six_however_the_dates_are_written():
    validation = {"scheme": "chronological", "min_history": 3}
    found = cells("chronological", "zeror", validation, started="Start", finished="End")
    assert [cell.problem.splits.train_to[0, 7] for cell, _ in found.values()] == [6] * 4


@pytest.mark.parametrize(("name", "right"), [("key-codes", 44.5), ("utf8-misread", 45)])
def test_a_numbered_person_and_an_accented_product_meet_their_own_past(name, right):
    found = estimate(EXAMPLES / name / "done.csv", EXAMPLES / name / "new.csv", target="Hours")
    assert found.frame().estimate[0] == pytest.approx(right, rel=0.1)


def test_a_yes_no_column_counts_under_log_as_it_does_in_words():
    datasets = [
        {"path": EXAMPLES / "log-erases-yes-no" / f"{name}.csv", "target": "Hours"}
        for name in ("yn", "words")
    ]
    method = {"preprocessors": ["log"], "learner": "1nn"}
    found = computed({"datasets": datasets, "methods": [method]})
    assert [accuracy(*one) for one in found.values()] == pytest.approx([0.860] * 2, abs=5e-4)


def test_our_own_class_drops_the_rows_that_its_name_does(public_data):
    steps = {"class": BambooRows(), "name": "bamboo"}
    methods = [
        {"name": name, "preprocessors": [step], "learner": "zeror"} for name, step in steps.items()
    ]
    found = computed({"datasets": ["albrecht"], "methods": methods})
    assert [mean_error(*one) for one in found.values()] == pytest.approx([16.105] * 2, abs=5e-4)
