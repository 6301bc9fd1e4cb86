"""Storing results whole, once each, and never beside a dependant that they have outdated."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...estimators.folds import Ints
from ...schema import invalidate
from ..compute.result import Choice, Result
from .rows import AMONG, Connection, among, insert, select

RESULT_TABLES = ("predictions", "prediction_intervals", "inner_predictions", "choices", "results")
_NAMED = f"fingerprint in {AMONG}"


class State(NamedTuple):
    result_id: int
    digest: str | None  # None for a failure
    has_inner: bool
    error: str | None


def states(con: Connection, fingerprints: Collection[str]) -> dict[str, State]:
    text = f"select fingerprint, {', '.join(State._fields)} from results where {_NAMED}"
    return {row[0]: State(*row[1:]) for row in con.execute(text, [among(fingerprints)]).fetchall()}


def store(con: Connection, results: Sequence[Result]) -> None:
    """Call inside a transaction. Storing the same results again changes nothing."""
    touched: set[str] = set()
    waiting = list(results)
    while waiting:
        # Members first, and one result for a fingerprint at a time.
        coming = {result.fingerprint for result in waiting}
        wave: dict[str, Result] = {}
        for result in waiting:
            if coming.isdisjoint(result.needs):
                wave.setdefault(result.fingerprint, result)
        waiting = [result for result in waiting if wave.get(result.fingerprint) is not result]
        touched |= _store_wave(con, list(wave.values())) if wave else set()
        waiting = waiting if wave else []
    invalidate_cells(con, touched)


def invalidate_cells(con: Connection, fingerprints: Collection[str]) -> None:
    text = f"select distinct experiment, dataset from cells where {_NAMED}"
    for experiment, dataset in con.execute(text, [among(fingerprints)]).fetchall():
        invalidate(con, experiment, dataset)


def delete(con: Connection, fingerprints: Collection[str]) -> None:
    ids = f"select result_id from results where {_NAMED}"
    for table in RESULT_TABLES if fingerprints else ():
        con.execute(f"delete from {table} where result_id in ({ids})", [among(fingerprints)])


def _store_wave(con: Connection, results: list[Result]) -> set[str]:
    stored = states(con, {name for one in results for name in (one.fingerprint, *one.needs)})
    fresh, moved = [], set()
    for result in results:
        old = stored.get(result.fingerprint)
        if any(
            name not in stored or stored[name].digest != it for name, it in result.needs.items()
        ):
            continue  # another run has since replaced one of its members
        if old is None:
            fresh.append(result)
        elif result.error and old.digest:
            continue  # a failed rerun keeps the earlier result
        elif result.replaces or old.error:
            fresh.append(_keeping_inner(con, result, old))
            moved |= {result.fingerprint} if result.digest != old.digest else set()
        elif result.has_inner and not old.has_inner:
            if result.digest == old.digest:
                _insert_inner(con, result, old.result_id)
                text = "update results set has_inner = true, traceback = ? where result_id = ?"
                con.execute(text, [result.traceback, old.result_id])
            else:  # a learner that does not repeat itself: keep outer and inner together
                fresh.append(result)
                moved.add(result.fingerprint)
    outdated = _dependants(con, moved)
    written = {result.fingerprint for result in fresh}
    delete(con, outdated | (written & stored.keys()))
    _insert(con, fresh)
    return written | outdated


def _keeping_inner(con: Connection, result: Result, old: State) -> Result:
    """Another experiment may rely on inner predictions that this one did not ask for."""
    if result.has_inner or not old.has_inner or result.digest != old.digest:
        return result
    kept = load(con, [result.fingerprint])[result.fingerprint]
    return replace(result, inner=kept.inner, inner_sizes=kept.inner_sizes, has_inner=True)


def _dependants(con: Connection, fingerprints: set[str]) -> set[str]:
    found: set[str] = set()
    while fingerprints:
        text = "select fingerprint from results where list_has_any(needs, ?::json::varchar[])"
        fingerprints = {
            row[0] for row in con.execute(text, [among(fingerprints)]).fetchall()
        } - found
        found |= fingerprints
    return found


def _insert(con: Connection, results: list[Result]) -> None:
    if not results:
        return
    first = con.execute("select coalesce(max(result_id), 0) + 1 from results").fetchall()[0][0]
    numbered = list(enumerate(results, first))
    facts = (
        "fingerprint",
        "run_id",
        "error",
        "traceback",
        "digest",
        "has_inner",
        "seconds",
        "computed_at",
    )
    rows = [
        {
            "result_id": number,
            "needs": list(one.needs),
            **{name: getattr(one, name) for name in facts},
        }
        for number, one in numbered
    ]
    insert(con, "results", rows)
    choices = [
        {"result_id": number, **it._asdict()} for number, one in numbered for it in one.choices
    ]
    insert(con, "choices", choices)
    repeat, fold, project = np.concatenate([result.keys for result in results], axis=1)
    columns = {
        "result_id": np.repeat(
            np.arange(len(results)) + first, [len(r.predicted) for r in results]
        ),
        "repeat": repeat,
        "fold": fold,
        "project": project,
        "predicted": np.concatenate([result.predicted for result in results]),
    }
    _from_arrays(con, "insert into predictions by name select * from arrays", columns)
    for number, result in numbered:
        _insert_inner(con, result, number)


def _insert_inner(con: Connection, result: Result, number: int) -> None:
    if result.inner.size:
        repeat, fold = np.repeat(np.unique(result.keys[:2], axis=1), result.inner_sizes, axis=1)
        columns = {
            "repeat": repeat,
            "fold": fold,
            "place": np.arange(len(fold)),
            "value": result.inner,
        }
        _from_arrays(
            con,
            f"insert into inner_predictions select {number}, repeat, fold, "
            "list(value order by place) from arrays group by repeat, fold",
            columns,
        )


def _from_arrays(con: Connection, text: str, columns: dict[str, np.ndarray]) -> None:
    con.register("arrays", {name: np.ascontiguousarray(values) for name, values in columns.items()})
    con.execute(text)
    con.unregister("arrays")


def load(con: Connection, fingerprints: Collection[str]) -> dict[str, Result]:
    """The stored results among these."""
    if not fingerprints:
        return {}
    rows = select(con, f"from results where {_NAMED} order by result_id", among(fingerprints))
    ids = [row["result_id"] for row in rows]
    chosen = f"result_id in (select unnest('{ids}'::integer[]))"

    def by_result(text: str) -> list[list[np.ndarray]]:
        owners, *columns = con.execute(text).fetchnumpy().values()
        cuts: Ints = np.searchsorted(owners, ids[1:])
        return [
            list(parts) for parts in zip(*(np.split(one, cuts) for one in columns), strict=True)
        ]

    outer = by_result(
        f"select result_id, repeat, fold, project, predicted from predictions "
        f"where {chosen} order by all"
    )
    lists = f"(from inner_predictions where {chosen} order by result_id, repeat, fold)"
    sizes = by_result(f"select result_id, len(predicted) from {lists}")
    inner = by_result(f"select result_id, unnest(predicted) from {lists}")
    choices: dict[int, list[Choice]] = {number: [] for number in ids}
    text = f"select result_id, {', '.join(Choice._fields)} from choices where {chosen}"
    for number, *choice in con.execute(text).fetchall():
        choices[number].append(Choice(*choice))
    members = states(con, {name for row in rows for name in row["needs"]})
    return {
        row["fingerprint"]: Result(
            fingerprint=row["fingerprint"],
            keys=np.stack(keys).astype(np.int64),
            predicted=predicted,
            inner=values,
            inner_sizes=counts.astype(np.int64),
            has_inner=row["has_inner"],
            choices=choices[row["result_id"]],
            error=row["error"],
            traceback=row["traceback"],
            needs={name: members[name].digest for name in row["needs"] if name in members},
            seconds=row["seconds"],
            computed_at=row["computed_at"].isoformat(),
            run_id=row["run_id"],
        )
        for row, (*keys, predicted), (counts,), (values,) in zip(
            rows, outer, sizes, inner, strict=False
        )
    }
