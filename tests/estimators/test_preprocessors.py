import math
import statistics

import numpy as np
import pytest
from estimator_cases import leave_one_out, one_fold, projects, transform
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from effortdb.estimators import CATEGORY, INDICATOR, NUMBER, ColumnError, EstimatorError, Folds
from effortdb.estimators.preprocessors import rrelieff


def column(name, values, new=(), **settings):
    """One feature after a preprocessor: its training values, then the new ones."""
    fold = one_fold(np.c_[values], np.ones(len(values)), np.c_[list(new) or values[:1]])
    return transform(name, fold, **settings).features(0)[: len(values) + len(new), 0].tolist()


def test_both_logarithms_keep_zero():
    assert column("log", [0, 2, 8]) == pytest.approx([0, math.log(2), math.log(8)])
    assert column("log1p", [0, 1, 8]) == pytest.approx([0, math.log(2), math.log(9)])


@pytest.mark.parametrize("name", ["log", "bamboo"])
def test_log_leaves_a_yes_no_column_as_it_is(name):
    assert column(name, [0, 1, 1, 0, 0], [1, 0]) == [0, 1, 1, 0, 0, 1, 0]
    assert column(name, [0] * 40 + [1], [1]) == [0] * 40 + [1, 1]


@pytest.mark.parametrize(
    ("values", "new"),
    [
        ([0, 1, np.nan], [0.5]),  # the gap is filled with 0.5
        ([0, 1, 2, 3], [4]),
        ([0, 0.2, 0.9], [0.1, 1]),
        ([0, 0.5, 30, 400], [1]),
        ([0] * 30 + [1, 1, 2], [3]),
    ],
)
def test_log_keeps_small_counts_and_shares_apart_and_in_order(values, new):
    ranks = [
        np.unique(column(name, values, new), return_inverse=True)[1] for name in ("none", "log")
    ]
    assert ranks[0].tolist() == ranks[1].tolist()


def test_log_keeps_a_new_small_value_from_jumping_over_the_training_values():
    assert column("log", [0.25, 0.5], [0]) == np.log([0.25, 0.5, 0.25]).tolist()
    assert column("log", [0, 4], [0.5]) == [0, math.log(4), 0]


def test_log_takes_a_size_with_a_rare_one_as_comba_does():
    sizes = list(range(30))
    assert column("log", sizes) == np.log([1, *sizes[1:]]).tolist()


@pytest.mark.parametrize("name", ["log", "log1p", "bamboo"])
def test_a_negative_value_is_refused_by_its_features_name(name):
    with pytest.raises(ColumnError) as refusal:
        transform(name, one_fold([[0, 3], [1, -2]], [1, 2], kind=[CATEGORY, NUMBER]))
    assert refusal.value.named(["Language", "Team"]).startswith('column "Team" holds -2')


@pytest.mark.parametrize("name", ["log", "log1p", "bamboo", "freq5bin", "width5bin"])
def test_indicators_are_left_alone(name):
    folds = transform(name, one_fold([[0], [1], [1]], [1, 2, 3], kind=CATEGORY))
    assert folds.features(0).tolist() == [[1, 0], [0, 1], [0, 1]]
    assert folds.kind.tolist() == [[INDICATOR] * 2]


def test_norm_does_not_clip_and_makes_a_constant_zero():
    assert column("norm", [2, 4, 10], [0, 18]) == [0, 0.25, 1, -0.25, 2]
    assert column("norm", [3, 3], [9]) == [0, 0, 0]


def test_two_bins_as_in_the_comba_study():
    assert column("freq3bin", [1, 4, 2, 8, 3, 9], bins=2) == [0, 1, 0, 1, 0, 1]
    assert column("width3bin", [1, 4, 2, 8, 3, 9], bins=2) == [0, 0, 0, 1, 0, 1]


def test_a_value_on_a_cut_goes_below_and_the_outer_bins_have_no_end():
    assert column("width3bin", [0, 9], [3, 3.1, 6, -50, 50])[2:] == [0, 1, 1, 0, 2]
    assert column("freq3bin", [0, 2, 4], [1, 1.1, 3, -50, 50])[3:] == [0, 1, 1, 0, 2]


@pytest.mark.parametrize("name", ["freq3bin", "width3bin"])
def test_a_constant_has_one_bin(name):
    assert column(name, [4, 4, 4], [1, 9]) == [0] * 5


def test_equal_values_share_a_frequency_bin():
    assert column("freq3bin", [1, 1, 1, 1, 2, 3]) == [0, 0, 0, 0, 1, 2]
    assert column("freq3bin", [1, 2, 2, 2, 2, 2]) == [0, 1, 1, 1, 1, 1]


def test_neighbouring_floats_can_be_cut_apart():
    assert column("freq3bin", [1 + 2.0**-52, 1 + 2.0**-51]) == [0, 1]


@pytest.mark.parametrize("name", ["log", "norm", "width3bin", "lc", "cfs", "rrelieff"])
def test_leave_one_out_shares_tables(name):
    assert len(transform(name, leave_one_out(*projects(200, 4))).x) <= 9


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_pca_equals_scikit_learns_on_standardised_features(share):
    x, y = projects(40, 8)
    z = (x - x[:30].mean(axis=0)) / x[:30].std(axis=0, ddof=1)
    x = np.insert(x, 3, 0.1, axis=1)
    ours = transform("pca", one_fold(x[:30], y[:30], x[30:]), variance=share).features(0)
    np.testing.assert_allclose(ours, PCA(share).fit(z[:30]).transform(z), atol=1e-9)


def plain_bamboo(x, y):
    """The rows that the documented steps keep."""
    z, rows, wanted = np.log(y), list(range(len(y))), math.ceil(math.sqrt(len(y)))
    while len(rows) > wanted:
        numbers = transform("freq3bin", one_fold(x[rows], y[rows])).features(0)
        bins = [np.array(rows)[found == number] for found in numbers.T for number in range(3)]
        bins = [members for members in bins if len(members) > 1] or [rows]
        worst = max(bins, key=lambda members: round(statistics.stdev(z[members]), 10))
        median = statistics.median(z[worst])
        farthest = sorted(worst, key=lambda row: -round(abs(z[row] - median), 10))
        rows = [row for row in rows if row not in farthest[: len(rows) - wanted]]
    return rows


@given(st.integers(1, 60), st.integers(0, 5), st.integers(0, 999), st.booleans())
def test_bamboo_follows_its_documented_steps(rows, columns, seed, repeated_efforts):
    x, y = projects(rows, columns, seed)
    y = 2 ** np.round(np.log2(y)) if repeated_efforts else y
    folds, logged = transform("bamboo", one_fold(x, y)), transform("log", one_fold(x, y))
    assert folds.train.tolist() == plain_bamboo(logged.x[0], y)
    np.testing.assert_equal(folds.x, logged.x)


def test_bamboo_refuses_an_effort_of_zero():
    with pytest.raises(EstimatorError, match="above 0"):
        transform("bamboo", one_fold([[1], [2]], [0, 1]))


def kept(name, x, y, **settings):
    return transform(name, one_fold(x, y), **settings).source[0].tolist()


@pytest.mark.parametrize("name", ["lc", "rrelieff"])
def test_rankers_keep_log2_plus_one_features_in_file_order(name):
    for columns, count in {1: 1, 2: 2, 3: 3, 5: 3, 7: 4, 11: 4, 12: 5, 16: 5}.items():
        chosen = kept(name, *projects(20, columns))
        assert chosen == sorted(chosen) and len(chosen) == count
    assert len(kept(name, *projects(20, 7), keep=2)) == 2
    assert len(kept(name, *projects(20, 7), keep=99)) == 7


@pytest.mark.parametrize("name", ["lc", "rrelieff"])
def test_a_tie_in_rank_goes_to_the_first_feature(name):
    x, y = projects(20, 1)
    assert kept(name, x * [0.7, 1.1, 0.3, 1.9, 13], y, keep=2) == [0, 1]


def test_rrelieff_scores_keep_their_bits_when_folds_share_neighbour_lists():
    """Every fold holds the extremes, so all share one list, which the thin folds run out of."""
    x, y = projects(80, 3)
    x[:2], random = [[0], [5000]], np.random.default_rng(0)
    train = [np.union1d([0, 1], random.choice(80, size)) for size in (1, 5, 20, 60, 200, 400)]
    folds = Folds.of(x, y, train, train)
    alone = [rrelieff.scores(folds.take([fold]), 4)[0].tolist() for fold in range(folds.size)]
    assert rrelieff.scores(folds, 4).tolist() == alone


def test_lc_ranks_by_the_size_of_the_correlation():
    x, y = projects(20, 2)
    assert kept("lc", np.c_[x, -y], y, keep=1) == [2]


def test_only_the_weighted_cfs_depends_on_units():
    x, y = projects(40, 7)
    rescaled = x * [1, 1, 1e5, 1, 1, 1, 1]
    assert kept("cfs", rescaled, y) == kept("cfs", x, y)
    assert kept("cfs", rescaled, y, weighted=True) != kept("cfs", x, y, weighted=True)
