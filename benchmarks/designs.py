"""Each study design on a small and a large history, from the command line and from Python."""

import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from effortdb import runner

from .harness import Case, Cost, effortdb, history, scratch

TENFOLD = 'validation = "kfold"'
THREE = '[[grids]]\nlearners = ["abe0", "loglog", "tree"]'
KNN = '[[methods]]\nlearner = "knn"\ntune = { k = { low = 1, high = 40 } }'
DESIGNS = {
    "10-fold, for comparison": f"{TENFOLD}\n{THREE}",
    "holdout": f'validation = "holdout"\n{THREE}',
    "given": f'validation = {{ scheme = "given", column = "part" }}\n{THREE}',
    "groups": f'validation = {{ scheme = "groups", column = "company" }}\n{THREE}',
    "cross": f'validation = "cross"\n{THREE}',
    "chronological by steps": (
        f'validation = {{ scheme = "chronological", step = 25, window_days = 730 }}\n{THREE}'
    ),
    "30 seeds": f'validation = {{ scheme = "holdout", repeats = 30 }}\n{THREE}',
    "random search": f'{TENFOLD}\n{KNN}\nsearch = {{ trials = 30, measure = "mdmre" }}',
    "differential evolution": f'{TENFOLD}\n{KNN}\nsearch = {{ method = "de", trials = 30 }}',
    "target_transform": f'{TENFOLD}\n{THREE}\ntarget_transform = ["log", "boxcox"]',
    "stack": (
        f'{TENFOLD}\n{THREE}\n[[ensembles]]\nname = "stack"\ncombiner = "stack"\n'
        'members = ["abe0", "loglog", "tree"]'
    ),
    "intervals": f"{TENFOLD}\nintervals = [0.8]\n{THREE}",
    "control": f'{TENFOLD}\n{THREE}\n[statistics]\ncontrol = "loglog"\nmeasures = ["mae"]',
}


@cache
def dataset(rows: int, seed: int) -> str:
    """Writes a made-up history, and returns its entry in a study."""
    (x, y), random = history(rows, 10, seed), np.random.default_rng(seed)
    frame = pd.DataFrame(x).add_prefix("x").assign(effort=y)
    frame["company"] = random.choice(list("ABCDEFGH"), rows)
    frame["part"] = random.choice(["train", "validation", "test"], rows, p=[0.6, 0.2, 0.2])
    frame["start"] = pd.Timestamp("2015-01-01") + pd.to_timedelta(
        random.integers(0, 2500, rows), "D"
    )
    frame["end"] = frame["start"] + pd.to_timedelta(random.integers(5, 90, rows), "D")
    frame.to_csv(scratch("designs") / f"{rows}-{seed}.csv", index=False)
    return (
        f'{{ path = "{rows}-{seed}.csv", target = "effort", started = "start", finished = "end", '
        f"features = {[f'x{column}' for column in range(10)]} }}"
    )


def study(design: str, rows: int) -> Path:
    datasets = ", ".join(dataset(rows, seed) for seed in range(11, 13 if design == "cross" else 12))
    (scratch("designs") / "effort.duckdb").unlink(missing_ok=True)
    (path := scratch("designs") / "study.toml").write_text(
        f"datasets = [{datasets}]\n{DESIGNS[design]}"
    )
    return path


def by_command(design: str, rows: int) -> Cost:
    return effortdb("run", study(design, rows), cwd=scratch("designs"))


def by_python(design: str, rows: int) -> Cost:
    path, process = study(design, rows), psutil.Process()
    cpu, wall = sum(process.cpu_times()[:4]), time.perf_counter()
    runner.run(path, path.with_name("effort.duckdb"), progress=False).leaderboard()
    return Cost(sum(process.cpu_times()[:4]) - cpu, wall=time.perf_counter() - wall)


def cases() -> Iterator[Case]:
    for rows in (60, 5000):
        for design in DESIGNS:
            peers = {"from Python": partial(by_python, design, rows)}
            yield Case(f"{design}, {rows:,} rows", partial(by_command, design, rows), peers)
