"""The folder beside the database where finished work waits until it is committed.

Everything that a run stores passes through here first. So neither a kill nor another program
holding the database loses a finished cell, and whoever writes next commits what is waiting.
"""

import json
import os
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np

from ...messages import say
from ...schema import connect, refresh, transaction, waiting_folder
from ..compute.result import Choice, Result
from ..study.errors import RunError, StudyError
from . import plans
from . import results as result_store
from .rows import Connection, Row, insert

_ARRAYS = ("keys", "predicted", "low", "high", "inner", "inner_sizes")
_FACTS = tuple(field.name for field in fields(Result) if field.name not in _ARRAYS)
_TRANSACTION_BYTES = 64_000_000


class Batch(NamedTuple):
    run: Row | None = None
    results: Sequence[Result] = ()
    plan: Row | None = None  # its name, its rows, and whether it may replace a different study
    moves: Sequence[list[str]] = ()  # experiment, dataset, method, old and new fingerprint


def put(db: Path, batch: Batch) -> None:
    facts = [{name: getattr(result, name) for name in _FACTS} for result in batch.results]
    arrays: dict[str, Any] = {}
    for name in _ARRAYS if facts else ():
        parts = [getattr(result, name) for result in batch.results]
        arrays[name] = np.concatenate(parts, axis=-1)
        arrays[f"{name}_ends"] = np.cumsum([part.shape[-1] for part in parts])
    text = json.dumps({**batch._asdict(), "results": facts}).encode()
    folder = waiting_folder(db)
    partial = folder / f"{time.time_ns():020d}-{os.getpid()}.partial"
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # another run has just tidied the empty folder away
            file = partial.open("wb")
            break
    try:
        with file:
            np.savez(file, facts=np.frombuffer(text, np.uint8), **arrays)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(partial.with_suffix(".npz"))
    finally:
        partial.unlink(missing_ok=True)


def files(db: Path) -> list[Path]:
    return sorted(waiting_folder(db).glob("*.npz"))


def read(path: Path) -> Batch:
    try:
        with np.load(path, allow_pickle=False) as file:
            batch = json.loads(file["facts"].tobytes())
            names = _ARRAYS if batch["results"] else ()
            arrays = [np.split(file[name], file[f"{name}_ends"][:-1], axis=-1) for name in names]
    except FileNotFoundError:  # committed by another run just now
        return Batch()
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        path.replace(path.with_suffix(".damaged"))
        say(f"{path} is damaged and was set aside. Its cells will be computed again.")
        return Batch()
    results = [
        Result(
            **{**facts, "choices": [Choice(*choice) for choice in facts["choices"]]},
            **dict(zip(_ARRAYS, parts, strict=True)),
        )
        for facts, *parts in zip(batch["results"], *arrays, strict=True)
    ]
    return Batch(**{**batch, "results": results})


@contextmanager
def writing(
    db: Path, *, wait: float, create: bool = False, udfs: bool = False
) -> Iterator[Connection]:
    """A write connection, once all that was waiting has been committed."""
    try:
        with connect(db, write=True, create=create, udfs=udfs, wait=wait) as con:
            _commit_files(con, files(db))
            _tidy(waiting_folder(db))
            yield con
    except (duckdb.OperationalError, duckdb.FatalException) as error:
        raise RunError(
            f"Cannot write to {db}: {str(error).splitlines()[0]}\n"
            "Finished work is kept; the same command resumes once that is put right."
        ) from None


def commit_waiting(db: Path, wait: float) -> None:
    """For commands that go on to open the file by themselves."""
    if files(db):
        with writing(db, wait=wait, create=True, udfs=True) as con:
            refresh(con, "")  # a broken measure is for its own run to report


def _commit_files(con: Connection, paths: list[Path]) -> None:
    while paths:
        sizes = np.cumsum([path.stat().st_size for path in paths])
        count = int(np.searchsorted(sizes, _TRANSACTION_BYTES)) + 1
        with transaction(con):
            _commit(con, [read(path) for path in paths[:count]])
        for path in paths[:count]:
            path.unlink(missing_ok=True)
        paths = paths[count:]


def _commit(con: Connection, batches: Sequence[Batch]) -> None:
    for batch in batches:
        if plan := batch.plan:
            # A refused plan's own run notices that it was not stored, and reports the reason.
            with suppress(StudyError):
                plans.check_replaceable(con, plan["name"], plan["rows"], plan["replace"])
                plans.write(con, plan["name"], plan["rows"])
        plans.move(con, batch.moves)
    runs = {batch.run["run_id"]: batch.run for batch in batches if batch.run}
    for run_id in runs:
        con.execute("delete from runs where run_id = ?", [run_id])
    insert(con, "runs", list(runs.values()))
    result_store.store(con, [result for batch in batches for result in batch.results])


def _tidy(folder: Path) -> None:
    with suppress(OSError):
        for partial in folder.glob("*.partial"):
            if time.time() - partial.stat().st_mtime > 60:  # left by a run that was killed
                partial.unlink()
        folder.rmdir()
