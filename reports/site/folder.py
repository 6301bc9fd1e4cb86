"""Writes a report's files, all or none. A list of their digests tells them from the user's own."""

import hashlib
import re
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ...messages import say
from ..errors import ReportError

LIST = ".effortdb-files"
SUFFIXES = (".html", ".tex", ".pdf")

Digests = dict[Path, set[str]]  # what each file may hold if nobody has edited it


def write(folders: dict[Path, dict[str, bytes]]) -> dict[Path, Path]:
    """Replace each folder's earlier report by these files; the first folder holds the others.

    An edited file stays as it is, and its new version goes beside it. Returns where each file went.
    """
    root = next(iter(folders))
    files = {folder / name: data for folder, own in folders.items() for name, data in own.items()}
    try:
        earlier: Digests = defaultdict(set)
        for folder in folders:
            _read_list(folder, earlier)
        edited = {path for path, digests in earlier.items() if _is_edited(path, digests)}
        places = {path: _place(path, data, earlier, edited) for path, data in files.items()}
        placed = {places[path]: data for path, data in files.items()}
        copies = _copies_of_unverified(root, earlier, placed)
        # An edited file stays listed, so that the next report knows it for what it is.
        kept = {path: earlier[path] for path in edited}
        now = kept | {path: {_digest(data)} for path, data in placed.items()}
        # Listed first under both digests, so that a report that is killed can still be replaced.
        both = {path: earlier.get(path, set()) | now.get(path, set()) for path in {*earlier, *now}}
        _write_in_order(root, [copies, _lists(folders, both), placed, _lists(folders, now)])
        _remove(root, earlier.keys() - now.keys())
    except OSError as error:
        raise ReportError(f"Cannot write the report to {root}: {error}") from None
    for path, place in places.items():
        if place != path:
            say(f"Kept your edited {path}, which may be out of date. The new one is {place.name}.")
    if copies:
        saved = root / min(copies).relative_to(root).parts[0]
        say(f"The earlier report's files may hold edits of yours, so they are kept in {saved}.")
    return places


def _digest(data: bytes) -> str:
    """Git on Windows changes the ends of lines, which is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _is_edited(path: Path, digests: set[str]) -> bool:
    return bool(digests) and path.is_file() and _digest(path.read_bytes()) not in digests


def _place(path: Path, data: bytes, earlier: Digests, edited: set[Path]) -> Path:
    while path in edited and path.read_bytes() != data:
        path = path.with_suffix(f".new{path.suffix}")
    if path.is_symlink() or (path.exists() and not (path in earlier and path.is_file())):
        raise ReportError(
            f"{path} is in the way, and no earlier report wrote it. "
            "Move it, or choose another folder for the report."
        )
    return path


def _read_list(folder: Path, found: Digests) -> None:
    """The list may have come from anywhere, so it counts only for a report's kinds of file."""
    if not (folder / LIST).is_file():
        return
    unverified = []
    for line in (folder / LIST).read_text("utf-8", "replace").splitlines():
        digest, _, name = line.partition(" ") if re.match("[0-9a-f]+ ", line) else ("", "", line)
        path = folder / name
        inside = path.resolve().is_relative_to(folder.resolve())
        if inside and ".." not in PurePosixPath(name).parts and path.suffix in SUFFIXES:
            found[path] |= {digest} - {""}
            if not digest and path.is_file():
                unverified.append(path)
            if path.name == "index.html" and path.parent != folder:
                _read_list(path.parent, found)
    # Version 0.1.0 listed no digests, but wrote its list last. So a later file was edited, unless
    # most are later, as after copying the folder.
    listed_at = (folder / LIST).stat().st_mtime_ns
    later = [path for path in unverified if path.stat().st_mtime_ns > listed_at]
    if 2 * len(later) < len(unverified):
        for path in later:
            found[path].add("0")  # no file has this digest


def _copies_of_unverified(
    root: Path, earlier: Digests, placed: dict[Path, bytes]
) -> dict[Path, bytes]:
    """A copy, in a new folder, of each file without a digest that is about to change."""
    names = (f"earlier-report-{number}" for number in count(1))
    folder = root / next(name for name in names if not (root / name).exists())
    return {
        folder / path.relative_to(root): data
        for path, digests in earlier.items()
        if not digests and path.is_file() and (data := path.read_bytes()) != placed.get(path)
    }


def _lists(folders: dict[Path, dict[str, bytes]], digests: Digests) -> dict[Path, bytes]:
    return {
        folder / LIST: "".join(
            f"{digest} {path.relative_to(folder).as_posix()}\n".lstrip()
            for path in sorted(digests)
            if path.is_relative_to(folder)
            for digest in sorted(digests[path]) or [""]
        ).encode()
        for folder in folders
    }


def _write_in_order(root: Path, batches: list[dict[Path, bytes]]) -> None:
    """Nothing is moved into place until all is on the disk, which may be full."""
    files = [file for batch in batches for file in batch.items()]
    root.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".effortdb-", dir=root) as staging:
        for number, (_, data) in enumerate(files):
            Path(staging, str(number)).write_bytes(data)
        for parent in {path.parent for path, _ in files}:
            parent.mkdir(parents=True, exist_ok=True)
        for number, (path, _) in enumerate(files):
            Path(staging, str(number)).replace(path)


def _remove(root: Path, paths: set[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
        if path.name == "index.html" and path.parent != root:
            path.with_name(LIST).unlink(missing_ok=True)
    for parent in sorted({path.parent for path in paths} - {root}, reverse=True):
        with suppress(OSError):
            parent.rmdir()
