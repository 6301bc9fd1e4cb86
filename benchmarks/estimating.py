"""The baselines, `recommended` and the `estimate` command."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from effortdb.estimators import CATEGORY, NUMBER, Folds, learner
from effortdb.estimators.folds import Floats

from .harness import Case, Cost, call, command, history, leave_one_out

SAMPLE = 8  # folds


def ours(name: str, folds: Folds, total: int) -> Cost:
    return call(lambda: learner(name).predict(folds, [{}], 1)).scaled(folds.size, total)


def loop(fit: Callable[[Floats, Floats, Floats], object], folds: Folds, total: int) -> Cost:
    return call(lambda: [fit(*fold) for fold in folds.each()]).scaled(folds.size, total)


def linear_programme(x: Floats, y: Floats, new: Floats) -> Floats:
    """LP4EE's dual, which HiGHS solves faster than the primal."""
    from scipy.optimize import linprog

    return new @ -linprog(-y, x.T, np.zeros(x.shape[1]), bounds=(-1, 1)).ineqlin.marginals


def on_logs(model: str, x: Floats, y: Floats, new: Floats) -> Floats:
    from sklearn import linear_model

    fitted = getattr(linear_model, model)().fit(np.log1p(x), np.log(y))
    return np.exp(fitted.predict(np.log1p(new)))


PEERS = {
    "lp4ee": ("SciPy's HiGHS", linear_programme),
    "loglog": ("scikit-learn", partial(on_logs, "LinearRegression")),
    "atlm": ("scikit-learn, on fixed transforms", partial(on_logs, "LinearRegression")),
    "recommended": ("scikit-learn's plain Bayesian ridge", partial(on_logs, "BayesianRidge")),
}


def tasks(rows: int = 10_000, folds: int = 2_500) -> Cost:
    """A growing window over tasks with an estimate and eight categories of 232 levels in all."""
    random = np.random.default_rng(1)
    levels = (53, 23, 10, 20, 77, 3, 24, 22)
    guess = np.exp(random.normal(1, 1.2, rows))
    x = np.column_stack([guess, *(random.integers(0, count, rows) for count in levels)])
    ends = (2 * np.arange(SAMPLE) + 1) * rows // (2 * SAMPLE)
    sample = Folds.of(
        x,
        guess * np.exp(random.laplace(0, 0.5, rows)),
        [np.arange(end) for end in ends],
        [np.arange(end, end + rows // folds) for end in ends],
        [NUMBER] + [CATEGORY] * len(levels),
    )
    return ours("recommended", sample, folds)


def whole_command(rows: int, columns: int) -> Cost:
    """With an empty cache of compiled code, as on the first call after installing."""
    x, y = history(rows + 5, columns)
    names = ",".join(f"c{column}" for column in range(columns))
    with tempfile.TemporaryDirectory() as name:
        save = partial(np.savetxt, fmt="%g", delimiter=",", comments="")
        save(Path(name, "past.csv"), np.column_stack([x, y])[:rows], header=f"{names},hours")
        save(Path(name, "new.csv"), x[rows:], header=names)
        program = Path(sys.executable).with_name("effortdb")
        words = [program, "estimate", "past.csv", "new.csv", "--target", "hours"]
        return command(words, Path(name), NUMBA_CACHE_DIR=name)


def cases() -> Iterator[Case]:
    for rows, columns in ((60, 10), (500, 10), (500, 100), (10_000, 10)):
        folds = Folds.of(*history(rows, columns), *leave_one_out(rows, SAMPLE))
        for name, (peer, fit) in PEERS.items():
            yield Case(
                f"{name}, leave-one-out, {rows:,} x {columns}",
                partial(ours, name, folds, rows),
                {peer: partial(loop, fit, folds, rows)},
            )
    yield Case("recommended, 2,500 growing windows over 10,000 tasks", tasks)
    for rows, columns in ((15, 3), (100, 10), (100, 100), (10_000, 10)):
        yield Case(f"estimate, {rows:,} x {columns}", partial(whole_command, rows, columns))
