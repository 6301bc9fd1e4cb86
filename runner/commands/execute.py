"""The loop that `run` and `rerun` share: what the scheduler finishes, the writer keeps."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ..compute.result import Result
from ..parallel.local import Pool
from ..parallel.pending import Pending
from ..parallel.progress import Progress
from ..parallel.scheduler import Scheduler
from ..plan.cells import Cell
from ..store.results import StoredResults
from ..store.writer import Writer

if TYPE_CHECKING:
    from ..user_code.load import Code

DEFAULT_WAIT = 600.0


def execute(
    pending: Pending,
    codes: Mapping[str, "Code"],
    pool: Pool,
    writer: Writer,
    show_progress: bool,
    review: Callable[[Cell, Result], Result] = lambda cell, result: result,
) -> None:
    """`review` sees each finished result, and gives the one that dependants are built from."""
    with Progress(writer.experiment, pending.cells.values(), show_progress) as progress:
        scheduler = Scheduler(pending, codes, pool)
        while pending.cells:
            scheduler.submit()
            writer.commit_if_due(lambda con: pending.refresh(StoredResults(con)))
            for finished in scheduler.collect():
                writer.keep([result for _, result in finished])
                for cell, result in finished:
                    pending.mark_done(cell.fingerprint, review(cell, result))
            progress.show(len(pending.cells), scheduler.cost_done)
