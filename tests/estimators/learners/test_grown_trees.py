"""cart, forest and boost, beside scikit-learn."""

import numpy as np
import pytest
from estimator_cases import leave_one_out, mixed_folds, one_fold, predict, projects
from sklearn import ensemble
from sklearn.tree import DecisionTreeRegressor

from effortdb.estimators import EstimatorError, Folds, learner

THEIR_NAMES = {
    "trees": "n_estimators",
    "depth": "max_depth",
    "min_leaf": "min_samples_leaf",
    "features": "max_features",
    "quantile": "alpha",
}


def theirs(kind, x, y, new, seed=0, **given):
    given = {THEIR_NAMES.get(name, name): value for name, value in given.items()}
    return kind(random_state=seed, **given).fit(x, y).predict(new)


def smooth(rows, columns, seed):
    """Features that single precision, which scikit-learn uses, holds exactly."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 2**20, (rows + 60, columns)) / 2**18
    x[:, 3::4] = np.floor(x[:, 3::4])
    x[:, 1:3] *= random.random(x[:, 1:3].shape) < 0.2  # mostly 0, which the lists leave out
    y = np.exp(
        x[:, 0] + x[:, 1:3].sum(axis=1) / 2 + np.sin(3 * x[:, -1]) + random.normal(0, 0.3, len(x))
    )
    return x[:rows], y[:rows], x[rows:]


def assert_equal_without_ties(name, kind, x, y, new, **given):
    """scikit-learn settles a tie between features by its seed, so a tie shows across seeds."""
    expected = np.array([theirs(kind, x, y, new, seed, **given) for seed in range(8)])
    clear = np.isclose(expected, expected[0], rtol=1e-9).all(axis=0)
    assert clear.mean() > 0.7
    found = predict(name, one_fold(x, y, new), **given)
    np.testing.assert_allclose(found[clear], expected[0, clear], 1e-9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("given", [{"depth": 3}, {"min_leaf": 7}, {"depth": 5, "min_leaf": 4}])
def test_cart_equals_scikit_learn(seed, given):
    assert_equal_without_ties("cart", DecisionTreeRegressor, *smooth(200, 5, seed), **given)


@pytest.mark.parametrize(
    "given",
    [
        {"trees": 25, "min_leaf": 5},
        {"trees": 10, "depth": 1, "learning_rate": 1.0},
        {"trees": 10, "depth": 4, "min_leaf": 10, "learning_rate": 0.3},
    ],
)
def test_boost_equals_scikit_learn(given):
    kind = ensemble.GradientBoostingRegressor
    assert_equal_without_ties("boost", kind, *smooth(200, 5, 0), **given)


@pytest.mark.parametrize(
    "given",
    [
        {"loss": "absolute_error"},
        {"loss": "quantile", "quantile": 0.2},
        {"loss": "quantile", "quantile": 0.75},
    ],
)
def test_boost_equals_scikit_learn_under_the_other_losses(given):
    """Gradients of two values tie even in large nodes, and scikit-learn's seed settles that."""
    kind, given = (
        ensemble.GradientBoostingRegressor,
        {"trees": 8, "depth": 2, "min_leaf": 40} | given,
    )
    x, y, new = smooth(600, 4, 1)
    found = predict("boost", one_fold(x, y, new), **given)
    assert any(np.allclose(found, theirs(kind, x, y, new, s, **given), 1e-9, 0) for s in range(8))


@pytest.mark.parametrize(
    ("name", "kind"),
    [("cart", DecisionTreeRegressor), ("boost", ensemble.GradientBoostingRegressor)],
)
def test_the_defaults_are_scikit_learns(name, kind):
    x, y, new = smooth(80, 1, 0)  # with one feature there is no other to tie with
    np.testing.assert_allclose(predict(name, one_fold(x, y, new)), theirs(kind, x, y, new), 1e-9)


@pytest.mark.parametrize(
    ("name", "kind", "given", "own"),
    [
        ("forest", ensemble.RandomForestRegressor, {}, {}),
        ("forest", ensemble.RandomForestRegressor, {"features": 0.3, "min_leaf": 3}, {}),
        ("forest", ensemble.ExtraTreesRegressor, {"features": 0.5, "min_leaf": 2}, {"extra": True}),
        ("boost", ensemble.GradientBoostingRegressor, {"subsample": 0.5, "min_leaf": 3}, {}),
    ],
)
def test_random_learners_match_scikit_learn_over_seeds(name, kind, given, own):
    x, y = projects(160, 7)
    x[:, 5] = 0  # a constant feature uses up a draw
    x[:, 3] *= x[:, 3] > np.quantile(x[:, 3], 0.85)
    x, y, new, actual = x[:80], np.log(y[:80]), x[80:], np.log(y[80:])
    given, fold = {"trees": 30} | given, one_fold(x, y, new)
    expected = np.array([theirs(kind, x, y, new, seed, **given) for seed in range(10)])
    found = np.array([predict(name, fold, seed, **given, **own) for seed in range(200)])
    errors, their_errors = (np.abs(runs - actual).mean(axis=1) for runs in (found, expected))
    assert abs(errors.mean() - their_errors.mean()) < 3.5 * errors.std() / np.sqrt(10)
    # Each project's estimates come from the same distribution, not merely their mean error.
    scores = (expected.mean(axis=0) - found.mean(axis=0)) / (found.std(axis=0) / np.sqrt(10))
    assert np.mean(scores**2) < 1.7
    assert expected.var(axis=0, ddof=1).mean() == pytest.approx(found.var(axis=0).mean(), rel=0.25)


@pytest.mark.parametrize("seed", range(20))
def test_leaving_a_features_least_rows_unlisted_changes_no_split(seed):
    """Mirrored, a sparse feature has few rows at its least value, and all are listed."""
    random = np.random.default_rng(seed)
    x = np.where(
        random.random((90, 6)) < 0.15, random.integers(1, 3, (90, 6)) * 10 ** (seed % 2), 0
    )
    y, given = random.lognormal(size=90), {"min_leaf": 1 + seed % 3}
    for name, more in (("cart", {}), ("boost", {"trees": 5}), ("forest", {"trees": 1})):
        plain, mirrored = (
            predict(name, one_fold(sign * x, y), **given, **more) for sign in (1, -1)
        )
        if name == "forest":  # its random streams differ between left and right, so its ties do
            assert np.mean(np.isclose(plain, mirrored, 1e-9)) > 0.75
        else:
            np.testing.assert_allclose(plain, mirrored, 1e-9)


def test_cart_takes_a_split_that_gains_only_further_down():
    x = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert predict("cart", one_fold(x, [1, 5, 5, 1])).tolist() == [1, 5, 5, 1]


def test_a_tie_goes_to_the_first_feature_and_a_value_on_the_threshold_left():
    fold = one_fold([[0, 0], [2, 2]], [10, 20], [[0, 2], [1, 2], [1.01, 0]])
    assert predict("cart", fold).tolist() == [10, 10, 20]


@pytest.mark.parametrize("given", [{}, {"extra": True}])
def test_adjacent_values_are_told_apart(given):
    x = np.c_[[1, np.nextafter(1, 2)] * 20]
    found = predict("forest", one_fold(x, [3, 7] * 20), **given)
    assert found.tolist() == [3, 7] * 20


@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
def test_a_quantile_lies_above_that_share_of_new_efforts(quantile):
    x, y = projects(4000, 3)
    given = {"loss": "quantile", "quantile": quantile, "min_leaf": 40}
    found = predict("boost", one_fold(x[:2000], y[:2000], x[2000:]), **given)
    assert np.mean(y[2000:] <= found) == pytest.approx(quantile, abs=0.03)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("forest", {"extra": True, "features": 0.4}),
        ("forest", {"features": 0.4, "min_leaf": 2}),
        ("boost", {"subsample": 0.6, "loss": "absolute"}),
    ],
)
def test_a_row_has_the_same_bits_whichever_branches_other_rows_need(name, given):
    x, y = projects(70, 6)
    train, tests = np.arange(40), np.arange(40, 70)
    alone = Folds.of(x, y, [train] * len(tests), list(tests[:, None]))
    together = Folds.of(x, y, [train], [tests])
    assert predict(name, alone, **given).tolist() == predict(name, together, **given).tolist()


def test_shares_of_the_features_are_merged_only_where_they_agree():
    spec, folds = learner("forest"), mixed_folds(*projects(26, 5))
    settings = [spec.settings({"features": share, "trees": 5}) for share in (0.41, 0.59, 0.6)]
    found = spec.predict(folds, settings, 1).tolist()
    assert found == [spec.predict(folds, [setting], 1)[0].tolist() for setting in settings]
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize("name", ["cart", "forest", "boost", "tree", "stump"])
def test_efforts_whose_squares_overflow_still_give_estimates(name):
    x, y = projects(20, 3)
    assert np.isfinite(predict(name, leave_one_out(x, y * 1e200))).all()


def test_an_unknown_loss_is_refused():
    with pytest.raises(EstimatorError, match="must be one of squared, absolute, quantile"):
        predict("boost", leave_one_out(*projects(5, 2)), loss="huber")
