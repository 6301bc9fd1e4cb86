"""`run`: compute the cells of a study that the database lacks."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...messages import say
from ...schema import DEFAULT_DB, LockedError, connect, sql
from ...schema.database import Location
from ..parallel.local import open_pool
from ..parallel.pending import Agenda
from ..parallel.scheduler import Execution
from ..parallel.workers import Workers
from ..plan.build import Plan, plan
from ..store import journal, plans, results
from ..store.provenance import run_row
from ..store.rows import Connection
from ..store.writer import Ledger
from ..study.errors import RunError
from ..study.load import StudyLike, read_study

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_WAIT = 600.0
ROUNDS = 3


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
    with Workers() as workers:
        planned = plan(file, workers.call)
        if not dry_run:
            with suppress(LockedError):
                journal.commit_waiting(db, wait=0)
        attempt = _Attempt(planned, db, replace, wait if dry_run else min(wait, 3))
        pending = dict.fromkeys((problem.dataset.name for problem in planned.problems), 0)
        for cell in planned.cells:
            pending[cell.key[0]] += cell.fingerprint in attempt.agenda.todo
        failures = [] if dry_run else attempt.run(workers, jobs, scheduler, wait, progress)
    computed = 0 if dry_run else sum(pending.values())
    for _ in range(ROUNDS):  # a member that is replaced takes the stored ensembles with it
        if failures is not None:
            break
        attempt = _Attempt(planned, db, replace, min(wait, 3))
        computed = min(computed + len(attempt.agenda.todo), len(planned.cells))
        with Workers() as workers:
            failures = attempt.run(workers, jobs, scheduler, wait, progress)
    if failures is None:
        raise RunError("Some ensembles' members keep changing, or were edited by hand. Rerun them.")
    seconds = time.monotonic() - start
    return Outcome(
        file.study.name,
        db,
        len(planned.cells),
        computed,
        pending if dry_run else {},
        failures,
        seconds,
    )


class _Attempt:
    """What the database lacks of a plan at this moment, and computing it."""

    def __init__(self, planned: Plan, db: Path, replace: bool, wait: float) -> None:
        self._plan, self._db, self._replace = planned, db, replace
        self._name = name = planned.file.study.name
        self._outline = plans.outline(planned, db)
        self._is_stored, self._remark = False, None
        self.agenda = Agenda(planned.cells)
        with suppress(LockedError):  # then it is looked at as soon as it is free
            if db.exists():
                with connect(db, wait=wait) as con:
                    self._is_stored = plans.is_stored(con, name, self._outline)
                    self._remark = plans.check_replaceable(
                        con, name, self._outline, replace or self._is_stored
                    )
                    self.agenda.look(con)
        for batch in map(journal.read, journal.files(db)):
            self._is_stored = self._is_stored and not (batch.plan or batch.moves)
            for result in batch.results:
                self.agenda.adopt(result)

    def run(
        self, workers: Workers, jobs: int | None, scheduler: str | None, wait: float, progress: bool
    ) -> list[Failure] | None:
        """The experiment's failed cells, or None if it still has pending ones."""
        file, codes = self._plan.file, self._plan.codes
        ledger = Ledger(
            self._db, run_row(self._name, "run", file.text, file.study.seed, codes.values()), wait
        )
        pool = open_pool(workers, jobs, scheduler if self.agenda.todo else None)
        with ledger.committing_if_stopped(), closing(pool):
            if not self._is_stored:
                rows = plans.document(self._plan, self._db)
                ledger.keep(plan={"name": self._name, "rows": rows, "replace": self._replace})
            if self._remark:
                say(self._remark)
            Execution(self.agenda, codes, pool, ledger).run(self._name, progress)
        return ledger.finish(self._review)

    def _review(self, con: Connection) -> list[Failure] | None:
        if not plans.is_stored(con, self._name, self._outline):
            plans.check_replaceable(con, self._name, self._outline, self._replace)
            raise RunError(f'Another run has changed "{self._name}" meanwhile. Run this one again.')
        cells = sorted(self._plan.cells, key=lambda cell: cell.key)
        states = results.states(con, {cell.fingerprint for cell in cells})
        if any(cell.fingerprint not in states for cell in cells):
            return None
        errors = ((cell.key, states[cell.fingerprint].error) for cell in cells)
        return [Failure(*key, error) for key, error in errors if error]
