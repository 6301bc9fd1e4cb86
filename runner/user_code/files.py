"""The files that a fit depends on: how they are named, and what state they are in."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

IN_STUDY = "{study}"  # begins a path that moves with the study's folder
CHANGED = "changed"  # the state of a file that was edited during the fit; it equals no real state
_LARGE_BYTES = 10_000_000


# A path, and whether the fit read it or only asked whether it exists. The path is absolute, is
# relative to the working folder, or begins with IN_STUDY.
File = tuple[str, bool]
FileState = tuple[str, bool, str | None]


@dataclass
class FileUse:
    """What some fits did with the user's files."""

    states: dict[File, str | None] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)

    def note(self, file: File, state: str | None) -> None:
        if self.states.setdefault(file, state) != state:
            self.states[file] = CHANGED

    @classmethod
    def of(cls, parts: Iterable["FileUse | None"]) -> "FileUse | None":
        """All of them together, if all are known."""
        whole = cls()
        for part in parts:
            if part is None:
                return None
            whole.written |= part.written
            for file, state in part.states.items():
                whole.note(file, state)
        return whole

    def inputs(self) -> list[FileState]:
        """All but what the fits wrote themselves, such as logs and caches, and their folders."""
        own = self.written | {Path(path).parent.as_posix() for path in self.written}
        return sorted((*file, state) for file, state in self.states.items() if file[0] not in own)


def study_folder(folders: Iterable[str | Path]) -> Path:
    return Path(next(iter(folders), Path.cwd())).resolve()


def located(path: str, folder: Path) -> Path:
    return Path(f"{folder}{path.removeprefix(IN_STUDY)}" if path.startswith(IN_STUDY) else path)


def state_of(path: str, is_read: bool, folder: Path) -> str | None:
    if is_read:
        return contents_digest(located(path, folder))
    return "exists" if os.access(located(path, folder), os.F_OK) else None


def contents_digest(path: Path) -> str | None:
    """Of a file's bytes or of the names in a folder. None if there is nothing to read."""
    try:
        if path.is_dir():
            names = sorted(name for name in os.listdir(path) if not _is_by_product(name))  # noqa: PTH208
            return bytes_digest(repr(names).encode())
        if not path.is_file():
            return None
        facts = path.stat()
        if facts.st_size < _LARGE_BYTES:
            return bytes_digest(path.read_bytes())
        return _large_digest(path.absolute(), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
    except (OSError, ValueError):
        return None


def bytes_digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


@lru_cache
def _large_digest(path: Path, *_last_change: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_by_product(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__" or ".duckdb" in name
