"""Draws a report's figures on the other cores, while this process writes its tables."""

import gc
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from tempfile import TemporaryDirectory

import loky

from .model import Chart

DATASETS_PER_WORKER = 4  # a worker takes as long to start as to draw this many
MOST_WORKERS = 8

Drawn = Iterator[tuple[bytes, str]]


@contextmanager
def drawing(datasets: int) -> Iterator[Callable[[list[Chart]], Drawn]]:
    """A function that starts on some charts, and gives their PDFs and SVGs as they are needed."""
    workers = min(loky.cpu_count(), datasets // DATASETS_PER_WORKER, MOST_WORKERS)
    # Windows cannot remove a font that matplotlib still holds.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        draw = partial(_draw, scratch=scratch)
        if workers < 2:
            yield partial(map, draw)
            return
        # Unlike multiprocessing's, loky's workers do not run the user's script again.
        pool = loky.ProcessPoolExecutor(workers, timeout=30, initializer=_start)
        try:
            pool.submit(int)  # they start now, and import while the database is read
            yield partial(pool.map, draw)
        finally:
            pool.shutdown(kill_workers=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    import_module(".drawing", __package__)
    gc.freeze()  # the collector then looks through the figures, and not all of matplotlib


def _draw(chart: Chart, scratch: str) -> tuple[bytes, str]:
    from .drawing import pdf_and_svg

    return pdf_and_svg(chart, scratch)
