"""How a run stores its work. It opens the database only for moments, and goes on without it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ...messages import say
from ...schema import LockedError, connect, is_stale, refresh, refresh_apart, waiting_folder
from ..compute.result import Result, now
from ..study.errors import RunError
from . import journal
from .commit import writing
from .rows import Connection, Row

T = TypeVar("T")

QUICK_BYTES = 8_000_000  # the most that a stopped run still commits before it exits
COMMIT_SECONDS = 2.0


class Writer:
    def __init__(self, db: Path, run: Row, wait: float) -> None:
        self.db, self._run, self._wait = db, run, wait
        self.experiment: str = run["experiment"]
        self._holder: str | None = None
        self._next_commit = 0.0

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

    def commit_if_due(self, read: Callable[[Connection], None]) -> None:
        """Commit what is waiting unless the file is taken, and let the caller read it."""
        start = time.monotonic()
        # Loaded while the workers are busy, and not once the file is held.
        from ...schema.udfs import functions  # noqa: F401

        if start < self._next_commit or not journal.files(self.db):
            return
        try:
            with writing(self.db, wait=0.2, create=True) as con:
                read(con)
            refresh_apart(self.db, settled_only=True, wait=1)
            self._holder = None
        except LockedError as error:
            self._report_holder(error)
        self._next_commit = _after(start, COMMIT_SECONDS, 3)

    def finish(self, last: Callable[[Connection], T]) -> T:
        """Commit everything, call `last` and update the rankings, waiting if need be."""
        if not journal.files(self.db):
            with suppress(LockedError), connect(self.db, wait=1) as con:
                if not is_stale(con, self.experiment):
                    return last(con)
        wait = min(self._wait, 2)
        while True:
            try:
                with writing(self.db, wait=wait, create=True, udfs=True) as con:
                    answer = last(con)
                    refresh(con, self.experiment)
                    return answer
            except LockedError as error:
                if wait >= self._wait:
                    raise RunError(
                        f"{error}\nNothing is lost: the results are waiting in "
                        f"{waiting_folder(self.db)}, and the next command that writes loads them."
                    ) from None
                say(f"{error}\nWaiting up to {self._wait:g} s for it.")
                wait = self._wait

    @contextmanager
    def committing_if_stopped(self) -> Iterator[None]:
        """Whatever a stopped run cannot commit at once is safe where it is."""
        try:
            yield
        except (KeyboardInterrupt, RunError):
            with suppress(Exception):
                if 0 < sum(path.stat().st_size for path in journal.files(self.db)) < QUICK_BYTES:
                    with writing(self.db, wait=0, create=True):
                        pass
            raise

    def _report_holder(self, error: LockedError) -> None:
        if self._holder != str(error):
            say(f"{error}\nThe run goes on, keeping its results in {waiting_folder(self.db)}.")
        self._holder = str(error)


def _after(start: float, least: float, ratio: float) -> float:
    """When to do again what began at `start`, so that it takes a small share of the run."""
    end = time.monotonic()
    return end + max(least, min(ratio * (end - start), 3 * least))
