"""Keeping the stored statistics in step with the base tables."""

from collections.abc import Callable, Iterable, Iterator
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

BATCH = 500_000  # predictions, or pairs, that one statement works on; this bounds memory
VECTORS = ("ae", "mre", "mer", "bre", "ibre")
PER_DATASET = ("standings", "tallies", "pools", "clusters", "profiles", "friedman")
OVERALL = ("overall_vectors", "overall_friedman", "overall_pairs")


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
    steps = {"guessing": _guessing, "dataset": _datasets, "overall": _overall}
    errors = {}
    due = sorted(filter(is_due, wanted - held), key=_order)
    for experiment, parts in groupby(due, lambda p: p.experiment):
        missing = list(parts)
        try:
            with _working(con, experiment):
                for kind, step in steps.items():
                    if datasets := [part.dataset for part in missing if part.part == kind]:
                        step(con, experiment, datasets)
                con.execute(
                    "insert into stored_signatures "
                    "select unnest(?), unnest(?), unnest(?), unnest(?)",
                    [list(column) for column in zip(*missing, strict=True)],
                )
        except DatabaseError as error:
            errors[experiment] = error
    return errors


def _order(part: Part) -> tuple[str, str, str]:
    return part.experiment, part.dataset or "", part.part


@contextmanager
def _working(con: Connection, experiment: str) -> Iterator[None]:
    """A transaction on one thread: the UDFs take turns anyway, and rows then keep their order."""
    [(threads,)] = con.execute("select current_setting('threads')").fetchall()
    con.execute("set threads = 1")
    try:
        with transaction(con):
            yield
            for table in ("vectors", "pools", "overall_vectors", "ordered_errors"):
                con.execute(f"drop table if exists temp.{table}")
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
    for (experiment, kind), group in groupby(
        sorted(parts, key=lambda p: (p.experiment, p.part)), lambda p: (p.experiment, p.part)
    ):
        where, values = "experiment = ?", [experiment]
        if kind != "overall":
            where, values = f"{where} and dataset in ?", [experiment, [p.dataset for p in group]]
        con.execute(f"delete from stored_signatures where {where} and part = ?", [*values, kind])
        for table in catalog.stored_tables():
            if _part_of(table) == kind:
                con.execute(f"delete from {table} where {where}", values)


def _part_of(table: str) -> str:
    word = table.split("_")[1]
    return word if word in ("signatures", "guessing", "overall") else "dataset"


def _update_columns(con: Connection) -> None:
    """Give `measures` a column for each custom measure, and for no other."""
    fixed = {*OTHER_COLUMNS.split(), *(measure.name for measure in built_in())}
    if set(catalog.columns_of(con, "measures")) - fixed != set(catalog.custom_names(con)):
        for name, expression in con.execute(
            "select measure, expression from custom_measures"
        ).fetchall():
            check_measure(name, expression)
        catalog.install_views(con, ["measures", "measure_values"])


def _run(con: Connection, name: str, before: str = "", **values: object) -> None:
    sql = f"{before}\n{source(f'stored/{name}')}"
    con.execute(sql, {key: value for key, value in values.items() if f"${key}" in sql})


def _guessing(con: Connection, experiment: str, datasets: list[str]) -> None:
    _run(con, "guessing", experiment=experiment, datasets=datasets)


def _overall(con: Connection, experiment: str, _: object) -> None:
    [(datasets,)] = con.execute(
        "select count(distinct dataset) from stored_tallies where experiment = ?", [experiment]
    ).fetchall()
    for name in OVERALL if datasets > 1 else ():
        _run(con, name, experiment=experiment, datasets=datasets)


def _datasets(con: Connection, experiment: str, datasets: list[str]) -> None:
    sizes = con.execute(
        source("stored/sizes"), {"experiment": experiment, "datasets": datasets}
    ).fetchall()
    rows = {dataset: size for dataset, size, _, _ in sizes}
    finished = {dataset: methods for dataset, _, methods, _ in sizes}
    contestants = {dataset: methods for dataset, _, _, methods in sizes if methods}
    _custom_values(con, experiment, rows, finished)
    weights = {name: len(ms) * (rows[name] + len(ms)) for name, ms in contestants.items()}
    for batch in _batches(weights):
        before = "create or replace temp table vectors as"
        for methods in _method_batches(batch, rows, contestants):
            _run(con, "vectors", before, experiment=experiment, datasets=batch, methods=methods)
            before = "insert into vectors"
        for vector in VECTORS:
            _run(con, "pairs", vector=vector)
        for name in PER_DATASET:
            _run(con, name, experiment=experiment, datasets=batch)


def _custom_values(
    con: Connection, experiment: str, rows: dict[str, int], finished: dict[str, list[str]]
) -> None:
    measures = con.execute(
        "select measure, expression from custom_measures where experiment = ?", [experiment]
    ).fetchall()
    for name, expression in measures:
        check_measure(name, expression)  # the file may be someone else's
    for methods in _method_batches(finished, rows, finished) if measures else ():
        _run(con, "ordered_errors", experiment=experiment, datasets=[*finished], methods=methods)
        for name, expression in measures:
            sql = source("stored/custom_values").format(expression=expression)
            con.execute(sql, {"measure": name})


def _method_batches(
    datasets: Iterable[str], rows: dict[str, int], methods: dict[str, list[str]]
) -> Iterator[list[str]]:
    weights: dict[str, int] = {}
    for dataset in datasets:
        for method in methods[dataset]:
            weights[method] = weights.get(method, 0) + rows[dataset]
    return _batches(weights)


def _batches(weights: dict[str, int]) -> Iterator[list[str]]:
    """The names in order, in runs that weigh at most BATCH unless one alone is heavier."""
    batch, total = [], 0
    for name, weight in weights.items():
        if batch and total + weight > BATCH:
            yield batch
            batch, total = [], 0
        batch.append(name)
        total += weight
    if batch:
        yield batch
