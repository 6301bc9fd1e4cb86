"""Putting into a cell's fingerprint the files that its fit depends on.

Which files those are shows only once it has been fitted. So a result of the user's code keeps its
base fingerprint, which leaves files out, and the state in which it found each file. A cell takes
the fingerprint of a result with its base whose files are still in that state. An ensemble
finds its result by a base in the same way, whatever its members were called then.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..grouping import grouped
from ..study.methods import Method
from ..user_code.files import FileState, FileUse, state_of, study_folder
from .cells import Cell, CellMaker
from .fingerprint import digest
from .problem import Problem

if TYPE_CHECKING:
    from ..user_code.load import Code


class Watched(NamedTuple):
    """What a result records of its files."""

    fingerprint: str
    base: str | None = None
    files: Iterable[FileState] = ()


class WatchedCells:
    """Makes a study's cells, and renames those that use other files than was expected."""

    def __init__(
        self,
        methods: Mapping[str, Method],
        codes: Mapping[str, "Code"],
        stored: Iterable[Watched],
        folders: Iterable[Path],
    ) -> None:
        self.codes, folder = codes, study_folder(folders)
        self._maker = CellMaker(methods, codes, self._with_files)
        self._stored = {alike[0].base: alike for alike in grouped(stored, lambda one: one.base)}
        self._state = cache(lambda path, is_read: state_of(path, is_read, folder))
        self._fingerprints: dict[str, str] = {}  # by base
        self._bases: dict[str, str] = {}
        self._settled: dict[Problem, Mapping[str, str] | None] = {}
        self.renamed: dict[str, str] = {}
        self.changed: set[str] = set()  # the files that are not as a stored result found them

    def cells(self, problem: Problem, settled: Mapping[str, str] | None = None) -> list[Cell]:
        self._settled[problem] = settled
        return self._maker.cells(problem, settled)

    def record(self, cell: Cell, use: FileUse | None) -> Watched:
        """What a finished cell is to be stored under. `use` is None unless the user's code ran."""
        watched = Watched(cell.fingerprint, cell.base)
        if any(member.fingerprint in self.renamed for member in cell.members):
            again = self.cells(cell.problem, self._settled[cell.problem])
            watched = next(
                Watched(one.fingerprint, one.base) for one in again if one.key == cell.key
            )
        elif use is not None:
            base, files = self._bases.get(cell.fingerprint, cell.fingerprint), use.inputs()
            self._fingerprints[base] = _fingerprint(base, files)
            watched = Watched(self._fingerprints[base], base, files)
        if watched.fingerprint != cell.fingerprint:
            self.renamed[cell.fingerprint] = watched.fingerprint
        return watched

    def _with_files(self, base: str) -> str:
        if base in self._stored and base not in self._fingerprints:
            for one in reversed(self._stored[base]):
                files = [(path, read, self._state(path, read)) for path, read, _ in one.files]
                self._fingerprints.setdefault(base, _fingerprint(base, files))
                if files == list(map(tuple, one.files)):
                    self._fingerprints[base] = one.fingerprint
                    break
                self.changed |= {path for path, *_ in set(files) - set(map(tuple, one.files))}
            self._bases[self._fingerprints[base]] = base
        return self._fingerprints.get(base, base)


def _fingerprint(base: str, files: list[FileState]) -> str:
    return digest(base, files) if files else base
