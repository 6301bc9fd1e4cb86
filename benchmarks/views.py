"""The views and statistics, beside the SciPy and pandas code that a user would write."""

import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from effortdb import schema
from effortdb.schema import catalog, sources
from effortdb.schema.stored import steps
from effortdb.schema.udfs import grouping, guessing, normality, pairwise

from .harness import Case, Cost, call, command

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
from filled import filled, made_up

COMBA = (24, 499, 63, 28, 24, 11, 81, 46, 25, 10, 38, 15, 62, 48, 93, 12, 37, 39, 24, 18)
SHAPES = {"COMBA's shape": (COMBA, 81), "10M predictions": ((10_000,) * 20, 50)}
SAMPLED_PAIRS = 40
FOLDER = tempfile.TemporaryDirectory()


@cache
def database(shape: str) -> Path:
    sizes, methods = SHAPES[shape]
    data = {f"d{seed}": made_up(size, methods, seed) for seed, size in enumerate(sizes)}
    return filled(Path(FOLDER.name) / f"{methods}.duckdb", data, refresh=sizes is COMBA)


def errors(projects: int, methods: int) -> np.ndarray:
    actual, predicted = made_up(projects, methods)
    return np.abs(actual - list(predicted.values()))


def fresh(code: str, shape: str = "COMBA's shape") -> Cost:
    start = "import sys; from effortdb import schema; db = sys.argv[1]"
    return command([sys.executable, "-c", f"{start}\n{code}", database(shape)])


def refresh(dataset: str | None) -> Cost:
    return fresh(
        "with schema.connect(db, write=True, udfs=True) as con:\n"
        f"    schema.invalidate(con, 'e', {dataset!r}); schema.refresh(con)"
    )


def win_tie_loss() -> Cost:
    """From the stored predictions to the stored counts, without the other statistics."""
    choices = {
        "experiment": ["e"],
        "datasets": [[f"d{seed}" for seed in range(len(COMBA))]],
        "contestants": [[f"m{number}" for number in range(1, 82)]],
        "vector": ["ae", "mre", "mer", "bre", "ibre"],
    }
    with schema.connect(database("COMBA's shape"), write=True, udfs=True) as con:

        def work() -> None:
            con.execute("begin; delete from stored_pairs; delete from stored_tallies")
            for step in steps.steps("dataset"):
                if step.endswith(("errors", "vectors", "pairs", "standings", "tallies")):
                    steps.run(con, step, {}, **choices)
            con.rollback()

        return call(work)


def wilcoxon_loop(sizes: tuple[int, ...], methods: int, vectors: int) -> Cost:
    pairs = [
        pair for size in sizes for pair in list(combinations(errors(size, 10), 2))[:SAMPLED_PAIRS]
    ]
    cost = call(lambda: [stats.wilcoxon(x, y) for x, y in pairs])
    return cost.scaled(len(pairs), len(sizes) * vectors * methods * (methods - 1) // 2, "pairs")


def read(view: str) -> Cost:
    with schema.connect(database("COMBA's shape")) as con:
        return call(lambda: con.execute(f"select count(columns(*)) from {view}").fetchall())


def pandas_measures() -> Cost:
    frame = schema.sql("from estimates", database("COMBA's shape"))

    def one(cell: pd.DataFrame) -> pd.Series:
        a, p = cell["actual"], cell["predicted"]
        ae, r = (a - p).abs(), np.log(a / p)
        vectors = [ae, ae / a, ae / p, ae / np.minimum(a, p), ae / np.maximum(a, p)]
        lsd = np.sqrt(((r + r.var() / 2) ** 2).sum() / (len(r) - 1))
        summaries = [summary for v in vectors for summary in (v.mean(), v.median())]
        return pd.Series([*summaries, (ae / a <= 0.25).mean(), lsd])

    return call(lambda: frame.groupby(["dataset", "method"])[["actual", "predicted"]].apply(one))


def candidates(problems: int, projects: int, count: int) -> tuple[np.ndarray, ...]:
    actual, predicted = made_up(problems * projects, count)
    return actual, np.array(list(predicted.values())), np.arange(problems + 1) * projects


def shortlist() -> Cost:
    work = partial(schema.shortlist, *candidates(80, 498, 12), [0, 1, 2, 3] * 3, "abcdefghijkl")
    return call(partial(work, alpha=0.05, design="oneway", seed=1)).scaled(80, 499)


def refreshed(projects: int, methods: int, datasets: int = 1, repeats: int = 1) -> Cost:
    """All statistics of a 10-fold study with a control, in a fresh process."""
    random, data, splits = np.random.default_rng(0), {}, {}
    for seed in range(datasets):
        actual, predicted = made_up(projects, methods, seed)
        data[f"d{seed}"] = actual, {m: np.tile(p, (repeats, 1)) for m, p in predicted.items()}
        folds = (random.permutation(projects) % 10 + 1 for _ in range(repeats))
        splits[f"d{seed}"] = [(fold, np.arange(projects), 0, projects) for fold in folds]
    with tempfile.TemporaryDirectory() as folder:
        db = filled(Path(folder, "a.duckdb"), data, refresh=False, splits=splits, control="m1")
        code = "import sys; from effortdb import schema; schema.refresh_apart(sys.argv[1])"
        return command([sys.executable, "-c", code, db])


def statistics(projects: int, methods: int) -> Iterator[Case]:
    rows, size = errors(projects, methods), f"{methods} methods x {projects} projects"
    peer = {"SciPy": partial(wilcoxon_loop, (projects,), methods, 1)}
    yield Case(f"signed-rank tests, {size}", lambda: call(lambda: pairwise.signed_rank(rows)), peer)
    peer = {"SciPy": lambda: call(lambda: stats.boxcox_normmax(rows.ravel(), method="mle"))}
    yield Case(f"Box-Cox, {size}", lambda: call(lambda: normality.fit_box_cox(rows)), peer)
    peer = {"SciPy": lambda: call(lambda: stats.friedmanchisquare(*rows))}
    yield Case(f"Friedman, {size}", lambda: call(lambda: grouping.friedman(rows)), peer)
    split = guessing.Split.leave_one_out(projects)
    for name, work in {
        "Scott-Knott": partial(grouping.scott_knott, rows, 0.05, "blocked"),
        "Cliff's delta and ESD": partial(grouping.cliff_groups, rows),
        "guessing": partial(guessing.guess, rows[0], split, False, 1, 1),
    }.items():
        yield Case(f"{name}, {size}", partial(call, work))


def cases() -> Iterator[Case]:
    yield Case("refresh all statistics, COMBA's shape", partial(refresh, None))
    yield Case("refresh after one small dataset changed", partial(refresh, "d0"))
    yield Case(
        "win/tie/loss, COMBA's shape", win_tie_loss, {"SciPy": partial(wilcoxon_loop, COMBA, 81, 5)}
    )
    for name, shape in {
        "7 methods x 9 datasets x 60 projects": (60, 7, 9),
        "7 methods x 5,000 projects": (5_000, 7),
        "3 methods x 10,000 projects x 20 repeats": (10_000, 3, 1, 20),
        "3 methods x 100,000 projects": (100_000, 3),
        "2,000 methods x 93 projects": (93, 2_000),
    }.items():
        yield Case(f"refresh with a control, {name}", partial(refreshed, *shape))
    floor = {"import duckdb": lambda: command([sys.executable, "-c", "import duckdb"])}
    for view in ("measures", "leaderboard"):
        yield Case(
            f"{view} in a fresh process", partial(fresh, f"schema.query('from {view}', db)"), floor
        )
    yield Case(
        "measures, 10M predictions",
        partial(fresh, "schema.query('from measures', db)", "10M predictions"),
        slow=True,
    )
    for view in sources.names_in("views"):
        if not catalog.is_macro(view):
            peers = {"pandas": pandas_measures} if view == "measures" else {}
            yield Case(f"view {view}, COMBA's shape", partial(read, view), peers)
    for projects, methods in ((15, 500), (500, 81), (10_000, 10)):
        yield from statistics(projects, methods)
    yield Case(
        "MAE inside folds, 6M values",
        lambda: call(partial(schema.losses, *candidates(120, 498, 100))),
    )
    yield Case("shortlists for China's folds", shortlist)
