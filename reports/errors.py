"""The error that this package raises for bad input."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReportError(ValueError):
    """A table, report or template that cannot be made as it was asked for."""


def unknown(what: str, name: str, known: Iterable[str]) -> ReportError:
    """An error for a name that is not among the known ones, with the likely fix."""
    known = list(known)
    folded = {one.casefold(): one for one in known}
    whole_word = [one for one in folded if name.casefold() in one.split("_")]
    if close := get_close_matches(
        name.casefold(), whole_word or folded, 1, 0 if whole_word else 0.6
    ):
        hint = f'Did you mean "{folded[close[0]]}"?'
    elif known:
        hint = f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else '.'}"
    else:
        hint = "There are none."
    return ReportError(f'There is no {what} "{name}". {hint}')
