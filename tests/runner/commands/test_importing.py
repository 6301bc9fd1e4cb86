"""Predictions made elsewhere, and replication packages."""

import json
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from studies import history, predictions, rows, run, write_study

from effortdb import runner
from effortdb.runner import StudyError
from effortdb.schema import query, sql

from support import reference

BODY = """
[[grids]]
learners = ["1nn", "mine:Mean"]
[[ensembles]]
name = "blend"
members = ["1nn", "Mean"]
combiner = "irwm"
[[measures]]
name = "worst"
sql = "max(ae)"
better = "lower"
"""
VIEWS = (
    "estimates",
    "measures",
    "leaderboard",
    "comparisons",
    "scott_knott",
    "selections",
    "dataset_summary",
)


def experts():
    effort = history().Effort
    columns = {"project": range(1, 13), "actual": effort, "predicted": effort * 1.01}
    return pd.DataFrame({"dataset": "ours", "method": "expert", **columns})


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return run(write_study(tmp_path_factory.mktemp("original"), BODY)).db.parent


@pytest.fixture
def db(original, tmp_path):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    return tmp_path / "effort.duckdb"


def everything(db, experiment):
    text = "select * exclude experiment from {} where experiment = ? order by all"
    return {view: rows(db, text.format(view), experiment) for view in VIEWS}


def test_imported_predictions_rank_beside_computed_ones_until_the_efforts_change(db):
    experts().sample(frac=1, random_state=0).to_csv(db.with_name("expert.csv"), index=False)
    runner.import_predictions(db.with_name("expert.csv"), db, experiment="study")
    assert predictions(db)["ours", "expert"] == experts().predicted.tolist()
    study = write_study(db.parent, "# edited\n" + BODY)
    assert run(study).leaderboard().method[0] == "expert"
    history().assign(Effort=lambda frame: frame.Effort + 1).to_csv(
        db.with_name("projects.csv"), index=False
    )
    run(study)
    assert rows(db, "select status from cell_status where method = 'expert'") == [("pending",)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.drop(index=4), 'method "expert" on dataset "ours" is missing project 5'),
        (lambda f: pd.concat([f, f[2:3]]), "duplicate row for project 3"),
        (lambda f: f.assign(project=range(12)), "unknown project 0"),
        (
            lambda f: f.assign(actual=f.actual.where(f.project != 7, 1.5)),
            "different actual for project 7: 1.5",
        ),
        (
            lambda f: f.assign(predicted=f.predicted.where(f.project != 2, np.inf)),
            "no finite prediction for project 2",
        ),
        (lambda f: f.assign(method="1nn"), 'itself computes a method "1nn"'),
        (lambda f: f.assign(dataset="our"), 'no dataset "our". Did you mean "ours"?'),
    ],
)
def test_a_faulty_import_is_refused_by_name(db, change, message):
    before = everything(db, "study")
    with pytest.raises(StudyError) as raised:
        runner.import_predictions(change(experts()), db, experiment="study")
    assert message in str(raised.value)
    assert everything(db, "study") == before


def test_importing_again_needs_replace_and_a_refused_file_makes_no_database(tmp_path):
    db = tmp_path / "effort.duckdb"
    with pytest.raises(StudyError, match="must be above 0"):
        runner.import_predictions(experts().assign(actual=0), db, experiment="e")
    assert not db.exists()
    for factor in (2, 3):
        frame = experts().assign(
            project=list("lkjihgfedcba"), predicted=lambda f, k=factor: f.actual * k
        )
        if factor == 3:
            with pytest.raises(StudyError, match=r"imported before, with other values.*--replace"):
                runner.import_predictions(frame, db, experiment="e")
        runner.import_predictions(frame, db, experiment="e", replace=factor == 3)
        runner.import_predictions(frame, db, experiment="e")
        assert rows(db, "select mmre from measures") == [(pytest.approx(factor - 1),)]
    assert rows(db, "select label from estimates where project = 1") == [("l",)]


def test_imported_reference_predictions_give_rs_values(tmp_path):
    folder = reference("reference/statistics")
    frames = [
        pd.read_csv(path)
        .assign(dataset=path.stem, project=lambda frame: frame.index + 1)
        .melt(["dataset", "project", "actual"], var_name="method", value_name="predicted")
        for path in (folder / "predictions").glob("*.csv")
    ]
    pd.concat(frames).to_csv(tmp_path / "all.csv", index=False)
    runner.import_predictions(tmp_path / "all.csv", tmp_path / "e.duckdb", experiment="r")
    # R counted by COMBA's rule.
    query("update experiments set direction = 'measure'", tmp_path / "e.duckdb", write=True)
    counts = pd.read_csv(folder / "win_tie_loss.csv").assign(
        measure=lambda f: f.measure.str.lower()
    )
    found = rows(
        tmp_path / "e.duckdb",
        "select dataset, measure, method, wins, ties, losses from win_tie_loss",
    )
    assert set(found) == set(counts.iloc[:, :6].itertuples(index=False, name=None))

    db = tmp_path / "e.duckdb"
    ours = sql("from measures join borda using (dataset, method)", db).set_index(
        ["dataset", "method"]
    )
    theirs = pd.read_csv(folder / "measures.csv").rename(
        columns=lambda c: c.lower().removeprefix("borda_")
    )
    theirs = (
        theirs.set_index(["case", "method"])
        .loc[ours.index]
        .drop(columns=["n_nonpositive", "pred25_strict"])
    )
    assert ours[theirs.columns].to_numpy(float) == pytest.approx(theirs.to_numpy(float), rel=1e-8)
    groups = json.loads((folder / "groups.json").read_text())
    for dataset, method, cluster in rows(
        db, "select dataset, method, cluster from scott_knott where dataset <> 'edge_boundaries'"
    ):
        assert cluster == groups[dataset]["scott_knott"]["boxcox_blocked"]["groups"][method]
    pairs = (
        pd.read_csv(folder / "pairwise.csv").query("vector == 'AE'").set_index(["case", "a", "b"])
    )
    tested = sql("from comparisons where measure = 'mae'", db).set_index(
        ["dataset", "method", "rival"]
    )
    expected = pairs.p_signed_rank[pairs.index.isin(tested.index)]
    assert len(expected) >= 6 * 66
    assert tested.p_value[expected.index].tolist() == pytest.approx(expected.tolist(), rel=1e-8)


def test_a_package_reads_back_whole_and_can_be_rerun(db):
    runner.import_predictions(experts(), db, experiment="study")
    package, copy = runner.export(db.with_name("package"), db), db.with_name("copy.duckdb")
    assert (package / "study.toml").read_text() == db.with_name("study.toml").read_text()
    for _ in range(2):
        assert runner.import_package(package, copy) == ("study", 4, 48)
        assert everything(copy, "study") == everything(db, "study")
    assert rows(copy, "select count(*) from predictions") == [(48,)]
    assert set(runner.rerun(copy, method="1nn", jobs=1).outcome) == {"identical"}
    with pytest.raises(StudyError, match="different study"):
        run(write_study(db.parent, '[[methods]]\nlearner = "abe0"'), copy)


def test_a_package_names_its_versions_but_holds_no_other_study(db):
    run(write_study(db.parent, '[[grids]]\nlearners = ["1nn"]', name="other"))
    package = runner.export(db.with_name("package"), db, experiment="other")
    assert (
        json.loads((package / "package.json").read_text())["computed_with"][0]["versions"]["numpy"]
        == np.__version__
    )
    assert "blend" not in str(
        duckdb.read_parquet(str(package / "tables" / "runs.parquet")).fetchall()
    )


def test_a_package_merges_without_overwriting_results_that_came_out_differently(db, monkeypatch):
    package, theirs = runner.export(db.with_name("package"), db), everything(db, "study")
    monkeypatch.setenv("TROUBLE", "shift")
    runner.rerun(db, method="Mean", jobs=1)
    ours = everything(db, "study")
    with pytest.raises(StudyError, match='different experiment named "study"'):
        runner.import_package(package, db)
    runner.import_package(package, db, experiment="theirs")
    assert everything(db, "theirs") == theirs != ours == everything(db, "study")


def test_an_altered_package_is_refused(db):
    package = runner.export(db.with_name("package"), db)
    file = package / "tables" / "predictions.parquet"
    frame = duckdb.read_parquet(str(file)).df()
    duckdb.from_df(frame[1:]).write_parquet(str(file))
    with pytest.raises(StudyError, match="predictions have been altered"):
        runner.import_package(package, db.with_name("copy.duckdb"))
    with pytest.raises(StudyError, match="is not a replication package"):
        runner.export(db.parent, db)


def test_a_restricted_dataset_is_exported_as_aggregates_only(tmp_path):
    frame = history().assign(Client=["Acme secret", "Other"] * 6)
    datasets = [
        "demo_organic",
        {"name": "ours", "frame": frame, "target": "Effort", "restricted": True},
    ]
    db = run(
        {"name": "s", "datasets": datasets, "grids": [{"learners": ["1nn", "zeror"]}]},
        tmp_path / "e.duckdb",
    ).db
    package = runner.export(tmp_path / "package", db)
    text = " ".join(
        str(duckdb.read_parquet(str(path)).fetchall()) for path in package.rglob("*.parquet")
    )
    assert "Acme" not in text
    assert not [effort for effort in frame.Effort if f" {effort}," in text or f" {effort})" in text]
    measures = duckdb.read_parquet(str(package / "measures.parquet")).df()
    assert set(measures.dataset) == {"demo_organic", "ours"}
    runner.import_package(package, tmp_path / "copy.duckdb")
    assert rows(tmp_path / "copy.duckdb", "select dataset from dataset_summary") == [
        ("demo_organic",)
    ]


@pytest.mark.parametrize("form", ["{}.0", "{},0"])
def test_names_and_numbers_may_be_written_as_programs_export_them(db, form):
    frame = experts().assign(method="'=1+1", repeat=0, project=lambda f: f.project.map(form.format))
    frame.to_csv(db.with_name("expert.csv"), sep=";", index=False)
    runner.import_predictions(db.with_name("expert.csv"), db, experiment="study")
    assert predictions(db)["ours", "=1+1"] == experts().predicted.tolist()


def test_ids_may_be_the_row_numbers_in_another_order(tmp_path):
    study, ids = write_study(tmp_path, BODY), range(12, 0, -1)
    frame = history()
    frame.insert(0, "Key", ids)
    frame.to_csv(tmp_path / "projects.csv", index=False)
    db = run(study).db
    both = pd.concat([experts(), experts().assign(method="by id", project=ids)])
    runner.import_predictions(both, db, experiment="study")
    stored = predictions(db)
    assert stored["ours", "by id"] == stored["ours", "expert"] == experts().predicted.tolist()
