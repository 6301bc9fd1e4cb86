"""The base tables cannot be edited unnoticed, and a package overwrites no edit."""

import json
import shutil

import duckdb
import pytest
from studies import effortdb, full_disk, rows, run, write_study

from effortdb import runner
from effortdb.runner import StudyError
from effortdb.schema import DatabaseError, query

BODY = """
intervals = [0.5]
[[grids]]
learners = ["median", "zeror"]
[[ensembles]]
name = "blend"
members = ["median", "zeror"]
combiner = "irwm"
"""
VIEWS = ("estimates", "intervals", "measures", "leaderboard", "selections")
EDITS = [
    "update projects set actual = 2 * actual where project = 3",
    'UPDATE main."predictions" SET predicted = 100',
    "with one as (select 1) delete from splits where project = 2",
    "insert into predictions select * from predictions limit 1",
    "update prediction_intervals set high = 2 * high",
    "update inner_predictions set predicted = list_reverse(predicted)",
    "truncate choices",
    "delete from results where result_id = 3",
    "update cells set fingerprint = (select min(fingerprint) from cells)",
    "update datasets set optimistic = true",
    "update experiments set alpha = 0.05, validation = 'made up'",
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    db = run(write_study(tmp_path_factory.mktemp("original"), BODY)).db
    return db, everything(db)


@pytest.fixture
def db(original, tmp_path):
    shutil.copytree(original[0].parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "effort.duckdb"


def everything(db):
    return [rows(db, f"from {view} order by all") for view in VIEWS]


def edit(db, *statements):
    with duckdb.connect(db) as con:
        con.execute(";".join(statements))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_sql_refuses_to_edit_a_base_table_but_not_an_option_or_a_users_table(db, original):
    others = ["drop table if exists runs", "alter table projects add note varchar"]
    for text in [*EDITS, *others, "copy projects (actual) from 'a.csv'"]:
        with pytest.raises(DatabaseError, match="cannot be edited"):
            query(f"create table mine as select 1; {text}", db, write=True)
    own = "create table my_projects as from projects; update my_projects set label = 'into cells'"
    query(f"{own}; update experiments set alpha = 0.05, rope = 0.1 where true", db, write=True)
    assert everything(db) == original[1]
    runner.export(db.with_name("package"), db)


@pytest.mark.parametrize("statement", [one for one in EDITS if "from results" not in one])
def test_an_edit_by_another_client_is_never_exported(db, statement):
    edit(db, statement)
    with pytest.raises(StudyError, match="edited by another program"):
        runner.export(db.with_name("package"), db)
    assert not db.with_name("package").exists()


@pytest.mark.parametrize("statements", [EDITS[:1], EDITS[7:8], EDITS])
def test_run_restores_what_another_client_edited(db, original, statements, capsys):
    edit(db, *statements)
    run(db.with_name("study.toml"))
    assert everything(db) == original[1]
    assert ("Another program edited" in capsys.readouterr().err) == (statements != EDITS[7:8])
    runner.export(db.with_name("package"), db)


def test_without_checksums_a_result_is_checked_by_its_digest(db, original):
    edit(db, "update results set checksum = null", f"{EDITS[1]} where result_id = 3")
    assert run(db.with_name("study.toml")).computed == 1
    assert everything(db) == original[1]
    assert rows(db, "select count(checksum) from results") == [(3,)]


@pytest.mark.parametrize("name", ["study.toml", "package.json", "measures.parquet"])
def test_export_replaces_its_own_files_but_never_an_edited_one(db, name):
    package = runner.export(db.with_name("package"), db)
    (package / "README.md").write_text("mine")
    runner.export(package, db)
    assert (package / "README.md").read_text() == "mine"
    with (package / name).open("a") as file:
        file.write("# mine")
    before = contents(package)
    with pytest.raises(StudyError, match=f"holds edits of yours, in .*{name}"):
        runner.export(package, db)
    assert contents(package) == before


def test_export_on_a_full_disk_leaves_the_earlier_package_whole(db):
    package = runner.export(db.with_name("package"), db)
    before = contents(db.parent)
    done = effortdb(db.parent, "export", package, preexec_fn=full_disk(1500))
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "File too large" in done.stderr
    assert contents(db.parent) == before


def test_a_package_with_edited_projects_is_refused(db):
    package = runner.export(db.with_name("package"), db)
    assert json.loads((package / "package.json").read_text())["files"]
    file = str(package / "tables" / "projects.parquet")
    duckdb.execute(f"copy (select * replace (2 * actual as actual) from '{file}') to '{file}'")
    with pytest.raises(StudyError, match=r"projects\.parquet has been altered"):
        runner.import_package(package, db.with_name("copy.duckdb"))
