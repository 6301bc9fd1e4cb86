"""What a run stores, and what an edit makes it compute."""

import numpy as np
import pytest
from studies import history, predictions, recomputed, rows, run, stamps, write_study

from effortdb import runner
from effortdb.estimators import LEARNERS, PREPROCESSORS
from effortdb.runner import StudyError
from effortdb.schema import DatabaseError

BODY = """
[[grids]]
preprocessors = ["none", "log"]
learners = ["zeror", "1nn"]
[[methods]]
name = "tuned"
learner = "tree"
tune = { min_leaf = [1, 3], max_depth = [1, 2] }
[[ensembles]]
name = "blend"
members = ["tuned", "log+1nn"]
combiner = "median"
"""
REORDERED = """
# The same study, written differently.
[[ensembles]]
combiner = "median"
members = ["log+1nn", "tuned"]
name = "blend"
[[methods]]
tune = { max_depth = [1, 2], min_leaf = [1, 3] }
learner = "tree"
name = "tuned"
[[grids]]
learners = ["1nn", "zeror"]
preprocessors = ["log", "none"]
"""
EVERYTHING = [
    {"learners": list(LEARNERS)},
    {"preprocessors": list(PREPROCESSORS), "learners": ["abe0", "nnet"]},
]


def estimated(rows):
    """A history with the team's own estimate, which the learner `expert` needs."""
    return history(rows).assign(Estimate=lambda frame: frame.Size * 3 + frame.Team * 40)


def in_python(frame, **keys):
    return {
        "name": "made",
        "datasets": [{"name": "ours", "frame": frame, "target": "Effort"}],
        **keys,
    }


def test_a_run_stores_every_prediction_with_its_provenance(tmp_path):
    study = write_study(tmp_path, BODY)
    outcome = run(study)
    effort = history().Effort.to_numpy()
    assert (outcome.cells, outcome.computed, outcome.failures) == (6, 6, [])
    assert predictions(outcome.db)["ours", "log+zeror"] == pytest.approx(
        (effort.sum() - effort) / 11
    )
    [(text, seed, versions, ordered)] = rows(
        outcome.db, "select study, seed, versions, started_at <= last_result_at from runs"
    )
    assert (text, seed, versions["numpy"], ordered) == (study.read_text(), 1, np.__version__, True)
    assert len(outcome.leaderboard()) == 6
    assert not outcome.db.with_name("effort.duckdb.waiting").exists()


def test_an_unchanged_or_reordered_study_computes_nothing(tmp_path):
    db = run(write_study(tmp_path, BODY)).db
    content, before = db.read_bytes(), stamps(db)
    assert run(write_study(tmp_path, BODY)).computed == 0
    assert db.read_bytes() == content
    assert run(write_study(tmp_path, REORDERED)).computed == 0
    assert stamps(db) == before


def test_an_edit_computes_only_what_it_changes(tmp_path):
    db = run(write_study(tmp_path, BODY)).db
    before = stamps(db)
    edited = write_study(
        tmp_path, BODY.replace("[1, 3]", "[1, 4]").replace('"1nn"]\n[', '"1nn", "abe0"]\n[')
    )
    assert run(edited, dry_run=True).pending == {"ours": 4}
    assert stamps(db) == before
    run(edited)
    assert recomputed(before, stamps(db)) == {"tuned", "blend", "none+abe0", "log+abe0"}


def test_a_changed_value_recomputes_its_dataset_alone(tmp_path):
    db, frame = tmp_path / "effort.duckdb", history()
    study = in_python(frame, grids=[{"learners": ["1nn"]}])
    study["datasets"].append("demo_organic")
    run(study, db)
    frame.loc[3, "Noise"] += 0.1
    assert run(study, db, dry_run=True).pending == {"ours": 1, "demo_organic": 0}
    assert run({**study, "seed": 2}, db, dry_run=True).pending == {"ours": 1, "demo_organic": 1}


def test_a_removed_method_leaves_the_rankings_but_its_work_stays_until_dropped(tmp_path):
    db = run(write_study(tmp_path, BODY)).db
    fewer = BODY.replace('["zeror", "1nn"]', '["1nn"]')
    outcome = run(write_study(tmp_path, fewer))
    assert outcome.computed == 0
    assert set(outcome.leaderboard().method) == {"none+1nn", "log+1nn", "tuned", "blend"}
    assert rows(db, "select distinct wins + ties + losses from leaderboard") == [(3 * 7,)]
    assert run(write_study(tmp_path, BODY)).computed == 0
    run(write_study(tmp_path, fewer))
    assert runner.drop(db=db, unused=True) == 2
    assert run(write_study(tmp_path, BODY), dry_run=True).pending == {"ours": 2}


def test_a_different_study_with_the_same_name_is_refused(tmp_path):
    db = run(write_study(tmp_path, 'name = "same"' + BODY)).db
    rival = write_study(tmp_path, 'name = "same"\n[[methods]]\nlearner = "abe0"', name="rival")
    content = db.read_bytes()
    with pytest.raises(StudyError, match=r'different study named "same" \(from study.toml\)'):
        run(rival)
    assert db.read_bytes() == content
    assert list(run(rival, replace=True).leaderboard().method) == ["abe0"]


def test_dropping_an_experiment_keeps_what_another_shares(tmp_path):
    db = run(write_study(tmp_path, BODY)).db
    other = write_study(
        tmp_path, '[[methods]]\npreprocessors = ["log"]\nlearner = "1nn"', name="other"
    )
    assert run(other).computed == 0
    assert runner.drop("study", db) == 5
    assert rows(db, "select experiment, count(*) from estimates group by all") == [("other", 12)]
    assert rows(db, "select count(*) from predictions") == [(12,)]
    with pytest.raises(StudyError, match='no experiment "study"'):
        runner.drop("study", db)


@pytest.mark.parametrize("validation", ["loo", {"scheme": "kfold", "folds": 4, "repeats": 2}])
def test_no_estimator_sees_the_held_out_effort(tmp_path, validation):
    frame = estimated(16).assign(Kind=list("abc") * 5 + ["d"])
    frame.loc[[2, 5], "Noise"] = np.nan
    changed = frame.assign(Effort=frame.Effort * np.where(frame.index == 5, 100, 1))
    one, other = (
        predictions(
            run(
                in_python(data, grids=EVERYTHING, validation=validation),
                tmp_path / f"{name}.duckdb",
            ).db
        )
        for name, data in (("one", frame), ("other", changed))
    )
    assert len(one) == len(LEARNERS) + 2 * len(PREPROCESSORS)
    assert {key: values[5::16] for key, values in one.items()} == {
        key: values[5::16] for key, values in other.items()
    }
    assert one["ours", "zeror"] != other["ours", "zeror"]


def test_a_cell_has_the_same_bits_however_the_work_is_divided(tmp_path, monkeypatch):
    tuned = {"name": "tuned", "preprocessors": ["lc"], "learner": "svr", "tune": {"c": [1, 50]}}
    study = in_python(estimated(21), grids=EVERYTHING, methods=[tuned])
    together = predictions(run(study, tmp_path / "together.duckdb").db)
    monkeypatch.setattr("effortdb.runner.parallel.batches.UNIT_SECONDS", 1e-6)
    monkeypatch.setattr("effortdb.runner.parallel.batches.FEWEST_FOLDS", 8)
    study["grids"] = EVERYTHING[::-1]
    assert predictions(run(study, tmp_path / "apart.duckdb", jobs=3).db) == together


def test_a_custom_measure_joins_the_rankings_with_no_refit(tmp_path):
    db = run(write_study(tmp_path, BODY)).db
    measure = '[[measures]]\nname = "worst"\nsql = "max(ae)"\nbetter = "lower"'
    assert run(write_study(tmp_path, BODY + measure)).computed == 0
    assert rows(db, "select method, worst from measures order by all") == rows(
        db, "select method, max(ae) from errors group by all order by all"
    )
    assert rows(db, "select distinct wins + ties + losses from leaderboard") == [(5 * 8,)]


def test_accepting_a_leak_marks_the_results_optimistic(tmp_path):
    history().assign(Cost=lambda frame: frame.Effort * 80).to_csv(
        tmp_path / "projects.csv", index=False
    )
    summary = "select features, optimistic from dataset_summary"
    db = run(write_study(tmp_path, '[[methods]]\nlearner = "ols"')).db
    assert rows(db, summary) == [(["Size", "Team", "Noise"], False)]
    run(write_study(tmp_path, '[[methods]]\nlearner = "ols"', options=', accept = ["Cost"]'))
    assert rows(db, summary) == [(["Size", "Team", "Noise", "Cost"], True)]


def test_chronological_guessing_and_training_use_only_finished_projects(tmp_path):
    frame = history(6).assign(
        Start=["2020-01-01", "2020-01-15", "2020-03-01", "2020-04-01", "2020-06-01", "2020-09-01"],
        End=["2020-02-01", "2020-07-01", "2020-03-20", "2020-05-01", "2020-06-20", "2020-10-01"],
    )
    study = in_python(frame, grids=[{"learners": ["zeror"]}])
    study["datasets"][0] |= {"started": "Start", "finished": "End"}
    db = run(
        {**study, "validation": {"scheme": "chronological", "min_history": 2}},
        tmp_path / "e.duckdb",
    ).db
    effort = frame.Effort.to_numpy()
    past = {3: [0, 2], 4: [0, 2, 3], 5: [0, 1, 2, 3, 4]}
    assert predictions(db)["ours", "zeror"] == pytest.approx(
        [effort[p].mean() for p in past.values()]
    )
    guess = np.mean([np.abs(effort[p] - effort[row]).mean() for row, p in past.items()])
    assert rows(db, "select mae from guessing") == [(pytest.approx(guess),)]
    assert runner.rerun(db, jobs=1).outcome.tolist() == ["identical"]


def test_a_measure_that_fails_on_real_errors_holds_up_only_its_own_study(tmp_path):
    grid = '[[grids]]\nlearners = ["1nn", "zeror"]\n'
    measure = '[[measures]]\nname = "tiny"\nsql = "avg(ae::tinyint)"\nbetter = "lower"'
    with pytest.raises(DatabaseError, match='statistics of "broken"'):
        run(write_study(tmp_path, grid + measure, name="broken"))
    assert len(run(write_study(tmp_path, grid)).leaderboard()) == 2
    assert len(run(write_study(tmp_path, grid, name="broken")).leaderboard()) == 2
