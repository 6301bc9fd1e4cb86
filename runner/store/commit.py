"""Opening the database for writing, which first commits whatever waits in the journal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import numpy as np

from ...schema import connect, refresh_apart, transaction
from ..study.errors import RunError, StudyError
from . import journal, plans, results
from .journal import Batch
from .rows import Connection, insert

_TRANSACTION_BYTES = 64_000_000


@contextmanager
def writing(db: Path, *, wait: float, create: bool = False) -> Iterator[Connection]:
    """A write connection, once all that was waiting has been committed."""
    with _naming_a_full_disk(db), connect(db, write=True, create=create, wait=wait) as con:
        _commit_files(con, journal.files(db))
        journal.tidy(db)
        yield con


def update_statistics(
    db: Path, wait: float, experiment: str = "", settled_only: bool = False
) -> None:
    """Those of every experiment. A broken measure is reported only for the one that is named."""
    with _naming_a_full_disk(db):
        refresh_apart(db, experiment=experiment, wait=wait, settled_only=settled_only)


@contextmanager
def _naming_a_full_disk(db: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.OperationalError, duckdb.FatalException) as error:
        raise RunError(
            f"Cannot write to {db}: {str(error).splitlines()[0]}\n"
            "Finished work is kept; the same command resumes once that is put right."
        ) from None


def commit_waiting(db: Path, wait: float) -> None:
    """For commands that go on to open the file by themselves."""
    if journal.files(db):
        with writing(db, wait=wait, create=True):
            pass
        update_statistics(db, wait)


def _commit_files(con: Connection, paths: list[Path]) -> None:
    while paths:
        sizes = np.cumsum([path.stat().st_size for path in paths])
        count = int(np.searchsorted(sizes, _TRANSACTION_BYTES)) + 1
        with transaction(con):
            _commit(con, [journal.read(path) for path in paths[:count]])
        for path in paths[:count]:
            journal.remove(path)
        paths = paths[count:]


def _commit(con: Connection, batches: Sequence[Batch]) -> None:
    moves: list[list[str]] = []
    for batch in batches:
        if plan := batch.plan:
            plans.move(con, moves)
            moves = []
            # A refused plan's own run notices that it was not stored, and reports the reason.
            with suppress(StudyError):
                plans.check_replaceable(con, plan["name"], plan["rows"], plan["replace"])
                plans.write(con, plan["name"], plan["rows"])
        moves += batch.moves
    plans.move(con, moves)
    runs = {batch.run["run_id"]: batch.run for batch in batches if batch.run}
    for run_id in runs:
        con.execute("delete from runs where run_id = ?", [run_id])
    insert(con, "runs", list(runs.values()))
    results.store(con, [result for batch in batches for result in batch.results])
