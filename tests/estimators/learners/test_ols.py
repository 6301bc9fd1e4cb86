"""ols on categories of many levels, for which it makes no indicators."""

import tracemalloc

import numpy as np
import pytest
from estimator_cases import mixed_folds, one_fold, predict, projects

from effortdb.estimators import CATEGORY, NUMBER, encode
from effortdb.estimators.learners import ols

KINDS = [NUMBER, NUMBER, NUMBER, CATEGORY, CATEGORY]


def with_levels(rows, levels, gaps):
    random = np.random.default_rng(rows)
    x, y = projects(rows, 5)
    x[:, 3], x[:, 4] = random.integers(0, levels, rows), random.integers(0, 6, rows)
    x[:, 1], x[:, 2] = 0.87, x[:, 3] % 7  # a constant, and a feature that the category determines
    if gaps:
        x[random.random(x.shape) < 0.03] = np.nan
    return x, y + 20 * np.nan_to_num(x[:, 3])


@pytest.mark.parametrize("gaps", [False, True])
def test_a_wide_fold_has_the_model_of_all_its_indicators(gaps):
    x, y = with_levels(900, 300, gaps)
    fold = one_fold(x[:700], y[:700], x[700:], KINDS)
    assert len(set(x[700:, 3]) - set(x[:700, 3])) > 5 and encode(fold).width[0] > ols.WIDE
    expected = ols._all_folds(encode(fold))
    for given in (fold, encode(fold)):  # as it comes alone, and after a preprocessor
        np.testing.assert_allclose(predict("ols", given), expected, atol=1e-4 * y.std())


def test_a_wide_fold_keeps_its_bits_in_any_batch_and_reads_no_held_out_effort():
    folds = mixed_folds(*with_levels(700, 260, gaps=True), KINDS).take([0, 9, 12, 16])
    expected = predict("ols", folds)
    for fold in range(folds.size):
        alone, y = folds.take([fold]), folds.y * 100
        y[alone.train] = folds.y[alone.train]
        assert (predict("ols", alone._replace(y=y)) == expected[folds.test_slice(fold)]).all()


def test_thousands_of_levels_take_little_memory():
    x, y = with_levels(20_000, 2000, gaps=False)
    tracemalloc.start()
    predict("ols", one_fold(x[:18_000], y[:18_000], x[18_000:], KINDS))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # one table of the indicators would take 320 MB
