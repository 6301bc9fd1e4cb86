"""Seeds for each repeat, transformed effort, stacking and intervals, against plain calculations."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from studies import computed, fits, history, predictions, rows, run, table, write_study

from effortdb.estimators import LEARNERS, MLP

FRAME = history(30, seed=4)
X, Y = FRAME.drop(columns="Effort").to_numpy(), FRAME.Effort.to_numpy()
HOLDOUT = {"validation": "holdout", "datasets": [table(FRAME)]}


def test_each_repeat_has_its_own_seed_and_the_first_has_the_studys():
    learners = [ExtraTreesRegressor(n_estimators=3), "mlp", "abe0"]
    study = {**HOLDOUT, "seed": 7, "grids": [{"learners": learners}]}
    once, found = (
        computed(study),
        computed({**study, "validation": {"scheme": "holdout", "repeats": 3}}),
    )
    for key, (_, prediction) in found.items():
        assert prediction.keys[0].tolist() == [1] * 6 + [2] * 6 + [3] * 6
        assert np.array_equal(prediction.predicted[:6], once[key][1].predicted)
    for name, model in (("ExtraTreesRegressor", learners[0]), ("mlp", MLP())):
        expected = [
            model.set_params(random_state=s).fit(X[:24], Y[:24]).predict(X[24:]) for s in (7, 8, 9)
        ]
        assert found["ours", name][1].predicted == pytest.approx(np.ravel(expected))
    assert [cell.folds for cell, _ in found.values()] == [3, 3, 1]


DRAWING = """
import numpy as np
from numpy.random import normal
from sklearn import ensemble
from sklearn.ensemble import ExtraTreesRegressor
from mine import Mean

class Attribute(Mean):
    def fit(self, x, y):
        return super().fit(x, y + np.random.normal())
class Imported(Mean):
    def fit(self, x, y):
        return super().fit(x, y + normal())
class Wrapped(Mean):
    def fit(self, x, y):
        return super().fit(x, ExtraTreesRegressor(1).fit(x, y).predict(x * 1.3))
class ThroughModule(Mean):
    def fit(self, x, y):
        return super().fit(x, ensemble.ExtraTreesRegressor(1).fit(x, y).predict(x * 1.3))
"""


def test_a_users_estimator_is_refitted_only_if_it_can_draw_random_numbers(tmp_path):
    (tmp_path / "drawing.py").write_text(DRAWING)
    names = [f"drawing:{name}" for name in ("Attribute", "Imported", "Wrapped", "ThroughModule")]
    body = f"""
        validation = {{ scheme = "holdout", repeats = 3 }}
        [[grids]]
        learners = {["mine:Mean", *names]}
        [[ensembles]]
        name = "both"
        members = ["Mean", "Imported"]
    """
    db = run(write_study(tmp_path, body, rows=20)).db
    found = predictions(db)
    distinct = {method: len(set(values)) for (_, method), values in found.items()}
    assert distinct == {"Mean": 1, "both": 3} | {name.partition(":")[2]: 3 for name in names}
    assert {len(values) for values in found.values()} == {3 * 4}
    assert len(fits(tmp_path)) == 3 * 3 + 3 * 4 + 4  # members also fit three inner folds
    # The cost of a fold leaves out the copied repeats, and an ensemble's includes its members'.
    own = "select method, seconds - inner_seconds from cells join results using (fingerprint)"
    took = dict(rows(db, own))
    per_fold = dict(rows(db, "select method, seconds_per_fold from method_seconds"))
    assert per_fold["Mean"] == pytest.approx(took["Mean"])
    assert per_fold["both"] == pytest.approx(took["Mean"] + (took["Imported"] + took["both"]) / 3)


def test_inner_fits_count_in_the_cost_of_the_ensembles_that_use_them(tmp_path):
    plain = [{"name": name, "learner": name} for name in ("zeror", "1nn")]
    both = {"members": ["zeror", "1nn"]}
    study, db = {**HOLDOUT, "name": "s", "methods": plain}, tmp_path / "e.duckdb"
    ensembles = [{"name": name, "combiner": name, **both} for name in ("mean", "stack")]
    run(study, db)  # so that the inner fits are added to stored results
    run({**study, "ensembles": ensembles}, db)
    text = "select method, [seconds, inner_seconds] from cells join results using (fingerprint)"
    took = {method: np.array(times) for method, times in rows(db, text)}
    cost = dict(rows(db, "select method, seconds from method_seconds"))
    total, inner = took["zeror"] + took["1nn"]
    assert 0 < inner < total
    assert cost["zeror"] + cost["1nn"] == pytest.approx(total - inner)
    assert cost["mean"] == pytest.approx(total - inner + took["mean"][0])
    assert cost["stack"] == pytest.approx(total + took["stack"][0])


POWER = stats.boxcox_normmax(Y[:24], method="mle")


@pytest.mark.parametrize(
    ("name", "forward", "inverse"),
    [
        ("log", np.log, np.exp),
        ("sqrt", np.sqrt, np.square),
        ("boxcox", lambda y: special.boxcox(y, POWER), lambda z: special.inv_boxcox(z, POWER)),
    ],
)
def test_a_learner_is_fitted_to_transformed_effort(name, forward, inverse):
    grid = {"learners": ["ols", LinearRegression()], "target_transform": name}
    expected = inverse(LinearRegression().fit(X[:24], forward(Y[:24])).predict(X[24:]))
    found = computed({**HOLDOUT, "grids": [grid]})
    assert [method for _, method in found] == [
        f"{learner}(target_transform={name})" for learner in ("ols", "LinearRegression")
    ]
    for _, prediction in found.values():
        assert prediction.predicted == pytest.approx(expected, rel=1e-5)


def test_every_learner_takes_log_effort_even_below_one():
    datasets = [table(FRAME.assign(Effort=Y / 1000))]
    learners = [name for name in LEARNERS if name not in ("expert", "tfidf_svm")]
    grid = {"learners": learners, "target_transform": "log"}
    for _, prediction in computed({**HOLDOUT, "datasets": datasets, "grids": [grid]}).values():
        assert 0.3 < np.median(prediction.predicted) / np.median(Y[24:] / 1000) < 3


def test_the_transform_is_part_of_the_fingerprint_and_can_be_tuned():
    methods = [
        {"name": "plain", "learner": "zeror"},
        {"name": "logged", "learner": "zeror", "target_transform": "log"},
        {"name": "tuned", "learner": "zeror", "tune": {"target_transform": ["none", "log"]}},
    ]
    (plain, a), (logged, b), (_, tuned) = computed({**HOLDOUT, "methods": methods}).values()
    assert plain.fingerprint != logged.fingerprint
    by_choice = {"target_transform=none": a, "target_transform=log": b}
    assert np.array_equal(tuned.predicted, by_choice[tuned.choices[0].value].predicted)


def test_stack_has_the_best_weights_that_sum_to_one():
    members = ["1nn", "median", "ols"]
    ensemble = {"name": "stack", "members": members, "combiner": "stack"}
    study = {**HOLDOUT, "grids": [{"learners": members}], "ensembles": [ensemble]}
    *parts, stack = (prediction for _, prediction in computed(study).values())
    inner = np.array([part.inner for part in parts])
    best = optimize.minimize(
        lambda weights: np.mean(((weights @ inner - Y[6:24]) / 1000) ** 2),
        np.ones(3) / 3,
        bounds=[(0, 1)] * 3,
        constraints=optimize.LinearConstraint(np.ones(3), 1, 1),
        tol=1e-14,
    ).x
    assert [choice.weight for choice in stack.choices] == pytest.approx(best, abs=1e-5)
    assert stack.predicted == pytest.approx(best @ [part.predicted for part in parts], rel=1e-4)


def test_intervals_rest_on_the_inner_errors_and_are_stored(tmp_path):
    study = {
        **HOLDOUT,
        "name": "ranges",
        "intervals": [0.8, 0.5],
        "methods": [{"learner": "median"}],
    }
    db = run(study, tmp_path / "effort.duckdb").db
    inner = np.repeat([np.median(Y[:end]) for end in (6, 12, 18)], 6)
    ratios = np.exp(np.sort(np.abs(np.log(inner / Y[6:24]))))
    found = rows(db, "select distinct level, low, high from prediction_intervals order by level")
    centre = np.median(Y[:24])
    expected = [
        (level, centre / ratios[at], centre * ratios[at]) for level, at in ((0.5, 9), (0.8, 15))
    ]
    assert np.array(found) == pytest.approx(np.array(expected))
    assert rows(db, "select count(*) from inner_predictions") == [(0,)]


def test_intervals_hold_their_share_with_and_without_the_main_size():
    frame = history(1500, seed=1)
    frame["Size"] = np.exp(np.random.default_rng(0).normal(5, 1.5, 1500))
    frame["Effort"] = frame.Size * np.random.default_rng(1).lognormal(2, 0.3, 1500)
    frame.loc[::4, "Size"] = np.nan
    study = {
        "validation": {"scheme": "kfold", "folds": 3},
        "intervals": 0.8,
        "datasets": [table(frame)],
    }
    _, found = computed({**study, "methods": [{"learner": "loglog"}]})["ours", "loglog"]
    tested = frame.iloc[found.keys[2] - 1]
    held = tested.Effort.between(found.low[0], found.high[0]).groupby(tested.Size.isna()).mean()
    assert held.tolist() == pytest.approx([0.8, 0.8], abs=0.05)


def test_80_percent_intervals_hold_on_the_nine_baseline_datasets(public_data):
    learners = ["abe0", "lp4ee", "recommended"]
    study = {"extends": "baselines", "validation": "kfold", "intervals": [0.8]}
    held = {learner: [] for learner in learners}
    for (_, method), (cell, found) in computed(
        {**study, "grids": [{"learners": learners}]}
    ).items():
        actual = cell.problem.dataset.effort[found.keys[2] - 1]
        held[method] += list((found.low[0] <= actual) & (actual <= found.high[0]))
    assert {method: 0.77 <= np.mean(one) <= 0.85 for method, one in held.items()} == dict.fromkeys(
        learners, True
    )
