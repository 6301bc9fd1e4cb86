"""A real Dask scheduler and two worker processes on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from distributed import Client
from studies import effortdb, fits, predictions, rows, run, start, until, write_study

from effortdb.runner import StudyError

FACTORS = [1 + step / 100 for step in range(10)]
BODY = f"""
[[grids]]
learners = [{{ use = "mine:Mean", factor = {FACTORS}, pause = 0.03 }}, "nnet", "kstar"]
[[methods]]
name = "tuned"
learner = "svr"
tune = {{ c = [1, 10] }}
[[methods]]
name = "crash"
learner = {{ use = "mine:Mean", trouble = "crash" }}
[[ensembles]]
name = "blend"
members = ["nnet", "tuned"]
combiner = "irwm"
"""


@contextmanager
def cluster(folder, count, **variables):
    folder.mkdir()
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    file = folder / "scheduler.json"
    processes = [
        subprocess.Popen(
            [*dask, "scheduler", *local, "--port", "0", "--scheduler-file", file], **quiet
        )
    ]
    try:
        address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        worker = [*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]
        processes += [
            subprocess.Popen(worker, env=os.environ | variables, **quiet) for _ in range(count)
        ]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_bits_although_a_worker_is_killed(tmp_path):
    study = write_study(tmp_path, BODY)
    expected = predictions(run(study, tmp_path / "local.duckdb", jobs=2).db)
    (tmp_path / "fits").unlink()
    with cluster(tmp_path / "elsewhere", 2) as (address, (_, *workers)):
        process = start(tmp_path, "run", "study.toml", "--scheduler", address)
        until(lambda: len({pid for _, pid in fits(tmp_path)}) == 2)
        (tmp_path / "mine.py").unlink()  # the workers must have been sent it
        children = {
            str(child.pid) for one in workers for child in psutil.Process(one.pid).children()
        }
        assert {pid for _, pid in fits(tmp_path)} <= children
        workers[0].kill()
        _, errors = process.communicate()
        assert workers[1].poll() is None
        until(lambda: not psutil.Process(workers[1].pid).children(), 10)
    db = tmp_path / "effort.duckdb"
    assert predictions(db) == expected, errors
    assert rows(db, "select method from cell_status where status <> 'done'") == [("crash",)]
    assert not list((tmp_path / "elsewhere").glob("*.duckdb*"))


def test_a_killed_client_leaves_no_process_and_a_killed_scheduler_is_named(tmp_path):
    write_study(tmp_path, '[[methods]]\nlearner = { use = "mine:Mean", pause = 600 }')
    with cluster(tmp_path / "elsewhere", 1) as (address, (scheduler, worker)):
        client = start(tmp_path, "run", "study.toml", "--scheduler", address)
        until(lambda: fits(tmp_path))
        client.kill()
        client.communicate()
        until(lambda: not psutil.Process(worker.pid).children(), 30)

        client = start(tmp_path, "run", "study.toml", "--scheduler", address)
        until(lambda: len(fits(tmp_path)) == 2)
        scheduler.kill()
        _, errors = client.communicate(timeout=120)
    assert client.returncode == 1
    assert errors.endswith("The Dask scheduler is gone. The same command resumes the run.\n")
    assert "Traceback" not in errors


def test_a_worker_with_other_versions_is_refused(tmp_path):
    other = tmp_path / "packages" / "numba-0.1.dist-info"
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: numba\nVersion: 0.1\n")
    write_study(tmp_path, '[[methods]]\nlearner = "zeror"')
    with cluster(tmp_path / "elsewhere", 1, PYTHONPATH=str(other.parent)) as (address, _):
        done = effortdb(tmp_path, "run", "study.toml", "--scheduler", address)
    assert done.returncode == 2
    assert "numba 0.1 there" in done.stderr
    assert not list(tmp_path.glob("effort*"))


def test_an_absent_scheduler_is_named(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(StudyError, match="No Dask scheduler answers"):
            run(write_study(tmp_path, '[[methods]]\nlearner = "zeror"'), scheduler=address)
