"""Where units of work run."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from ..study.errors import StudyError
from .workers import Workers


class Pool(Protocol):
    def size(self) -> int:
        """How many calls can run at once."""
        ...

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """The future raises WorkerDied if the call took its process down."""
        ...

    def close(self) -> None: ...


class LocalPool:
    """One thread waits on each worker process."""

    def __init__(self, workers: Workers, jobs: int | None) -> None:
        self._workers, self._jobs = workers, jobs or _cores()
        self._threads = ThreadPoolExecutor(self._jobs)

    def size(self) -> int:
        return self._jobs

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._threads.submit(self._workers.call, function, *arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.close()


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def open_pool(workers: Workers, jobs: int | None, scheduler: str | None) -> Pool:
    if jobs is not None and jobs < 1:
        raise StudyError(f"jobs is {jobs}; it must be 1 or more.")
    if scheduler is None:
        return LocalPool(workers, jobs)
    try:
        from .dask_pool import ClusterPool
    except ImportError:
        raise StudyError(
            "--scheduler needs Dask. Install effortdb with its [cluster] extra."
        ) from None
    return ClusterPool(scheduler)
