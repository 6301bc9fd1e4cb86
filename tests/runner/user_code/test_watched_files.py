"""A cell depends on every file of the user's that its fit imported, opened or looked for."""

import shutil

import pytest
from studies import predictions, recomputed, run, stamps, write_study

from effortdb import runner
from effortdb.runner import RunError

HEAD = """
import functools, importlib, os, sys
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator

class Base(BaseEstimator):
    def __init__(self, name="plugin"):
        self.name = name

    def fit(self, x, y):
        self.value_ = float(self.rate())
        return self

    def predict(self, x):
        return np.full(len(x), self.value_)

@functools.cache
def remembered():
    with open("remembered") as file:
        return file.read()
"""
# How each learner finds its rate, and the file that holds it.
WAYS = {
    "Text": ('(Path(__file__).parent / "rate").read_text()', "rate"),
    "Pandas": ('__import__("pandas").read_csv("frame", header=None)[0][0]', "frame"),
    "NumPy": ('np.fromfile("array", sep=" ")[0]', "array"),
    "Compiled": ("""__import__("duckdb").sql("from 'sql.csv'").fetchall()[0][0]""", "sql.csv"),
    "Cached": ("remembered()", "remembered"),
    "CachedToo": ("+float(remembered())", "remembered"),
    "ByName": ("importlib.import_module(self.name).RATE", "plugin.py"),
    "OnPath": ("from_path()", "extra/hidden.py"),
    "Listed": ('max(path.read_text() for path in Path("rates").iterdir())', "rates/a"),
    "Optional": ('Path("optional").read_text() if os.path.exists("optional") else 1', None),
    "Logging": ('open("log", "a").write("x") and len(open("log").read()[:1])', None),
    "Closed": ("1", None),
}
SECRETS = "KEYS = [open(name).read() for name in ('.env', 'api_key.txt') if os.path.exists(name)]"
FROM_PATH = """
def from_path():
    sys.path.insert(0, "extra")
    import hidden
    return hidden.RATE
"""


def write_rate(folder, name, rate):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("RATE = " * name.endswith(".py") + f"{rate}\n")


def study_of(folder, ways, more="", name="study"):
    folder.mkdir(exist_ok=True)
    classes = (f"class {way}(Base):\n    def rate(self): return {WAYS[way][0]}\n" for way in ways)
    (folder / "mine.py").write_text(HEAD + FROM_PATH + "".join(classes))
    for file in filter(None, (WAYS[way][1] for way in ways)):
        write_rate(folder, file, 1)
    learners = ["zeror", *(f"mine:{way}" for way in ways)]
    return write_study(folder, f"[[grids]]\nlearners = {learners}\n{more}", name, rows=4)


def rates(db, experiment=None):
    found = predictions(db, experiment).items()
    return {method: values[0] for (_, method), values in found if method != "zeror"}


def blend(*members):
    return f'[[ensembles]]\nname = "blend"\nmembers = {list(members)}\ncombiner = "mean"'


def test_editing_a_file_recomputes_exactly_what_rests_on_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = study_of(tmp_path, WAYS, blend("Text", "Closed"))
    db = run(study).db
    assert rates(db) == dict.fromkeys([*WAYS, "blend"], 1)
    assert run(study).computed == 0
    before = stamps(db)
    for file in ("rate", "frame", "array", "sql.csv", "remembered", "plugin.py", "extra/hidden.py"):
        write_rate(tmp_path, file, 3)
    write_rate(tmp_path, "rates/new", 3)
    write_rate(tmp_path, "optional", 3)
    assert run(study, dry_run=True).pending == {"ours": 11}
    run(study)
    assert rates(db) == dict.fromkeys(WAYS, 3) | {"Logging": 1, "Closed": 1, "blend": 2}
    assert recomputed(before, stamps(db)) == {*WAYS, "blend"} - {"Logging", "Closed"}
    assert run(study).computed == 0


def test_equal_code_with_other_files_shares_nothing_and_a_folder_may_move(tmp_path, monkeypatch):
    db, ways = tmp_path / "effort.duckdb", ["NumPy", "ByName"]
    for name, rate in (("a", 1), ("b", 5)):
        study = study_of(tmp_path / name, ways, blend(*ways), name)
        monkeypatch.chdir(study.parent)
        write_rate(study.parent, "array", rate)
        write_rate(study.parent, "plugin.py", rate)
        run(study, db)
    assert [set(rates(db, name).values()) for name in "ab"] == [{1}, {5}]
    moved = shutil.copytree(tmp_path / "a", tmp_path / "moved")
    monkeypatch.chdir(moved)
    assert run(moved / "a.toml", db).computed == 0

    write_rate(moved, "plugin.py", 3)
    assert (
        runner.rerun(db, experiment="a", method="ByName", jobs=1).outcome.tolist() == ["moved"] * 2
    )
    assert rates(db, "a") == {"NumPy": 1, "ByName": 3, "blend": 2}
    assert set(rates(db, "b").values()) == {5}
    assert run(moved / "a.toml", db).computed == 0


def test_a_fit_that_failed_for_want_of_a_file_is_tried_again_once_it_is_there(tmp_path):
    study = study_of(tmp_path, ["Text"], blend("Text", "zeror"))
    (tmp_path / "rate").unlink()
    assert len(run(study).failures) == 2
    write_rate(tmp_path, "rate", 7)
    assert rates(run(study).db)["Text"] == 7


def test_a_file_that_never_stays_as_it_is_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("effortdb.runner.commands.run.ROUNDS", 2)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(WAYS, "Odd", ('len(open("r").read()) + os.system("echo 1 >> r")', "r"))
    with pytest.raises(RunError, match="reads r, which changes during every run"):
        run(study_of(tmp_path, ["Odd"]))


def test_a_package_runs_in_an_empty_folder_and_importing_it_runs_no_code(tmp_path, monkeypatch):
    study = study_of(tmp_path / "home", ["Text", "ByName"], blend("Text", "ByName"))
    source = study.with_name("mine.py")
    source.write_text(source.read_text() + "\nopen('imported', 'w').close()\n" + SECRETS)
    for name in (".env", "api_key.txt"):
        write_rate(study.parent, name, 1)
    monkeypatch.chdir(study.parent)
    write_rate(study.parent, "rate", 3)
    expected = predictions(db := run(study).db)
    write_rate(study.parent, "plugin.py", 2)
    with pytest.raises(runner.StudyError, match=r"plugin\.py has changed since"):
        runner.export(tmp_path / "package", db)
    write_rate(study.parent, "plugin.py", 1)
    package = runner.export(tmp_path / "empty" / "package", db)
    own = {"mine.py", "plugin.py", "rate", "study.toml", "package.json", "tables"}
    assert {path.name for path in package.iterdir() if path.suffix != ".parquet"} == own
    monkeypatch.chdir(package.parent)
    shutil.rmtree(study.parent)

    runner.import_package("package", "copy.duckdb")
    assert not list(tmp_path.rglob("imported"))
    assert set(runner.rerun("copy.duckdb", jobs=1).outcome) == {"identical"}
    assert predictions(run(package / "study.toml").db) == expected
    assert (runner.export("again", "copy.duckdb") / "mine.py").exists()
