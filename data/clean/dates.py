"""Dates as people write them, as days since 1970."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np

from ..read.table import Cell, as_text
from ..spelling import quote

_MONTHS = (
    "january januar janvier enero jan janv ene",
    "february februar février febrero feb févr",
    "march märz mars marzo mar mär mrz",
    "april avril abril apr avr abr",
    "may mai mayo",
    "june juni juin junio jun",
    "july juli juillet julio jul juil",
    "august août agosto aug ago",
    "september septembre septiembre sep sept",
    "october oktober octobre octubre oct okt",
    "november novembre noviembre nov",
    "december dezember décembre diciembre dec dez déc dic",
)
_MONTH = {word: month for month, words in enumerate(_MONTHS, 1) for word in words.split()}
_CLOCK = re.compile(
    r"(?:t|,? )(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?"
    r" ?(?:z|utc|[a-z]{2,3}t|[-+]\d\d:?(?:\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_PART = r"(\d{1,4}|[^\W\d_]{3,10})(?:st|nd|rd|th)?"
_PARTS = re.compile(rf"{_PART}[-/., ]{{1,2}}{_PART}(?:[-/., ]{{1,2}}{_PART})?\.?")
_YEAR_LAST = re.compile(r"(?:\d\d?\.|\d{3,4})(?:19|20)\d\d")  # 03.2024 and 31012024
_SHORT_DATE = re.compile(r"\s*(\d\d)[-/.]\d\d?[-/.](\d\d?)(?!\d)")
_EPOCH = datetime(1970, 1, 1)
_ORDERS = ("dmy", "mdy")


def parse_date(cell: Cell, order: str, latest: bool = False) -> float | None:
    """The date in a cell, if it holds one. `order` ("dmy" or "mdy") settles 01/02/2024."""
    if isinstance(cell, datetime):
        since = cell - _EPOCH
        seconds, days = since.seconds, (since.days, 1) if cell.year >= 1900 else None
    else:
        text, seconds = _split_clock(as_text(cell))
        days = _days(text, order)
    if days is None:
        return None
    return days[0] + (days[1] - 1 / 86400 if latest and not seconds else seconds / 86400)


def is_date(cell: Cell) -> bool:
    return any(parse_date(cell, order) is not None for order in _ORDERS)


def _split_clock(text: str) -> tuple[str, int]:
    """The part that names the day, and the seconds since its midnight."""
    text = " ".join(unicodedata.normalize("NFKC", text[:60]).lower().split())
    if not (clock := _CLOCK.search(text)):
        return text, 0
    hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
    return text[: clock.start()], hour * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)


@lru_cache(2**15)
def _days(text: str, order: str) -> tuple[int, int] | None:
    """The first day that the text means, and how many: a month or a quarter has several."""
    text, months = _WEEKDAY.sub("", text), 1
    if quarter := re.fullmatch(r"q([1-4])[-/ ](\d{4})|(\d{4})[-/ ]?q([1-4])", text):
        text, months = f"{quarter[2] or quarter[3]}-{3 * int(quarter[1] or quarter[4]) - 2}", 3
    text = re.sub(r"^(\d\d?)([a-z]{3})(\d\d|\d{4})$", r"\1 \2 \3", text)  # 31Jan2024
    if not (match := _PARTS.fullmatch(text)):
        return None
    parts = [part for part in match.groups() if part]
    words = [part for part in parts if not part.isdecimal()]
    if words:
        parts.remove(words[0])
        has_no_year = len(parts) == 1 and len(parts[0]) < 4 and text[0].isdecimal()  # 10-Aug
        if len(words) > 1 or words[0] not in _MONTH or has_no_year:
            return None
        month = str(_MONTH[words[0]])
        year, day = (*parts, "")[:2] if len(parts[0]) == 4 or len(parts) == 1 else parts[::-1]
    elif len(parts) == 2:
        month, year, day = *sorted(parts, key=len), ""
        if len(year) != 4:
            return None
    elif len(parts[0]) == 4:
        year, month, day = parts
    else:
        day, month, year = parts if order == "dmy" else (parts[1], parts[0], parts[2])
    if len(year) == 2:
        year = ("19" if year >= "69" else "20") + year
    try:
        first = datetime(int(year), int(month), int(day or 1))
        after = first + timedelta(1) if day else (first + timedelta(31 * months)).replace(day=1)
    except (ValueError, OverflowError):
        return None
    return ((first - _EPOCH).days, (after - first).days) if first.year >= 1900 else None


def from_number(value: float) -> Cell | None:
    """The date that a spreadsheet's serial number or 20240131 stands for, from 1954 to 2119."""
    if 20_000 <= value < 80_000:
        return datetime(1899, 12, 30) + timedelta(seconds=round(value * 86400))
    text = f"{value // 10_000:.0f}-{value // 100 % 100:.0f}-{value % 100:g}"
    return text if 19_000_000 < value < 22_000_000 and is_date(text) else None


def has_year_last(cells: Sequence[Cell]) -> bool:
    """Whether the cells are dates that would be in the wrong order as numbers."""
    texts = [as_text(cell).strip() for cell in cells if cell != ""]
    return 2 * sum(bool(_YEAR_LAST.fullmatch(text)) for text in texts) > len(texts)


def _readings(cells: Sequence[Cell]) -> dict[str, dict[str, tuple[int, int]]]:
    """For each day that is written as text, what it is in the orders that it can be read in."""
    texts = {_split_clock(cell)[0] for cell in set(cells) if isinstance(cell, str)}
    return {t: {order: day for order in _ORDERS if (day := _days(t, order))} for t in texts}


def need_order(cells: Sequence[Cell]) -> bool:
    return any(len(set(days.values())) > 1 for days in _readings(cells).values())


def orders(cells: Sequence[Cell]) -> set[str]:
    """The orders of day and month that some cell leaves no doubt about."""
    return {
        next(iter(days))
        for text, days in _readings(cells).items()
        if len(days) == 1 or (days and re.match(r"\d\d?\. ?\d\d?\.", text))  # never American
    }


def like_year_first(cells: Sequence[Cell]) -> bool:
    """Whether dates such as 21-03-09 would be a few days of the month, spread over decades."""
    matches = (_SHORT_DATE.match(cell) for cell in set(cells) if isinstance(cell, str))
    ends = np.array([match.groups() for match in matches if match], dtype=int)
    if len(ends) < 5:
        return False
    first, last = ends.T
    return bool(first.min() > 1 and last.max() <= 31 and np.ptp(last) > max(15, 2 * np.ptp(first)))


def read(cell: Cell, orders: set[str], is_year_first: bool, latest: bool) -> float | str:
    """A cell's date, or why it has none. `orders` are those that the file leaves possible."""
    days = {parse_date(cell, order, latest) for order in orders or _ORDERS}
    if is_year_first and _SHORT_DATE.match(as_text(cell)):
        cause = (
            "could have the year first. Write the years in full, as in 2024-01-31, or set "
            "`date_order` if the year is last."
        )
    elif days == {None}:
        cause = "is not a date. Write it like 2024-01-31, and check `date_order` if set."
    elif len(days) == 1:
        return days.pop() or 0.0
    elif orders:
        cause = (
            "is among dates written both day first and month first. Write them in one way, such "
            "as 2024-01-31."
        )
    else:
        cause = (
            'could have the day or the month first. Say which: date_order = "dmy" or '
            'date_order = "mdy".'
        )
    return f"{quote(as_text(cell))} {cause}"
