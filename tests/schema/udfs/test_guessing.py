"""Guessing on large datasets, against every distance and every draw."""

import numpy as np
import pytest
from filled import filled, made_up
from hypothesis import given, settings
from hypothesis import strategies as st

from effortdb import schema
from effortdb.schema.udfs import guessing
from effortdb.schema.udfs.guessing import Split, guess, guess_directly


def splits(n, random):
    rows, shuffled = np.arange(n), random.permutation(n)
    everything = np.full(n, n)
    finished = np.maximum(shuffled - random.integers(0, 9, n), 0)
    return {
        "leave-one-out": Split.leave_one_out(n),
        "k-fold": Split(shuffled % 10 + 1, rows, everything),
        "uneven groups": Split(np.minimum(shuffled, 3) + 1, rows, everything),
        "hold-out": Split((shuffled >= n // 2) * 1, shuffled, np.full(n, n // 2)),
        "chronological": Split(finished, shuffled, finished),
        "donors": Split.leave_one_out(n // 2).with_donors(n - n // 2),
        "scattered": Split(shuffled % 3 + 1, rows, random.integers(0, n, n)),
    }


EFFORTS = {
    "skewed": lambda n, random: random.lognormal(6, 1.5, n),
    "points": lambda n, random: random.choice([1.0, 2, 3, 5, 8], n),
    "one giant": lambda n, random: np.append(random.uniform(1, 9, n - 1), 1e6),
    "all equal": lambda n, random: np.full(n, 0.1),
}


@settings(max_examples=40)
@given(
    st.integers(20, 200),
    st.sampled_from(list(splits(20, np.random.default_rng(0)))),
    st.sampled_from(list(EFFORTS)),
    st.booleans(),
)
def test_the_mean_and_deviation_are_exact(n, scheme, kind, self_guess):
    random = np.random.default_rng(n)
    actual, split = EFFORTS[kind](n, random), splits(n, random)[scheme]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(guessing, "DIRECT_UP_TO", 0)
        fast = guess(actual, split, self_guess, 1, 1)
    direct = guess_directly(actual[None], split, self_guess, 1, 1)
    np.testing.assert_allclose(fast.project_errors, direct.project_errors, rtol=1e-9)
    np.testing.assert_allclose([fast.mae, fast.sd], [direct.mae, direct.sd], rtol=1e-8)


@pytest.mark.parametrize("scheme", ["k-fold", "chronological", "uneven groups"])
@pytest.mark.parametrize("kind", ["skewed", "points", "one giant"])
def test_the_quantile_is_within_the_error_of_ten_thousand_runs(scheme, kind):
    random = np.random.default_rng(1)
    actual, split = EFFORTS[kind](1100, random), splits(1100, random)[scheme]
    fast, direct = (
        guess(actual, split, False, 1, 1),
        guess_directly(actual[None], split, False, 1, 1),
    )
    assert 0 < abs(fast.mae_5pct - direct.mae_5pct) <= 0.1 * direct.sd


def test_a_dataset_with_donors_is_guessed_from_them_and_they_are_in_no_view(tmp_path):
    data = {"own": ([10, 20], {"m": [11, 22]}), "x": ([40], {}), "y": ([70, 100], {})}
    about = {"own": {"donors": ["x", "y"]}, "x": {"is_donor": True}, "y": {"is_donor": True}}
    db = filled(tmp_path / "a.duckdb", data, about=about, splits={"own": [([1, 1], [0, 1], 0, 0)]})
    assert schema.query("select dataset, n, mae from guessing", db).rows == [("own", 2, 55)]
    assert schema.query("select dataset from dataset_summary", db).rows == [("own",)]
    assert schema.query("select datasets, datasets_pending from leaderboard", db).rows == [(1, 0)]
    with schema.connect(db, write=True, udfs=True) as con:
        con.execute("update projects set actual = 70 where dataset = 'x'")
        schema.refresh(con)
        assert con.execute("select mae from guessing").fetchall() == [(65,)]


def test_a_window_does_not_move_the_baseline(tmp_path):
    actual, methods = made_up()
    rows = np.arange(30)
    fold = np.maximum(rows - 9, 0)
    windows = {"all": [(fold, rows, 0, rows)], "ten": [(fold, rows, rows - 10, rows)]}
    db = filled(tmp_path / "a.duckdb", dict.fromkeys(windows, (actual, methods)), splits=windows)
    [growing, sliding] = schema.query("select * exclude dataset from guessing", db)
    assert growing == sliding
