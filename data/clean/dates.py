"""Dates as people write them, as days since 1970."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np

from ..read.table import Cell, as_text
from ..spelling import quote
from .column import Column
from .missing import is_no_number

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
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?"
    r" ?(?:z|utc|[a-z]{2,3}t|([-+]\d\d):?(\d\d)?)?"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_PART = r"(\d{1,4}|[^\W\d_]{3,10})(?:st|nd|rd|th)?"
_PARTS = re.compile(rf"{_PART}[-/., ]{{1,2}}{_PART}(?:[-/., ]{{1,2}}{_PART})?\.?")
_YEAR_LAST = re.compile(r"(?:\d\d?\.|\d{3,4})(?:19|20)\d\d")  # 03.2024 and 31012024
_SHORT_DATE = re.compile(r"\s*(\d\d)[-/.]\d\d?[-/.](\d\d?)(?!\d)")
_EPOCH = datetime(1970, 1, 1)
_ORDERS = ("dmy", "mdy")


def is_date(cell: Cell) -> bool:
    day, _ = _split_clock(cell)
    return any(_days(day, order) for order in _ORDERS)


def _split_clock(cell: Cell) -> tuple[str, int]:
    """The part that names the day, and the seconds since its midnight."""
    if isinstance(cell, datetime):
        return cell.date().isoformat(), cell.hour * 3600 + cell.minute * 60 + cell.second
    text = as_text(cell)[:60]
    text = text if text.isascii() else _normal(text)
    colon = text.find(":")
    cut = max(text.rfind(" ", 0, colon), text.rfind("T", 0, colon), text.rfind("t", 0, colon))
    if colon < 0 or (seconds := _seconds(text[cut + 1 :])) is None:
        return _normal(text), 0
    return _normal(text[:cut]), seconds


@lru_cache(2**15)
def _normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).rstrip(",")


@lru_cache(2**12)
def _seconds(text: str) -> int | None:
    if not (clock := _CLOCK.fullmatch(_normal(text))):
        return None
    hour, minute, second, half, zone, zone_minutes = clock.groups()
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    seconds = hours * 3600 + int(minute) * 60 + int(second or 0)
    if zone and seconds:  # midnight stands for the whole day, wherever it is
        seconds -= int(zone) * 3600 + int(zone[0] + (zone_minutes or "0")) * 60
    return seconds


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


class Dates:
    """A column's cells, split into day and time. Many cells share a day, which is read once."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        parts = list(map(_split_clock, cells))
        self._days = [day for day, _ in parts]
        self._seconds = np.array([seconds for _, seconds in parts])
        self._readings = {
            day: {order: span for order in _ORDERS if (span := _days(day, order))}
            for day in set(self._days)
        }

    def need_order(self) -> bool:
        return any(len(set(spans.values())) > 1 for spans in self._readings.values())

    def orders(self) -> set[str]:
        """The orders of day and month that some cell leaves no doubt about."""
        return {
            next(iter(spans))
            for day, spans in self._readings.items()
            if len(spans) == 1 or (spans and re.match(r"\d\d?\. ?\d\d?\.", day))  # never American
        }

    def columns(self, orders: set[str], *, is_order_given: bool) -> tuple[Column, Column]:
        """The first and the last moment of each cell. `orders` are those that the file shows."""
        is_year_first = not is_order_given and self._like_year_first()
        spans = {day: self._span(day, orders, is_year_first) for day in self._readings}
        causes = {day: span for day, span in spans.items() if isinstance(span, str)}
        faults = {
            row: f"{quote(as_text(cell))} {causes[day]}"
            for row, (day, cell) in enumerate(zip(self._days, self.cells, strict=True))
            if day in causes and not is_no_number(cell)
        }
        known = spans | dict.fromkeys(causes, (np.nan, np.nan))
        first, length = np.array([known[day] for day in self._days], float).reshape(-1, 2).T
        earliest = first + self._seconds / 86400
        latest = np.where(self._seconds, earliest, first + (length - 1 / 86400))
        return Column("date", earliest, faults), Column("date", latest, faults)

    def _span(self, day: str, orders: set[str], is_year_first: bool) -> tuple[int, int] | str:
        spans = {self._readings[day].get(order) for order in orders or _ORDERS}
        if is_year_first and _SHORT_DATE.match(day):
            return (
                "could have the year first. Write the years in full, as in 2024-01-31, or set "
                "`date_order` if the year is last."
            )
        if len(spans) == 1:
            cause = "is not a date. Write it like 2024-01-31, and check `date_order` if set."
            return spans.pop() or cause
        if orders:
            return (
                "is among dates written both day first and month first. Write them in one way, "
                "such as 2024-01-31."
            )
        return (
            'could have the day or the month first. Say which: date_order = "dmy" or '
            'date_order = "mdy".'
        )

    def _like_year_first(self) -> bool:
        """Whether dates such as 21-03-09 would be a few days of the month, spread over decades."""
        matches = filter(None, map(_SHORT_DATE.match, self._readings))
        ends = np.array([match.groups() for match in matches], dtype=int)
        if len(ends) < 5:
            return False
        first, last = ends.T
        is_spread = np.ptp(last) > max(15, 2 * np.ptp(first))
        return bool(first.min() > 1 and last.max() <= 31 and is_spread)
