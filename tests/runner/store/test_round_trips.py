"""What is stored comes back with the same bits, from the journal and from the database."""

from dataclasses import fields

import numpy as np
import pytest

from effortdb.data import Dataset, Feature
from effortdb.runner.compute.result import Choice, Result
from effortdb.runner.store import journal
from effortdb.runner.store.commit import writing
from effortdb.runner.store.datasets import dataset_row, project_rows, read_dataset
from effortdb.runner.store.result_rows import load_results
from effortdb.runner.store.rows import insert

KEYS = np.array([[1, 1, 1, 2], [1, 2, 2, 1], [3, 1, 2, 3]])
PREDICTED = np.array([0.1, 1 / 3, 1e-300, 7e200])
NONE = np.full(4, np.nan)
RESULTS = [
    Result(fingerprint="plain", keys=KEYS, predicted=PREDICTED, choices=[Choice(1, 1, "a", "b")]),
    Result(fingerprint="failed", error="no luck", traceback="here"),
    Result(
        fingerprint="full",
        keys=KEYS,
        predicted=PREDICTED,
        levels=(0.9, 0.5, 0.99),
        low=np.stack([PREDICTED / 3, [1, np.nan, 2, 3], NONE]),
        high=np.stack([PREDICTED * 3, [2, np.nan, np.inf, 4], NONE]),
        inner=np.array([1.5, 2.5, 3.5]),
        inner_sizes=np.array([2, 0, 1]),
        has_inner=True,
    ),
]


def assert_same(found, expected):
    for field in fields(expected):
        np.testing.assert_equal(getattr(found, field.name), getattr(expected, field.name))


@pytest.mark.parametrize("place", ["journal", "database"])
def test_every_field_of_a_result_comes_back(tmp_path, place):
    db = tmp_path / "effort.duckdb"
    journal.put(db, journal.Batch(results=RESULTS))
    found = journal.read(journal.files(db)[0]).results
    if place == "database":
        with writing(db, wait=0, create=True) as con:
            found = load_results(con, [result.fingerprint for result in RESULTS]).values()
    for one, expected in zip(found, RESULTS, strict=True):
        assert_same(one, expected)
        assert one.digest == expected.digest


def test_every_column_of_a_dataset_comes_back(tmp_path):
    effort = np.array([1.5, 2.0])
    bare = Dataset(name="bare", target="y", features=(), x=np.empty((2, 0)), effort=effort)
    full = Dataset(
        name="full",
        target="y",
        features=(Feature("size", "numeric"), Feature("team", "category", ("a", "b"))),
        x=np.array([[np.nan, 0], [1 / 3, 1]]),
        effort=effort,
        labels=("p", "q"),
        started=np.array([10.5, np.nan]),
        texts={"title": ("It's “here”", ""), "body": ("two\nlines", "null")},
        expert=np.array([np.nan, 3.0]),
        expert_column="guess",
        groups=("x", ""),
        group_column="firm",
        ordered=True,
        restricted=True,
        left_out={"cost": "late"},
    )
    own, facts = {"experiment": "e"}, {"position": 1, "digest": ""}
    with writing(tmp_path / "effort.duckdb", wait=0, create=True) as con:
        insert(con, "datasets", [dataset_row(one) | own | facts for one in (bare, full)])
        insert(con, "projects", [row | own for one in (bare, full) for row in project_rows(one)])
        for dataset in (bare, full):
            assert_same(read_dataset(con, "e", dataset.name), dataset)
