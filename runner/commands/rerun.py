"""`rerun`: compute chosen cells again from what the database holds, and say what moved."""

import json
from collections import Counter
from contextlib import ExitStack, closing, suppress
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...messages import counted, listed, say
from ...schema import DEFAULT_DB, LockedError, Rows, connect
from ...schema.database import Location
from ..compute.result import Result
from ..grouping import grouped
from ..parallel.local import open_pool
from ..parallel.pending import Pending, buildable
from ..parallel.workers import Workers
from ..plan.build import problem
from ..plan.cells import Cell, with_dependants
from ..plan.watched import WatchedCells
from ..store import checksums, plans, results
from ..store.commit import commit_waiting
from ..store.datasets import read_dataset
from ..store.provenance import run_row
from ..store.results import StoredResults
from ..store.rows import Connection
from ..store.writer import Writer
from ..study.errors import StudyError
from ..study.expand import expand
from ..study.load import StudyFile, StudyLike, read_study, restored, validated
from ..user_code.collect import outside_code
from .cell_filter import Wanted, chosen_cells
from .execute import DEFAULT_WAIT, execute

if TYPE_CHECKING:
    import pandas as pd

    from ..user_code.load import Code


class Change(NamedTuple):
    experiment: str
    dataset: str
    method: str
    outcome: str  # identical, moved, computed (there was nothing to compare with) or failed
    moved: int | None = None  # how many predictions differ
    largest_move: float | None = None
    largest_relative_move: float | None = None  # as a share of that project's actual effort
    error: str | None = None


def rerun(db: Location = DEFAULT_DB, **options: Any) -> "pd.DataFrame":
    """Recompute the cells that meet every condition, and whatever is built from them.

    The conditions are `experiment`, `dataset`, `method`, `failed` and `where`, which is SQL over
    the columns of `cell_status` and `measures`. `study` is needed only to find estimators of your
    own that were Python objects, or whose files have moved. `jobs`, `scheduler`, `wait` and
    `progress` are as for `run`. Returns one row for each cell, saying how far it moved.
    """
    return Rows.of(changes(db, **options), Change._fields).frame()


def changes(
    db: Location = DEFAULT_DB,
    *,
    experiment: str | None = None,
    dataset: Wanted = None,
    method: Wanted = None,
    failed: bool = False,
    where: str | None = None,
    study: StudyLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    wait: float = DEFAULT_WAIT,
    progress: bool = True,
) -> list[Change]:
    """`rerun`, without pandas."""
    db, given = Path(db).expanduser(), None if study is None else read_study(study)
    experiment = experiment or (given and given.study.name)
    with suppress(LockedError):
        commit_waiting(db, wait=1)
    with ExitStack() as stack:
        first = stack.enter_context(Workers())
        first.start_ahead()
        # Each experiment has workers of its own, since two may have modules of the same name.
        workers = chain([first], (stack.enter_context(Workers()) for _ in count()))
        # All are planned before any runs, since experiments may share the results that move.
        with connect(db, wait=min(wait, 10)) as con:
            wanted = {"dataset": dataset, "method": method}
            reruns = [
                _Rerun(con, db, name, chosen, given, next(workers))
                for name, chosen in chosen_cells(con, experiment, wanted, failed, where).items()
            ]
        return [change for one in reruns for change in one.run(jobs, scheduler, wait, progress)]


class _Rerun:
    """The chosen cells of one experiment."""

    def __init__(
        self,
        con: Connection,
        db: Path,
        name: str,
        chosen: dict[str, set[str]],
        given: StudyFile | None,
        workers: Workers,
    ) -> None:
        self._db, self._name, self._workers = db, name, workers
        checksums.refuse_if_edited(con, name)
        self._file = _stored_study(con, db, name, given)
        self._methods = expand(self._file.study)
        self._stored = plans.stored_cells(con, name)
        self._codes: dict[str, Code] = {}
        self._cells = self._planned(con, chosen)
        if changed := {
            c.method.name for c in self._cells if self._is_changed(c) and c.method.is_fitted
        }:
            # A method's results must come from one version of its code, on every dataset.
            names = {self._methods[method].parent or method for method in changed}
            say(
                f"The code or the files of {listed(sorted(names))} have changed, "
                "so all its cells are recomputed."
            )
            datasets = dict.fromkeys(dataset for dataset, _ in self._stored)
            self._cells = self._planned(
                con, {one: chosen.get(one, set()) | names for one in datasets}
            )
        self._before = StoredResults(con).load({self._stored[cell.key] for cell in self._cells})
        self._after: dict[str, Result] = {}
        self._pending_counts = _pending_counts(con)

    def _is_changed(self, cell: Cell) -> bool:
        return self._final(cell) != self._stored[cell.key]

    def _final(self, cell: Cell) -> str:
        return self._watched.renamed.get(cell.fingerprint, cell.fingerprint)

    def _planned(self, con: Connection, chosen: dict[str, set[str]]) -> list[Cell]:
        methods, again = self._methods, {}
        for dataset, names in chosen.items():
            candidates = {name for name, method in methods.items() if method.parent in names}
            again[dataset] = with_dependants(methods, names | candidates)
        needed = (methods[name] for name in sorted(set().union(*again.values())))
        try:
            self._codes = outside_code(needed, self._file.folders, self._workers.call)
        except StudyError as error:
            raise StudyError(f"{self._file.place}: {error}") from None
        known = results.watched(con)
        self._watched = maker = WatchedCells(methods, self._codes, known, self._file.folders)
        cells: list[Cell] = []
        for dataset, names in again.items():
            settled = {name: self._stored[dataset, name] for name in methods.keys() - names}
            text = "select donors from datasets where experiment = ? and dataset = ?"
            [(donors,)] = con.execute(text, [self._name, dataset]).fetchall()
            own, *others = (read_dataset(con, self._name, name) for name in (dataset, *donors))
            loaded = problem(own, self._file.study, others)
            cells += [cell for cell in maker.cells(loaded, settled) if cell.method.name in names]
        if not (cells := buildable(cells, StoredResults(con))):
            raise StudyError(
                "Some members of those methods are pending. Finish the study with run."
            )
        return cells

    def run(
        self, jobs: int | None, scheduler: str | None, wait: float, progress: bool
    ) -> list[Change]:
        pending = Pending(self._cells, again=True)
        with connect(self._db) as con:
            pending.refresh(StoredResults(con))
        run = run_row(
            self._name, "rerun", self._file.text, self._file.study.seed, self._codes.values()
        )
        writer = Writer(self._db, run, wait)
        pool = open_pool(self._workers, jobs, scheduler)
        with closing(pool):
            execute(pending, self._watched, pool, writer, progress, self._review)
        moved = self._moved()
        if moves := [
            [self._name, *cell.key, self._stored[cell.key], self._final(cell)]
            for cell in self._cells
            if cell.method.name in moved and self._is_changed(cell)
        ]:
            writer.keep(moves=moves)
        for name, cells in (writer.finish(_pending_counts) - self._pending_counts).items():
            say(f'{counted(cells, "cell")} of "{name}" rested on what moved. Run that study again.')
        return [self._change(cell, cell.method.name in moved) for cell in self._cells]

    def _review(self, cell: Cell, result: Result) -> Result:
        self._after[cell.fingerprint] = result
        earlier = self._before.get(result.fingerprint)
        return earlier if result.error and earlier and not earlier.error else result

    def _earlier(self, cell: Cell) -> Result | None:
        earlier = self._before.get(self._stored[cell.key])
        return None if earlier is None or earlier.error else earlier

    def _moved(self) -> set[str]:
        """The methods that take their changed code's results: all but those that it only broke."""
        moved: set[str] = set()
        changed = grouped(filter(self._is_changed, self._cells), lambda cell: cell.method.name)
        for cells in changed:
            broken = all(self._after[cell.fingerprint].error for cell in cells)
            if not (broken and any(map(self._earlier, cells))):
                moved.add(cells[0].method.name)
        return with_dependants(self._methods, moved)

    def _change(self, cell: Cell, is_moved: bool) -> Change:
        earlier, later = self._earlier(cell), self._after[cell.fingerprint]
        key = (self._name, *cell.key)
        if later.error:
            kept = " (the earlier result is kept)" if earlier and not is_moved else ""
            return Change(*key, "failed", error=later.error + kept)
        if earlier is None or not np.array_equal(earlier.keys, later.keys):
            return Change(*key, "computed")
        move = np.abs(later.predicted - earlier.predicted)
        relative = move / cell.problem.dataset.effort[later.keys[2] - 1]
        outcome = "moved" if move.any() else "identical"
        return Change(
            *key, outcome, int(np.count_nonzero(move)), float(move.max()), float(relative.max())
        )


def _stored_study(con: Connection, db: Path, name: str, given: StudyFile | None) -> StudyFile:
    row = plans.experiment_row(con, name) or {}
    definition = json.loads(row["definition"])
    if given and given.keys() != {**definition["study"], "name": given.study.name}:
        raise StudyError(f'{given.place} is not the study that "{name}" was run with. Use run.')
    study = validated({**restored(definition["study"]), "datasets": ["those stored"]}, name)
    folders = (*(db.resolve().parent / folder for folder in definition["folders"]), Path.cwd())
    return given or StudyFile(study, row["study"], f'experiment "{name}"', "", folders)


def _pending_counts(con: Connection) -> Counter[str]:
    text = "select experiment, count(*) from cell_status where status = 'pending' group by all"
    return Counter(dict(con.execute(text).fetchall()))
