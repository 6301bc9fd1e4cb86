"""What a column's name suggests, however it is spelled: HoursActual, hours_actual, HOURSACTUAL."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from .spelling import tidy

_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)")


def suggests(name: str, *hints: str) -> bool:
    """Whether the name has words from any of these lists of names.toml."""
    return any(_pattern(_lists()[hint]).search(words(name)) for hint in hints)


def first_suggested(name: str, table: str) -> str | None:
    """The key of the first list, in that table of names.toml, that the name has words from."""
    lists = _lists()[table].items()
    return next((key for key, entries in lists if _pattern(entries).search(words(name))), None)


def without(name: str, hint: str) -> str:
    """The name's words, less those from this list."""
    return " ".join(_pattern(_lists()[hint]).sub(" ", words(name)).split())


@lru_cache(8192)
def words(name: str) -> str:
    """A name as lower-case words without accents: "HoursActual" is "hours actual"."""
    letters = (c for c in unicodedata.normalize("NFKD", tidy(name)) if not unicodedata.combining(c))
    found = re.findall(r"[^\W_]+|[#/%€£]", _BREAK.sub(" ", "".join(letters)[:200]).casefold())
    return " ".join(_split_joined(word) or _split_edges(word) for word in found).removeprefix(
        "custom field "
    )


@lru_cache(8192)
def _split_joined(word: str) -> str | None:
    """The word as known words, the longest first, or None if it is not made of them."""
    for end in range(min(len(word), 20), 1, -1):
        first, rest = word[:end], word[end:]
        is_known = first in _known() or (end > 3 and first.removesuffix("s") in _known())
        if is_known and (others := _split_joined(rest) if rest else "") is not None:
            return f"{first} {others}".strip()
    return None


def _split_edges(word: str) -> str:
    edge = "|".join(_lists()["edge"].split())
    return re.sub(rf"^({edge})(?=\w{{4}})|(?<=\w{{4}})({edge})$", r" \1\2 ", word).strip()


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))


@cache
def _known() -> set[str]:
    tables = (one.values() if isinstance(one, dict) else [one] for one in _lists().values())
    entries = " ".join(text for table in tables for text in table).replace("u?", "u")
    return {*re.findall(r"[a-z]{4,}", entries), *_lists()["joined"].split()}


@cache
def _pattern(entries: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S){_expanded(entries)}s?(?!\S)")


def _expanded(entries: str) -> str:
    pieces = re.split(r"<(\w+)>", "|".join(entries.split()))
    pieces[::2] = (text.replace("_", " ?").replace("*", r"\w*") for text in pieces[::2])
    pieces[1::2] = (_expanded(_lists()[name]) for name in pieces[1::2])
    return f"(?:{''.join(pieces)})"
