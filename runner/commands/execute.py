"""The loop that `run` and `rerun` share: what the scheduler finishes, the writer keeps."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from ...estimators import Context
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
    _encode_texts(pending.cells.values(), show_progress)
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
