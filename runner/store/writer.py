"""How a run stores its work. It opens the database only for moments, and goes on without it."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import wait as wait_for
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ...messages import say
from ...schema import LockedError, connect, interrupt, is_stale, waiting_folder
from ..compute.result import Result, now
from ..study.errors import RunError
from . import journal
from .commit import update_statistics, writing
from .rows import Connection, Row

T = TypeVar("T")

QUICK_BYTES = 8_000_000  # the most that a stopped run still commits before it exits
COMMIT_SECONDS = 2.0


class Writer:
    def __init__(self, db: Path, run: Row, wait: float) -> None:
        self.db, self._run, self._wait = db, run, wait
        self.experiment: str = run["experiment"]
        self._holder: str | None = None
        self._ended = threading.Event()

    def keep(self, results: Sequence[Result] = (), **changes: Any) -> None:
        """Put results, or a change to the plan, safely on disk."""
        run = {**self._run, "last_result_at": now()} if results else None
        results = [replace(result, run_id=self._run["run_id"]) for result in results]
        try:
            journal.put(self.db, journal.Batch(run, results, **changes))
        except OSError as error:
            raise RunError(
                f"Cannot write to {waiting_folder(self.db)}: {error.strerror}. "
                "Finished cells are kept; the same command resumes the run."
            ) from None

    @contextmanager
    def committing(self, read: Callable[[Connection], None]) -> Iterator[Future[None]]:
        """Commit every few seconds from another thread, which lets `read` see the file each time.

        The future is done early only if that thread has failed.
        """
        with ThreadPoolExecutor(1) as thread:
            commits = thread.submit(self._commit_regularly, read)
            try:
                yield commits
                self._ended.set()
                commits.result()
            except BaseException:
                self._ended.set()
                while wait_for([commits], 0.05).not_done:
                    interrupt()
                self._commit_if_quick()
                raise

    def finish(self, last: Callable[[Connection], T]) -> T:
        """Commit everything, call `last` and update the rankings, waiting if need be."""
        if not journal.files(self.db):
            with suppress(LockedError), connect(self.db, wait=1) as con:
                if not is_stale(con, self.experiment):
                    return last(con)
        wait = min(self._wait, 2)
        while True:
            try:
                with writing(self.db, wait=wait, create=True) as con:
                    answer = last(con)
                update_statistics(self.db, wait, self.experiment)
                return answer
            except LockedError as error:
                if wait >= self._wait:
                    raise RunError(
                        f"{error}\nNothing is lost: the results are waiting in "
                        f"{waiting_folder(self.db)}, and the next command that writes loads them."
                    ) from None
                say(f"{error}\nWaiting up to {self._wait:g} s for it.")
                wait = self._wait

    def _commit_regularly(self, read: Callable[[Connection], None]) -> None:
        # Loaded while the workers are busy, and not when the last result is in.
        from ...schema.udfs import functions  # noqa: F401

        pause = 0.0
        while not self._ended.wait(pause):
            start = time.monotonic()
            try:
                if journal.files(self.db):
                    with writing(self.db, wait=0.2, create=True) as con:
                        read(con)
                    self._holder = None
                    if not self._ended.is_set():
                        update_statistics(self.db, 2, settled_only=True)
            except LockedError as error:
                if self._holder != str(error):
                    folder = waiting_folder(self.db)
                    say(f"{error}\nThe run goes on, keeping its results in {folder}.")
                self._holder = str(error)
            # Slow commits are made less often, so that they take a small share of the run.
            pause = min(max(3 * (time.monotonic() - start), COMMIT_SECONDS), 3 * COMMIT_SECONDS)

    def _commit_if_quick(self) -> None:
        """Whatever a stopped run cannot commit at once is safe where it is."""
        with suppress(Exception):
            if 0 < sum(path.stat().st_size for path in journal.files(self.db)) < QUICK_BYTES:
                with writing(self.db, wait=0, create=True):
                    pass
