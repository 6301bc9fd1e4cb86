"""Dates as people write them, as days since 1970."""

import re
import unicodedata
from datetime import date

_MONTHS = (
    "january januar janvier enero jan janv",
    "february februar février febrero feb févr",
    "march märz mars marzo mar mär mrz",
    "april avril abril apr avr",
    "may mai mayo",
    "june juni juin junio jun",
    "july juli juillet julio jul juil",
    "august août agosto aug",
    "september septembre septiembre sep sept",
    "october oktober octobre octubre oct okt",
    "november novembre noviembre nov",
    "december dezember décembre diciembre dec dez déc",
)
_MONTH = {word: month for month, words in enumerate(_MONTHS, 1) for word in words.split()}
_CLOCK = re.compile(
    r"(?:t|,? )(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?"
    r" ?(?:z|utc|[a-z]{2,3}t|[-+]\d\d:?(?:\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_PART = r"(\d{1,4}|[^\W\d_]{3,10})(?:st|nd|rd|th)?"
_PARTS = re.compile(rf"{_PART}[-/., ]{{1,2}}{_PART}(?:[-/., ]{{1,2}}{_PART})?\.?")
_EPOCH = date(1970, 1, 1).toordinal()
_SERIAL_EPOCH = 25569  # 1970-01-01 as a spreadsheet counts it


def parse_date(cell: str, order: str) -> float | None:
    """The date in a cell, if it holds one. `order` ("dmy" or "mdy") settles 01/02/2024."""
    if len(cell) > 50:
        return None
    text = _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", cell).lower().split()))
    time = 0.0
    if clock := _CLOCK.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        time = (hour * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)) / 86400
        text = text[: clock.start()]
    if quarter := re.fullmatch(r"q([1-4])[-/ ](\d{4})|(\d{4})[-/ ]?q([1-4])", text):
        text = f"{quarter[2] or quarter[3]}-{3 * int(quarter[1] or quarter[4]) - 2}-1"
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
        year, day = (*parts, "1")[:2] if len(parts[0]) == 4 or len(parts) == 1 else parts[::-1]
    elif len(parts) == 2:
        month, year, day = *sorted(parts, key=len), "1"
        if len(year) != 4:
            return None
    elif len(parts[0]) == 4:
        year, month, day = parts
    else:
        day, month, year = parts if order == "dmy" else (parts[1], parts[0], parts[2])
    if len(year) == 2:
        year = ("19" if year >= "69" else "20") + year
    return _days(int(year), int(month), int(day), time)


def _days(year: int, month: int, day: int, time: float = 0) -> float | None:
    try:
        return date(year, month, day).toordinal() - _EPOCH + time if year >= 1900 else None
    except ValueError:
        return None


def from_number(value: float) -> float | None:
    """The date that a spreadsheet's serial number or 20240131 stands for, from 1954 to 2119."""
    if 20_000 <= value < 80_000:
        return value - _SERIAL_EPOCH
    if 19_000_000 < value < 22_000_000 and value % 1 == 0:
        return _days(int(value) // 10_000, int(value) // 100 % 100, int(value) % 100)
    return None
