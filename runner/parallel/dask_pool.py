"""Running the same units on a Dask cluster. Only the client touches the database.

A Dask worker hands each unit to a child process, as a local run does, so that a learner which
crashes or passes its timeout cannot take the worker down.
"""

import hashlib
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from distributed import Client

from ...messages import say
from ..study.errors import RunError, StudyError
from ..versions import versions
from .workers import Workers

_runs: dict[str, Workers] = {}  # on a Dask worker: the child processes of each client's run
_lock = threading.Lock()


@cache
def software() -> dict[str, str]:
    """All that must be equal on two machines for their results to belong in one study."""
    from ... import estimators, runner, schema

    code = hashlib.sha256()
    for module_file in (runner.__file__, estimators.__file__, schema.__file__):
        for path in sorted(Path(module_file).parent.rglob("*")):
            if path.suffix in (".py", ".sql"):
                code.update(path.read_text("utf-8").encode())
    python = versions()["python"].rpartition(".")[0]
    return {**versions(), "python": python, "effortdb's source": code.hexdigest()[:12]}


def _mismatch(theirs: dict[str, str], ours: dict[str, str]) -> str:
    return "; ".join(
        f"{name} {theirs.get(name)} there, {version} here"
        for name, version in ours.items()
        if theirs.get(name) != version
    )


def _work(run: str, expected: dict[str, str], request: bytes) -> Any:
    if mismatch := _mismatch(software(), expected):  # it may have joined since the run began
        raise RunError(f"A Dask worker has other versions: {mismatch}.")
    with _lock:
        workers = _runs.setdefault(run, Workers())
    function, arguments = pickle.loads(request)
    return workers.call(function, *arguments)


def _release(run: str) -> None:
    if workers := _runs.get(run):
        workers.close()  # kept in `_runs`, closed, so that a late unit starts no process


class ClusterPool:
    def __init__(self, address: str) -> None:
        self._run = uuid.uuid4().hex
        self._size, self._sized_at = 0, -60.0
        try:
            with warnings.catch_warnings(action="ignore"):  # versions are checked below
                self._client: Any = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise StudyError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    def _check_workers(self) -> None:
        probe = f"__import__('importlib').import_module('{__name__}').software()"
        found = self._client.run(
            eval, probe, {}, on_error="return"
        )  # effortdb may be missing there
        if not found:
            say("The scheduler has no workers yet. The run starts when one joins.")
        for address, theirs in found.items():
            missing = not isinstance(theirs, dict)
            if problem := f"{theirs}" if missing else _mismatch(theirs, software()):
                raise StudyError(
                    f"The Dask worker {address} has other versions: {problem}. "
                    "Install the same packages on every machine."
                )

    def size(self) -> int:
        if time.monotonic() - self._sized_at > 2:
            try:
                self._size = sum(self._client.nthreads().values())
            except Exception as error:
                raise RunError(
                    f"The Dask scheduler is gone ({error}). The same command resumes the run."
                ) from None
            self._sized_at = time.monotonic()
        return max(self._size, 1)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        with warnings.catch_warnings(action="ignore"):  # about large arguments, which are meant
            return self._executor.submit(_work, self._run, software(), request)

    def close(self) -> None:
        with suppress(Exception):
            self._client.run(_release, self._run, on_error="ignore", callback_timeout=1)
        with suppress(Exception):
            self._client.close(timeout=1)
