"""Cells that hold no value."""

from ..read.table import Cell
from ..spelling import caseless

_SIGNS = {"", *"?-–—", "n/a", "n.a.", "#n/a", "#na", "<na>", "\\n", "null"}
_ALSO_NAMES = {"na", "nan", "nat"}  # a region, and two people
_MISSING = _SIGNS | _ALSO_NAMES
_NO_NUMBER = {"none", "unknown", "missing", "tbd", "tbc", ".", "--"}  # but fair names for a level


def _is_among(cell: Cell, words: set[str]) -> bool:
    return isinstance(cell, str) and len(cell.strip()) < 10 and caseless(cell) in words


def is_missing(cell: Cell) -> bool:
    return _is_among(cell, _MISSING)


def is_no_word(cell: Cell) -> bool:
    """Whether the cell is missing in a column of words, where NA is a level like any other."""
    return _is_among(cell, _SIGNS) or cell in ("nan", "NaN", "NaT")


def is_no_number(cell: Cell) -> bool:
    """Whether the cell is missing in a column of numbers, dates or ratings."""
    return is_missing(cell) or _is_among(cell, _NO_NUMBER)


def is_error(cell: Cell) -> bool:
    """Whether a spreadsheet wrote this for a formula that failed, or that it never worked out."""
    text = cell.strip() if isinstance(cell, str) else ""
    return text[:1] == "=" or (text[:1] == "#" and (text[-1] in "!?" or text.startswith("###")))


def is_value(cell: Cell) -> bool:
    return not is_no_number(cell) and not is_error(cell)
