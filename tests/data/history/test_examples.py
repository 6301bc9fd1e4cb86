"""Made-up files that once gave flattering numbers, from the file to the result."""

from pathlib import Path

import numpy as np
import pytest
from studies import computed

from effortdb.runner import estimate

EXAMPLES = Path(__file__).with_name("examples")


def cells(folder, learner, validation="loo", **options):
    paths = sorted((EXAMPLES / folder).glob("*.csv"))
    datasets = [{"path": path, "target": "Hours", **options} for path in paths]
    study = {"datasets": datasets, "methods": [{"learner": learner}], "validation": validation}
    return {dataset: found for (dataset, _), found in computed(study).items()}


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


def test_a_numbered_person_is_estimated_from_that_persons_work():
    folder = EXAMPLES / "key-codes"
    found = estimate(folder / "done.csv", folder / "new.csv", target="Hours")
    assert found.frame().estimate[0] == pytest.approx(44.5, rel=0.1)
