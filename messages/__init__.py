"""The wording that every folder's messages share. It imports nothing of ours."""

import sys
from collections.abc import Iterable


def say(message: str) -> None:
    """A remark on standard error, which keeps standard output for results."""
    print(message, file=sys.stderr, flush=True)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known if name}
    close = get_close_matches(word.lower(), by_lower, 1)
    # A heading often adds to the word: "Effort (person-hours)".
    close += [name for name in by_lower if len(word) > 2 and word.lower() in name]
    if close:
        return f'Did you mean "{by_lower[close[0]]}"?'
    return f"Choose from {listed(by_lower.values(), 30)}." if by_lower else "There is none."


def listed(items: Iterable[object], most: int = 5) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
