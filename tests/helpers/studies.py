"""Small made-up studies, and the command line, for tests of the runner."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from effortdb import runner
from effortdb.runner.compute.engine import predict, whole
from effortdb.runner.compute.pipeline import Predictor
from effortdb.runner.plan.build import plan
from effortdb.runner.study.load import read_study
from effortdb.schema import query

COMMAND = [sys.executable, "-P", "-m", "effortdb.cli"]

# Learners that log each fit to the file "fits", and misbehave on request.
LEARNERS = """
import os, signal, time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator

HERE = Path(__file__).parent


def centre(y):
    return float(np.mean(y))


class Mean(BaseEstimator):
    def __init__(self, factor=1.0, pause=0.0, trouble=None):
        self.factor, self.pause, self.trouble = factor, pause, trouble

    def fit(self, x, y):
        with open(HERE / "fits", "a") as log:
            log.write(f"{self.factor} {os.getpid()}\\n")
        time.sleep(self.pause)
        self.value_ = self.factor * centre(y)
        return self

    def predict(self, x):
        trouble = self.trouble or os.environ.get("TROUBLE")  # which no fingerprint covers
        if trouble == "shift":
            return np.full(len(x), self.value_ + 10)
        if trouble and x[0, 0] == 103:
            if trouble == "raise":
                raise ValueError("no such luck")
            if trouble == "exit":
                raise SystemExit(3)
            if trouble == "crash":
                os.kill(os.getpid(), signal.SIGSEGV)
            if trouble == "hang":
                time.sleep(600)
            return {"nan": [np.nan], "inf": [np.inf], "shape": [1, 2], "text": ["many"]}[trouble]
        return np.full(len(x), self.value_)


class Largest(BaseEstimator):
    def fit(self, x, y):
        self.value_ = max(y)
        return self

    def predict(self, x):
        return np.full(len(x), self.value_)
"""


def history(rows=12, seed=0):
    """Projects whose first column is 103 in exactly one row."""
    random = np.random.default_rng(seed)
    size = random.permutation(np.arange(rows) * 37 + 29).astype(float)
    team = random.integers(2, 9, rows)
    noise = np.round(random.uniform(1, 50, rows), 1)
    effort = np.round(size * (2 + 0.3 * team) * random.lognormal(0, 0.35, rows), 1)
    return pd.DataFrame({"Size": size, "Team": team, "Noise": noise, "Effort": effort})


def write_study(folder, body, name="study", rows=12, options=""):
    folder = Path(folder)
    if not (folder / "projects.csv").exists():
        history(rows).to_csv(folder / "projects.csv", index=False)
    if not (folder / "mine.py").exists():
        (folder / "mine.py").write_text(LEARNERS)
    datasets = (
        f'datasets = [{{ name = "ours", path = "projects.csv", target = "Effort"{options} }}]'
    )
    path = folder / f"{name}.toml"
    path.write_text(f"{datasets}\n{body}")
    return path


def run(study, db=None, **options):
    db = db or Path(study).with_name("effort.duckdb")
    return runner.run(study, db, **{"jobs": 1, "progress": False, **options})


def rows(db, text, *params):
    return query(text, db, params=list(params)).rows


def predictions(db, experiment=None):
    text = """
        select dataset, method, list(predicted order by repeat, project) from estimates
        where experiment = coalesce(?, experiment) group by all
    """
    return {(dataset, method): values for dataset, method, values in rows(db, text, experiment)}


def stamps(db):
    return dict(rows(db, "select method, computed_at from cell_status"))


def recomputed(before, after):
    return {method for method, stamp in after.items() if before.get(method) != stamp}


def effortdb(folder, *words, **options):
    return subprocess.run(
        [*COMMAND, *map(str, words)], cwd=folder, capture_output=True, text=True, **options
    )


def start(folder, *words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *words], cwd=folder, text=True, **{**pipes, **options})


def full_disk(size):
    """For `preexec_fn`: no file can grow beyond this many bytes."""
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return fill


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def fits(folder):
    """The factor and process of every fit that `Mean` has begun."""
    log = Path(folder) / "fits"
    return [tuple(line.split()) for line in log.read_text().splitlines()] if log.exists() else []


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def computed(study):
    """Each cell of a study given as a mapping, and its prediction, with no database or worker."""
    planned = plan(read_study({"name": "study", **study}), None)
    found = {}
    for cell in planned.cells:
        members = [found[member.key][1] for member in cell.members]
        parts = predict(Predictor(cell.problem, planned.codes), [cell], members=members)
        found[cell.key] = cell, whole(cell, parts)
        assert parts[0].error is None, (cell.key, parts[0].error, parts[0].traceback)
    return found


def dated(rows=30, seed=0):
    """A history with dates, companies and a given split."""
    frame, random = history(rows, seed), np.random.default_rng(seed)
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.permutation(rows) * 20, "D")
    return frame.assign(
        Start=start,
        End=start + pd.to_timedelta(random.integers(5, 70, rows), "D"),
        Company=random.permutation(np.resize(list("AAABBCDE"), rows)),
        Part=random.permutation(np.resize(["train"] * 3 + ["validation", "test"], rows)),
        Fold=np.resize([1, 2, 10], rows),
    )


def table(frame, name="ours", **keys):
    """A dataset's entry in a study."""
    features = ["Size", "Team", "Noise"]
    return {"name": name, "frame": frame, "target": "Effort", "features": features, **keys}
