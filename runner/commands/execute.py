"""The loop that `run` and `rerun` share: what the scheduler finishes, the writer keeps."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

from ...estimators import Context
from ..compute.result import Result
from ..parallel.local import Pool
from ..parallel.pending import Pending
from ..parallel.progress import Progress
from ..parallel.scheduler import Finished, Scheduler
from ..plan.cells import Cell
from ..plan.watched import WatchedCells
from ..store.results import StoredResults
from ..store.rows import Connection
from ..store.writer import Writer

DEFAULT_WAIT = 600.0


def execute(
    pending: Pending,
    watched: WatchedCells,
    pool: Pool,
    writer: Writer,
    show_progress: bool,
    review: Callable[[Cell, Result], Result] = lambda cell, result: result,
) -> None:
    """`review` sees each finished result, and gives the one that dependants are built from."""
    if not pending.cells:
        return
    _encode_texts(pending.cells.values(), show_progress)
    using_pending = threading.Lock()

    def refresh(con: Connection) -> None:
        with using_pending:
            pending.refresh(StoredResults(con))

    def keep(finished: list[Finished]) -> None:
        results = [
            replace(result, **watched.record(cell, use)._asdict()) for cell, result, use in finished
        ]
        moves = [
            [writer.experiment, *cell.key, cell.fingerprint, watched.renamed[cell.fingerprint]]
            for cell, _, _ in finished
            if cell.fingerprint in watched.renamed and not pending.again  # a rerun moves them last
        ]
        writer.keep(results, moves=moves)
        for (cell, _, _), result in zip(finished, results, strict=True):
            pending.mark_done(cell.fingerprint, review(cell, result))

    scheduler = Scheduler(pending, watched.codes, pool)
    progress = Progress(writer.experiment, pending.cells.values(), show_progress)
    # The pool closes first, so that a stopped run's workers end at once.
    with writer.committing(refresh) as commits, closing(pool), progress:
        while pending.cells and not commits.done():
            with using_pending:
                for finished in scheduler.collect():
                    keep(finished)
                scheduler.submit()
            progress.show(len(pending.cells), scheduler.cost_done)
            if pending.cells:
                scheduler.wait()


def _encode_texts(cells: Iterable[Cell], show_progress: bool) -> None:
    """Fill the cache of `embed` first, so that no two workers encode the same text."""
    wanted = {
        (cell.problem, step.key): step.settings
        for cell in cells
        if cell.problem.projects.texts and cell.method.is_fitted
        for step in cell.method.steps
        if step.use == "embed"
    }
    for (problem, _), settings in wanted.items():
        from ...estimators.preprocessors.embed import vectors

        vectors(Context.of(problem.projects.texts), settings, show_progress)
