"""Readers, holders and rival runs on one file."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from studies import effortdb, fits, predictions, rows, run, start, until, write_study

from effortdb import runner
from effortdb.schema import DatabaseError, query

SMALL = '[[grids]]\nlearners = ["1nn", "zeror"]\n'


def slow(count, pause=0.02):
    factors = [1 + step / 100 for step in range(count)]
    return (
        SMALL
        + f'[[grids]]\nlearners = [{{ use = "mine:Mean", factor = {factors}, pause = {pause} }}]'
    )


@contextmanager
def held(db, read_only):
    """Another program, such as a notebook, with the file open."""
    code = f"""
import duckdb, time
while True:
    try:
        con = duckdb.connect({str(db)!r}, read_only={read_only})
        break
    except duckdb.IOException:
        time.sleep(0.02)
print(flush=True)
input()
"""
    holder = subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    holder.stdout.readline()
    try:
        yield "is held by" if sys.platform == "win32" else f"PID {holder.pid}"  # Wine names none
    finally:
        holder.communicate(b"\n")


def test_readers_work_during_a_run(tmp_path):
    write_study(tmp_path, SMALL + '[[methods]]\nlearner = { use = "mine:Mean", trouble = "hang" }')
    process = start(tmp_path, "run", "study.toml", "--jobs", "1")
    try:
        count = ("sql", "select count(sa) from measures", "--format", "csv")
        until(lambda: effortdb(tmp_path, *count).stdout.split()[-1:] == ["2"])
        assert (
            effortdb(tmp_path, "status", "--format", "csv")
            .stdout.splitlines()[1]
            .startswith("study,1,3,3,2,0,1")
        )
        assert effortdb(tmp_path, "report").returncode == 0
        assert "pending" in (tmp_path / "report" / "index.html").read_text()
        assert process.poll() is None
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("read_only", [True, False])
def test_results_wait_on_disk_for_a_holder_and_land_with_the_next_write(tmp_path, read_only):
    db = run(write_study(tmp_path, SMALL)).db
    study = write_study(tmp_path, slow(3))
    with held(db, read_only) as notice:
        done = effortdb(tmp_path, "run", study, "--wait", "0.5")
    assert done.returncode == 1
    assert notice in done.stderr
    assert "waiting in effort.duckdb.waiting" in done.stderr
    assert "Some results are waiting" in effortdb(tmp_path, "sql", "from leaderboard").stderr
    count = len(fits(tmp_path))
    if read_only:
        assert run(study).computed == 0
    else:
        assert (
            effortdb(tmp_path, "sql", "--write", "create table notes (text varchar)").returncode
            == 0
        )
    assert len(fits(tmp_path)) == count == 36
    assert rows(db, "select count(*) from leaderboard") == [(5,)]
    assert not (tmp_path / "effort.duckdb.waiting").exists()


def test_a_run_outlasts_a_holder_that_comes_and_goes(tmp_path):
    db = run(write_study(tmp_path, SMALL)).db
    write_study(tmp_path, slow(10))
    process = start(tmp_path, "run", "study.toml")
    until(lambda: fits(tmp_path))
    with held(db, False) as notice:
        assert any(notice in line for line in process.stderr)
        until(lambda: len(fits(tmp_path)) == 120)
    process.communicate()
    assert process.returncode == 0
    assert (len(fits(tmp_path)), len(predictions(db))) == (120, 12)


@pytest.mark.parametrize("second", ["study", "other"])
def test_two_runs_store_each_prediction_once(tmp_path, second):
    write_study(tmp_path, slow(6))
    write_study(tmp_path, slow(8), name="other")
    processes = [
        start(tmp_path, "run", f"{name}.toml", "--jobs", "1") for name in ("study", second)
    ]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], errors
    db, cells = tmp_path / "effort.duckdb", 8 if second == "study" else 10
    assert rows(db, "select count(*) from predictions") == [(12 * cells,)]
    assert rows(db, "select distinct n from measures") == [(12,)]
    assert rows(db, "select count(*) from leaderboard where experiment = ?", second) == [(cells,)]


def test_an_idle_prompt_holds_no_lock(tmp_path):
    db = run(write_study(tmp_path, SMALL)).db
    prompt = start(tmp_path, "sql", "--format", "csv", stdin=subprocess.PIPE)

    def ask():
        prompt.stdin.write("select count(*) as n\nfrom leaderboard;\n")
        prompt.stdin.flush()
        return prompt.stdout.readline() + prompt.stdout.readline()

    assert ask() == "n\n2\n"
    run(write_study(tmp_path, SMALL.replace('"1nn"', '"1nn", "abe0"')), wait=0)
    assert ask() == "n\n3\n"
    prompt.communicate()
    assert prompt.returncode == 0
    assert db.exists()


def test_users_own_tables_and_views_survive_runs_reruns_and_drops(tmp_path):
    db = run(write_study(tmp_path, SMALL)).db
    own = "create table notes as select 7 as n; create view mine as select count(*) from measures"
    query(own, db, write=True)
    run(
        write_study(
            tmp_path, SMALL + '[[measures]]\nname = "top"\nsql = "max(ae)"\nbetter = "lower"'
        )
    )
    runner.rerun(db, jobs=1)
    assert rows(db, "from notes, mine") == [(7, 2)]
    runner.drop("study", db)
    assert rows(db, "from notes, mine") == [(7, 0)]


def test_a_run_refuses_a_file_that_is_not_ours(tmp_path):
    db = tmp_path / "effort.duckdb"
    db.write_text("my thesis")
    with pytest.raises(DatabaseError, match="not an effortdb database"):
        run(write_study(tmp_path, SMALL))
    assert [path.name for path in tmp_path.glob("effort*")] == ["effort.duckdb"]
    assert db.read_text() == "my thesis"


def test_a_rerun_of_edited_code_lands_after_a_holder_lets_go(tmp_path):
    db = run(write_study(tmp_path, '[[methods]]\nlearner = "mine:Largest"')).db
    source = tmp_path / "mine.py"
    source.write_text(source.read_text().replace("max(y)", "5.0"))
    with held(db, True), pytest.raises(runner.RunError, match="results are waiting"):
        runner.rerun(db, jobs=1, wait=0)
    runner.drop(db=db, unused=True)
    assert predictions(db) == {("ours", "Largest"): [5.0] * 12}


def test_a_shared_member_that_moves_leaves_no_ensemble_stale(tmp_path, capsys, monkeypatch):
    members = '[[grids]]\nlearners = ["1nn", "mine:Mean"]\n'
    other = write_study(
        tmp_path, members + '[[ensembles]]\nname = "e"\nmembers = ["1nn", "Mean"]', "other"
    )
    db = run(other).db
    run(write_study(tmp_path, members))
    monkeypatch.setenv("TROUBLE", "shift")
    runner.rerun(db, experiment="study", method="Mean", jobs=1)
    assert '1 cell of "other" rested on what moved' in capsys.readouterr().err
    assert ("ours", "e") not in predictions(db)
    assert run(other).computed == 1
    monkeypatch.delenv("TROUBLE")
    assert runner.rerun(db, method="Mean", jobs=1).outcome.tolist() == ["moved"] * 3
