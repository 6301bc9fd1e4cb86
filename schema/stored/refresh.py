"""Keeping the stored statistics in step with the base tables."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection as Connection

from .. import catalog
from ..built_in import measure_names
from ..custom import OTHER_COLUMNS, check_measure
from ..database import CATALOG, Location, connect, reopen, transaction
from ..errors import DatabaseError, LockedError, first_paragraph
from ..sources import source
from . import steps


class Part(NamedTuple):
    """A row of stored_signatures: statistics that are computed, and removed, together."""

    experiment: str
    dataset: str | None
    part: str
    signature: str


def invalidate(con: Connection, experiment: str, dataset: str | None = None) -> None:
    """Remove the statistics of a dataset, or of all, and those that span the experiment.

    Call it after the change, in the same transaction. It then also removes those of any other
    experiment that shares a changed result. The guessing baseline stays while it is still true.
    """
    held = _held(con)
    if not held:
        return
    named = {
        part
        for part in held
        if part.experiment == experiment
        and part.part != "guessing"
        and (dataset is None or part.dataset in (dataset, None))
    }
    _remove(con, named | (held - _wanted(con)))


def is_stale(con: Connection, experiment: str | None = None) -> bool:
    """Whether `refresh` has anything to do, for one experiment or for any."""
    return any(experiment in (None, part.experiment) for part in _held(con) ^ _wanted(con))


def refresh(con: Connection, experiment: str | None = None) -> None:
    """Compute whatever is missing. Needs a writing connection with UDFs, outside a transaction.

    A custom measure that fails on its experiment's errors holds up no other experiment, and is
    raised unless `experiment` names another.
    """

    def fill(name: str, parts: list[Part]) -> None:
        with _working(con, name):
            for kind, datasets in _by_kind(parts).items():
                steps.compute(con, kind, name, datasets)
            _sign(con, parts)

    _for_each_experiment(_missing(con), fill, experiment)


def refresh_apart(
    db: Location, *, settled_only: bool = False, experiment: str | None = None, wait: float = 10.0
) -> None:
    """Like `refresh`, but it computes while it only reads the file, so that others can read too.

    With `settled_only`, as during a run, it leaves out whatever has a pending cell.
    """
    from ..udfs.functions import register

    def fill(name: str, parts: list[Part]) -> None:
        reopen(con, db, write=False, wait=wait)
        with _working(con, name):
            for kind, datasets in _by_kind(parts).items():
                with _writing_aside(con, steps.tables(kind)):
                    steps.compute(con, kind, name, datasets)
        reopen(con, db, write=True, wait=wait)
        with transaction(con):
            for table in catalog.stored_tables():
                con.execute(f"drop view if exists temp.{table}")
            # Another process may have written between the two locks.
            still = set(parts) & (_wanted(con) - _held(con))
            for kind, datasets in _by_kind(still).items():
                where, values = _rows_of(name, kind, datasets)
                for table in steps.tables(kind):
                    con.execute(f"insert into {table} from new_{table} where {where}", values)
            _sign(con, still)
            for table in catalog.stored_tables():
                con.execute(f"drop table if exists temp.new_{table}")

    with connect(db, write=True, wait=wait) as con:
        missing = _missing(con)
        if settled_only:
            text = "select distinct experiment, dataset from cell_status where status = 'pending'"
            busy = set(con.execute(text).fetchall())
            missing = {
                p for p in missing if p.part == "guessing" or (p.dataset and p[:2] not in busy)
            }
        if missing:
            register(con)
        _for_each_experiment(missing, fill, "" if settled_only else experiment)


@contextmanager
def _writing_aside(con: Connection, tables: set[str]) -> Iterator[None]:
    """Catch what is written to these tables in new_<table>, then show it along with their rows.

    A temporary table or view hides the file's table of the same name, even in the file's views.
    """
    for table in tables:
        con.execute(f"create temp table {table} as from {CATALOG}.main.{table} limit 0")
    yield
    for table in tables:
        con.execute(
            f"alter table temp.{table} rename to new_{table}; create temp view {table} as "
            f"from {CATALOG}.main.{table} union all from new_{table}"
        )


def _missing(con: Connection) -> set[Part]:
    """Remove what is out of date, and return what is to be computed."""
    held, wanted = _held(con), _wanted(con)
    with transaction(con):
        _remove(con, held - wanted)
        _update_columns(con)
    return wanted - held


def _for_each_experiment(
    parts: set[Part], fill: Callable[[str, list[Part]], None], reported: str | None
) -> None:
    errors = []
    for name in sorted({part.experiment for part in parts}):
        try:
            fill(name, [part for part in parts if part.experiment == name])
        except LockedError:
            raise
        except DatabaseError as error:
            errors += [error] if reported in (None, name) else []
    if errors:
        raise errors[0]


def _by_kind(parts: Collection[Part]) -> dict[str, list[str]]:
    """The datasets of each kind of part, in the order in which the kinds are computed."""
    found = {kind: sorted(p.dataset or "" for p in parts if p.part == kind) for kind in steps.PARTS}
    return {kind: datasets for kind, datasets in found.items() if datasets}


def _rows_of(experiment: str, kind: str, datasets: list[str]) -> tuple[str, list[object]]:
    """The condition, and its values, that picks these parts' rows from their tables."""
    if kind == "overall":
        return "experiment = ?", [experiment]
    return "experiment = ? and dataset in ?", [experiment, datasets]


def _sign(con: Connection, parts: Collection[Part]) -> None:
    columns = [[part[column] for part in parts] for column in range(len(Part._fields))]
    text = "insert into stored_signatures select unnest(?), unnest(?), unnest(?), unnest(?)"
    con.execute(text, columns)


@contextmanager
def _working(con: Connection, experiment: str) -> Iterator[None]:
    """A transaction on one thread: the UDFs take turns anyway, and rows then keep their order."""
    [(threads,)] = con.execute("select current_setting('threads')").fetchall()
    con.execute("set threads = 1")
    try:
        with transaction(con):
            yield
    except (duckdb.InvalidInputException, duckdb.DataError) as error:
        if "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        raise DatabaseError(
            f'Cannot compute the statistics of "{experiment}": {first_paragraph(error)}'
        ) from None
    finally:
        con.execute(f"set threads = {threads}")


def _held(con: Connection) -> set[Part]:
    return set(map(Part._make, con.execute("from stored_signatures").fetchall()))


def _wanted(con: Connection) -> set[Part]:
    return set(map(Part._make, con.execute(source("stored/signatures")).fetchall()))


def _remove(con: Connection, parts: set[Part]) -> None:
    for experiment in {part.experiment for part in parts}:
        for kind, datasets in _by_kind([p for p in parts if p.experiment == experiment]).items():
            where, values = _rows_of(experiment, kind, datasets)
            con.execute(f"delete from stored_signatures where part = '{kind}' and {where}", values)
            for table in steps.tables(kind):
                con.execute(f"delete from {table} where {where}", values)


def _update_columns(con: Connection) -> None:
    """Give `measures` a column for each custom measure, and for no other."""
    fixed = {*OTHER_COLUMNS.split(), *measure_names()}
    if set(catalog.columns_of(con, "measures")) - fixed != set(catalog.custom_names(con)):
        for name, expression in con.execute(
            "select measure, expression from custom_measures"
        ).fetchall():
            check_measure(name, expression)
        catalog.install_views(
            con, ["repeat_measures", "measures", "measure_values", "measure_spreads"]
        )
