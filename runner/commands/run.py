"""`run`: compute the cells of a study that the database lacks."""

import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...messages import say
from ...schema import DEFAULT_DB, LockedError, connect, sql
from ...schema.database import Location
from ..parallel.local import Pool, open_pool
from ..parallel.pending import Pending
from ..parallel.workers import Workers
from ..plan.build import Plan, plan
from ..store import journal, plan_rows, plans
from ..store.commit import commit_waiting
from ..store.provenance import run_row
from ..store.results import StoredResults, states
from ..store.rows import Connection
from ..store.writer import Writer
from ..study.errors import RunError
from ..study.load import StudyLike, read_study
from .execute import DEFAULT_WAIT, execute

if TYPE_CHECKING:
    import pandas as pd

ROUNDS = 4  # a member that is replaced takes the stored ensembles with it, for another round


class Failure(NamedTuple):
    dataset: str
    method: str
    error: str


@dataclass(frozen=True)
class Outcome:
    experiment: str
    db: Path
    cells: int
    computed: int
    pending: dict[str, int]  # after a dry run: how many cells each dataset lacks
    failures: list[Failure]
    seconds: float

    def leaderboard(self) -> "pd.DataFrame":
        text = "from leaderboard where experiment = ? order by position, method"
        return sql(text, self.db, params=[self.experiment])


def run(
    study: StudyLike,
    db: Location = DEFAULT_DB,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    replace: bool = False,
    wait: float = DEFAULT_WAIT,
    progress: bool = True,
) -> Outcome:
    """Compute a study's missing cells and bring its rankings up to date.

    `study` is a file, a bundled name, or a mapping with a study file's keys. A mistake in it
    raises StudyError or DataError before anything is written. Cells that fail raise nothing:
    they are stored with their errors and listed in the outcome.
    """
    start, db = time.monotonic(), Path(db).expanduser()
    file = read_study(study)
    with ExitStack() as stack:
        workers = stack.enter_context(Workers())
        planned = plan(file, workers.call)
        name, cells = file.study.name, len(planned.cells)
        if dry_run:
            lacking = _Round(planned, db, replace, wait).pending.cells
            counts = Counter({problem.dataset.name: 0 for problem in planned.problems})
            counts.update(cell.key[0] for cell in planned.cells if cell.fingerprint in lacking)
            return Outcome(name, db, cells, 0, dict(counts), [], time.monotonic() - start)
        with suppress(LockedError):
            commit_waiting(db, wait=0)
        computed: set[tuple[str, str]] = set()
        for _ in range(ROUNDS):
            this = _Round(planned, db, replace, min(wait, 3))
            computed |= {c.key for c in planned.cells if c.fingerprint in this.pending.cells}
            pool = open_pool(workers, jobs, scheduler if this.pending.cells else None)
            if (failures := this.run(pool, wait, progress)) is not None:
                seconds = time.monotonic() - start
                return Outcome(name, db, cells, len(computed), {}, failures, seconds)
            workers = stack.enter_context(Workers())
    raise RunError("Some ensembles' members keep changing, or were edited by hand. Rerun them.")


class _Round:
    """What the database lacks of a plan at this moment, and computing it."""

    def __init__(self, planned: Plan, db: Path, replace: bool, wait: float) -> None:
        self._plan, self._db, self._replace = planned, db, replace
        self._name = name = planned.file.study.name
        self._outline = plan_rows.outline(planned, db)
        self._is_stored, self._remark = False, None
        self.pending = Pending(planned.cells)
        with suppress(LockedError):  # then it is read as soon as it is free
            if db.exists():
                with connect(db, wait=wait) as con:
                    self._is_stored = plans.is_stored(con, name, self._outline)
                    self._remark = plans.check_replaceable(
                        con, name, self._outline, replace or self._is_stored
                    )
                    self.pending.refresh(StoredResults(con))
        for batch in map(journal.read, journal.files(db)):
            self._is_stored = self._is_stored and not (batch.plan or batch.moves)
            for result in batch.results:
                self.pending.accept(result)

    def run(self, pool: Pool, wait: float, progress: bool) -> list[Failure] | None:
        """The experiment's failed cells, or None if it still has pending ones."""
        file, codes = self._plan.file, self._plan.codes
        run = run_row(self._name, "run", file.text, file.study.seed, codes.values())
        writer = Writer(self._db, run, wait)
        with writer.committing_if_stopped(), closing(pool):
            if not self._is_stored:
                rows = plan_rows.document(self._plan, self._db)
                writer.keep(plan={"name": self._name, "rows": rows, "replace": self._replace})
            if self._remark:
                say(self._remark)
            execute(self.pending, codes, pool, writer, progress)
        return writer.finish(self._failures)

    def _failures(self, con: Connection) -> list[Failure] | None:
        if not plans.is_stored(con, self._name, self._outline):
            plans.check_replaceable(con, self._name, self._outline, self._replace)
            raise RunError(f'Another run has changed "{self._name}" meanwhile. Run this one again.')
        left = Pending(self._plan.cells)
        left.refresh(StoredResults(con))
        if left.cells:
            return None
        stored = states(con, {cell.fingerprint for cell in self._plan.cells})
        errors = sorted((cell.key, stored[cell.fingerprint].error) for cell in self._plan.cells)
        return [Failure(*key, error) for key, error in errors if error]
