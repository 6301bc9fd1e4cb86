"""Kills, Ctrl-C, dying workers and full disks, with real processes."""

import os
import random
import shutil
import signal
import time

import psutil
import pytest
from studies import (
    effortdb,
    fits,
    full_disk,
    is_alive,
    predictions,
    rows,
    run,
    start,
    until,
    write_study,
)

from support import posix_only

KILLS = int(os.environ.get("EFFORTDB_KILLS", "3"))
FACTORS = [1 + step / 100 for step in range(12)]
BODY = f"""
[[grids]]
learners = [
  {{ use = "mine:Mean", label = "slow", factor = {FACTORS}, pause = 0.03 }}, "nnet", "abe0",
]
[[ensembles]]
name = "blend"
members = ["nnet", "abe0"]
combiner = "irwm"
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The predictions of a run that nothing disturbed, and how long that command takes."""
    folder = tmp_path_factory.mktemp("unbroken")
    write_study(folder, BODY)
    began = time.monotonic()
    assert effortdb(folder, "run", "study.toml").returncode == 0
    return predictions(folder / "effort.duckdb"), time.monotonic() - began


def assert_resumes(folder, expected):
    """The file is sound, and the same command finishes it without repeating what was done."""
    db, done = folder / "effort.duckdb", {}
    if db.exists():
        done = predictions(db)
        assert done.items() <= expected.items()
        statuses = rows(db, "select method, status from cell_status where status <> 'pending'")
        assert sorted(statuses) == sorted((method, "done") for _, method in done)
    first = [factor for factor, _ in fits(folder)]
    (folder / "fits").unlink(missing_ok=True)
    assert run(folder / "study.toml", jobs=2).failures == []
    assert predictions(db) == expected
    assert rows(db, "select count(*) from predictions") == [(12 * len(expected),)]
    assert rows(db, "select distinct wins + ties + losses from leaderboard") == [(14 * 7,)]
    repeated = set(first) & {factor for factor, _ in fits(folder)}
    assert not any(("ours", f"slow(factor={factor})") in done for factor in repeated)
    return repeated


def under_way(folder, **options):
    write_study(folder, BODY)
    process = start(folder, "run", "study.toml", "--jobs", "2", **options)
    until(lambda: len(fits(folder)) > 50)
    return process, psutil.Process(process.pid).children(recursive=True)


@pytest.mark.parametrize("turn", range(KILLS))
def test_a_kill_at_any_moment_resumes_to_the_same_bits(tmp_path, unbroken, turn):
    expected, seconds = unbroken
    write_study(tmp_path, BODY)
    process = start(tmp_path, "run", "study.toml", "--jobs", "2")
    time.sleep(seconds * (turn + random.Random(turn).random()) / KILLS)
    workers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate()
    until(lambda: not any(map(is_alive, workers)), 10)
    assert_resumes(tmp_path, expected)


def test_a_kill_loses_only_the_cells_in_flight(tmp_path, unbroken):
    process, workers = under_way(tmp_path)
    until(lambda: len(fits(tmp_path)) > 100)
    process.kill()
    process.communicate()
    until(lambda: not any(map(is_alive, workers)), 10)
    assert len(assert_resumes(tmp_path, unbroken[0])) <= 4 * 2


@posix_only
def test_ctrl_c_stops_the_workers_and_keeps_finished_cells(tmp_path, unbroken):
    process, workers = under_way(tmp_path)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    assert process.returncode == 130
    assert "Interrupted" in errors
    assert "Traceback" not in errors
    assert workers
    assert not any(map(is_alive, workers))
    assert_resumes(tmp_path, unbroken[0])


def test_a_killed_worker_costs_no_cell(tmp_path, unbroken):
    process, workers = under_way(tmp_path)
    workers[0].kill()
    process.communicate()
    assert process.returncode == 0
    assert predictions(tmp_path / "effort.duckdb") == unbroken[0]


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    return run(write_study(tmp_path_factory.mktemp("begun"), '[[methods]]\nlearner = "abe0"')).db


@pytest.mark.parametrize("limit", [2_000, 20_000, "the file's size"])
def test_a_full_disk_is_named_and_leaves_a_sound_file(tmp_path, unbroken, begun, limit):
    shutil.copy(begun, tmp_path)
    write_study(tmp_path, BODY)
    size = limit if isinstance(limit, int) else begun.stat().st_size

    done = effortdb(tmp_path, "run", "study.toml", preexec_fn=full_disk(size))
    assert "Traceback" not in done.stderr
    if isinstance(limit, int):  # at the larger limit, the log beside the file may hold it all
        assert done.returncode == 1
        assert "File too large" in done.stderr
    assert_resumes(tmp_path, unbroken[0])


@posix_only
def test_ctrl_c_inside_a_query_is_an_interruption_and_no_error(tmp_path, begun):
    endless = "select sum(hash(range)) from range(10000000000000)"
    process = start(tmp_path, "sql", endless, "--db", str(begun))
    until(lambda: psutil.Process(process.pid).cpu_times().user > 2)
    process.send_signal(signal.SIGINT)
    try:
        _, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, errors.split(".")[0]) == (130, "Interrupted")
