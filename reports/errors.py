"""The error that this package raises for bad input."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReportError(ValueError):
    """A table, report or template that cannot be made as it was asked for."""


def unknown(what: str, name: str, known: Iterable[str]) -> ReportError:
    """An error for a name that is not among the known ones, with the likely fix."""
    known = list(known)
    if close := get_close_matches(name, known, 1):
        hint = f'Did you mean "{close[0]}"?'
    elif known:
        hint = f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else '.'}"
    else:
        hint = "There are none."
    return ReportError(f'There is no {what} "{name}". {hint}')
