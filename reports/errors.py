"""The error that this package raises for bad input."""

from collections.abc import Collection

from ..messages import suggestion


class ReportError(ValueError):
    """A table, report or template that cannot be made as it was asked for."""


def unknown(what: str, name: str, known: Collection[str]) -> ReportError:
    with_word = [one for one in known if name in one.split("_")]
    return ReportError(f'There is no {what} "{name}". {suggestion(name, with_word or known)}')
