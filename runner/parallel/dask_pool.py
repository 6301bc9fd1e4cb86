"""Running the same units on a Dask cluster. Only the client touches the database.

A Dask worker hands each unit to a child process, as a local run does, so that a learner which
crashes or passes its timeout cannot take the worker down.
"""

import asyncio
import hashlib
import logging
import pickle
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from distributed import Client, get_worker

from ...messages import say
from ..study.errors import RunError, StudyError
from ..versions import versions
from .workers import Workers

_runs: dict[str, Workers] = {}  # on a Dask worker: the child processes of each client's run
_lock = threading.Lock()
_LOG = logging.getLogger("distributed.client")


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


def _work(client: str, folder: str, expected: dict[str, str], request: bytes) -> Any:
    if mismatch := _mismatch(software(), expected):  # it may have joined since the run began
        raise RunError(f"A Dask worker has other versions: {mismatch}.")
    with _lock:
        if client not in _runs:
            # On a shared disk, the user's code then finds files as it would in a local run.
            _runs[client] = Workers(folder if Path(folder).is_dir() else None)
            arguments = (client, get_worker().scheduler.address)
            threading.Thread(target=_release_once_gone, args=arguments, daemon=True).start()
    function, arguments = pickle.loads(request)
    return _runs[client].call(function, *arguments)


def _release_once_gone(client: str, scheduler: str) -> None:
    """End a client's child processes when it leaves, even if it is killed and cannot say so."""
    with suppress(Exception), _connected(scheduler) as own:
        while not any(
            event.get("action") == "remove-client" for _, event in own.get_events(client)
        ):
            time.sleep(1)
    _runs[client].close()  # kept in `_runs`, closed, so that a late unit starts no process


def _connected(address: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # we check versions ourselves
        return Client(address, timeout=10, set_as_default=False)


def _silence(_: logging.LogRecord) -> bool:
    """Dask logs a traceback for a lost scheduler, which `_gone` says in a line."""
    return False


def _gone() -> RunError:
    return RunError("The Dask scheduler is gone. The same command resumes the run.")


class ClusterPool:
    def __init__(self, address: str) -> None:
        self._size, self._sized_at = 0, -60.0
        try:
            self._client = _connected(address)
        except (OSError, ValueError) as error:
            raise StudyError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise
        _LOG.addFilter(_silence)

    def _check_workers(self) -> None:
        probe = f"__import__('importlib').import_module('{__name__}').software()"
        # By eval, since effortdb may be missing there.
        found = self._client.run(eval, probe, {}, on_error="return")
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
            except Exception:
                raise _gone() from None
            self._sized_at = time.monotonic()
        return max(self._size, 1)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        if self._client.status != "running":
            raise _gone()
        with warnings.catch_warnings(action="ignore"):  # about large arguments, which are meant
            theirs = self._client.submit(
                _work, self._client.id, str(Path.cwd()), software(), request, pure=False
            )
        ours: Future[Any] = Future()

        def pass_on(_: object) -> None:
            try:
                ours.set_result(theirs.result())
            except (Exception, asyncio.CancelledError) as error:
                is_lost = theirs.cancelled() or self._client.status != "running"
                ours.set_exception(_gone() if is_lost else error)

        theirs.add_done_callback(pass_on)
        return ours

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=1)
        _LOG.removeFilter(_silence)
