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
)
from scipy.spatial.distance import cdist
from sklearn.svm import SVR

from effortdb.estimators.learners.svr import algebra, learner
from effortdb.estimators.learners.svr.learner import LEARNER
from effortdb.estimators.spec import EstimatorError

HOSNI = grid(
    LEARNER,
    c=[5, 10, 50, 100, 150],
    epsilon=[0.0001, 0.001, 0.01, 0.1],
    gamma=[0.0001, 0.001, 0.01, 0.1],
)
WIDE = grid(LEARNER, c=[0.01, 1, 150, 1e5], epsilon=[0, 0.1, 0.25, 0.5], gamma=[1e-6, 0.1, 1000])


def fitted(x, y, new, **given):
    return LEARNER.predict(one_fold(x, y, new), [LEARNER.settings(given)], 1)[0]


def skewed(rows, columns):
    random = np.random.default_rng([rows, columns])
    x = random.lognormal(size=(rows, columns))
    return x, 100 * x[:, :2].sum(axis=1) * random.lognormal(0, 0.4, rows)


def libsvm(x, y, new, c, epsilon, gamma):
    varies = np.ptp(x, axis=0) > 0
    known, asked = (
        (rows - x.min(axis=0))[:, varies] / np.ptp(x[:, varies], 0) for rows in (x, new)
    )
    model = SVR(kernel="precomputed", C=c, epsilon=epsilon, tol=1e-9)
    model.fit(np.expm1(-gamma * cdist(known, known, "sqeuclidean")), (y - y.min()) / np.ptp(y))
    return y.min() + np.ptp(y) * model.predict(
        np.expm1(-gamma * cdist(asked, known, "sqeuclidean"))
    )


@pytest.mark.parametrize("dataset", ["albrecht", "kemerer", "cocomo81"])
def test_equals_weka_at_its_tightest(dataset):
    x, y = weka_input(dataset)
    tight = {o: rows for o, rows in weka_predictions(dataset, "SMOreg").items() if "-T 1e-9" in o}
    assert len(tight) == 5
    for options, expected in tight.items():
        c, epsilon, gamma = (option(options, letter) for letter in "CLG")
        settings = grid(LEARNER, c=[c], epsilon=[epsilon], gamma=[gamma])
        ours = LEARNER.predict(leave_one_out(x, y, list(expected)), settings, 1)[0]
        assert ours == pytest.approx(list(expected.values()), abs=1e-6 * np.ptp(y))


@pytest.mark.parametrize(
    ("c", "epsilon", "gamma"),
    [(1, 0.001, 0.01), (150, 0.0001, 0.0001), (50, 0.01, 0.1), (5, 0, 3), (100, 0.02, 500)],
)
@pytest.mark.parametrize("duplicated", [False, True])
def test_equals_libsvm(c, epsilon, gamma, duplicated):
    x, y = skewed(150, 5)
    rows = np.arange(120) // 2 if duplicated else np.arange(120)
    problem = x[rows], y[rows], x[120:]
    ours = fitted(*problem, c=c, epsilon=epsilon, gamma=gamma)
    assert ours == pytest.approx(libsvm(*problem, c, epsilon, gamma), abs=2e-5 * np.ptp(y[rows]))


def test_kernel_is_accurate_from_tiny_to_huge_distances():
    x = np.concatenate([[0], np.geomspace(1e-12, 1e3, 2000)])[np.newaxis]
    gram = algebra.Gram.of(x, x.size, 0.7)
    row = gram.rows[algebra.slot_of(gram, 0)]
    np.testing.assert_allclose(row, np.expm1(-0.7 * x[0] ** 2), rtol=2e-15)


def test_two_projects_by_hand():
    # The coefficients are -b and b; b = 0.4 / (1 - 1/e) puts both projects on the tube's edge.
    x, y, new = [[0], [2]], [10, 20], [[0], [1], [2], [4]]
    far = 15 + 4 / (1 - np.exp(-1)) * (np.exp(-1) - np.exp(-4))
    assert fitted(x, y, new, c=9, epsilon=0.1, gamma=1) == pytest.approx([11, 15, 19, far])


@pytest.mark.parametrize(
    ("y", "epsilon", "expected"),
    [
        ([7], 0.001, 7),
        ([7, 7, 7], 0.001, 7),
        ([1, 2, 9], 0, 2),
        ([1, 2, 4, 11], 0.01, 3),  # any bias from 2.1 to 3.9 is as good: the middle is taken
        ([1, 2, 11], 0.8, 6),  # all inside the tube
    ],
)
@pytest.mark.parametrize("columns", [0, 2])
def test_without_a_varying_feature_it_predicts_a_middle_effort(y, epsilon, expected, columns):
    x, new = np.ones((len(y), columns)), np.full((1, columns), 5)
    assert fitted(x, y, new, epsilon=epsilon) == pytest.approx([expected])


def test_a_column_that_is_constant_in_training_is_ignored():
    x, y = skewed(30, 3)
    padded = np.column_stack([x, np.arange(30) >= 25])
    assert fitted(padded[:25], y[:25], padded[25:]) == pytest.approx(fitted(x[:25], y[:25], x[25:]))


@pytest.mark.parametrize("dataset", ["albrecht", "kemerer", "cocomo81", "china_hosni"])
def test_batch_and_held_out_effort_leave_no_trace_on_public_data(dataset):
    x, y = weka_input(dataset)
    held = [3, int(y.argmax()), 5, 8]
    assert_same_bits_alone(LEARNER, leave_one_out(x, y, range(15)), HOSNI, 40)
    assert_same_bits_alone(LEARNER, inner_folds(x[:, :4], y, held), HOSNI, 40)
    assert_blind_to_held_out_effort(LEARNER, x, y, HOSNI[::3], held)


@pytest.mark.parametrize("seed", range(40))
def test_batch_and_held_out_effort_leave_no_trace_among_ties(seed):
    x, y = tie_heavy(seed)
    assert_same_bits_alone(LEARNER, leave_one_out(x, y), WIDE, 40, seed)
    assert_same_bits_alone(LEARNER, inner_folds(x, y, range(6)), WIDE, 40, seed)
    assert_blind_to_held_out_effort(LEARNER, x, y, WIDE, range(6))


def test_folds_may_differ_in_table_and_size():
    assert_same_bits_alone(LEARNER, mixed_batch(), WIDE, 300)


def test_settings_whose_bound_is_never_reached_tie_exactly():
    settings = grid(LEARNER, c=[1e4, 3e4], epsilon=[0.1], gamma=[5])
    first, second = LEARNER.predict(leave_one_out(*skewed(20, 6)), settings, 1)
    assert first.tolist() == second.tolist()


def test_a_kernel_too_large_to_keep_gives_the_same_bits(monkeypatch):
    folds = leave_one_out(*skewed(60, 4))
    whole = LEARNER.predict(folds, HOSNI[::7], 1)
    monkeypatch.setattr(algebra, "CACHE_BYTES", 0)
    np.testing.assert_array_equal(LEARNER.predict(folds, HOSNI[::7], 1), whole)


def test_a_fit_too_large_to_solve_exactly_stops_at_the_tolerance(monkeypatch):
    x, y = skewed(80, 6)
    folds = leave_one_out(x, y, range(8))
    settings = grid(LEARNER, c=[5], gamma=[2], tolerance=[1e-6, 0.01])
    exact = LEARNER.predict(folds, settings, 1)
    monkeypatch.setattr(learner, "MOST_FREE", 10)
    tight, loose = np.abs(LEARNER.predict(folds, settings, 1) - exact).max(axis=1) / np.ptp(y)
    assert tight < 1e-5 < loose < 0.05
    assert_same_bits_alone(LEARNER, folds, settings, 10)


def test_a_c_beyond_double_precision_is_refused():
    x, y = np.array([[0], [0], [1], [1], [2]]), [1, 5, 2, 9, 4]
    with pytest.raises(EstimatorError, match=r"c = 1e\+15.*Lower c"):
        fitted(x, y, x, c=1e15, gamma=1)
