"""Keeping the stored statistics in step with the base tables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection as Connection

from .. import catalog
from ..built_in import built_in
from ..custom import OTHER_COLUMNS, check_measure
from ..database import transaction
from ..errors import DatabaseError, first_paragraph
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


def refresh_settled(con: Connection) -> None:
    """During a run: the guessing baselines, and the statistics of datasets with no pending cell."""
    text = "select distinct experiment, dataset from cell_status where status = 'pending'"
    busy = set(con.execute(text).fetchall())
    _refresh(con, lambda p: p.part == "guessing" or (p.part == "dataset" and p[:2] not in busy))


def refresh(con: Connection, experiment: str | None = None) -> None:
    """Compute whatever is missing. Needs a writing connection with UDFs, outside a transaction.

    A custom measure that fails on its experiment's errors holds up no other experiment, and is
    raised unless `experiment` names another.
    """
    for name, error in _refresh(con, lambda part: True).items():
        if experiment in (None, name):
            raise error


def _refresh(con: Connection, is_due: Callable[[Part], bool]) -> dict[str, DatabaseError]:
    held, wanted = _held(con), _wanted(con)
    with transaction(con):
        _remove(con, held - wanted)
        _update_columns(con)
    errors = {}
    due = sorted(filter(is_due, wanted - held), key=lambda p: (p.experiment, p.dataset or ""))
    for experiment, parts in groupby(due, lambda p: p.experiment):
        missing = list(parts)
        try:
            with _working(con, experiment):
                for kind in steps.PARTS:
                    if datasets := [part.dataset for part in missing if part.part == kind]:
                        steps.compute(con, kind, experiment, datasets)
                con.executemany("insert into stored_signatures values (?, ?, ?, ?)", missing)
        except DatabaseError as error:
            errors[experiment] = error
    return errors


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
    for experiment, kind in {(part.experiment, part.part) for part in parts}:
        where, values = "experiment = ?", [experiment]
        if kind != "overall":
            datasets = [p.dataset for p in parts if (p.experiment, p.part) == (experiment, kind)]
            where, values = f"{where} and dataset in ?", [experiment, datasets]
        con.execute(f"delete from stored_signatures where {where} and part = ?", [*values, kind])
        for table in steps.tables(kind):
            con.execute(f"delete from {table} where {where}", values)


def _update_columns(con: Connection) -> None:
    """Give `measures` a column for each custom measure, and for no other."""
    fixed = {*OTHER_COLUMNS.split(), *(measure.name for measure in built_in())}
    if set(catalog.columns_of(con, "measures")) - fixed != set(catalog.custom_names(con)):
        for name, expression in con.execute(
            "select measure, expression from custom_measures"
        ).fetchall():
            check_measure(name, expression)
        catalog.install_views(con, ["measures", "measure_values"])
