"""Scoring candidates inside folds, by the same SQL that the public views use.

A problem is a slice `starts[f]:starts[f + 1]` of `actual[N]` and `predicted[K, N]`: one outer
fold's inner predictions, or a whole dataset. Problems stand in for datasets in the views.
"""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection as Connection
from numpy.typing import ArrayLike, NDArray

from ..built_in import built_in
from ..catalog import create_view
from ..database import private_instance, transaction
from ..sources import source
from ..stored.steps import batches
from ..udfs.arrays import Floats, Ints
from ..udfs.guessing import Split, guess, guess_directly

Columns = dict[str, Any]  # column name -> array

ALPHA = 0.05  # of the contests in `scores`
HISTORIES = 16  # that guess together; their 10,000 runs stay in the cache
WIDTH = 16  # columns of candidates in the query for MAE
VIEWS = (
    "errors",
    "project_errors",
    "repeat_measures",
    "measures",
    "measure_definitions",
    "measure_values",
    "guessing",
    "reasonability",
    "borda_count",
)

_turn = threading.Lock()  # a Dask worker may call from several threads


class Shortlist(NamedTuple):
    winner: Ints  # [problems, groups]: a candidate's index
    reasonable: NDArray[np.bool_]  # False where none beat guessing and the lowest MAE was kept


def losses(
    actual: ArrayLike,
    predicted: ArrayLike,
    starts: ArrayLike,
    measure: str = "mae",
    *,
    better: str | None = None,
    strict_pred: bool = False,
) -> Floats:
    """Each candidate's measure in each problem, [F, K], as it is ranked.

    Lower is better, values have ten significant digits, and one that is not finite is infinite.
    `measure` is a built-in name or, with `better`, a custom measure's checked expression.
    """
    actual, predicted, starts = _checked(actual, predicted, starts)
    if better is None:
        named = {one.name: one for one in built_in()}
        chosen = named[named[measure].ranked_as or measure]
        if chosen.name == "mae":
            return _mean_absolute_errors(actual, predicted, starts)
        measure, better = chosen.expression, chosen.better
    order = np.arange(len(predicted))
    found = np.empty((len(starts) - 1, len(order)))
    baselines = _guessing_columns(np.zeros((3, len(found))))  # no loss depends on guessing
    sql = source("selection/losses").replace("{expression}", measure)
    for batch in _batches(actual, predicted, order, starts):
        with _views(batch, order, baselines, {"strict_pred": strict_pred}) as con:
            rows = con.execute(sql, {"better": better}).fetchnumpy()
        found[rows["dataset"], rows["method"]] = rows["loss"]
    return found


def _mean_absolute_errors(actual: Floats, predicted: Floats, starts: Ints) -> Floats:
    """The usual measure, several times faster than through the views."""
    count, problems = len(predicted), len(starts) - 1
    # Side by side in a few columns, candidates share the cost of grouping. Each column is a run
    # of `depth` candidates, one after the other; the last run may overlap the one before.
    depth = -(-count // WIDTH)
    firsts = np.minimum(np.arange(0, count, depth), count - depth)
    slots = _problem_of(starts) + problems * np.arange(depth, dtype=np.int32)[:, None]
    columns = {f"p{c}": predicted[first : first + depth].ravel() for c, first in enumerate(firsts)}
    maes = ", ".join(f"mae_of(absolute_error(actual, {column}))" for column in columns)
    with _database(
        wide={"slot": slots.ravel(), "actual": np.tile(actual, depth), **columns}
    ) as con:
        rows = con.execute(
            f"select slot, place - 1 as place, significant(mae) as mae from ("
            f"select slot, unnest([{maes}]) as mae, unnest(range(1, {len(firsts) + 1})) as place "
            "from wide group by slot)"
        ).fetchnumpy()
    found = np.empty((problems, count))
    step, problem = np.divmod(rows["slot"], problems)
    found[problem, firsts[rows["place"]] + step] = rows["mae"]
    return found


def shortlist(
    actual: ArrayLike,
    predicted: ArrayLike,
    starts: ArrayLike,
    groups: Sequence[int],
    names: Sequence[str],
    *,
    alpha: float,
    design: str,
    seed: int,
    strict_pred: bool = False,
    self_guess: bool = False,
) -> Shortlist:
    """The best of each group of candidates, in each problem.

    Those that beat guessing are grouped by Scott-Knott on Box-Cox absolute errors, and the best
    group is ranked by Borda count. Guessing draws from the problem's other projects.
    """
    actual, predicted, starts = _checked(actual, predicted, starts)
    count = len(predicted)
    if not len(groups) == len(names) == count or set(groups) != set(range(max(groups) + 1)):
        raise ValueError("Each candidate needs a name and a group, and groups count from 0.")
    # In the order of their names, candidates' numbers break ties as the names would.
    order = np.array(sorted(range(count), key=names.__getitem__))
    winner = np.zeros((len(starts) - 1, max(groups) + 1), dtype=np.int64)
    reasonable = np.zeros(winner.shape, dtype=bool)
    options = {"alpha": alpha, "design": design, "strict_pred": strict_pred}
    sets = np.asarray(groups)[order]
    baselines = _baselines(actual, starts, self_guess, seed)
    for batch in _batches(actual, predicted, order, starts):
        with _views(batch, sets, baselines, options) as con:
            _register_udfs(con)
            for name in ("selection/start", "stored/09_dataset_clusters", "selection/winners"):
                con.execute(source(name))
            for problem, group, method, passed in con.fetchall():
                winner[problem, group], reasonable[problem, group] = order[method], passed
    return Shortlist(winner, reasonable)


def scores(
    actual: ArrayLike,
    predicted: ArrayLike,
    *,
    splits: Sequence[ArrayLike] | None = None,
    rival: int | None = None,
    seed: int = 1,
) -> list[dict[str, Any]]:
    """For each candidate: `n`, the built-in measures, `sa_5pct` and `reasonable`, as in a study.

    `splits` holds one repeat's fold, position, train_from and train_to for every project, with
    fold 0 for one that is not tested; without it, each is left out in turn. `predicted` covers the
    tested projects, in their order. With `rival`, each candidate also gets the `p_value` and
    `outcome` of its contest with that one under MAE.
    """
    efforts = np.asarray(actual, dtype=np.float64)
    split = Split.leave_one_out(len(efforts))
    if splits is not None:
        split = Split(*np.array(splits).reshape(4, -1)[[0, 1, 3]])
    tested = efforts[split.fold > 0]
    tested, predicted, starts = _checked(tested, predicted, [0, len(tested)])
    order = np.arange(len(predicted))
    [batch] = _batches(tested, predicted, order, starts)
    baselines = _guessing_columns(np.array(guess(efforts, split, False, seed, 1)[:3]))
    with _views(batch, order, baselines, {"strict_pred": False, "alpha": ALPHA}) as con:
        found = _records(con.execute(source("selection/scores")))
        if rival is None:
            return found
        _register_udfs(con)
        contests = _records(con.execute(source("selection/contests"), {"rival": rival}))
    return [score | contest for score, contest in zip(found, contests, strict=True)]


def _records(con: Connection) -> list[dict[str, Any]]:
    columns = [column[0] for column in con.description]
    return [dict(zip(columns, row, strict=True)) for row in con.fetchall()]


def _batches(actual: Floats, predicted: Floats, order: Ints, starts: Ints) -> Iterator[Columns]:
    """A row per estimate, for a few whole problems at a time."""
    count = len(order)
    for problems in batches(enumerate((np.diff(starts) * count).tolist())):
        bounds = starts[problems[0] : problems[-1] + 2]
        rows, size = slice(bounds[0], bounds[-1]), bounds[-1] - bounds[0]
        yield {
            "dataset": np.tile(problems[0] + _problem_of(bounds), count),
            "method": np.repeat(np.arange(count, dtype=np.int32), size),
            "project": np.tile(np.arange(size, dtype=np.int32), count),
            "actual": np.tile(actual[rows], count),
            "predicted": predicted[order, rows].ravel(),
        }


def _checked(
    actual: ArrayLike, predicted: ArrayLike, starts: ArrayLike
) -> tuple[Floats, Floats, Ints]:
    actual = np.ascontiguousarray(actual, dtype=np.float64)
    predicted = np.ascontiguousarray(predicted, dtype=np.float64)
    starts = np.asarray(starts, dtype=np.int64)
    if predicted.shape[1:] != actual.shape or not predicted.size:
        raise ValueError(
            f"Predictions of shape {predicted.shape} do not fit {actual.size} efforts."
        )
    if starts[0] != 0 or starts[-1] != len(actual) or (np.diff(starts) < 1).any():
        raise ValueError("The problems must cover all projects, each with at least one.")
    if np.isnan(predicted.min()):  # DuckDB would read it as null, and leave it out of a mean
        raise ValueError("A prediction is NaN; a failed candidate cannot be scored.")
    return actual, predicted, starts


def _problem_of(starts: Ints) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def _baselines(actual: Floats, starts: Ints, self_guess: bool, seed: int) -> Columns:
    """Guessing in every problem; those of one size are simulated together."""
    sizes = np.diff(starts)
    found = np.empty((3, len(sizes)))
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        for problems in np.array_split(alike, -(-len(alike) // HISTORIES)):
            efforts = actual[starts[problems, None] + np.arange(size)]
            split = Split.leave_one_out(size)
            found[:, problems] = guess_directly(efforts, split, self_guess, seed, 1)[:3]
    return _guessing_columns(found)


def _guessing_columns(found: Floats) -> Columns:
    mae, sd, mae_5pct = found
    return {"dataset": np.arange(len(mae)), "mae": mae, "sd": sd, "mae_5pct": mae_5pct}


@contextmanager
def _database(**tables: Columns) -> Iterator[Connection]:
    """The process's own DuckDB, with these arrays as tables."""
    with _turn:
        con = _instance(os.getpid())
        try:
            for name, columns in tables.items():
                con.register(name, columns)
            yield con
        finally:
            for name in tables:
                con.unregister(name)


@cache
def _instance(process: int) -> Connection:
    """Keyed by process, because a forked worker must not use its parent's."""
    con = private_instance(threads=1)
    mae = next(measure.expression for measure in built_in() if measure.name == "mae")
    con.execute(source("tables") + source("stored/tables") + source("macros"))
    con.execute(f"create macro mae_of(ae) as {mae}")
    return con


@contextmanager
def _views(
    batch: Columns, sets: Ints, baselines: Columns, options: dict[str, Any]
) -> Iterator[Connection]:
    """The public views, over these estimates."""
    candidates = {"method": np.arange(len(sets)), "method_set": sets}
    with _database(batch=batch, candidates=candidates, baselines=baselines) as con:
        _create_views(con)
        con.execute(f"update experiments set {', '.join(f'{n} = ${n}' for n in options)}", options)
        yield con


@cache
def _create_views(con: Connection) -> None:
    with transaction(con):
        con.execute(source("selection/inputs"))
        for name in VIEWS:
            create_view(con, name)


@cache
def _register_udfs(con: Connection) -> None:
    from ..udfs.functions import register

    register(con)
