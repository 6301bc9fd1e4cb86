"""Imports keep their repeats, folds, ranges and marks, and packages keep every design."""

import numpy as np
import pandas as pd
import pytest
from studies import history, predictions, rows, run, write_study

from effortdb import runner
from effortdb.runner import StudyError
from effortdb.schema import sql

SCHEMES = [
    {"scheme": "kfold", "folds": 3, "repeats": 2},
    {"scheme": "holdout", "test": 0.25, "shuffle": True, "repeats": 2},
    {"scheme": "groups", "column": "Firm"},
    {"scheme": "cross", "train": ["other"]},
    {"scheme": "chronological", "min_history": 8, "step": 4},
]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "effort.duckdb"


def frame(factor=1.1, **columns):
    actual = np.arange(1, 7) * 100
    own = {"project": range(1, 7), "actual": actual, "predicted": actual * factor}
    return pd.DataFrame({"dataset": "d", "method": "m", **own, **columns})


def study(validation, restricted=False, **keys):
    def dataset(name, seed, **more):
        titles = [f"{['fix', 'add'][row % 2]} the page number {row}" for row in range(16)]
        table = history(16, seed).assign(Firm=list("abcd") * 4, Title=titles)
        own = {"target": "Effort", "ordered": True, "text": ["Title"]}
        return {"name": name, "frame": table, **own, **more}

    donor = [dataset("other", 1, restricted=restricted)] * (validation["scheme"] == "cross")
    return {
        "name": "s",
        "datasets": [dataset("ours", 0), *donor],
        "validation": validation,
        "methods": [{"learner": "median"}],
        **keys,
    }


@pytest.mark.parametrize("validation", SCHEMES, ids=lambda one: one["scheme"])
def test_any_scheme_takes_imports_and_survives_a_package_and_a_rerun(db, validation):
    run(study(validation, intervals=[0.5]), db)
    text = """
        select dataset, 'copy' as method, repeat, project, fold, actual, predicted, level, low, high
        from estimates natural left join intervals
    """
    runner.import_predictions(sql(text, db).sample(frac=1, random_state=0), db, experiment="s")
    assert rows(db, "select count(*) > 0 from intervals where method = 'copy'") == [(True,)]
    copy = db.with_name("copy.duckdb")
    runner.import_package(runner.export(db.with_name("package"), db), copy)
    for view in ("estimates", "intervals", "measures", "interval_measures"):
        text = f"select * exclude method from {view} where method = ? order by all"
        assert rows(copy, text, "copy") == rows(db, text, "copy") == rows(db, text, "median")
    for table in ("projects", "splits", "datasets"):
        assert rows(copy, f"from {table} order by all") == rows(db, f"from {table} order by all")
    assert runner.rerun(copy, method="median", jobs=1).outcome.tolist() == ["identical"]
    text = "select fingerprint from cells where method = 'median'"
    assert rows(copy, text) == rows(db, text)


def test_what_was_learned_from_a_restricted_donor_stays_out_of_a_package(db):
    package = runner.export(db.with_name("package"), run(study(SCHEMES[3], True), db).db)
    for file in ("estimates", "tables/projects", "tables/predictions"):
        assert rows(db, f"from '{package / file}.parquet'") == []


def test_rows_from_another_validation_or_marked_optimistic_are_not_relabelled(db, capsys):
    run(study({"scheme": "kfold", "folds": 3}), db)
    theirs = sql("select * replace ('theirs' as method) from estimates", db)
    with pytest.raises(StudyError, match="other folds than the study's"):
        runner.import_predictions(theirs.assign(fold=range(16)), db, experiment="s")
    with pytest.raises(StudyError, match="marked optimistic"):
        runner.import_predictions(theirs.assign(optimistic=True), db, experiment="s")
    capsys.readouterr()
    runner.import_predictions(theirs.assign(optimistic=True, note="x"), db, experiment="own")
    assert "these columns are not imported: experiment, label, note." in capsys.readouterr().err
    text = "select project, fold, optimistic from estimates where experiment = 'own' order by all"
    assert rows(db, text) == sorted(zip(theirs.project, theirs.fold, [True] * 16, strict=True))


@pytest.mark.parametrize("numbers", [(0, 1), (1, 0), (42, 7, 9)])
def test_files_of_one_repeat_each_add_up(db, numbers):
    for number in numbers:
        runner.import_predictions(frame(1 + number, repeat=number), db, experiment="e")
    expected = [100.0 * row * (1 + number) for number in sorted(numbers) for row in range(1, 7)]
    assert predictions(db) == {("d", "m"): expected}
    runner.import_predictions(frame(0.5, repeat=max(numbers)), db, experiment="e", replace=True)
    assert predictions(db) == {("d", "m"): expected[:-6] + [50.0 * row for row in range(1, 7)]}


def test_a_new_repeat_is_refused_until_every_method_has_it(db):
    both = pd.concat([frame(), frame(method="other")])
    runner.import_predictions(both, db, experiment="e")
    with pytest.raises(
        StudyError, match=r'"other" on dataset "d" has 1 of the dataset.s 2 repeats'
    ):
        runner.import_predictions(frame(repeat=2), db, experiment="e")
    runner.import_predictions(both.assign(repeat=2), db, experiment="e")
    assert rows(db, "select count(*) from estimates") == [(24,)]


def test_the_method_that_has_an_unknown_project_is_the_one_named(db):
    odd = frame(method="b", project=[1, 2, 3, 4, 5, 99])
    for methods in ([frame(method="a"), odd], [odd, frame(method="a"), frame(method="c")]):
        with pytest.raises(StudyError, match='"b" on dataset "d" has the unknown project 99,'):
            runner.import_predictions(pd.concat(methods), db, experiment="e")


def test_three_decimals_beside_whole_numbers_are_decimals(db):
    file = db.with_name("p.csv")
    file.write_text("dataset,method,project,actual,predicted\nd,m,1,100,110\nd,m,2,200,190.333\n")
    runner.import_predictions(file, db, experiment="e")
    assert predictions(db) == {("d", "m"): [110, 190.333]}


def test_ranges_take_their_level_from_an_option_or_a_column(db):
    ranged = frame(low=50.0, high=[np.inf, 300, 300, 300, 300, 300])
    runner.import_predictions(ranged, db, experiment="e", level=0.8)
    levels = pd.concat([ranged.assign(level=0.8), ranged.assign(level=0.5, high=150)])
    assert runner.import_predictions(levels, db, experiment="e") == ("e", 1, 6)
    text = "select level, coverage from interval_measures order by level"
    assert rows(db, text) == [(0.5, pytest.approx(1 / 6)), (0.8, 0.5)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"low": 1, "high": 2}, "--level 0.8"),
        ({"low": 1, "level": 0.8}, "only one of low and high for project 1"),
        ({"low": 3, "high": 2, "level": 0.8}, "a low above its high"),
        ({"low": 1, "high": 2, "level": 80}, "no level between 0 and 1"),
    ],
)
def test_faulty_ranges_are_refused(db, columns, message):
    with pytest.raises(StudyError, match=message):
        runner.import_predictions(frame(**columns), db, experiment="e")
    assert not db.exists()


def test_an_imported_method_can_be_the_control(tmp_path):
    body = '[[methods]]\nlearner = "zeror"\n'
    db = run(write_study(tmp_path, body)).db
    text = "select dataset, 'deep' as method, project, actual, actual predicted from estimates"
    runner.import_predictions(sql(text, db), db, experiment="study")
    run(write_study(tmp_path, body + '[statistics]\ncontrol = "deep"'))
    text = "select method, rival, outcome from control_comparisons where measure = 'mae'"
    assert rows(db, text) == [("deep", "zeror", "win")]
