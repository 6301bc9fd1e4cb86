"""Users' estimators: how they are found, seeded and fingerprinted, and how they may fail."""

import os
import shutil

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from studies import effortdb, history, predictions, recomputed, rows, run, stamps, write_study

from effortdb import runner
from effortdb.runner import StudyError

TWO = '[[grids]]\nlearners = ["mine:Mean", "mine:Largest", "1nn"]'
TUNED = '[[methods]]\nname = "tuned"\nlearner = "mine:Mean"\ntune = { factor = [1, 2] }'


def looped(model, frame):
    return cross_val_predict(model, frame.drop(columns="Effort"), frame.Effort, cv=LeaveOneOut())


def test_import_paths_equal_a_scikit_learn_loop_seeded_by_the_study(tmp_path):
    body = """
        seed = 7
        [[methods]]
        name = "forest"
        learner = { use = "sklearn.ensemble:RandomForestRegressor", n_estimators = 3 }
        [[methods]]
        name = "scaled"
        preprocessors = ["sklearn.preprocessing:StandardScaler"]
        learner = { use = "sklearn.linear_model:Ridge", alpha = 5 }
        [[methods]]
        name = "piped"
        learner.use = "sklearn.pipeline:Pipeline"
        learner.steps = [
          ["scale", { use = "sklearn.preprocessing:StandardScaler" }],
          ["fit", { use = "sklearn.linear_model:Ridge" }],
        ]
        tune = { fit__alpha = [5, 1e9] }
    """
    found = predictions(run(write_study(tmp_path, body, rows=20)).db)
    ridge = looped(make_pipeline(StandardScaler(), Ridge(5)), history(20))
    assert (
        found["ours", "forest"]
        == looped(RandomForestRegressor(3, random_state=7), history(20)).tolist()
    )
    assert found["ours", "scaled"] == pytest.approx(ridge)
    assert found["ours", "piped"] == pytest.approx(ridge)


def test_python_objects_run_and_go_stale_with_their_code(tmp_path):
    def constant(value):
        class Constant(BaseEstimator):
            def fit(self, x, y):
                return self

            def predict(self, x):
                return np.full(len(x), value)

        return Constant()

    frame = history().assign(Kind=list("ab") * 6)
    named = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["Kind"]), (StandardScaler(), ["Size"])), Ridge()
    )

    def study(value):
        methods = [
            {"name": "named", "learner": named},
            {"name": "flat", "learner": constant(value)},
        ]
        return {
            "name": "p",
            "datasets": [{"name": "d", "frame": frame, "target": "Effort"}],
            "methods": methods,
        }

    db = run(study(5.0), tmp_path / "effort.duckdb").db
    assert predictions(db)["d", "named"] == pytest.approx(looped(named, frame))
    assert run(study(5.0), db).computed == 0
    assert run(study(6.0), db).computed == 1
    assert predictions(db)["d", "flat"] == [6.0] * 12
    with pytest.raises(StudyError, match="the database holds no code"):
        runner.rerun(db, method="flat")
    assert runner.rerun(db, method="flat", study=study(6.0), jobs=1).outcome.tolist() == [
        "identical"
    ]


def test_editing_source_makes_exactly_its_cells_stale(tmp_path):
    study = write_study(tmp_path, TWO)
    source, helper = tmp_path / "mine.py", tmp_path / "tools" / "sums.py"
    helper.parent.mkdir()
    helper.write_text("def total(y):\n    return sum(y)\n\ndef unused():\n    return 1\n")
    inside = "    from tools import sums\n    return sums.total(y) / len(y)"
    source.write_text(source.read_text().replace("    return float(np.mean(y))", inside))
    db = run(study).db

    def after(path, old, new):
        before = stamps(db)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        run(study)
        return recomputed(before, stamps(db))

    assert after(source, "class Mean(", "# A remark.\n\nclass Mean(") == set()
    assert after(source, "max(y)", "min(y)") == {"Largest"}
    assert after(helper, "return 1", "return 2") == set()
    assert after(helper, "sum(y)", "len(y)") == {"Mean"}
    assert predictions(db)["ours", "Mean"] == [1.0] * 12


@pytest.mark.parametrize(
    "use",
    [
        "os:system",
        "subprocess:Popen",
        "numpy:save",
        "mine:centre",
        "pip.__main__:x",
        "antigravity:x",
    ],
)
def test_use_cannot_call_an_arbitrary_function(tmp_path, use):
    body = f'[[methods]]\nlearner = {{ use = "{use}", args = "touch", command = "touch made" }}'
    with pytest.raises(StudyError, match="which is not"):
        run(write_study(tmp_path, body))


TROUBLES = {
    "raise": "ValueError: no such luck (in the fold that holds out project",
    "exit": "SystemExit: 3",
    "nan": "it predicted nan for project",
    "inf": "it predicted inf for project",
    "shape": "the shape (2,) for 1 projects",
    "text": "could not convert string to float",
    "crash": "status 11" if os.name == "nt" else "its process crashed (Segmentation fault)",
    "hang": "past its timeout of 3 s",
}


def test_a_failing_learner_fails_only_its_own_cell(tmp_path):
    body = '[[grids]]\nlearners = ["1nn", "zeror", "mine:Mean"]\n' + "".join(
        f'[[methods]]\nname = "{name}"\nlearner = {{ use = "mine:Mean", trouble = "{name}" }}\n'
        + "timeout = 3\n" * (name == "hang")
        for name in TROUBLES
    )
    write_study(tmp_path, body + '[[ensembles]]\nname = "blend"\nmembers = ["1nn", "raise"]')
    done = effortdb(tmp_path, "run", "study.toml")
    db = tmp_path / "effort.duckdb"
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    errors = dict(rows(db, "select method, error from cell_status where status = 'failed'"))
    expected = {**TROUBLES, "blend": 'its member "raise" failed: ValueError: no such luck'}
    assert errors.keys() == expected.keys()
    assert all(expected[name] in error for name, error in errors.items()), errors
    traces = dict(rows(db, "select method, traceback from cell_status"))
    assert all("mine.py" in traces[name] for name in ("raise", "crash", "hang"))
    assert {method for _, method in predictions(db)} == {"1nn", "zeror", "Mean"}
    leaders = rows(db, "select method from leaderboard order by position limit 3")
    assert set(leaders) == {("1nn",), ("zeror",), ("Mean",)}
    assert "no such luck" in effortdb(tmp_path, "status").stdout


def test_rerun_retries_failures_and_a_failed_rerun_keeps_the_earlier_result(tmp_path, monkeypatch):
    study = write_study(
        tmp_path, TWO + '\n[[ensembles]]\nname = "blend"\nmembers = ["Mean", "1nn"]'
    )
    monkeypatch.setenv("TROUBLE", "raise")
    outcome = run(study)
    db = outcome.db
    assert [failure.method for failure in outcome.failures] == ["Mean", "blend"]
    monkeypatch.delenv("TROUBLE")
    assert run(study).computed == 0
    retried = runner.rerun(db, failed=True, jobs=1)
    assert dict(zip(retried.method, retried.outcome, strict=True)) == {
        "Mean": "computed",
        "blend": "computed",
    }
    good = predictions(db)

    monkeypatch.setenv("TROUBLE", "raise")
    done = effortdb(tmp_path, "rerun", "--method", "Mean")
    assert (done.returncode, "the earlier result is kept" in done.stdout) == (1, True)
    assert predictions(db) == good
    monkeypatch.delenv("TROUBLE")
    source = tmp_path / "mine.py"
    source.write_text(source.read_text().replace("np.mean(y)", "np.nothing(y)"))
    assert runner.rerun(db, method="Mean", jobs=1).outcome.tolist() == ["failed", "failed"]
    assert predictions(db) == good
    source.write_text(source.read_text().replace("np.nothing(y)", "np.median(y)"))
    assert runner.rerun(db, method="Mean", jobs=1).outcome.tolist() == ["moved", "moved"]
    assert run(study).computed == 0


def test_a_mailed_file_reruns_alone_and_says_when_it_needs_code(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "away").mkdir()
    db = tmp_path / "away" / "effort.duckdb"
    shutil.move(run(write_study(tmp_path / "home", TWO)).db, db)
    shutil.rmtree(tmp_path / "home")
    before = stamps(db)
    assert runner.rerun(db, where="learner = '1nn' and mae > 0", jobs=1).outcome.tolist() == [
        "identical"
    ]
    assert recomputed(before, stamps(db)) == {"1nn"}
    with pytest.raises(StudyError, match='needs the module "mine", which is not at hand'):
        runner.rerun(db, method="Mean")
    (db.parent / "mine.py").write_text("open('imported', 'w')")
    for words in (["sql", "from leaderboard"], ["table", "leaderboard"], ["report"], ["status"]):
        assert effortdb(db.parent, *words).returncode == 0
    assert not (db.parent / "imported").exists()


def test_a_generator_kept_in_a_module_gives_the_same_bits_for_any_number_of_workers(tmp_path):
    study = write_study(tmp_path, '[[grids]]\nlearners = [{ use = "mine:Mean", factor = [1, 2] }]')
    source = tmp_path / "mine.py"
    text = source.read_text().replace("float(np.mean(y))", "KEPT.choice(y) + OLD.random()")
    source.write_text(
        text + "import random\nKEPT, OLD = np.random.default_rng(0), random.Random(0)"
    )
    one, three = (run(study, tmp_path / f"{jobs}.duckdb", jobs=jobs) for jobs in (1, 3))
    assert one.failures == []
    assert predictions(one.db) == predictions(three.db)


def test_rerunning_edited_code_leaves_no_cell_of_the_old_version(tmp_path):
    study = write_study(tmp_path, 'protocol = "published"\n' + TUNED)
    study.write_text(study.read_text().replace("datasets = [", 'datasets = ["demo_organic", '))
    db = run(study).db
    source = tmp_path / "mine.py"
    source.write_text(source.read_text().replace("np.mean(y)", "np.median(y)"))
    changes = runner.rerun(db, dataset="ours", method="tuned", jobs=1)
    assert changes.outcome.tolist() == ["moved"] * 6
    assert predictions(db) == predictions(run(study, tmp_path / "fresh.duckdb").db)


def test_a_longer_timeout_retries_the_cell_that_timed_out(tmp_path):
    body = '[[methods]]\nlearner = { use = "mine:Mean", pause = 0.05 }\ntimeout = '
    assert len(run(write_study(tmp_path, body + "0.2")).failures) == 1
    assert run(write_study(tmp_path, body + "0.2"), dry_run=True).pending == {"ours": 0}
    assert run(write_study(tmp_path, body + "600")).failures == []


def test_an_error_that_is_not_unicode_is_stored(tmp_path):
    study = write_study(tmp_path, '[[methods]]\nlearner = { use = "mine:Mean", trouble = "raise" }')
    source = tmp_path / "mine.py"
    source.write_text(source.read_text().replace("no such luck", "caf\\udce9.csv"))
    assert "caf?.csv" in run(study).failures[0].error


def test_python_ranges_arrays_and_tuples_survive_a_rerun(tmp_path):
    scaler = {"use": "sklearn.preprocessing:MinMaxScaler", "feature_range": (0, 2)}
    study = {
        "name": "p",
        "datasets": ["demo_organic"],
        "grids": [{"preprocessors": [scaler], "learners": [{"use": "knn", "k": range(1, 3)}]}],
        "methods": [{"learner": "knn", "tune": {"k": np.arange(1, 4)}}],
    }
    db = run(study, tmp_path / "effort.duckdb").db
    assert runner.rerun(db, jobs=1).outcome.tolist() == ["identical"] * 3
