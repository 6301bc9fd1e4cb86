"""Numbers as people write them, with either decimal mark and any grouping of thousands."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..read.table import Cell, as_text

_PLAIN = re.compile(r"[-+0-9.eE \n]*")
_DRESSED = re.compile(r"([-+]?) ?[$€£¥₹]? ?([-+]?[0-9.,][-+0-9.,eE '’]*?) ?([$€£¥₹%]?)")
_HOURS_AND_MINUTES = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    ungrouped = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"[-+]?(?:{ungrouped}|(?:{grouped}{lakhs})(?:[{decimal}]\d*)?)")


_WRITTEN = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def parse(cell: Cell, decimal: str) -> float | None:
    """The finite number in a cell under one decimal mark, if it holds one."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, float) and math.isfinite(cell) else None
    if len(cell) > 60:
        return None
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", re.sub("[²³¹]", "^", cell)).replace("−", "-")
    if time := _HOURS_AND_MINUTES.fullmatch(cell.strip()):
        return int(time[1]) + int(time[2]) / 60 + int(time[3] or 0) / 3600
    match = _DRESSED.fullmatch(cell.strip().removeprefix("'"))
    if not match or not _WRITTEN[decimal].fullmatch(digits := match[1] + match[2]):
        return None
    value = float(digits.translate(_TO_PLAIN[decimal]))
    if match[3] == "%":
        value = float(f"{value / 100:.15g}")  # 7% is 0.07, not 0.07000000000000001
    return value if math.isfinite(value) else None


def is_number(cell: Cell) -> bool:
    return parse(cell, ".") is not None or parse(cell, ",") is not None


def has_whole_numbers(cells: Iterable[Cell]) -> bool:
    """Whether some number other than 0 has no mark. Beside it, 1.200 is hardly 1.2."""
    texts = (as_text(cell) for cell in set(cells))
    return any("." not in text and "," not in text and parse(text, ".") for text in texts)


def plain(cells: Sequence[Any]) -> NDArray[np.float64] | None:
    """The quick reading of a column that holds only blanks and numbers as programs write them."""
    texts = cells if set(map(type, cells)) == {str} else [c for c in cells if isinstance(c, str)]
    if not _PLAIN.fullmatch("\n".join(texts)):
        return None
    try:
        values = np.array([math.nan if cell == "" else float(cell) for cell in cells])
    except (ValueError, TypeError):
        return None
    return None if np.isinf(values).any() else values


def marks(cells: Iterable[Cell]) -> tuple[dict[str, int], str | None]:
    """How many cells can be read with only one decimal mark, and a cell that either would suit."""
    votes, doubtful = {".": 0, ",": 0}, None
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            point, comma = parse(cell, "."), parse(cell, ",")
            if (point is None) != (comma is None):
                votes["." if comma is None else ","] += 1
                if abs(votes["."] - votes[","]) > 10:  # settled, however long the column is
                    break
            elif point != comma:
                doubtful = doubtful or cell
    return votes, doubtful
