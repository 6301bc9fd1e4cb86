import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import BayesianRidge
from sklearn.preprocessing import scale

from effortdb.data import Source, load
from effortdb.estimators import CATEGORY, NUMBER, ORDINAL, Folds, encode, learner
from effortdb.estimators.learners.recommended import robust_bayes
from effortdb.runner.forecast.backtest import Setup
from effortdb.runner.plan.schemes.leave_one_out import LeaveOneOut
from effortdb.schema import scores

NINE = "albrecht china cocomo81 desharnais finnish kemerer maxwell miyazaki94 nasa93"
MIXED = [NUMBER, NUMBER, NUMBER, ORDINAL, NUMBER, NUMBER, CATEGORY, CATEGORY]
seeds = st.integers(0, 2**32 - 1)


def estimated(x, y, new, kind=NUMBER, prepare=lambda folds: folds):
    table = np.concatenate([np.reshape(x, (len(y), -1)), np.reshape(new, (len(new), -1))])
    rows = np.arange(len(table))
    folds = Folds.of(table, [*y, *[1] * len(new)], [rows[: len(y)]], [rows[len(y) :]], kind)
    return learner("recommended").predict(prepare(folds), [{}], 1)[0]


def mixed(seed, rows, gaps=0.0):
    """Columns of the kinds in MIXED, the efforts, and their true medians."""
    random = np.random.default_rng(seed)
    size = np.exp(random.normal(5, 1, rows))
    count = np.floor(size * np.exp(random.normal(-4, 0.7, rows)))
    rating, switch, team, site = (random.integers(0, top, rows) for top in (5, 2, 4, 9))
    signed = random.normal(size=rows)
    x = np.column_stack([size, count, signed, rating + 1, switch, 1 + signed**2 / 9, team, site])
    median = 8 * size**0.95 * np.exp(0.15 * rating + 0.3 * switch + 0.3 * team)
    x[random.random(x.shape) < gaps] = np.nan
    return x, median * np.exp(random.normal(0, 0.3, rows)), median


def ratio_error(found, true):
    return np.abs(np.log(found / true)).mean()


@pytest.mark.parametrize("rows", [20, 200, 2000])
@pytest.mark.parametrize("power", [0.6, 1, 1.3])
def test_an_exact_power_law_is_followed_up_to_ten_times_beyond_the_history(rows, power):
    sizes, new = np.geomspace(10, 1000, rows), np.array([1, 50, 1000, 10_000])
    assert estimated(sizes, 7 * sizes**power, new) == pytest.approx(7 * new**power, rel=0.03)


def test_an_absurd_size_gives_a_bounded_estimate_that_never_falls():
    x, y, _ = mixed(1, 40)
    new = np.tile(x[0], (7, 1))
    new[:, 0] = [-5, 0, 1, 1e3, 1e5, 1e9, 1e300]
    found = estimated(x, y, new, MIXED)
    assert (np.diff(found) >= 0).all()
    assert y.min() / 101 < found[0] < found[-1] < 101 * y.max()


def test_an_absurd_value_in_a_minor_column_barely_moves_the_estimate():
    x, y, _ = mixed(2, 60)
    new = np.tile(x[0], (2, 1))
    new[1, 2] = 1e9
    usual, odd = estimated(x, y, new, MIXED)
    assert odd == pytest.approx(usual, rel=0.25)


def test_small_whole_numbers_serve_as_the_size_when_nothing_else_can():
    points = np.tile([1, 2, 3, 5], 6)
    assert estimated(points, 6 * points, [1, 5, 8]) == pytest.approx([6, 30, 48], rel=0.01)


@given(seeds, st.integers(2, 60))
def test_units_and_the_order_of_rows_and_columns_do_not_matter(seed, rows):
    x, y, _ = mixed(seed, rows + 5, gaps=0.05)
    random = np.random.default_rng(seed)
    units = np.where(np.equal(MIXED, CATEGORY), 1, 10 ** random.uniform(-4, 4, 8))
    order, columns = random.permutation(rows), np.array([0, 1, 4, 3, 2, 5, 7, 6])
    other = (x * units)[:, columns]
    found = estimated(other[order], 152 * y[order], other[rows:], np.take(MIXED, columns))
    assert found == pytest.approx(152 * estimated(x[:rows], y[:rows], x[rows:], MIXED), rel=1e-6)


@given(seeds, st.integers(1, 9), st.integers(1, 12))
def test_every_estimate_is_positive_and_finite(seed, rows, columns):
    random = np.random.default_rng(seed)
    values = [0, 1, np.nan, 2, -1, 0.3, 1e9, 1e-300, 1e300][: random.integers(2, 10)]
    x = random.choice(values, (rows + 3, columns))
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        found = estimated(x[:rows], random.choice([1e-6, 1, 2, 1e9], rows), x[rows:])
    assert (np.isfinite(found) & (found > 0)).all()


def mean_error(rows, change=lambda x, y: (x, y), method=estimated):
    """The ratio error against the true medians, over twenty histories."""
    errors = []
    for seed in range(20):
        x, y, median = mixed(seed, rows + 100)
        x, y = change(x, y)
        kinds = MIXED + [NUMBER] * (x.shape[1] - len(MIXED))
        errors.append(ratio_error(method(x[:rows], y[:rows], x[rows:], kinds), median[rows:]))
    return np.mean(errors)


def test_slips_in_the_history_do_little_harm():
    def slipped(x, y):
        y[0], x[1, 0] = y[0] * 160, x[1, 0] * 1000
        return x, y

    assert mean_error(40, slipped) < mean_error(40) + 0.05


def test_irrelevant_columns_do_little_harm():
    noise = np.exp(np.random.default_rng(0).normal(size=(140, 50)))
    assert mean_error(40, lambda x, y: (np.hstack([x, noise]), y)) < mean_error(40) + 0.1


# On much data with normal noise, a median's standard error is 1.25 times a mean's.
@pytest.mark.parametrize(("rows", "factor"), [(20, 1), (100, 1), (1500, 1.25)])
def test_it_holds_its_own_against_bayesian_ridge_on_standardised_logs(rows, factor):
    def ridge(x, y, new, kinds):
        x = np.vstack([x, new])
        levels = (x[:, 6:, None] == np.arange(9)).reshape(len(x), -1)
        z = scale(np.hstack([np.log1p(x[:, :2]), x[:, 2:6], levels]))
        return np.exp(BayesianRidge().fit(z[:rows], np.log(y)).predict(z[rows:]))

    assert mean_error(rows) < factor * mean_error(rows, method=ridge)


def test_an_experts_estimate_takes_over_and_a_missing_one_is_read_off_the_size():
    random = np.random.default_rng(5)
    size = np.exp(random.normal(5, 1, 260))
    expert = 9 * size * np.exp(random.normal(0, 0.5, 260))
    x, y = np.column_stack([size, expert]), 1.2 * expert * np.exp(random.normal(0, 0.1, 260))
    assert ratio_error(estimated(x[:60], y[:60], x[60:]), 1.2 * expert[60:]) < 0.04
    x[60:, 1] = np.nan
    assert ratio_error(estimated(x[:60], y[:60], x[60:]), 1.2 * 9 * size[60:]) < 0.15


def test_parts_that_add_up_are_added():
    parts = np.exp(np.random.default_rng(6).normal(3, 1.2, (300, 3)))
    y = parts @ [5, 2, 3]
    assert ratio_error(estimated(parts[:100], y[:100], parts[100:]), y[100:]) < 0.05


def test_a_long_history_gets_the_median_of_skewed_noise_and_not_its_mean():
    random = np.random.default_rng(7)
    size = np.exp(random.normal(2, 1, 5000))
    y = size * np.exp(random.exponential(1, 5000))
    assert estimated(size, y, [7]) == pytest.approx([14], rel=0.06)  # the mean log would give 19


def test_indicator_columns_give_what_category_codes_do():
    x, y, _ = mixed(8, 120)
    found = estimated(x[:100], y[:100], x[100:], MIXED, encode)
    assert found == pytest.approx(estimated(x[:100], y[:100], x[100:], MIXED), rel=1e-3)


def test_an_unseen_level_lies_between_the_seen_ones():
    low, high, unseen = estimated([0, 1] * 9, [10, 40] * 9, [0, 1, 2], CATEGORY)
    assert (low, high, unseen) == pytest.approx((10, 40, 20), rel=0.02)


def test_levels_act_as_the_indicator_columns_that_they_stand_for():
    random = np.random.default_rng(9)
    levels = np.column_stack([random.choice(own, 30) for own in ([0, 1, 7], [2, 3], [4, 5, 6, 7])])
    design = robust_bayes.Design(random.normal(size=(2, 30)), levels.T, 7)
    full = np.hstack([design.terms.T, (levels[:, :, None] == np.arange(7)).any(axis=1)])
    weights, coefficients = random.random(30), random.normal(size=9)
    assert design.gram(weights) == pytest.approx(full.T * weights @ full)
    assert design.sums(weights) == pytest.approx(weights @ full)
    assert design.times(coefficients) == pytest.approx(full @ coefficients)


@pytest.mark.parametrize("rows", [50, 9000])
def test_other_new_projects_never_change_a_bit(rows):
    x, y, _ = mixed(11, rows + 70, gaps=0.05)
    together = estimated(x[:rows], y[:rows], x[rows:], MIXED)
    for row in (0, 33, 69):
        assert estimated(x[:rows], y[:rows], x[[rows + row]], MIXED)[0] == together[row]


def test_thousands_of_levels_fit_in_little_memory():
    x, y, _ = mixed(10, 10_000)
    x[:, 7] = np.arange(10_000) // 2
    tracemalloc.start()
    estimated(x, y, x[:1], MIXED)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


def test_it_beats_atlm_and_lp4ee_on_the_nine_public_datasets(public_data):
    table = []
    for name in NINE.split():
        dataset = load(Source(name=name))
        splits = LeaveOneOut().split(dataset, 1)
        methods = map(Setup.built_in, ("recommended", "atlm", "lp4ee"))
        predicted = [method.predict(dataset, splits) for method in methods]
        table.append([score["sa"] for score in scores(dataset.effort, predicted)])
    ours, *rivals = np.mean(table, axis=0)
    assert ours >= max(rivals) + 0.06


def test_a_very_wide_table_gets_the_same_estimates_by_the_shorter_way(monkeypatch):
    random = np.random.default_rng(0)
    x = np.column_stack([np.exp(random.normal(3, 1, (45, 40))), random.integers(0, 5, (45, 8))])
    kind = [0] * 40 + [CATEGORY] * 8
    folds = Folds.of(x, x[:, 0] * (1 + x[:, -1]), [np.arange(40)], [np.arange(40, 45)], kind)
    usual = learner("recommended").predict(folds, [{}], 1)
    monkeypatch.setattr("effortdb.estimators.learners.recommended.robust_bayes.WIDE", 0)
    shorter = learner("recommended").predict(folds, [{}], 1)
    assert shorter == pytest.approx(usual, rel=1e-7)
    assert shorter.tolist() != usual.tolist()
