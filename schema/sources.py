"""Reading the package's SQL files."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Documented(NamedTuple):
    description: str  # the opening comment's first paragraph
    notes: dict[str, str]  # its "name: text" lines
    sql: str


@cache
def source(name: str) -> str:
    return (FOLDER / f"{name}.sql").read_text(encoding="utf-8")


@cache
def names_in(folder: str) -> list[str]:
    return sorted(path.stem for path in (FOLDER / folder).glob("*.sql"))


def documented(name: str) -> Documented:
    """Split a file into its opening comment and its SQL."""
    lines = source(name).splitlines()
    start = next(number for number, line in enumerate(lines) if not line.startswith("--"))
    comment = "\n".join(line[2:].strip() for line in lines[:start])
    description, _, notes = comment.partition("\n\n")
    return Documented(
        description.replace("\n", " "),
        dict(line.split(": ", 1) for line in notes.splitlines()),
        "\n".join(lines[start:]),
    )


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
