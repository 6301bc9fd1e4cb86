import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.stats import skew
from sklearn.linear_model import LinearRegression

from effortdb.estimators import CATEGORY, NUMBER, Folds, encode, learner
from effortdb.estimators.learners import lp4ee

from support import reference

seeds = st.integers(0, 2**32 - 1)


def estimated(name, x, y, new, kind=NUMBER):
    table = np.concatenate([np.reshape(x, (len(y), -1)), np.reshape(new, (len(new), -1))])
    rows = np.arange(len(table))
    folds = Folds.of(table, [*y, *[1] * len(new)], [rows[: len(y)]], [rows[len(y) :]], kind)
    return learner(name).predict(encode(folds), [{}], 1)[0]


@pytest.mark.parametrize(("efforts", "median"), [([7], 7), ([9, 1, 2], 2), ([9, 1, 4, 2], 3)])
def test_median_is_the_middle_training_effort(efforts, median):
    assert estimated("median", efforts, efforts, [5, 6]).tolist() == [median, median]


def test_loglog_logs_each_column_as_far_as_its_signs_allow():
    random = np.random.default_rng(1)
    x = np.column_stack(
        [random.uniform(1, 99, 40), np.arange(40) % 5, random.normal(size=40), np.arange(40) % 3]
    )
    y = (
        3
        * x[:, 0] ** 0.9
        * (1 + x[:, 1]) ** 0.4
        * np.exp(x[:, 2])
        * np.take([1, 5, 2], np.arange(40) % 3)
    )
    found = estimated("loglog", x[:30], y[:30], x[30:], [NUMBER, NUMBER, NUMBER, CATEGORY])
    assert found == pytest.approx(y[30:], rel=1e-10)


def test_loglog_moves_a_value_without_a_logarithm_to_the_training_minimum():
    assert estimated("loglog", [2, 4, 8], [20, 40, 80], [0, -3, 1]) == pytest.approx([20, 20, 10])


@given(seeds)
def test_atlm_is_least_squares_on_the_least_skewed_transforms(seed):
    random = np.random.default_rng(seed)
    base = random.normal(5, 1, (40, 1)) + random.normal(0, 0.5, (40, 4))
    table = np.column_stack([base[:, 0], base[:, 1] ** 2, np.exp(base[:, 2]), base[:, 3] ** 4])
    table = table[:, random.permutation(4)]
    pairs = [(lambda v: v, lambda v: v), (np.sqrt, np.square), (np.log, np.exp)]
    chosen = [min(pairs, key=lambda pair: abs(skew(pair[0](c[:35])))) for c in table.T]
    z = np.column_stack([pair[0](c) for pair, c in zip(chosen, table.T, strict=True)])
    fitted = LinearRegression().fit(z[:35, :3], z[:35, 3]).predict(z[35:, :3])
    expected = chosen[3][1](np.maximum(fitted, 0) if chosen[3] is pairs[1] else fitted)
    found = estimated("atlm", table[:35, :3], table[:35, 3], table[35:, :3])
    assert found == pytest.approx(expected, rel=1e-8)


def test_atlm_moves_a_value_outside_its_transforms_domain_to_the_training_minimum():
    sizes = [2, 20, 200, 2000, 20000]
    assert estimated("atlm", sizes, sizes, [0, -1, 1]) == pytest.approx([2, 2, 1])


def test_atlm_turns_a_negative_square_root_into_zero():
    found = estimated("atlm", [1, 2, 3, 4, 5], [1, 4, 9, 16, 25], [-2, 6])
    assert found == pytest.approx([0, 36])


def test_atlm_leaves_a_column_of_two_values_as_it_is():
    found = estimated("atlm", [3, 3, 3, 70, 70], [10, 10, 10, 77, 77], [20])
    assert found == pytest.approx([27])


@pytest.mark.parametrize("name", ["loglog", "atlm"])
def test_an_unseen_level_counts_as_the_first(name):
    found = estimated(name, [0, 0, 1, 1, 2, 2], [10, 10, 20, 20, 70, 70], [0, 1, 2, 3], CATEGORY)
    assert found == pytest.approx([10, 20, 70, 10])


def test_the_later_of_aliased_columns_is_dropped_and_those_after_it_are_kept():
    a, b, c = np.random.default_rng(2).normal(size=(3, 12))
    x = np.column_stack([a, 2 * a - 1, b, a + b, np.full(12, 4), c])
    found = estimated("loglog", x, np.exp(a + 2 * b + 3 * c), [[1, -9, 1, -9, 4, 1]])
    assert np.log(found) == pytest.approx([6])


def test_with_more_columns_than_rows_the_first_ones_are_used():
    x = np.random.default_rng(3).normal(size=(4, 9)) - 5
    found = estimated("loglog", x[:3], np.exp(x[:3, 0] - x[:3, 1]), x[3:])
    assert np.log(found) == pytest.approx(x[3:, 0] - x[3:, 1])


@pytest.mark.parametrize("name", ["albrecht", "desharnais", "miyazaki94"])
def test_lp4ee_matches_its_authors_script(name):
    path = reference(f"reference/statistics/lp4ee/{name}.csv")
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    rows = np.arange(len(table))
    folds = Folds.of(table[:, :-2], table[:, -2], [np.delete(rows, i) for i in rows], rows[:, None])
    assert learner("lp4ee").predict(folds, [{}], 1)[0] == pytest.approx(table[:, -1], rel=1e-6)


@pytest.mark.parametrize("shape", ["skewed", "tied", "signed", "centred", "copied"])
@given(seed=seeds, rows=st.integers(1, 50), columns=st.integers(1, 15))
def test_lp4ee_reaches_the_optimum_of_a_general_solver(shape, seed, rows, columns):
    random = np.random.default_rng(seed)
    whole = random.integers(0, 3, (rows, columns)).astype(float)
    x = {
        "skewed": np.exp(random.normal(0, 2, whole.shape)),
        "tied": whole,
        "signed": whole - 0.5,
        "centred": whole * rows - whole.sum(axis=0),
        "copied": np.column_stack([whole, whole, whole.sum(axis=1)]),
    }[shape]
    y = random.integers(1, 6, rows).astype(float)
    one = np.eye(rows)
    best = linprog(
        np.append(np.zeros(x.shape[1]), np.ones(2 * rows)),
        A_ub=np.hstack([-x, 0 * one, 0 * one]),
        b_ub=np.zeros(rows),
        A_eq=np.hstack([x, one, -one]),
        b_eq=y,
    )
    weights = lp4ee.fit(x, y)
    assert weights.min() >= 0
    assert (x @ weights).min() > -1e-9
    assert np.abs(y - x @ weights).sum() == pytest.approx(best.fun, abs=1e-7)


def test_lp4ee_settles_ties_by_the_least_weight_and_the_earlier_column():
    assert lp4ee.fit(np.ones((4, 2)), np.array([9.0, 1, 5, 3])) == pytest.approx([3, 0])


@given(seeds)
def test_lp4ee_settles_ties_whatever_the_row_order_and_units(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(0, 2, (12, 5)).astype(float), random.integers(1, 5, 12).astype(float)
    order, units = random.permutation(12), 10 ** random.uniform(-3, 3, 5)
    assert lp4ee.fit(x[order] * units, y[order]) * units == pytest.approx(lp4ee.fit(x, y), abs=1e-9)
