"""Every command as a user meets it: a fresh process, timed from start to exit."""

import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from pathlib import Path

import numpy as np

from effortdb import runner

from .harness import Case, Cost, command, effortdb, history, scratch

FOREST = "sklearn.ensemble:RandomForestRegressor"
BARE_LOOP = """
import importlib, sys, numpy as np
from sklearn.base import clone
module, name = sys.argv[1].split(":")
model = getattr(importlib.import_module(module), name)(random_state=1)
table = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1)
x, y = table[:, :-1], table[:, -1]
for row in range(len(y)):
    rest = np.arange(len(y)) != row
    clone(model).fit(x[rest], y[rest]).predict(x[[row]])
"""
ON_COMBA = [
    ["--help"],
    ["sql", "from leaderboard"],
    ["sql", "from measures"],
    ["sql", "from measures", "--format", "csv"],
    ["run", "comba"],
    ["rerun", "--dataset", "albrecht", "--method", "log+1nn"],
    ["status"],
    ["datasets"],
    ["methods"],
    ["table", "leaderboard"],
    ["report"],
    ["export", "package"],
]


def best(measure: Callable[[], Cost], times: int = 3) -> Cost:
    first = measure()
    others = [measure() for _ in range(times - 1 if first.cpu < 5 else 0)]
    return min(first, *others, first, key=lambda cost: cost.wall or 0)


@cache
def comba() -> Path:
    effortdb("run", "comba", cwd=scratch("comba"))
    return scratch("comba")


def on_comba(words: list[str]) -> Cost:
    return best(lambda: effortdb(*words, cwd=comba()))


def afresh(*words: str | Path, **environment: str) -> Cost:
    (scratch("afresh") / "effort.duckdb").unlink(missing_ok=True)
    return effortdb(*words, cwd=scratch("afresh"), **environment)


def first_demo() -> Cost:
    shutil.rmtree(cache := scratch("afresh") / "compiled", ignore_errors=True)
    return afresh("run", "demo", NUMBA_CACHE_DIR=str(cache))


def table_file(rows: int) -> Path:
    path, (x, y) = scratch("afresh") / f"{rows}.csv", history(rows, 10)
    header = ",".join([*(f"x{column}" for column in range(10)), "effort"])
    np.savetxt(path, np.column_stack([x, y]), "%.10g", ",", header=header, comments="")
    return path


def own_study(rows: int, learners: str, *options: str, validation: str = '"loo"') -> Cost:
    (scratch("afresh") / "own.toml").write_text(
        f"validation = {validation}\n"
        f'datasets = [{{ path = "{table_file(rows).name}", target = "effort" }}]\n'
        f"[[grids]]\nlearners = [{learners}]"
    )
    return afresh("run", "own.toml", *options)


def bare_loop(rows: int, use: str) -> Cost:
    return command([sys.executable, "-c", BARE_LOOP, use, table_file(rows)])


def sip() -> Cost:
    text = 'datasets = ["sip"]\nvalidation = "chronological"\n[[methods]]\nlearner = "recommended"'
    (scratch("afresh") / "sip.toml").write_text(text)
    return afresh("run", "sip.toml")


def sip_repeated(repeats: int) -> Cost:
    (scratch("afresh") / "sip.toml").write_text(
        f'datasets = ["sip"]\nvalidation = {{ scheme = "kfold", repeats = {repeats} }}\n'
        '[[methods]]\nlearner = "median"'
    )
    return afresh("run", "sip.toml")


def slowest_status() -> Cost:
    (db := scratch("afresh") / "effort.duckdb").unlink(missing_ok=True)
    costs = []
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(sip_repeated, 20)
        while wait([run], 0.2).not_done:
            costs += [effortdb("status", cwd=db.parent)] if db.exists() else []
        run.result()
    return max(costs, key=lambda cost: cost.wall or 0)


def many_methods() -> Cost:
    (scratch("afresh") / "many.toml").write_text(
        'datasets = ["nasa93"]\n[[grids]]\n'
        f'learners = [{{ use = "svr", c = {[1 + step / 10 for step in range(2000)]} }}]'
    )
    return afresh("run", "many.toml")


def many_levels(rows: int = 20_000, levels: int = 2000) -> Cost:
    (x, y), team = history(rows, 1), np.random.default_rng(0).integers(0, levels, rows)
    lines = (
        f"{size:g},team {one},{effort:g}" for (size,), one, effort in zip(x, team, y, strict=True)
    )
    (scratch("afresh") / "levels.csv").write_text("\n".join(["size,team,effort", *lines]))
    (scratch("afresh") / "levels.toml").write_text(
        'validation = "kfold"\n'
        'datasets = [{ path = "levels.csv", target = "effort", features = ["size", "team"] }]\n'
        '[[methods]]\nlearner = "ols"'
    )
    return afresh("run", "levels.toml")


def imported() -> Cost:
    runner.export(comba() / "package", comba() / "effort.duckdb")
    return afresh("import", comba() / "package")


def cases() -> Iterator[Case]:
    floor = {
        "import duckdb": partial(
            best, partial(command, [sys.executable, "-c", "import duckdb"]), 15
        )
    }
    for words in ON_COMBA:
        peers = floor if words[0] in ("--help", "sql") else {}
        yield Case(f"{' '.join(words)}, on a finished comba", partial(on_comba, words), peers)
    yield Case("import comba's package", imported)
    yield Case("run demo, compilation included", first_demo)
    yield Case("run demo", partial(best, partial(afresh, "run", "demo"), 2))
    for rows in (60, 200):
        ours = partial(own_study, rows, f'"{FOREST}"', "--jobs", "1")
        yield Case(
            f"a user's forest, {rows} rows",
            ours,
            {"bare loop": partial(bare_loop, rows, FOREST)},
            slow=rows > 60,
        )
    for name, work in (
        ("comba", partial(afresh, "run", "comba")),
        (
            "20 perceptrons, 500 rows",
            partial(own_study, 500, f'{{ use = "mlp", hidden = {[*range(1, 21)]} }}'),
        ),
    ):
        yield Case(
            f"two workers: {name}",
            partial(work, "--jobs", "2"),
            {"one": partial(work, "--jobs", "1")},
            slow=True,
        )
    cheap = '"zeror", "abe0", "stump", "loglog"'
    for rows in (100, 1000, 10_000):
        yield Case(f"four learners, leave-one-out, {rows:,} rows", partial(own_study, rows, cheap))
    tenfold = '{ scheme = "kfold", repeats = 10 }'
    for count in (1, 10, 100):
        neighbours = f'{{ use = "knn", k = {[*range(1, count + 1)]} }}'
        name = f"{count * 100_000:,} predictions: knn, 10 x 10-fold, 10,000 rows"
        yield Case(
            name, partial(own_study, 10_000, neighbours, validation=tenfold), slow=count > 10
        )
    yield Case("ols, 10-fold, 20,000 rows with 2,000 levels", many_levels)
    once = {"one repeat": partial(sip_repeated, 1)}
    yield Case("median, 20 x 10-fold on sip", partial(sip_repeated, 20), once)
    yield Case("the slowest status during 20 x 10-fold on sip", slowest_status)
    yield Case("2,000 methods on nasa93, whole run", many_methods, slow=True)
    yield Case("recommended, chronologically on sip", sip)
