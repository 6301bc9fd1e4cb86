"""The one place that decides which cells are still to compute."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol

from ..compute.result import Result
from ..plan.cells import Cell

_TIMED_OUT = "it timed out: it ran past its timeout"


class Stored(Protocol):
    """The results that the database holds, by fingerprint."""

    def states(self, fingerprints: Collection[str]) -> Mapping[str, Any]:
        """The `error` and `has_inner` of those that are there, without their predictions."""
        ...

    def load(self, fingerprints: Collection[str]) -> dict[str, Result]: ...


class Pending:
    """The cells still to compute, and the members' results that they will be built from.

    With `again`, they are computed even if stored, and their results replace the stored ones.
    """

    def __init__(self, cells: Iterable[Cell], again: bool = False) -> None:
        self.again = again
        self.cells: dict[str, Cell] = {}
        # Of equal cells, the one that is to store the most stands for all.
        for cell in sorted(cells, key=lambda cell: ("needed", "spare", "no").index(cell.inner)):
            self.cells.setdefault(cell.fingerprint, cell)
        self.members: dict[str, Result] = {}
        self._users = Counter(m.fingerprint for cell in self.cells.values() for m in cell.members)

    def refresh(self, stored: Stored) -> None:
        """Leave out what the database holds by now, and fetch the members that are needed."""
        for fingerprint, state in {} if self.again else stored.states(self.cells).items():
            if self._is_final(fingerprint, state):
                self.mark_done(fingerprint)
        wanted = {fingerprint for fingerprint, users in self._users.items() if users}
        self.members |= stored.load(wanted - self.cells.keys() - self.members.keys())

    def accept(self, result: Result) -> None:
        """Take a result that an earlier run left in the journal."""
        if self._is_final(result.fingerprint, result):
            self.mark_done(result.fingerprint, result)

    def mark_done(self, fingerprint: str, result: Result | None = None) -> None:
        for member in self.cells.pop(fingerprint).members:
            self._users[member.fingerprint] -= 1
            if not self._users[member.fingerprint]:
                self.members.pop(member.fingerprint, None)
        if result and self._users[fingerprint]:
            self.members[fingerprint] = result

    def is_ready(self, cell: Cell) -> bool:
        return all(member.fingerprint in self.members for member in cell.members)

    def _is_final(self, fingerprint: str, state: Any) -> bool:
        """Whether a stored result is all that a pending cell asks for."""
        if (cell := self.cells.get(fingerprint)) is None:
            return False
        if state.error and state.error.startswith(_TIMED_OUT):  # only under the same timeout
            return state.error == timeout_error(cell)
        return bool(state.error) or state.has_inner or cell.inner != "needed"


def buildable(cells: list[Cell], stored: Stored) -> list[Cell]:
    """All but the ensembles with a member that is neither stored nor among these cells."""
    members = {member.fingerprint for cell in cells for member in cell.members}
    available, kept = set(stored.states(members)), []
    for cell in cells:
        if all(member.fingerprint in available for member in cell.members):
            available.add(cell.fingerprint)
            kept.append(cell)
    return kept


def timeout_error(cell: Cell) -> str:
    return f"{_TIMED_OUT} of {cell.method.timeout or 0:g} s"
