"""From a path or a frame to a table. A file's format is known by its content, not its name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..dataset import DataError
from .arff import is_arff, read_arff
from .decoding import WESTERN, decode
from .delimited import read_delimited
from .frames import read_frame, read_parquet
from .limits import HISTORY, Limits
from .table import RawTable
from .workbook import is_workbook, read_workbook

_UNREADABLE = {b"\x1f\x8b": "a gzip archive", b"%PDF": "a PDF document"}
_BINARY = (*_UNREADABLE, b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")


def read_table(
    file: Any,
    wanted: Sequence[str] = (),
    sheet: str | None = None,
    *,
    encoding: str | None = None,
    limits: Limits = HISTORY,
) -> RawTable:
    """Read a path or a pandas frame. Its header is the row that holds the `wanted` names."""
    if isinstance(file, RawTable):
        return file
    if not isinstance(file, str | Path):
        return read_frame(file, "The frame", limits)
    path = Path(file).expanduser()
    raw = _bytes(path, limits)
    if is_workbook(raw):
        return read_workbook(raw, path.name, wanted, sheet, limits)
    if sheet is not None:
        raise DataError(f"{path.name} is not a workbook, so name no sheet of it.")
    if raw.startswith(b"PAR1"):
        return read_parquet(path, limits)
    for start, what in _UNREADABLE.items():
        if raw.startswith(start):
            raise DataError(f"{path.name} is {what}. Save the table as plain .xlsx or CSV.")
    text, used = decode(raw, path.name, encoding)
    if is_arff(text):
        table = read_arff(text, path.name)
    else:
        raw = raw if used == "utf-8" else text.encode(errors="replace")
        del text  # one emoji makes it four bytes a character
        table = read_delimited(raw, path.name, wanted, limits)
    if used == WESTERN and not encoding:
        table.notes.append(f"Read {path.name} as Windows-1252; `encoding` names another.")
    return table


def _bytes(path: Path, limits: Limits) -> bytes:
    try:
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name a file in it.")
        limits.check_size(path.name, path.stat().st_size)
        with path.open("rb") as stream:
            if path.is_file() and not stream.peek(4).startswith(_BINARY):
                limits.check_text(path.name, stream)
                stream.seek(0)
            raw = stream.read(-1 if path.is_file() else limits.size + 1)  # a pipe has no size
    except FileNotFoundError:
        raise DataError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    limits.check_size(path.name, len(raw))
    return raw
