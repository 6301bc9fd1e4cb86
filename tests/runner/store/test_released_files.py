"""Files of each released format, as that release wrote them. Never regenerate one."""

import gzip
import zipfile
from pathlib import Path

import duckdb
import pytest
from studies import effortdb, rows, run

from effortdb import reports, runner
from effortdb.schema import FORMAT_VERSION, query

RANKING = """
    select method, wins, losses, round(mae, 6)
    from leaderboard join measures using (experiment, method) order by position
"""
AS_RELEASED = [
    ("blend", 9, 0, 47.017269),
    ("abe0", 8, 0, 46.00875),
    ("tuned", 0, 1, 52.811111),
    ("zeror", 0, 16, 70.857639),
]
NUMBERS = [
    f"select {columns} from {view} where experiment = 'study' order by all"
    for view, columns in {
        "estimates": "method, repeat, project, fold, actual, predicted",
        "measures": "method, n, mae, mmre, pred25, lsd, sa, delta, worst",
        "leaderboard": "method, wins, ties, losses",
        "selections": "method, repeat, fold, value",
    }.items()
]


def plainly(db, *texts):
    with duckdb.connect(db, read_only=True) as con:
        return [con.execute(text).fetchall() for text in texts]


def numbers(db):
    return [rows(db, text) for text in NUMBERS]


@pytest.fixture
def released(tmp_path):
    """A database with an import, its package, and the waiting folder of a second study."""
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path / "effort.duckdb", plainly(tmp_path / "effort.duckdb", *NUMBERS)


def test_a_released_file_opens_whole_and_can_be_reported_and_rerun(tmp_path):
    db = tmp_path / "old.duckdb"
    db.write_bytes(gzip.decompress(Path(__file__).with_name("format_1.duckdb.gz").read_bytes()))
    assert plainly(db, RANKING) == [AS_RELEASED]
    query("select 1", db, write=True)  # any write upgrades it
    assert rows(db, RANKING) == AS_RELEASED
    assert rows(db, "select count(*), count(distinct repeat) from estimates") == [(4 * 48, 2)]
    assert rows(db, "from notes") == [("mine",)]
    assert "blend" in reports.table("ensemble_members", db)
    changes = runner.rerun(db, method="abe0", jobs=1)
    assert changes.method.tolist() == ["abe0", "blend"]
    assert changes.largest_relative_move.max() < 1e-12
    assert rows(db, RANKING) == AS_RELEASED


def test_reading_commands_show_a_released_file_and_leave_it_as_it_is(released):
    db, expected = released
    db.chmod(0o444)
    before = db.read_bytes()
    assert numbers(db) == expected
    assert "expert" in reports.table("leaderboard", db)
    assert "blend" in reports.report(db.with_name("report"), db).read_text("utf-8")
    assert runner.status(db).done.tolist() == [5]
    runner.import_package(runner.export(db.with_name("again"), db), db.with_name("copy.duckdb"))
    assert numbers(db.with_name("copy.duckdb")) == expected
    assert "read-only" in effortdb(db.parent, "sql", "delete from runs").stderr
    assert db.read_bytes() == before


def test_a_released_package_imports_whole(released):
    db, expected = released
    new = db.with_name("new.duckdb")
    assert runner.import_package(db.with_name("package"), new) == ("study", 5, 160)
    assert numbers(new) == expected
    assert run(db.with_name("study.toml"), new).computed == 0


def test_run_finds_the_cells_of_a_released_file_and_of_its_waiting_folder(released):
    db, expected = released
    runner.commit_waiting(db, wait=0)
    assert plainly(db, "select version from effortdb_format") == [[(FORMAT_VERSION,)]]
    assert rows(db, "select distinct direction from experiments") == [("measure",)]
    assert numbers(db) == expected
    assert [run(db.with_name(f"{name}.toml")).computed for name in ("study", "later")] == [0, 0]
    assert numbers(db)[:2] == expected[:2]
