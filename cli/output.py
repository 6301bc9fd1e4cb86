"""`--out` for commands that print: a shell's > may change the encoding, or leave half a file."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from ..messages import say
from ..runner import StudyError


@contextmanager
def printing_into(name: str, inputs: Iterable[str | None]) -> Iterator[None]:
    """Once the block has succeeded, what it printed takes the file's place, whole."""
    file = Path(name).expanduser()
    if file.resolve() in (Path(one).expanduser().resolve() for one in inputs if one):
        raise StudyError(f"{name} is a file that this command reads. Name another with --out.")
    with redirect_stdout(io.StringIO()) as printed:
        yield
    if file.exists() and not file.is_file():  # such as /dev/null, which must not be replaced
        file.write_bytes(printed.getvalue().encode())
        return
    draft = file.resolve().with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(printed.getvalue().encode())
        draft.replace(file.resolve())
    finally:
        draft.unlink(missing_ok=True)
    say(f"Wrote {name}")
