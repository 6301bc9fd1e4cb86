"""The waiting folder, under the conditions that Windows sets."""

import os
from pathlib import Path

import psutil
import pytest

from effortdb.runner.compute.result import Result
from effortdb.runner.store import journal
from effortdb.schema import database


def put(db, name):
    journal.put(db, journal.Batch(results=[Result(fingerprint=name, error="none")]))


def test_results_of_one_tick_of_the_clock_stay_apart_and_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(journal.time, "time_ns", lambda: 15_600_000)
    names = [str(number) for number in range(12)]
    for name in names:
        put(tmp_path / "e.duckdb", name)
    batches = map(journal.read, journal.files(tmp_path / "e.duckdb"))
    assert [batch.results[0].fingerprint for batch in batches] == names


def test_a_truncated_file_is_closed_before_it_is_set_aside(tmp_path, monkeypatch):
    def replace(path, target):
        assert str(path) not in [file.path for file in psutil.Process().open_files()]
        os.replace(path, target)  # noqa: PTH105

    put(tmp_path / "e.duckdb", "a")
    [path] = journal.files(tmp_path / "e.duckdb")
    path.write_bytes(path.read_bytes()[:200])
    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", replace)
    assert journal.read(path) == journal.Batch()
    assert [one.suffix for one in path.parent.iterdir()] == [".damaged"]


@pytest.mark.parametrize(
    "cause",
    [
        "Sharing violation.",
        "The process cannot access the file because it is being used by another process.",
    ],
)
def test_a_lock_whose_holder_windows_does_not_name_is_waited_for(cause):
    assert database._holder(f'IO Error: Cannot open file "e.duckdb": {cause}') == "another program"
