"""How the runner speaks to its user: errors, hints and remarks on standard error."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches


class StudyError(ValueError):
    """A study, or a request about one, cannot be carried out. Nothing has been changed."""


class RunError(RuntimeError):
    """A run could not finish. What it computed is kept, and the same command resumes it."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them."""
    by_lower = {name.lower(): name for name in known}
    if close := get_close_matches(word.lower(), by_lower, 1):
        return f'Did you mean "{by_lower[close[0]]}"?'
    return f"Choose from {listed(by_lower.values(), 30)}." if by_lower else "There is none."


def listed(items: Iterable[object], most: int = 5) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
