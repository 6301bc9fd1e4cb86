"""`run`: compute the cells of a study that the database lacks."""

import dataclasses
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from ...messages import counted, listed, say
from ...schema import DEFAULT_DB, LockedError, connect, transaction
from ...schema.database import Location
from ..parallel.local import Pool, open_pool
from ..parallel.pending import Pending
from ..parallel.workers import Workers
from ..plan.build import Plan, check_control, plan
from ..plan.watched import Watched, WatchedCells
from ..store import checksums, journal, plan_rows, plans, results
from ..store.commit import commit_waiting, writing
from ..store.packages import load_dataset
from ..store.provenance import run_row
from ..store.results import StoredResults
from ..store.rows import Connection
from ..store.writer import Writer
from ..study.errors import RunError
from ..study.load import StudyLike, read_study
from ..user_code.files import study_folder
from .execute import DEFAULT_WAIT, execute
from .outcome import Failure, Outcome

# A run goes round again when a fit has used files that were not known, or has replaced a member
# and so taken stored ensembles with it.
ROUNDS = 5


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
        if not (dry_run or scheduler or db.exists()):  # then there is sure to be work
            workers.start_ahead()
        planned = plan(file, workers.call, partial(load_dataset, study_folder(file.folders)))
        name, cells = file.study.name, len(planned.cells)
        if dry_run:
            counts = Counter({problem.dataset.name: 0 for problem in planned.problems})
            counts.update(dataset for dataset, _ in _Round(planned, db, replace, wait).lacking)
            return Outcome(name, db, cells, 0, dict(counts), [], time.monotonic() - start)
        with suppress(LockedError):
            commit_waiting(db, wait=0)
        computed: set[tuple[str, str]] = set()
        for _ in range(ROUNDS):
            this = _Round(planned, db, replace, min(wait, 3))
            computed |= this.lacking
            with closing(open_pool(workers, jobs, scheduler if this.lacking else None)) as pool:
                failures = this.run(pool, wait, progress)
            if failures is not None:
                seconds = time.monotonic() - start
                return Outcome(name, db, cells, len(computed), {}, failures, seconds)
            workers = stack.enter_context(Workers())
    cause = "Some ensembles' members keep changing. Rerun them."
    if files := _Round(planned, db, replace, wait).watched.changed:
        names = listed(sorted({Path(file).name for file in files}))
        cause = (
            f"Your estimator reads {names}, which changes during every run or is not the same for "
            "the workers. A result must rest on files that stay as they are."
        )
    raise RunError(cause)


class _Round:
    """What the database lacks of a plan at this moment, and computing it."""

    def __init__(self, planned: Plan, db: Path, replace: bool, wait: float) -> None:
        self._db, self._replace, self._name = db, replace, planned.file.study.name
        self._is_stored, self._remarks = False, list[str]()
        self._edited, self._unsigned = set[str](), set[str]()
        with ExitStack() as stack:
            con, self._was_locked = None, False
            try:
                con = stack.enter_context(connect(db, wait=wait)) if db.exists() else None
            except LockedError:  # then it is read as soon as it is free
                self._was_locked = True
            self._make_cells(planned, con)
            imported = plans.stored_cells(con, self._name, imported=True) if con else {}
            if not self._was_locked:
                check_control(planned, (method for _, method in imported))
            if con:
                self._compare(con, imported)
        for batch in map(journal.read, journal.files(db)):
            self._is_stored = self._is_stored and not (batch.plan or batch.moves)
            for result in batch.results:
                self._pending.accept(result)
        self.lacking = {c.key for c in self._plan.cells if c.fingerprint in self._pending.cells}

    def _make_cells(self, planned: Plan, con: Connection | None) -> None:
        has_bases = planned.codes or any(cell.base for cell in planned.cells)
        known = results.watched(con) if con and has_bases else []
        for batch in map(journal.read, journal.files(self._db) if has_bases else ()):
            known += [Watched(r.fingerprint, r.base, r.files) for r in batch.results if r.base]
        self.watched = WatchedCells(planned.methods, planned.codes, known, planned.file.folders)
        self._plan = planned
        if has_bases:
            cells = [cell for one in planned.problems for cell in self.watched.cells(one)]
            self._plan = dataclasses.replace(planned, cells=cells)
        self._outline = plan_rows.outline(self._plan, self._db)
        self._pending = Pending(self._plan.cells)

    def _compare(self, con: Connection, imported: dict[tuple[str, str], str]) -> None:
        name, is_intact = self._name, checksums.is_plan_intact(con, self._name)
        is_same = plans.is_stored(con, name, self._outline)
        self._is_stored = is_same and bool(is_intact)
        if remark := plans.check_replaceable(con, name, self._outline, self._replace or is_same):
            self._remarks.append(remark)
        if is_intact is False:
            self._remarks.append(f'Another program edited the tables of "{name}". Restoring them.')
        fingerprints = {*self._pending.cells, *imported.values()}
        edited, self._unsigned = checksums.check_results(con, fingerprints)
        self._edited = results.with_dependants(con, edited)
        if edited:
            self._remarks.append(
                f"Another program edited {counted(len(edited), 'stored result')}. Computing again."
            )
        if lost := sorted({key[1] for key, one in imported.items() if one in edited}):
            self._remarks.append(f"Import {listed(lost)} again, since only you have the original.")
        self._pending.refresh(StoredResults(con, self._edited))

    def run(self, pool: Pool, wait: float, progress: bool) -> list[Failure] | None:
        """The experiment's failed cells, or None if it needs another round."""
        file, codes = self._plan.file, self._plan.codes
        run = run_row(self._name, "run", file.text, file.study.seed, codes.values())
        writer = Writer(self._db, run, wait)
        for remark in self._remarks:
            say(remark)
        if self._edited or self._unsigned:
            self._repair(min(wait, 10) if self._edited else 0)
        if not self._is_stored:
            rows = plan_rows.document(self._plan, self._db)
            writer.keep(plan={"name": self._name, "rows": rows, "replace": self._replace})
        execute(self._pending, self.watched, pool, writer, progress)
        return writer.finish(self._failures)

    def _repair(self, wait: float) -> None:
        try:
            with writing(self._db, wait=wait) as con, transaction(con):
                checksums.sign_results(con, self._unsigned)
                results.discard(con, self._edited)
        except LockedError:
            if self._edited:  # signing can wait for another run
                raise

    def _failures(self, con: Connection) -> list[Failure] | None:
        if self.watched.renamed or self._was_locked:
            return None
        if not plans.is_stored(con, self._name, self._outline):
            plans.check_replaceable(con, self._name, self._outline, self._replace)
            raise RunError(f'Another run has changed "{self._name}" meanwhile. Run this one again.')
        left = Pending(self._plan.cells)
        left.refresh(StoredResults(con))
        if left.cells:
            return None
        stored = results.states(con, {cell.fingerprint for cell in self._plan.cells})
        errors = sorted((cell.key, stored[cell.fingerprint].error) for cell in self._plan.cells)
        return [Failure(*key, error) for key, error in errors if error]
