"""A run keeps its results, and lets others read, however long the statistics take."""

import threading

import pytest
from studies import effortdb, predictions, run, until, write_study

from effortdb.runner.store import journal
from effortdb.schema.stored import steps

WAITS = """
import os, time
class Waits:
    def fit(self, x, y):
        while not os.access(os.environ["GO"], os.F_OK):
            time.sleep(0.05)
    def predict(self, x):
        return x[:, 0]
"""


def test_cells_reach_the_journal_and_status_answers_during_slow_statistics(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(WAITS)
    study = write_study(tmp_path, '[[methods]]\nlearner = "mine:Waits"')
    db, compute, seen = tmp_path / "effort.duckdb", steps.compute, []

    def slow(*arguments):
        if not seen:
            (tmp_path / "go").touch()
            until(lambda: any(journal.read(path).results for path in journal.files(db)))
            seen.append(effortdb(tmp_path, "status").returncode)
            seen.append(effortdb(tmp_path, "sql", "from leaderboard").stderr)
        compute(*arguments)

    monkeypatch.setenv("GO", str(tmp_path / "go"))
    monkeypatch.setattr(steps, "compute", slow)
    run(study)
    assert seen[0] == 0
    assert 'The leaderboard of "study" is not final: it has 1 unfinished dataset' in seen[1]
    assert len(predictions(db)) == 1


def test_ctrl_c_ends_the_statistics_and_keeps_the_finished_cells(tmp_path, monkeypatch):
    study = write_study(tmp_path, '[[methods]]\nlearner = "zeror"')
    db, begun = tmp_path / "effort.duckdb", threading.Event()

    def endless(con, *_):
        begun.set()
        con.execute("select sum(hash(range)) from range(10000000000000)").fetchall()

    def ctrl_c(_, cells_left, __):
        if not cells_left and begun.wait(120):
            raise KeyboardInterrupt

    monkeypatch.setattr(steps, "compute", endless)
    monkeypatch.setattr("effortdb.runner.parallel.progress.Progress.show", ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        run(study)
    assert list(predictions(db)) == [("ours", "zeror")]
