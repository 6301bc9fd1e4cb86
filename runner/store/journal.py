"""The folder beside the database where finished work waits until it is committed.

Everything that a run stores passes through here first. So neither a kill nor another program
holding the database loses a finished cell, and whoever writes next commits what is waiting.
"""

import itertools
import json
import os
import time
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...messages import say
from ...schema import waiting_folder
from ..compute.result import Choice, Result
from .rows import Row

_EMPTY = vars(Result(fingerprint=""))
# A result's arrays are kept as arrays, and its other fields as JSON.
_ARRAYS = [name for name, value in _EMPTY.items() if isinstance(value, np.ndarray)]
_FACTS = [name for name in _EMPTY if name not in _ARRAYS]
_count = itertools.count()
_BY_LEVEL = ("low", "high")  # flattened, since results differ in their number of levels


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
        parts = [part.ravel() for part in parts] if name in _BY_LEVEL else parts
        arrays[name] = np.concatenate(parts, axis=-1)
        arrays[f"{name}_ends"] = np.cumsum([part.shape[-1] for part in parts])
    text = json.dumps({**batch._asdict(), "results": facts}).encode()
    folder = waiting_folder(db)
    # The count keeps files apart, and in order, where the clock is as coarse as Windows's.
    partial = folder / f"{time.time_ns():020d}-{os.getpid()}-{next(_count):09d}.partial"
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
        # Opened here, since NumPy leaves a damaged file open and Windows cannot rename it then.
        with path.open("rb") as raw, np.load(raw, allow_pickle=False) as file:
            batch = json.loads(file["facts"].tobytes())
            for name in set(_ARRAYS) & set(file):
                parts = np.split(file[name], file[f"{name}_ends"][:-1], axis=-1)
                for facts, part in zip(batch["results"], parts, strict=True):
                    facts[name] = part
    except FileNotFoundError:  # committed by another run just now
        return Batch()
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        path.replace(path.with_suffix(".damaged"))
        say(f"{path} is damaged and was set aside. Its cells will be computed again.")
        return Batch()
    if batch["plan"]:  # one that was left by format 1 keeps that format's rule for wins
        batch["plan"]["rows"]["experiments"][0].setdefault("direction", "measure")
    return Batch(**{**batch, "results": [_result(**facts) for facts in batch["results"]]})


def _result(choices: list[list[Any]], levels: Sequence[float] = (), **fields: Any) -> Result:
    for name in fields.keys() & _BY_LEVEL:
        fields[name] = fields[name].reshape(len(levels), -1) if levels else _EMPTY[name]
    return Result(**fields, levels=tuple(levels), choices=[Choice(*one) for one in choices])


def remove(path: Path) -> None:
    for _ in range(100):
        with suppress(PermissionError):  # on Windows, while another run is reading it
            return path.unlink(missing_ok=True)
        time.sleep(0.05)
    return path.unlink(missing_ok=True)


def tidy(db: Path) -> None:
    folder = waiting_folder(db)
    with suppress(OSError):
        for partial in folder.glob("*.partial"):
            if time.time() - partial.stat().st_mtime > 60:  # left by a run that was killed
                partial.unlink()
        folder.rmdir()
