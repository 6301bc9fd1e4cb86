"""The loop that computes cells: hand out units, collect their results, and keep them."""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..compute.result import Result, joined
from ..grouping import grouped
from ..plan.cells import Cell
from ..store.writer import Ledger
from ..study.errors import RunError, WorkerDied
from .batches import Unit, cost, units
from .local import Pool
from .pending import Agenda, timeout_error
from .progress import Progress
from .tasks import compute_cells

if TYPE_CHECKING:
    from ..user_code.load import Code


class Execution:
    def __init__(
        self,
        agenda: Agenda,
        codes: Mapping[str, "Code"],
        pool: Pool,
        ledger: Ledger,
        review: Callable[[Cell, Result], Result] = lambda cell, result: result,
    ) -> None:
        """`review` sees each finished result, and gives the one that dependants are built from."""
        self._agenda, self._codes, self._pool = agenda, codes, pool
        self._ledger, self._review = ledger, review
        cells = list(agenda.todo.values())
        self._queue = deque(units([cell for cell in cells if not cell.members], pool.size()))
        self._blocked = [cell for cell in cells if cell.members]
        self._running: dict[Future[Any], Unit] = {}
        self._parts: dict[str, dict[range, Result]] = {}
        self._deaths: Counter[tuple[str, range]] = Counter()
        self._spent = 0.0

    def run(self, name: str, show_progress: bool) -> None:
        todo = self._agenda.todo
        total = len(todo)
        with Progress(name, total, sum(map(cost, todo.values())), show_progress) as progress:
            while todo:
                self._release_derived()
                self._submit()
                if todo and not (self._running or self._queue):
                    raise RunError("A member's result left the database meanwhile. Run it again.")
                self._ledger.commit_if_due(self._agenda.look)
                for future in wait(self._running, 0.25, FIRST_COMPLETED).done:
                    self._collect(self._running.pop(future), future)
                progress.show(total - len(todo), self._spent)

    def _release_derived(self) -> None:
        have = self._agenda.members
        ready = dict.fromkeys(
            cell for cell in self._blocked if all(one.fingerprint in have for one in cell.members)
        )
        self._blocked = [cell for cell in self._blocked if cell not in ready]
        for alike in grouped(ready, lambda cell: (cell.members, cell.method.groups)):
            self._queue.appendleft(Unit(tuple(alike), range(alike[0].problem.splits.size)))

    def _submit(self) -> None:
        """Keep a few units ahead of the workers, so that a commit never leaves them idle."""
        while self._queue and len(self._running) < 4 * self._pool.size():
            unit = self._queue.popleft()
            cells = tuple(cell for cell in unit.cells if cell.fingerprint in self._agenda.todo)
            if not cells:
                self._spent += unit.cost
            elif cells[0].members:
                members = [self._agenda.members[one.fingerprint] for one in cells[0].members]
                lean = [replace(cell, members=()) for cell in cells]
                future = self._pool.submit(compute_cells, lean, unit.folds, {}, members)
                self._running[future] = Unit(cells, unit.folds)
            else:
                steps = (step for cell in cells for step in cell.method.steps)
                codes = {step.key: self._codes[step.key] for step in steps if step.is_outside}
                future = self._pool.submit(compute_cells, cells, unit.folds, codes)
                self._running[future] = Unit(cells, unit.folds)

    def _collect(self, unit: Unit, future: Future[Any]) -> None:
        try:
            shares = future.result()
        except WorkerDied as death:
            shares = self._after_death(unit, death)
        except (RunError, MemoryError):
            raise
        except Exception as error:
            raise RunError(f"A worker could not do its work: {error!r}") from error
        if shares:
            self._spent += unit.cost
            self._finish(unit, shares)

    def _after_death(self, unit: Unit, death: WorkerDied) -> Sequence[Result]:
        """Something else may have killed the worker, so a cell fails only at its second death."""
        cell = unit.cells[0]
        self._deaths[cell.fingerprint, unit.folds] += len(unit.cells) == 1
        if death.timed_out:
            error = timeout_error(cell)
        elif self._deaths[cell.fingerprint, unit.folds] > 1:
            error = str(death)
        else:
            self._queue.extendleft(Unit((one,), unit.folds) for one in unit.cells)
            return ()
        return [
            Result(fingerprint=cell.fingerprint, error=error, traceback=death.traceback or None)
        ]

    def _finish(self, unit: Unit, shares: Sequence[Result]) -> None:
        finished = []
        for cell, share in zip(unit.cells, shares, strict=True):
            parts = self._parts.setdefault(cell.fingerprint, {})
            parts[unit.folds] = share
            if cell.fingerprint not in self._agenda.todo:
                del self._parts[cell.fingerprint]
            elif sum(map(len, parts)) == cell.problem.splits.size:
                result = joined([parts[folds] for folds in sorted(parts, key=lambda it: it.start)])
                finished.append((cell, replace(result, replaces=self._agenda.again)))
                del self._parts[cell.fingerprint]
        if finished:
            self._ledger.keep([result for _, result in finished])
        for cell, result in finished:
            self._agenda.strike(cell.fingerprint, self._review(cell, result))
