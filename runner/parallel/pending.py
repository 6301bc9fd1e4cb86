"""Which cells are still to compute."""

from collections import Counter
from collections.abc import Iterable

from ..compute.result import Result
from ..plan.cells import Cell
from ..store import results
from ..store.rows import Connection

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
            return error == timeout_error(cell)
        return bool(error) or has_inner or cell.inner != "needed"


def timeout_error(cell: Cell) -> str:
    return f"{_TIMED_OUT} of {cell.method.timeout or 0:g} s"
