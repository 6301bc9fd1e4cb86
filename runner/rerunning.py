"""`rerun`: compute chosen cells again from what the database holds, and say what moved."""

import json
import re
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import duckdb
import numpy as np

from ..schema import DEFAULT_DB, LockedError, connect, invalidate, transaction
from . import plan_store, result_store, waiting
from .cells import Cell, CellMaker, with_dependants
from .execution import Agenda, Execution
from .expand import expand
from .ledger import Ledger
from .listings import frame_of, rows_of
from .messages import StudyError, suggestion
from .plan import outside_code, problem
from .pools import open_pool
from .provenance import run_row
from .results import Result
from .rows import Connection, Row
from .running import DEFAULT_WAIT, PathLike
from .study_file import StudyFile, StudyLike, read_study, validated
from .workers import Workers

if TYPE_CHECKING:
    import pandas as pd

Wanted = str | Iterable[str] | None


class Change(NamedTuple):
    experiment: str
    dataset: str
    method: str
    outcome: str  # identical, moved, computed (there was nothing to compare with) or failed
    moved: int | None = None  # how many predictions differ
    largest_move: float | None = None
    largest_relative_move: float | None = None  # as a share of that project's actual effort
    error: str | None = None


@dataclass(frozen=True)
class _Stored:
    """What the database holds of one experiment, as far as the chosen cells need it."""

    row: Row
    file: StudyFile
    chosen: dict[str, set[str]]  # dataset: methods
    fingerprints: dict[tuple[str, str], str]


def rerun(db: PathLike = DEFAULT_DB, **options: Any) -> "pd.DataFrame":
    """Recompute the cells that meet every condition, and whatever is built from them.

    The conditions are `experiment`, `dataset`, `method`, `failed` and `where`, which is SQL over
    the columns of `cell_status` and `measures`. `study` is needed only to find estimators of your
    own that were Python objects, or whose files have moved. `jobs`, `scheduler`, `wait` and
    `progress` are as for `run`. Returns one row for each cell, saying how far it moved.
    """
    return frame_of(rows_of(changes(db, **options), Change._fields))


def changes(
    db: PathLike = DEFAULT_DB,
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
        waiting.commit_waiting(db, wait=1)
    with connect(db, wait=min(wait, 10)) as con:
        chosen = _chosen(con, experiment, {"dataset": dataset, "method": method}, failed, where)
        experiments = [_stored(con, name, cells, db, given) for name, cells in chosen.items()]
    found = []
    for stored in experiments:
        with Workers() as workers:
            found += _Rerun(stored, db, workers, wait).run(jobs, scheduler, progress)
    return found


def _chosen(
    con: Connection,
    experiment: str | None,
    wanted: dict[str, Wanted],
    failed: bool,
    where: str | None,
) -> dict[str, dict[str, set[str]]]:
    names = plan_store.experiment_names(con, experiment)
    source = "cell_status"
    if where:
        shared = [row[0] for row in con.execute("describe cell_status").fetchall()[3:]]
        own = f"(select columns(lambda name: name not in {shared}) from measures)"
        source = f"cell_status left join {own} using (experiment, dataset, method)"
    try:
        text = f"select experiment, dataset, method, kind, status, ({where or 'true'}\n)::boolean"
        rows = [row for row in con.execute(f"{text} from {source}").fetchall() if row[0] in names]
    except duckdb.Error as error:
        cause = str(error).partition("LINE")[0].strip()
        if unknown := re.search(r'Referenced column "(.*)" not found', cause):
            columns = [row[0] for row in con.execute(f"describe from {source}").fetchall()]
            cause = f'there is no column "{unknown[1]}". {suggestion(unknown[1], columns)}'
        raise StudyError(f"where: {cause}") from None
    for place, (column, asked) in enumerate(wanted.items(), 1):
        if asked := {asked} if isinstance(asked, str) else set(asked or ()):
            known = dict.fromkeys(row[place] for row in rows)
            for name in sorted(asked - known.keys()):
                raise StudyError(f'There is no {column} "{name}". {suggestion(name, known)}')
            rows = [row for row in rows if row[place] in asked]
    rows = [row for row in rows if row[5] and (row[4] == "failed" or not failed)]
    if rows and all(row[3] == plan_store.IMPORTED for row in rows):
        raise StudyError("Those predictions were imported, so effortdb cannot compute them.")
    chosen: dict[str, dict[str, set[str]]] = {}
    for name, dataset, method, kind, *_ in sorted(rows):
        if kind != plan_store.IMPORTED:
            chosen.setdefault(name, {}).setdefault(dataset, set()).add(method)
    return chosen


def _stored(
    con: Connection, name: str, chosen: dict[str, set[str]], db: Path, given: StudyFile | None
) -> _Stored:
    row = plan_store.experiment_row(con, name) or {}
    definition = json.loads(row["definition"])
    if given and given.keys() != {**definition["study"], "name": given.study.name}:
        raise StudyError(f'{given.place} is not the study that "{name}" was run with. Use run.')
    study = validated({**definition["study"], "datasets": list(chosen)}, name)
    folders = (*(db.resolve().parent / folder for folder in definition["folders"]), Path.cwd())
    file = given or StudyFile(study, row["study"], f'experiment "{name}"', "", folders)
    return _Stored(row, file, chosen, plan_store.stored_cells(con, name))


class _Rerun:
    def __init__(self, stored: _Stored, db: Path, workers: Workers, wait: float) -> None:
        self._name, self._workers = stored.row["experiment"], workers
        self._fingerprints = stored.fingerprints
        study = stored.file.study
        methods = expand(study)
        again = {name: with_dependants(methods, some) for name, some in stored.chosen.items()}
        needed = (methods[name] for name in sorted(set().union(*again.values())))
        try:
            self._codes = outside_code(needed, stored.file.folders, workers)
        except StudyError as error:
            raise StudyError(f"{stored.file.place}: {error}") from None
        maker = CellMaker(methods, {key: code.digest for key, code in self._codes.items()})
        self._cells: list[Cell] = []
        with connect(db) as con:
            for dataset, names in again.items():
                settled = {
                    name: stored.fingerprints[dataset, name] for name in methods.keys() - names
                }
                loaded = problem(plan_store.read_dataset(con, self._name, dataset), study)
                self._cells += [c for c in maker.cells(loaded, settled) if c.method.name in names]
            self._drop_unbuildable(con)
            self._agenda = Agenda(self._cells, again=True)
            self._agenda.look(con)
            self._before = result_store.load(con, {stored.fingerprints[c.key] for c in self._cells})
        self._after: dict[str, Result] = {}
        packages = {k: v for code in self._codes.values() for k, v in code.packages.items()}
        run = run_row(self._name, "rerun", stored.row["study"], study.seed, packages)
        self._ledger = Ledger(db, run, wait)

    def _drop_unbuildable(self, con: Connection) -> None:
        """After an unfinished run, an ensemble may have members that are still pending."""
        members = {member.fingerprint for cell in self._cells for member in cell.members}
        have, kept = set(result_store.states(con, members)), []
        for cell in self._cells:
            if all(member.fingerprint in have for member in cell.members):
                have.add(cell.fingerprint)
                kept.append(cell)
        if not kept:
            raise StudyError(
                "Some members of those methods are pending. Finish the study with run."
            )
        self._cells = kept

    def run(self, jobs: int | None, scheduler: str | None, progress: bool) -> list[Change]:
        pool = open_pool(self._workers, jobs, scheduler)
        with self._ledger.committing_if_stopped(), closing(pool):
            execution = Execution(self._agenda, self._codes, pool, self._ledger, self._review)
            execution.run(self._name, progress)
        self._ledger.finish(self._repoint, writes=True)
        return [self._change(cell) for cell in self._cells]

    def _review(self, cell: Cell, result: Result) -> Result:
        self._after[cell.fingerprint] = result
        earlier = self._before.get(cell.fingerprint)
        return earlier if result.error and earlier and not earlier.error else result

    def _earlier(self, cell: Cell) -> Result | None:
        earlier = self._before.get(self._fingerprints[cell.key])
        return None if earlier is None or earlier.error else earlier

    def _repoint(self, con: Connection) -> None:
        """Where the code has changed since, a cell takes its new fingerprint unless it failed."""
        moved: set[Cell] = set()
        with transaction(con):
            for cell in self._cells:
                old = self._fingerprints[cell.key]
                keeps = self._after[cell.fingerprint].error and self._earlier(cell)
                if cell.fingerprint != old and (not keeps or not moved.isdisjoint(cell.members)):
                    moved.add(cell)
                    con.execute(
                        "update cells set fingerprint = ? "
                        "where experiment = ? and dataset = ? and method = ? and fingerprint = ?",
                        [cell.fingerprint, self._name, *cell.key, old],
                    )
            for dataset in {cell.key[0] for cell in moved}:
                invalidate(con, self._name, dataset)

    def _change(self, cell: Cell) -> Change:
        earlier, later = self._earlier(cell), self._after[cell.fingerprint]
        key = (self._name, *cell.key)
        if later.error:
            kept = " (the earlier result is kept)" if earlier else ""
            return Change(*key, "failed", error=later.error + kept)
        if earlier is None or not np.array_equal(earlier.keys, later.keys):
            return Change(*key, "computed")
        move = np.abs(later.predicted - earlier.predicted)
        relative = move / cell.problem.dataset.effort[later.keys[2] - 1]
        outcome = "moved" if move.any() else "identical"
        return Change(
            *key, outcome, int(np.count_nonzero(move)), float(move.max()), float(relative.max())
        )
