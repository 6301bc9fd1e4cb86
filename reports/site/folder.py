"""Writes a report's files. A list kept beside them tells them from the user's own."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..errors import ReportError

LIST = ".effortdb-files"
SUFFIXES = (".html", ".tex", ".pdf")


def write(folders: dict[Path, dict[str, bytes]]) -> None:
    """Replace each folder's earlier report by these files, or refuse before changing any."""
    root = next(iter(folders))
    try:
        earlier = {path for folder in folders for path in _listed(folder)}
        files = {
            folder / name: data for folder, own in folders.items() for name, data in own.items()
        }
        for path in files:
            if path.is_symlink() or (path.exists() and path not in earlier):
                raise ReportError(
                    f"{path} is in the way, and no earlier report wrote it. "
                    "Move it, or choose another folder for the report."
                )
        # Listed first, so that an interrupted report can still be replaced.
        _list(folders, earlier | set(files))
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        for path in sorted(earlier - set(files), reverse=True):
            path.unlink(missing_ok=True)
            if path.name == "index.html":
                path.with_name(LIST).unlink(missing_ok=True)
        for parent in sorted({path.parent for path in earlier - set(files)} - {root}, reverse=True):
            with suppress(OSError):
                parent.rmdir()
        _list(folders, set(files))
    except OSError as error:
        raise ReportError(f"Cannot write the report to {root}: {error}") from None


def _listed(folder: Path) -> set[Path]:
    """The list may have come from anywhere, so it counts only for a report's kinds of file."""
    if not (folder / LIST).is_file():
        return set()
    found = set()
    for name in (folder / LIST).read_text("utf-8", "replace").splitlines():
        path = folder / name
        inside = ".." not in PurePosixPath(name).parts and path.resolve().is_relative_to(
            folder.resolve()
        )
        if inside and path.suffix in SUFFIXES:
            found.add(path)
            if path.name == "index.html" and path.parent != folder:
                found |= _listed(path.parent)
    return found


def _list(folders: dict[Path, dict[str, bytes]], paths: set[Path]) -> None:
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        names = [
            path.relative_to(folder).as_posix() for path in paths if path.is_relative_to(folder)
        ]
        (folder / LIST).write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
