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

    def fill(name: str) -> None:
        parts = [part for part in missing if part.experiment == name]
        with _working(con, name):
            for kind, datasets in _by_kind(parts).items():
                steps.compute(con, kind, name, datasets)
            _sign(con, parts)

    missing = _missing(con)
    _for_each_experiment(missing, fill, experiment)


def refresh_apart(
    db: Location, *, settled_only: bool = False, experiment: str | None = None, wait: float = 10.0
) -> None:
    """Like `refresh`, but it computes while it only reads the file, so that others can read too.

    With `settled_only`, as during a run, it leaves out whatever has a pending cell.
    """
    from ..udfs.functions import register

    def due(parts: set[Part]) -> set[Part]:
        return _settled(con, parts) if settled_only else parts

    def fill(name: str) -> None:
        while True:
            reopen(con, db, write=False, wait=wait)
            left = due({part for part in _wanted(con) - _held(con) if part.experiment == name})
            parts = _next_round(con, name, left)
            _compute_aside(con, name, parts)
            reopen(con, db, write=True, wait=wait)
            if _store_computed(con, name, parts) == left:
                return

    with connect(db, write=True, wait=wait) as con:
        if missing := due(_missing(con)):
            register(con)
        _for_each_experiment(missing, fill, "" if settled_only else experiment)


def _settled(con: Connection, parts: set[Part]) -> set[Part]:
    text = "select distinct experiment, dataset from cell_status where status = 'pending'"
    busy = set(con.execute(text).fetchall())
    return {p for p in parts if p.part == "guessing" or (p.part == "dataset" and p[:2] not in busy)}


def _next_round(con: Connection, experiment: str, parts: set[Part]) -> list[Part]:
    """The first of the parts: as many as can wait in memory, by their pairs of methods."""
    text = "select count(*) from methods where experiment = ? and kind <> 'candidate'"
    [(methods,)] = con.execute(text, [experiment]).fetchall()
    ordered = sorted(parts, key=lambda part: (steps.PARTS.index(part.part), part.dataset))
    return steps.batches((part, (part.part != "guessing") * methods**2 // 2) for part in ordered)[0]


def _compute_aside(con: Connection, experiment: str, parts: list[Part]) -> None:
    """Put each table's new rows in a temporary table new_<table>.

    A temporary table or view hides the file's table of the same name, even in the file's views.
    So the steps write to an empty one, and the next part's steps read both old rows and new.
    """
    with _working(con, experiment):
        for kind, datasets in _by_kind(parts).items():
            for table in steps.tables(kind):
                con.execute(f"create temp table {table} as from {CATALOG}.main.{table} limit 0")
            steps.compute(con, kind, experiment, datasets)
            for table in steps.tables(kind):
                con.execute(
                    f"alter table temp.{table} rename to new_{table}; create temp view {table} as "
                    f"from {CATALOG}.main.{table} union all from new_{table}"
                )


def _store_computed(con: Connection, experiment: str, parts: list[Part]) -> set[Part]:
    """Store those that are still missing: another process may have written between the locks."""
    tables = [table for kind in _by_kind(parts) for table in steps.tables(kind)]
    for table in tables:
        con.execute(f"drop view temp.{table}")
    missing = _missing(con).intersection(parts)
    with transaction(con):
        for kind, datasets in _by_kind(missing).items():
            where, values = _rows_of(experiment, kind, datasets)
            for table in steps.tables(kind):
                con.execute(f"insert into {table} from new_{table} where {where}", values)
        _sign(con, missing)
    for table in tables:
        con.execute(f"drop table temp.new_{table}")
    return missing


def _missing(con: Connection) -> set[Part]:
    """Remove what is out of date, and return what is to be computed."""
    held, wanted = _held(con), _wanted(con)
    with transaction(con):
        _remove(con, held - wanted)
        _update_columns(con)
    return wanted - held


def _for_each_experiment(
    parts: set[Part], fill: Callable[[str], None], reported: str | None
) -> None:
    errors = []
    for name in sorted({part.experiment for part in parts}):
        try:
            fill(name)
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
    if set(catalog.columns_by_view(con)["measures"]) - fixed != set(catalog.custom_names(con)):
        for name, expression in con.execute(
            "select measure, expression from custom_measures"
        ).fetchall():
            check_measure(name, expression)
        catalog.install_views(
            con, ["repeat_measures", "measures", "measure_values", "measure_spreads"]
        )
