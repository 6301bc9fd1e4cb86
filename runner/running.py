"""`run`: compute the cells of a study that the database lacks."""

import os
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..schema import DEFAULT_DB, LockedError, connect, sql
from . import plan_store, waiting
from .execution import Agenda, Execution
from .ledger import Ledger
from .messages import RunError, StudyError, say
from .plan import plan
from .pools import open_pool
from .provenance import run_row
from .rows import Connection
from .study_file import StudyLike, read_study
from .workers import Workers

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
DEFAULT_WAIT = 600.0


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
    db: PathLike = DEFAULT_DB,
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
    name = file.study.name
    if not db.parent.is_dir():
        raise StudyError(f"There is no folder {db.parent} to keep {db.name} in.")
    with Workers() as workers:
        planned = plan(file, workers)
        outline, agenda = plan_store.outline(planned, db), Agenda(planned.cells)
        is_stored, remark = False, None
        with suppress(LockedError):  # then it is looked at as soon as it is free
            if db.exists():
                with connect(db, wait=wait if dry_run else min(wait, 3)) as con:
                    is_stored = plan_store.is_stored(con, name, outline)
                    if not is_stored:
                        remark = plan_store.check_replaceable(con, name, outline, replace)
                    agenda.look(con)
        for path in waiting.files(db):
            batch = waiting.read(path)
            is_stored = is_stored and not batch.plan
            for result in batch.results:
                agenda.adopt(result)
        pending = dict.fromkeys((problem.dataset.name for problem in planned.problems), 0)
        for cell in planned.cells:
            pending[cell.key[0]] += cell.fingerprint in agenda.todo
        if dry_run:
            return Outcome(name, db, len(planned.cells), 0, pending, [], time.monotonic() - start)

        packages = {k: v for code in planned.codes.values() for k, v in code.packages.items()}
        ledger = Ledger(db, run_row(name, "run", file.text, file.study.seed, packages), wait)
        pool = open_pool(workers, jobs, scheduler if agenda.todo else None)
        with ledger.committing_if_stopped(), closing(pool):
            if not is_stored:
                rows = plan_store.document(planned, db)
                ledger.keep(plan={"name": name, "rows": rows, "replace": replace})
            if remark:
                say(remark)
            Execution(agenda, planned.codes, pool, ledger).run(name, progress)

    def review(con: Connection) -> list[Failure]:
        if not plan_store.is_stored(con, name, outline):
            plan_store.check_replaceable(con, name, outline, replace)
            raise RunError(f'Another run has changed "{name}" meanwhile. Run this one again.')
        return stored_failures(con, name)

    failures = ledger.finish(review)
    computed = sum(pending.values())
    return Outcome(name, db, len(planned.cells), computed, {}, failures, time.monotonic() - start)


def stored_failures(con: Connection, experiment: str) -> list[Failure]:
    text = (
        "select dataset, method, error from cells join results using (fingerprint) "
        "where experiment = ? and error is not null order by all"
    )
    return [Failure(*row) for row in con.execute(text, [experiment]).fetchall()]
