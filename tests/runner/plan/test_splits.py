import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from effortdb.data import Dataset
from effortdb.runner.plan.schemes import scheme_of
from effortdb.runner.study.model import Validation


def dataset(size, name="d", **dates):
    arrays = {key: np.array(values, float) for key, values in dates.items()}
    return Dataset(
        name=name, target="e", features=(), x=np.empty((size, 0)), effort=np.ones(size), **arrays
    )


def split(dataset, validation, seed):
    return scheme_of(validation).split(dataset, seed)


def folds(splits):
    return [
        (splits.train_rows(f).tolist(), splits.test_rows(f).tolist()) for f in range(splits.size)
    ]


@given(st.integers(2, 40), st.integers(2, 10), st.integers(1, 3), st.integers(0, 99))
def test_each_repeat_of_kfold_is_an_even_partition(size, count, repeats, seed):
    assume(count <= size)
    splits = split(dataset(size), Validation(scheme="kfold", folds=count, repeats=repeats), seed)
    found = folds(splits)
    assert [len(train) for train, _ in found] == splits.train_sizes.tolist()
    for repeat in range(repeats):
        tests = [test for _, test in found[repeat * count : (repeat + 1) * count]]
        assert sorted(row for test in tests for row in test) == list(range(size))
        assert max(map(len, tests)) - min(map(len, tests)) <= 1
    assert all(sorted(train + test) == list(range(size)) for train, test in found)


def test_folds_depend_on_the_seed_the_name_and_the_repeat():
    def deal(name, seed):
        return split(dataset(30, name), Validation(scheme="kfold", repeats=2), seed).fold.tolist()

    assert deal("a", 1) == deal("a", 1)
    assert deal("a", 2) != deal("a", 1) != deal("b", 1)
    assert deal("a", 1)[0] != deal("a", 1)[1]


DAYS = st.integers(0, 30).map(float) | st.just(np.nan)


@given(st.lists(st.tuples(DAYS, DAYS), min_size=4, max_size=25), st.sampled_from([None, 2, 5]))
def test_chronological_trains_only_on_what_had_finished(dates, window):
    # The expected history of each project, by the rule in plain Python.
    ended = [max(finish, start) if start == start else finish for start, finish in dates]
    past = [[row for row, end in enumerate(ended) if end < start] for start, _ in dates]
    assume(any(len(rows) >= 2 for rows in past))
    started, finished = zip(*dates, strict=True)
    validation = Validation(scheme="chronological", window=window, min_history=2)
    splits = split(dataset(len(dates), started=started, finished=finished), validation, 1)
    found = {row: train for train, test in folds(splits) for row in test}
    latest = [sorted(sorted(rows, key=ended.__getitem__)[-(window or 99) :]) for rows in past]
    assert found == {row: latest[row] for row, rows in enumerate(past) if len(rows) >= 2}
    assert splits.assumption is None


def test_with_one_date_column_only_strictly_earlier_projects_train():
    validation = Validation(scheme="chronological", min_history=1)
    splits = split(dataset(4, started=[2001, 2000, 2001, 2002]), validation, 1)
    assert folds(splits) == [([1], [0, 2]), ([0, 1, 2], [3])]
    assert "strictly earlier start date" in splits.assumption.text
