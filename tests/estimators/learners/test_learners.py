import statistics

import numpy as np
import pytest
from estimator_cases import leave_one_out, one_fold, predict, projects, transform
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

seeds = st.integers(0, 999)


def estimates(name, x, y, new, **settings):
    return predict(name, one_fold(x, y, new), **settings).tolist()


def distances(x, query):
    reach = np.ptp(np.vstack([x, query]), axis=0)
    return (((x - query)[:, reach > 0] / reach[reach > 0]) ** 2).sum(axis=1).round(11)


@given(st.integers(1, 40), st.integers(0, 6), st.integers(1, 45), seeds)
def test_knn_averages_the_k_nearest_and_all_tied_with_them(rows, columns, k, seed):
    x, y = projects(rows + 5, columns, seed)
    x, y, new = x[:rows] % 7, y[:rows], x[rows:] % 9
    apart = [distances(x, query) for query in new]
    expected = [y[gaps <= np.sort(gaps)[:k][-1]].mean() for gaps in apart]
    assert estimates("knn", x, y, new, k=k) == pytest.approx(expected, rel=1e-12)


def test_rounding_does_not_split_a_tie_between_neighbours():
    assert 0.2 - 0.1 != 0.3 - 0.2
    assert estimates("1nn", [[0.1], [0.3], [0.9]], [10, 30, 90], [[0.2]]) == [20]


@pytest.mark.parametrize("name", ["1nn", "abe0", "bamboo", "stump", "slreg", "ols"])
def test_units_do_not_matter(name):
    x, y = projects(40, 3)
    folds = leave_one_out(np.round(x**0.5), y)
    assert predict(name, transform("norm", folds)) == pytest.approx(predict(name, folds))


def plain_bamboo(x, y, query, seed):
    order, medians = np.argsort(distances(x, query), kind="stable"), []
    for draws in np.random.default_rng(seed).random((len(y), 10)).T:
        taken = []
        for effort in y[order[draws >= 0.33]]:
            if len(taken) >= 3 and statistics.variance([*taken, effort]) >= statistics.variance(
                taken
            ):
                break
            taken.append(effort)
        medians.append(statistics.median_low(taken or [y[order[0]]]))
    return statistics.median_low(medians)


@given(st.integers(1, 50), st.integers(0, 4), seeds)
def test_bamboo_follows_its_documented_steps(rows, columns, seed):
    x, y = projects(rows + 2, columns, seed)
    x, y, new = x[:rows], y[:rows], x[rows:]
    expected = [plain_bamboo(x, y, query, seed) for query in new]
    assert estimates("bamboo", x, y, new, seed=seed) == expected


def test_bamboo_walks_on_while_the_variance_falls():
    x, y = np.c_[1.0:151], np.r_[10, 9000, 20, 8000, 30, 7000, 4000 + np.arange(144.0)]
    assert estimates("bamboo", x, y, [[0]]) == [plain_bamboo(x, y, [0], 1)]
    assert 4030 < plain_bamboo(x, y, [0], 1) < 4100


def test_slreg_uses_the_best_feature_alone_and_the_first_of_equals():
    assert estimates("slreg", [[5, 1], [1, 2], [4, 3]], [10, 20, 30], [[99, 5]]) == [50]
    assert estimates("slreg", [[0.1, 7], [0.4, 3]], [10, 40], [[0.2, 99]]) == pytest.approx([20])


@pytest.mark.parametrize("name", ["slreg", "ols", "plsr", "stump", "kstar", "abe0"])
def test_constant_features_give_the_mean(name):
    assert estimates(name, np.full((3, 2), 0.1), [1, 2, 9], [[5, 7]]) == pytest.approx([4])


@pytest.mark.parametrize(
    ("name", "settings", "peer"),
    [
        ("ols", {}, LinearRegression()),
        ("plsr", {"components": 1}, PLSRegression(1, scale=False)),
        ("plsr", {"components": 4}, PLSRegression(4, scale=False)),
        ("plsr", {"components": 20}, LinearRegression()),
        ("stump", {}, DecisionTreeRegressor(max_depth=1)),
    ],
)
def test_learners_equal_scikit_learns(name, settings, peer):
    x, y = projects(90, 6)
    expected = peer.fit(x[:70], y[:70]).predict(x[70:])
    assert estimates(name, x[:70], y[:70], x[70:], **settings) == pytest.approx(expected)


@given(st.integers(2, 12), seeds)
def test_plsr_stops_at_the_rank_of_the_data(rows, seed):
    """With every component it is the shortest least-squares solution."""
    x, y = projects(rows + 3, 5, seed)
    x = np.c_[x, x[:, 0] + x[:, 1], x[:, 3] * 0.1]
    z = x - x[:rows].mean(axis=0)
    expected = z[rows:] @ np.linalg.pinv(z[:rows], 1e-10) @ y[:rows] + y[:rows].mean()
    ours = estimates("plsr", x[:rows], y[:rows], x[rows:], components=7)
    assert ours == pytest.approx(expected, rel=1e-5)


def test_plsr_keeps_a_narrow_feature_beside_a_wide_one():
    x, _ = projects(30, 3)
    x *= [1e9, 0, 1e-3]
    y = x @ [1e-9, 0, 1e4]
    assert estimates("plsr", x[:20], y[:20], x[20:]) == pytest.approx(y[20:])


def test_a_stump_sends_its_threshold_left_and_prefers_the_first_of_equal_splits():
    x, y = [[1, 9], [2, 8], [4, 1]], [0.1, 0.3, 7]
    assert estimates("stump", x, y, [[3, 0], [3.1, 9]]) == [0.2, 7]


def test_kstar_gives_a_far_project_the_effort_of_the_nearest():
    """Multiplied out, every weight here would underflow to 0."""
    x = np.c_[[1e4, 2e4, 3e4, 4e4]]
    assert estimates("kstar", x, [10, 20, 30, 40], [[9e6], [-9e6]]) == pytest.approx([40, 10])


def test_kstar_copes_with_distances_exactly_its_tolerance_apart():
    x, y = np.c_[[2e-5, 1e-5, 1, 2, 3, 4]], [10, 10, 50, 60, 70, 80]
    assert 10 < estimates("kstar", x, y, [[0]])[0] < 20
