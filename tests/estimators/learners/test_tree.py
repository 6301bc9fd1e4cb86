import math
from fractions import Fraction

import numpy as np
import pytest
from grid_learners import (
    assert_blind_to_held_out_effort,
    assert_same_bits_alone,
    grid,
    inner_folds,
    leave_one_out,
    mixed_batch,
    one_fold,
    option,
    tie_heavy,
    weka_input,
    weka_predictions,
    weka_rows,
)

from effortdb.estimators.kernels.java_random import JavaRandom
from effortdb.estimators.learners.tree import LEARNER

DATASETS = ["albrecht", "kemerer", "cocomo81"]
GRID = grid(
    LEARNER,
    min_leaf=[1, 2, 5],
    min_variance=[0, 0.001, 0.25],
    max_depth=[0, 1, 4, None],
    prune=[True, False],
)


def fitted(x, y, new, **given):
    return LEARNER.predict(one_fold(x, y, new), [LEARNER.settings(given)], 1)[0]


def from_weka(options):
    given = {
        "min_leaf": int(option(options, "M")),
        "min_variance": option(options, "V"),
        "max_depth": int(option(options, "L")),
        "prune": "-P" not in options,
    }
    return [LEARNER.settings(given)]


def exact_tree(x, y, new, min_leaf, min_variance, max_depth, prune):
    """The same tree by recursion on fractions, where a tie is a tie."""
    y = np.array([Fraction(effort) for effort in y])

    def error(rows, around):
        return sum((y[rows] - sum(y[around]) / len(around)) ** 2)

    def build(grow, aside, depth):
        leaf = error(aside, grow), lambda _: float(np.mean(y[np.concatenate([grow, aside])]))
        splits = []
        for feature, column in enumerate(x.T):
            values = np.unique(column[grow])
            for cut in (values[1:] + values[:-1]) / 2:
                left, right = grow[column[grow] < cut], grow[column[grow] >= cut]
                rest = error(left, left) + error(right, right)
                splits.append((rest, feature, cut, min(len(left), len(right))))
        if not splits or depth == max_depth or error(grow, grow) / len(grow) < least_variance:
            return leaf
        rest, feature, cut, smaller = min(splits)
        if error(grow, grow) - rest <= 1e-6 or smaller < min_leaf:
            return leaf
        (left_error, left), (right_error, right) = (
            build(grow[side[grow]], aside[side[aside]], depth + 1)
            for side in (x[:, feature] < cut, x[:, feature] >= cut)
        )
        if prune and left_error + right_error >= leaf[0]:
            return leaf
        return left_error + right_error, lambda row: (left if row[feature] < cut else right)(row)

    aside, grow = np.split(JavaRandom(1).shuffled(len(y)), [math.ceil(len(y) / 3) * prune])
    least_variance = Fraction(min_variance) * error(grow, grow) / len(grow)
    return list(map(build(grow, aside, 0)[1], new))


@pytest.mark.parametrize("dataset", DATASETS)
def test_equals_weka_pruned_and_unpruned(dataset):
    x, y = weka_input(dataset)
    found = weka_predictions(dataset, "REPTree")
    assert len(found) >= 8
    for options, expected in found.items():
        ours = LEARNER.predict(leave_one_out(x, y, list(expected)), from_weka(options), 1)[0]
        assert ours == pytest.approx(list(expected.values()), rel=1e-12)


@pytest.mark.parametrize("dataset", DATASETS)
def test_pruned_error_over_seeds_is_within_wekas_spread(dataset):
    x, y = weka_input(dataset)
    folds, rows = leave_one_out(x, y), weka_rows("stochastic_mae", dataset, "REPTree")
    assert len(rows) == 5
    for row in rows:
        runs = [LEARNER.predict(folds, from_weka(row["params"]), seed)[0] for seed in range(1, 11)]
        errors = np.abs(np.array(runs) - y).mean(axis=1)
        assert float(row["mae_min"]) - 1e-9 <= errors.mean() <= float(row["mae_max"]) + 1e-9
        assert errors.mean() == pytest.approx(
            float(row["mae_mean"]), abs=float(row["mae_sd"]) + 1e-9
        )
        assert errors.std(ddof=1) == pytest.approx(float(row["mae_sd"]), rel=0.5, abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_ties_fall_as_in_exact_arithmetic(seed):
    x, y = tie_heavy(seed)
    new = np.random.default_rng(seed).integers(0, 2 * x.max(initial=1), (20, x.shape[1])) / 2
    settings = GRID[seed % 7 :: 7]
    for setting, ours in zip(
        settings, LEARNER.predict(one_fold(x, y, new), settings, 1), strict=True
    ):
        assert ours == pytest.approx(exact_tree(x, y, new, **setting), rel=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_a_change_of_effort_unit_does_not_move_a_tie(seed):
    x, y = tie_heavy(seed)
    plain, scaled = (LEARNER.predict(leave_one_out(x, y * unit), GRID, 1) for unit in (1, 152.1))
    np.testing.assert_allclose(scaled / 152.1, plain, rtol=1e-12)


def test_a_value_on_the_threshold_goes_right():
    x, y = [[1], [1], [3], [3]], [10, 10, 30, 30]
    assert fitted(x, y, [[1.99], [2]], prune=False).tolist() == [10, 30]


def test_neighbouring_floats_are_told_apart():
    x = [[1], [np.nextafter(1, 2)]]
    assert fitted(x, [10, 30], x, min_leaf=1, prune=False).tolist() == [10, 30]


def test_no_second_best_split_is_tried_when_the_best_leaves_too_few_rows():
    x, y = [[1], [2], [3], [4]], [1, 2, 3, 94]
    assert fitted(x, y, x, min_leaf=2, prune=False).tolist() == [25] * 4


@pytest.mark.parametrize("y", [[7], [4, 10], [7] * 9])
def test_too_little_to_split_gives_the_mean(y):
    x = np.arange(len(y))[:, np.newaxis]
    assert fitted(x, y, [[0], [99]], min_leaf=1).tolist() == [7, 7]


@pytest.mark.parametrize("seed", range(10))
def test_batch_and_held_out_effort_leave_no_trace(seed):
    x, y = tie_heavy(seed)
    assert_same_bits_alone(LEARNER, inner_folds(x, y / 7, range(6)), GRID, 50, seed)
    assert_blind_to_held_out_effort(LEARNER, x, y / 7, GRID, range(6))


def test_folds_may_differ_in_table_and_size():
    assert_same_bits_alone(LEARNER, mixed_batch(), GRID, 300)
