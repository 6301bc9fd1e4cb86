"""When two spellings are one name or word, and how messages show a user's text."""

import unicodedata
from functools import lru_cache


def tidy(text: str) -> str:
    """Text with one spelling of each accent, single spaces and nothing invisible."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join("".join(filter(str.isprintable, text)).split())
    return unicodedata.normalize("NFC", text)


def caseless(text: str) -> str:
    """What two spellings of one name or word have in common."""
    if text.isascii() and text.isprintable():
        return " ".join(text.lower().split())
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


@lru_cache(4096)
def loose(name: str) -> str:
    """A name without its spaces and punctuation: "$Team_size" is "team size"."""
    return "".join(c for c in caseless(name) if c not in " _-.$") or caseless(name)


def quote(text: str) -> str:
    text = tidy(text)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'
