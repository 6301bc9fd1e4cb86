"""The errors that the runner raises."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class StudyError(ValueError):
    """A study, or a request about one, cannot be carried out. Nothing has been changed."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Begin the message of any mistake with the study's name."""
    try:
        yield
    except StudyError as error:
        raise StudyError(f"{place}: {error}") from None


class RunError(RuntimeError):
    """A run could not finish. What it computed is kept, and the same command resumes it."""


class WorkerDied(Exception):
    """A call took its worker process down."""

    def __init__(self, status: int, traceback: str) -> None:
        super().__init__(status, traceback)
        self.status, self.traceback = status, traceback

    @property
    def timed_out(self) -> bool:
        return "Timeout (" in self.traceback

    def __str__(self) -> str:
        if self.status < 0:
            return f"its process crashed ({signal.strsignal(-self.status)})"
        return f"its process exited with status {self.status}"
