"""The loop that computes cells: hand out units, collect their results, and keep them."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..compute.ensemble import derive
from ..compute.fit import fit
from ..compute.pipeline import grouped
from ..compute.result import Result, joined
from ..plan.cells import Cell
from ..store import results
from ..store.rows import Connection
from ..store.writer import Ledger
from ..study.errors import RunError
from .batches import Unit, cost, units
from .local import Pool
from .progress import Progress
from .workers import WorkerDied

if TYPE_CHECKING:
    from ..user_code.load import Code


_TIMED_OUT = "it timed out: it ran past its timeout"


class Agenda:
    """The cells still to compute, and the results that they are built from.

    With `again`, they are computed even if stored, and their results replace the stored ones.
    """

    def __init__(self, cells: Iterable[Cell], again: bool = False) -> None:
        self.again = again
        self.todo: dict[str, Cell] = {}
        for cell in sorted(cells, key=lambda cell: ("needed", "spare", "no").index(cell.inner)):
            self.todo.setdefault(cell.fingerprint, cell)
        self.members: dict[str, Result] = {}
        self._users = Counter(m.fingerprint for cell in self.todo.values() for m in cell.members)

    def look(self, con: Connection) -> None:
        """Strike off what the database holds by now, and fetch the members that are needed."""
        if not self.again:
            for name, state in results.states(con, self.todo).items():
                if self._settles(name, state.error, state.has_inner):
                    self.strike(name)
        wanted = {name for name, users in self._users.items() if users}
        self.members |= results.load(con, wanted - self.todo.keys() - self.members.keys())

    def adopt(self, result: Result) -> None:
        """Take a result that an earlier run left waiting."""
        name = result.fingerprint
        if name in self.todo and self._settles(name, result.error, result.has_inner):
            self.strike(name, result)

    def strike(self, name: str, result: Result | None = None) -> None:
        for member in self.todo.pop(name).members:
            self._users[member.fingerprint] -= 1
            if not self._users[member.fingerprint]:
                self.members.pop(member.fingerprint, None)
        if result and self._users[name]:
            self.members[name] = result

    def _settles(self, name: str, error: str | None, has_inner: bool) -> bool:
        cell = self.todo[name]
        if error and error.startswith(_TIMED_OUT):  # final only under the same timeout
            return error == _timeout_error(cell)
        return bool(error) or has_inner or cell.inner != "needed"


def _timeout_error(cell: Cell) -> str:
    return f"{_TIMED_OUT} of {cell.method.timeout or 0:g} s"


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
                self._running[self._pool.submit(derive, lean, members)] = Unit(cells, unit.folds)
            else:
                steps = (s for c in cells for one in c.method.pipelines for s in one.steps)
                codes = {step.key: self._codes[step.key] for step in steps if step.is_outside}
                future = self._pool.submit(fit, cells, unit.folds, codes)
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
            error = _timeout_error(cell)
        elif self._deaths[cell.fingerprint, unit.folds] > 1:
            error = str(death)
        else:
            self._queue.extendleft(Unit((one,), unit.folds) for one in unit.cells)
            return ()
        return [Result(cell.fingerprint, error=error, traceback=death.traceback or None)]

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
