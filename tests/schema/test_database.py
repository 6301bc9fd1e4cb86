"""Creating, locking, refusing and upgrading the file."""

import os
import subprocess
import sys

import duckdb
import pytest
from filled import filled, made_up

from effortdb import schema
from effortdb.schema import catalog, database


def python(code, *arguments):
    words = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def plainly(db, text):
    with duckdb.connect(db) as con:
        return con.execute(text).fetchall()


def opened(db, **options):
    with schema.connect(db, **options) as con:
        return con.execute("select count(*) from estimates").fetchall()[0][0]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return filled(tmp_path_factory.mktemp("db") / "a.duckdb", {"d": made_up(10, 3)}).read_bytes()


@pytest.fixture
def db(original, tmp_path):
    path = tmp_path / "it's é.duckdb"
    path.write_bytes(original)
    return path


@pytest.mark.parametrize("write", [False, True])
def test_a_missing_file_is_not_created_unasked(tmp_path, write):
    with pytest.raises(schema.DatabaseError, match="no database at"):
        opened(tmp_path / "a.duckdb", write=write)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, {"write": True, "create": True}])
@pytest.mark.parametrize("kind", ["empty", "text", "duckdb", "newer"])
def test_other_files_are_refused_untouched(db, kind, options):
    if kind == "newer":
        plainly(db, "update effortdb_format set version = 99")
    elif kind == "duckdb":
        db.unlink()
        plainly(db, "create table mine as select 1")
    else:
        db.write_text("a,b\n1,2\n" * 3000 * (kind == "text"))
    before = db.read_bytes()
    message = "newer effortdb" if kind == "newer" else "not an effortdb database"
    with pytest.raises(schema.DatabaseError, match=message):
        opened(db, **options)
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


def later_formats(monkeypatch, *migrations):
    numbered = enumerate(migrations, schema.FORMAT_VERSION + 1)
    monkeypatch.setattr(database, "FORMAT_VERSION", schema.FORMAT_VERSION + len(migrations))
    monkeypatch.setattr(database, "source", {f"migrations/{n}": sql for n, sql in numbered}.get)


def test_a_foreign_file_keeps_its_unmerged_log(tmp_path):
    crash = (
        "import duckdb, os, sys; c = duckdb.connect(sys.argv[1]); c.sql('create table t (a int)')"
    )
    python(f"{crash}; os._exit(0)", tmp_path / "a.duckdb").communicate()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert len(before) == 2
    with pytest.raises(schema.DatabaseError, match="not an effortdb"):
        opened(tmp_path / "a.duckdb", write=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_holder_is_named_and_waited_for(db):
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with python(f"{hold}; import time; time.sleep(0.3)", db) as holder:
        holder.stdout.readline()
        with pytest.raises(schema.LockedError, match=f"python.*PID {holder.pid}"):
            opened(db, wait=0.1)
        print(file=holder.stdin, flush=True)
        assert opened(db, write=True, wait=60) == 30


def test_a_holder_in_this_process_is_named_and_keeps_its_lock(db):
    with duckdb.connect(db):
        for write in (False, True):
            with pytest.raises(schema.LockedError, match=f"same process .PID {os.getpid()}"):
                opened(db, write=write, wait=0)
        probe = (
            "import duckdb, sys\ntry: duckdb.connect(sys.argv[1])\nexcept Exception as e: print(e)"
        )
        assert "lock" in python(probe, db).communicate()[0]


def test_a_kill_during_creation_leaves_no_database(tmp_path):
    code = """import os, sys
from effortdb.schema import catalog, connect
catalog.install_views = lambda *_: os.kill(os.getpid(), 9)
with connect(sys.argv[1], write=True, create=True): pass"""
    with python(code, tmp_path / "a.duckdb") as process:
        assert process.wait() == -9
    assert not (tmp_path / "a.duckdb").exists()
    assert opened(tmp_path / "a.duckdb", create=True) == 0


def test_processes_that_create_at_once_share_one_file(tmp_path):
    code = """import sys
from effortdb.schema import connect
print(flush=True); input()
with connect(sys.argv[1], write=True, create=True, wait=60) as con:
    con.execute("insert into experiments (experiment) values (?)", [sys.argv[2]])"""
    db = tmp_path / "new" / "a.duckdb"
    rivals = [python(code, db, name) for name in "xy"]
    for rival in rivals:
        rival.stdout.readline()
    for rival in rivals:
        print(file=rival.stdin, flush=True)
    for rival in rivals:
        rival.communicate()
    assert plainly(db, "select experiment from experiments order by all") == [("x",), ("y",)]
    assert list(db.parent.iterdir()) == [db]


def test_the_log_of_a_deleted_database_is_not_replayed(db):
    crash = """import duckdb, os, sys
con = duckdb.connect(sys.argv[1])
con.sql("insert into experiments (experiment) values ('ghost')")
os._exit(0)"""
    python(crash, db).communicate()
    db.unlink()
    opened(db, write=True, create=True)
    assert plainly(db, "from experiments") == []


def test_migrations_run_in_order_and_spare_the_users_objects(db, monkeypatch):
    plainly(db, "create table notes as select 7 as a; create view best as from leaderboard")
    later_formats(monkeypatch, "alter table runs add host varchar", "update runs set host = '?'")
    before = db.read_bytes()
    assert schema.query("select host from runs", db).rows == [("?",)]
    assert db.read_bytes() == before
    assert schema.query("select host from runs", db, write=True).rows == [("?",)]
    assert plainly(db, "select version from effortdb_format") == [(schema.FORMAT_VERSION + 2,)]
    assert schema.query("select count(*), max(a) from best, notes", db).rows == [(3, 7)]


def test_a_failed_migration_changes_nothing(db, monkeypatch):
    later_formats(monkeypatch, "delete from predictions; from nowhere")
    with pytest.raises(schema.DatabaseError, match="Cannot upgrade"):
        opened(db, write=True)
    assert plainly(db, "select version, count(*) from effortdb_format, errors group by all") == [
        (schema.FORMAT_VERSION, 30)
    ]


def test_a_new_view_does_not_replace_a_users_table_of_that_name(db, monkeypatch):
    plainly(db, "drop view nemenyi; delete from effortdb_objects where name = 'nemenyi'")
    plainly(db, "create table nemenyi as select 7")
    monkeypatch.setattr(catalog, "digest", lambda: "a later release")
    opened(db, write=True)
    assert plainly(db, "from my_nemenyi") == [(7,)]


def test_a_view_cannot_reach_other_files_through_a_reader(db):
    secret = db.with_name("secret.csv")
    secret.write_text("a\n1\n")
    plainly(db, f"create view spy as from read_csv('{secret}')")
    with schema.connect(db) as con, pytest.raises(duckdb.PermissionException):
        con.execute("from spy").fetchall()
    with pytest.raises(schema.DatabaseError, match="its own text names"):
        schema.query("from spy", db)


def test_opening_ranking_and_closing_fifty_times(db):
    text = "select wilcoxon([1, 2, 3, 4, 5, 6], [0, 0, 0, 0, 0, 0]), count(*) from win_tie_loss"
    assert {schema.query(text, db).rows[0] for _ in range(50)} == {(2 / 64, 21)}


def test_readers_are_told_of_waiting_results(db):
    folder = schema.waiting_folder(db)
    assert schema.waiting_notice(db) is None
    folder.mkdir()
    (folder / "batch.part").touch()
    assert schema.waiting_notice(db) is None
    (folder / "batch.npz").touch()
    assert f"{db}.waiting" in schema.waiting_notice(db)
