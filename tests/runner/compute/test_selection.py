"""Tuning, filters and ensembles, under both protocols."""

from collections import Counter

import numpy as np
import pytest
from studies import fits, history, predictions, recomputed, rows, run, stamps, write_study

from effortdb import runner
from effortdb.data import Dataset
from effortdb.estimators import KNN
from effortdb.runner.plan.schemes import scheme_of
from effortdb.runner.study.model import Validation

SIZE, KS = 20, [1, 2, 4, 8]
FRAME = history(SIZE, seed=3)
X, Y = FRAME.drop(columns="Effort").to_numpy(), FRAME.Effort.to_numpy()
MEMBERS = [f"knn(k={k})" for k in KS]
STUDY = {
    "name": "chosen",
    "datasets": [{"name": "ours", "frame": FRAME, "target": "Effort"}],
    "grids": [{"learners": [{"use": "knn", "k": KS}]}],
    "methods": [
        {"name": "tuned", "learner": "knn", "tune": {"k": KS}},
        {"name": "filtered", "preprocessors": [{"use": "lc", "keep": 1}], "learner": "1nn"},
    ],
    "ensembles": [
        {"name": "ranked", "members": MEMBERS, "combiner": "irwm"},
        {"name": "top2", "members": MEMBERS, "best": 2},
        {"name": "middle", "members": MEMBERS, "combiner": "median"},
        {"name": "stacked", "members": ["middle", "knn(k=1)"], "best": 1},
    ],
}


def knn(k, train, test):
    return KNN(k=k).fit(X[train], Y[train]).predict(X[test])


def expected(outer, errors, middle_error):
    """Each method's estimate, from its members' estimates and the errors that rank them."""
    order = np.argsort(errors, kind="stable")
    return {
        "tuned": outer[order[0]],
        "ranked": outer[order] @ [0.4, 0.3, 0.2, 0.1],
        "top2": outer[order[:2]].mean(),
        "middle": np.median(outer),
        "stacked": np.median(outer) if middle_error < errors[0] else outer[0],
    }


@pytest.mark.parametrize("scheme", ["loo", "kfold"])
def test_nested_choices_equal_a_plain_double_loop(tmp_path, scheme):
    db = run({**STUDY, "validation": scheme}, tmp_path / "effort.duckdb").db
    dataset = Dataset(name="ours", target="Effort", features=(), x=X, effort=Y)
    splits, found = scheme_of(Validation(scheme=scheme)).split(dataset, 1), predictions(db)
    picks = dict(rows(db, "select fold, value from selections where method = 'tuned'"))
    for fold in range(splits.size):
        train = splits.train_rows(fold)
        groups = sum(
            number * np.isin(train, test)
            for number, test in enumerate(splits.inner_folds(fold, 3).test)
        )
        assert np.ptp(np.bincount(groups)) <= 2
        inner = np.empty((len(KS), len(train)))
        for group in range(3):
            inner[:, groups == group] = [
                knn(k, train[groups != group], train[groups == group]) for k in KS
            ]
        errors = np.abs(inner - Y[train]).mean(axis=1)
        middle_error = np.abs(np.median(inner, axis=0) - Y[train]).mean()
        assert picks[fold + 1] == f"k={KS[errors.argmin()]}"
        for row in splits.test_rows(fold):
            outer = np.array([knn(k, train, [row])[0] for k in KS])
            for method, value in expected(outer, errors, middle_error).items():
                assert found["ours", method][row] == pytest.approx(value), method
    assert rows(db, "select count(*) from selections where method = 'filtered'") == [(splits.size,)]
    assert rows(db, "select distinct optimistic from cell_status") == [(False,)]


def test_published_choices_use_the_reported_predictions_and_keep_every_candidate(tmp_path):
    db = run({**STUDY, "protocol": "published"}, tmp_path / "effort.duckdb").db
    found = predictions(db)
    outer = np.array([found["ours", f"tuned(k={k})"] for k in KS])
    errors = np.abs(outer - Y).mean(axis=1)
    middle_error = np.abs(np.median(outer, axis=0) - Y).mean()
    for row in range(SIZE):
        for method, value in expected(outer[:, row], errors, middle_error).items():
            assert found["ours", method][row] == pytest.approx(value), method
    chosen = (
        "select fold, value from selections where method in ('tuned', 'filtered') order by method"
    )
    assert rows(db, chosen) == [(None, "Size"), (None, f"k={KS[errors.argmin()]}")]
    assert rows(db, "select distinct optimistic from leaderboard") == [(True,)]
    assert rows(db, "select count(*) from leaderboard") == [(10,)]


@pytest.mark.parametrize(("base", "leaks"), [("hosni", False), ("hosni-published", True)])
def test_a_projects_own_effort_moves_its_estimate_only_as_published(tmp_path, base, leaks):
    frame = history(14).assign(A=history(14, 1).Noise, B=history(14, 2).Size, C=history(14, 3).Team)
    changed = frame.assign(Effort=frame.Effort * np.where(frame.index == 4, 100, 1))
    estimates = []
    for name, data in (("one", frame), ("other", changed)):
        datasets = [{"name": "ours", "frame": data, "target": "Effort"}]
        outcome = run({"name": name, "extends": base, "datasets": datasets}, tmp_path / "e.duckdb")
        assert outcome.failures == []
        text = "select method, predicted from estimates join leaderboard using (experiment, method)"
        estimates.append(
            dict(rows(outcome.db, f"{text} where project = 5 and experiment = ?", name))
        )
    assert len(estimates[0]) == 31
    assert (estimates[0] != estimates[1]) == leaks
    members = "select value from selections where method = 'HTAV' and experiment = 'one'"
    learners = Counter(name[-2:] for (name,) in rows(outcome.db, members))
    assert learners == dict.fromkeys(("nn", "VR", "LP", "DT"), 1 if leaks else 14)


ENSEMBLES = """
[[methods]]
name = "mine"
learner = "mine:Mean"
[[grids]]
learners = ["1nn", "abe0"]
[[ensembles]]
name = "with"
members = ["mine", "1nn"]
combiner = "mean"
[[ensembles]]
name = "above"
members = ["with", "abe0"]
[[ensembles]]
name = "without"
members = ["1nn", "abe0"]
"""


def test_rerunning_a_member_recomputes_its_dependants_and_nothing_else(tmp_path, monkeypatch):
    db = run(write_study(tmp_path, ENSEMBLES)).db
    before, old = stamps(db), predictions(db)
    monkeypatch.setenv("TROUBLE", "shift")
    changes = runner.rerun(db, method="mine", jobs=1).set_index("method")
    assert recomputed(before, stamps(db)) == {"mine", "with", "above"}
    assert changes.largest_move.to_dict() == pytest.approx({"mine": 10, "with": 5, "above": 2.5})
    assert predictions(db)["ours", "above"] == pytest.approx(np.add(old["ours", "above"], 2.5))


def test_changing_a_combiner_refits_nothing(tmp_path):
    db = run(write_study(tmp_path, ENSEMBLES)).db
    before, count = stamps(db), len(fits(tmp_path))
    assert run(write_study(tmp_path, ENSEMBLES.replace('"mean"', '"irwm"'))).failures == []
    assert recomputed(before, stamps(db)) == {"with", "above"}
    assert len(fits(tmp_path)) == count


def test_a_stored_method_can_join_a_ranked_ensemble_later(tmp_path):
    grid = '[[grids]]\nlearners = ["1nn", "abe0"]\n'
    ranked = '[[ensembles]]\nname = "e"\nmembers = ["1nn", "abe0"]\ncombiner = "irwm"'
    db = run(write_study(tmp_path, grid)).db
    before = stamps(db)
    study = write_study(tmp_path, grid + ranked)
    run(study)
    assert recomputed(before, stamps(db)) == {"e"}
    assert predictions(db) == predictions(run(study, tmp_path / "fresh.duckdb").db)


def test_renaming_a_member_computes_nothing_and_selections_follow(tmp_path):
    body = ENSEMBLES.replace('"mean"', '"irwm"')
    db = run(write_study(tmp_path, body)).db
    text = "select value, fold, weight from selections where method = 'with' order by weight, fold"
    before, old = rows(db, text), predictions(db)
    renamed = body.replace('"mine"', '"0 first"')
    assert run(write_study(tmp_path, renamed)).computed == 0
    assert rows(db, text) == [(name.replace("mine", "0 first"), *rest) for name, *rest in before]
    fresh = predictions(run(tmp_path / "study.toml", tmp_path / "fresh.duckdb").db)
    assert predictions(db) == fresh
    assert fresh["ours", "above"] == old["ours", "above"]
    assert set(runner.rerun(db, method="0 first", jobs=1).outcome) == {"identical"}
    assert run(tmp_path / "study.toml").computed == 0
