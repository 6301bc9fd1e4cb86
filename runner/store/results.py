"""Storing results whole, once each, and never beside a dependant that they have outdated."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...schema import invalidate
from ..compute.result import Result
from ..plan.watched import Watched
from .checksums import sign_results
from .result_rows import RESULT_TABLES, insert_inner, insert_results, load_results
from .rows import AMONG, Connection, among

_NAMED = f"fingerprint in {AMONG}"


class State(NamedTuple):
    result_id: int
    digest: str | None  # None for a failure
    has_inner: bool
    error: str | None


def states(con: Connection, fingerprints: Collection[str]) -> dict[str, State]:
    text = f"select fingerprint, {', '.join(State._fields)} from results where {_NAMED}"
    return {row[0]: State(*row[1:]) for row in con.execute(text, [among(fingerprints)]).fetchall()}


class StoredResults(NamedTuple):
    """The database, as those who must not import it ask for results."""

    con: Connection
    ignored: Collection[str] = ()

    def states(self, fingerprints: Collection[str]) -> dict[str, State]:
        return states(self.con, set(fingerprints).difference(self.ignored))

    def load(self, fingerprints: Collection[str]) -> dict[str, Result]:
        return load_results(self.con, fingerprints)


def renamed(result: Result, names: Mapping[str, str]) -> Result:
    """The result with other fingerprints for itself and for its members."""
    needs = {names.get(member, member): digest for member, digest in result.needs.items()}
    return replace(
        result, fingerprint=names.get(result.fingerprint, result.fingerprint), needs=needs
    )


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


def with_dependants(con: Connection, fingerprints: set[str]) -> set[str]:
    return fingerprints | _dependants(con, fingerprints)


def discard(con: Connection, fingerprints: Collection[str]) -> None:
    delete(con, fingerprints)
    invalidate_cells(con, fingerprints)


def watched(con: Connection) -> list[Watched]:
    """The results that have a base fingerprint, the oldest first."""
    text = "select fingerprint, base, files from results where base is not null order by result_id"
    return [
        Watched(fingerprint, base, [tuple(file.values()) for file in files])
        for fingerprint, base, files in con.execute(text).fetchall()
    ]


def _store_wave(con: Connection, results: list[Result]) -> set[str]:
    stored = states(con, {name for one in results for name in (one.fingerprint, *one.needs)})
    fresh, moved, completed = [], set(), set()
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
                insert_inner(con, result, old.result_id)
                text = """
                    update results set has_inner = true, traceback = $1, inner_seconds = $2,
                        seconds = seconds - inner_seconds + $2
                    where result_id = $3
                """
                con.execute(text, [result.traceback, result.inner_seconds, old.result_id])
                completed.add(result.fingerprint)
            else:  # a learner that does not repeat itself: keep outer and inner together
                fresh.append(result)
                moved.add(result.fingerprint)
    outdated = _dependants(con, moved)
    written = {result.fingerprint for result in fresh}
    delete(con, outdated | (written & stored.keys()))
    insert_results(con, fresh)
    sign_results(con, written | completed)
    return written | outdated


def _keeping_inner(con: Connection, result: Result, old: State) -> Result:
    """Another experiment may rely on inner predictions that this one did not ask for."""
    if result.has_inner or not old.has_inner or result.digest != old.digest:
        return result
    kept = load_results(con, [result.fingerprint])[result.fingerprint]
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
