"""Scoring inside folds gives what the public views give."""

import numpy as np
import pytest
from filled import filled, made_up
from hypothesis import given
from hypothesis import strategies as st

from effortdb import schema
from effortdb.schema.stored import steps

OPTIONS = {"alpha": 0.05, "design": "oneway", "seed": 3}


def candidates(seed, n=25):
    random = np.random.default_rng(seed)
    actual = np.exp(random.normal(6, 1, n))
    noise = random.normal(0, random.uniform(0.3, 1, (6, 1)), (6, n))
    return actual, actual * np.exp(noise)


@given(st.integers(1, 40), st.lists(st.integers(1, 9), min_size=1, max_size=5))
def test_mean_absolute_errors(count, sizes):
    starts = np.cumsum([0, *sizes])
    actual, *predicted = np.random.default_rng(count).lognormal(5, 2, (count + 1, starts[-1]))
    means = np.add.reduceat(np.abs(actual - predicted), starts[:-1], axis=1) / sizes
    expected = [[float(f"{mean:.9e}") for mean in row] for row in means.T]
    found = schema.losses(actual, predicted, starts)
    np.testing.assert_allclose(found, expected, rtol=1e-15)


def test_noise_does_not_separate_equal_candidates():
    [[first, second]] = schema.losses([1, 1], [[1.3, 2], [1.1 + 0.2 + 1e-15, 2]], [0, 2])
    assert first == second == 0.65


@pytest.mark.parametrize(
    ("predicted", "starts"), [([[1, np.nan]], [0, 2]), ([[1]], [0, 2]), ([[1, 2]], [0, 0, 2])]
)
def test_bad_arrays_are_refused(predicted, starts):
    with pytest.raises(ValueError, match=r"NaN|shape|at least one"):
        schema.losses([1, 2], predicted, starts)


@pytest.mark.parametrize(
    "options", [OPTIONS, OPTIONS | {"design": "blocked", "strict_pred": True, "self_guess": True}]
)
def test_each_problems_winner_is_the_views_winner(tmp_path, monkeypatch, options):
    names = list("fbdace")
    problems = [candidates(seed, 12 + seed % 3 * 9) for seed in range(12)]
    db = filled(
        tmp_path / "a.duckdb",
        {f"{at:02}": (a, dict(zip(names, p, strict=True))) for at, (a, p) in enumerate(problems)},
        methods={name: {"kind": "ensemble"} for name in names},
        **options,
    )
    expected = schema.query(
        """select coalesce(any_value(method) filter (position = 1), arg_min(method, -sa)),
        bool_or(reasonable) from ensemble_comparison group by dataset order by dataset""",
        db,
    ).rows
    monkeypatch.setattr(steps, "BATCH", 700)
    actual, predicted = (np.hstack(part) for part in zip(*problems, strict=True))
    starts = np.cumsum([0, *(len(a) for a, _ in problems)])
    found = schema.shortlist(actual, predicted, starts, [0] * 6, names, **options)
    assert [(names[w], r) for [w], [r] in zip(*found, strict=True)] == expected
    assert len(set(expected)) > 3


def test_groups_are_ranked_apart_and_a_hopeless_one_keeps_its_lowest_mae():
    actual, methods = made_up()
    predicted = [actual * 30, methods["m2"], actual * 20, methods["m1"], methods["m1"]]
    found = schema.shortlist(actual, predicted, [0, 30], [1, 0, 1, 0, 0], "vwxzy", **OPTIONS)
    assert found.winner.tolist() == [[4, 2]]
    assert found.reasonable.tolist() == [[True, False]]


@pytest.mark.parametrize("actual", [[5.0], [5.0, 7.0], [5.0, 5.0, 5.0]])
def test_a_history_on_which_guessing_cannot_vary(actual):
    predicted = np.add(actual, [[2], [1]])
    found = schema.shortlist(actual, predicted, [0, len(actual)], [0, 0], "ab", **OPTIONS)
    assert (found.winner.tolist(), found.reasonable.tolist()) == ([[1]], [[False]])


def test_scores_are_the_views_rows(tmp_path):
    actual, methods = made_up()
    db = filled(tmp_path / "a.duckdb", {"d": (actual, methods)})
    found = schema.scores(actual, list(methods.values()))
    columns = ", ".join(found[0])
    expected = schema.query(
        f"select {columns} from measures natural join reasonability order by method", db
    )
    assert [tuple(row.values()) for row in found] == expected.rows


def test_scores_under_a_split_in_time_are_the_views_rows(tmp_path):
    actual, methods = made_up()
    rows = np.arange(30)
    split = (np.maximum(rows // 4 - 1, 0), rows, np.maximum(rows // 4 * 4 - 5, 0), rows // 4 * 4)
    db = filled(tmp_path / "a.duckdb", {"d": (actual, methods)}, splits={"d": [split]})
    predicted = [values[8:] for values in methods.values()]
    found = schema.scores(actual, predicted, splits=split, rival=3)
    assert found.pop(3)["outcome"] == "tie"
    expected = schema.query(
        f"""select {", ".join(found[0])} from measures natural join reasonability
        natural join (from comparisons where measure = 'mae' and rival = 'm4') order by method""",
        db,
    )
    assert [tuple(row.values()) for row in found] == expected.rows
    assert {row["outcome"] for row in found} >= {"win"}


def test_the_losses_under_every_measure_are_the_views_standings(tmp_path, monkeypatch):
    problems = [candidates(seed, 5 + seed) for seed in range(4)]
    problems[0][1][2, 0] = -1  # which makes some measures infinite
    custom = ("least", "min(predicted / actual) -- the worst underestimate", "higher", "mre")
    db = filled(
        tmp_path / "a.duckdb",
        {f"{at}": (a, dict(zip("abcdef", p, strict=True))) for at, (a, p) in enumerate(problems)},
        measures=[custom],
    )
    text = "select measure, list(standing order by dataset, method) from measure_values group by 1"
    expected = dict(schema.query(text, db))
    monkeypatch.setattr(steps, "BATCH", 80)
    actual, predicted = (np.hstack(part) for part in zip(*problems, strict=True))
    arrays = actual, predicted, np.cumsum([0, *(len(a) for a, _ in problems)])
    found = {name: schema.losses(*arrays, name) for name in schema.measure_names()}
    found["least"] = schema.losses(*arrays, custom[1], better="higher")
    assert {name: losses.ravel().tolist() for name, losses in found.items()} == expected
