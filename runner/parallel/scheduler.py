"""Handing units of work to a pool, and putting their parts together into whole results."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ..compute.engine import whole
from ..compute.result import Result
from ..grouping import grouped
from ..plan.cells import Cell
from ..study.errors import RunError, WorkerDied
from ..user_code.files import FileUse
from .batches import Unit, units
from .compiling import compile_ahead
from .local import Pool
from .pending import Pending, timeout_error
from .tasks import compute_cells

if TYPE_CHECKING:
    from ..user_code.load import Code


class Finished(NamedTuple):
    cell: Cell
    result: Result
    use: FileUse | None  # None without code of the user's, or if its worker died


class Scheduler:
    def __init__(self, pending: Pending, codes: Mapping[str, "Code"], pool: Pool) -> None:
        self._pending, self._codes, self._pool = pending, codes, pool
        cells = list(pending.cells.values())
        self._queue = deque(units([cell for cell in cells if not cell.members], pool.size()))
        compile_ahead(pool, self._queue)
        self._blocked = [cell for cell in cells if cell.members]
        self._running: dict[Future[Any], Unit] = {}
        self._parts: dict[str, dict[range, tuple[Result, FileUse | None]]] = {}
        self._deaths: Counter[tuple[str, range]] = Counter()
        self.cost_done = 0.0

    def submit(self) -> None:
        """Keep a few units ahead of the workers, so that a commit never leaves them idle."""
        ready = dict.fromkeys(filter(self._pending.is_ready, self._blocked))
        self._blocked = [cell for cell in self._blocked if cell not in ready]
        for alike in grouped(ready, lambda cell: (cell.members, cell.method.groups)):
            self._queue.appendleft(Unit(tuple(alike), range(alike[0].problem.splits.size)))
        while self._queue and len(self._running) < 4 * self._pool.size():
            self._start(self._queue.popleft())
        if self._pending.cells and not self._running:
            raise RunError("A member's result left the database meanwhile. Run it again.")

    def wait(self) -> None:
        """Until a unit returns, or for a moment at most."""
        wait(self._running, 0.25, FIRST_COMPLETED)

    def collect(self) -> Iterator[list[Finished]]:
        """The cells that each returned unit completes."""
        for future in [future for future in self._running if future.done()]:
            unit = self._running.pop(future)
            try:
                parts, use = future.result()
            except WorkerDied as death:
                parts, use = self._after_death(unit, death), None
            except (RunError, MemoryError):
                raise
            except Exception as error:
                raise RunError(f"A worker could not do its work: {error!r}") from error
            if parts and (finished := self._completed(unit, parts, use)):
                yield finished

    def _start(self, unit: Unit) -> None:
        cells = tuple(cell for cell in unit.cells if cell.fingerprint in self._pending.cells)
        if not cells:
            self.cost_done += unit.cost
            return
        members = [self._pending.members[member.fingerprint] for member in cells[0].members]
        steps = (step for cell in cells if not members for step in cell.method.outside_steps)
        codes = {step.key: self._codes[step.key] for step in steps}
        lean = [replace(cell, members=()) for cell in cells]
        future = self._pool.submit(compute_cells, lean, unit.folds, codes, members)
        self._running[future] = Unit(cells, unit.folds)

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
        traceback = death.traceback or None
        return [Result(fingerprint=cell.fingerprint, error=error, traceback=traceback)]

    def _completed(
        self, unit: Unit, new_parts: Sequence[Result], use: FileUse | None
    ) -> list[Finished]:
        self.cost_done += unit.cost
        finished = []
        for cell, part in zip(unit.cells, new_parts, strict=True):
            parts = self._parts.setdefault(cell.fingerprint, {})
            parts[unit.folds] = part, use
            if cell.fingerprint not in self._pending.cells:
                del self._parts[cell.fingerprint]
            elif sum(map(len, parts)) == cell.folds:
                ordered = [parts[folds] for folds in sorted(parts, key=lambda it: it.start)]
                result = whole(cell, [part for part, _ in ordered])
                result = replace(result, replaces=self._pending.again)
                finished.append(Finished(cell, result, FileUse.of(use for _, use in ordered)))
                del self._parts[cell.fingerprint]
        return finished
