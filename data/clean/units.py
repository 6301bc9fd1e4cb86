"""Units: in a row under the header, after numbers, and in working time such as 1d 2h."""

import re
from collections.abc import Sequence

from ...messages import listed
from ..read.table import Cell, RawTable, as_text
from ..spelling import caseless, quote, tidy
from .missing import is_missing
from .numerals import is_number, parse

DAYS_PER_WEEK = 5
_SPELLINGS = {
    "seconds": "s sec second",
    "minutes": "m min minute",
    "hours": "h hr hour",
    "days": "d day",
    "weeks": "w wk week",
    "months": "mo month",
    "years": "y yr year",
    "points": "pt point",
    "€": "eur",
    "$": "usd",
    "£": "gbp",
} | dict.fromkeys(("pm", "pd", "loc", "sloc", "kloc", "ksloc", "fp", "chf", "¥", "₹"), "")
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}
TIMES = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")
_TERM = re.compile(r"([-+]?[\d.,][\d.,'’ \xa0\u202f]*+)([a-z]+),? ?")
_SIGN = re.compile("[$€£¥₹%]")


def unit_named(word: str) -> str:
    """One spelling of each unit, or "" for a word that is none."""
    word = caseless(word).strip("()[]. ")
    return _UNITS.get(word) or _UNITS.get(word.removesuffix("s") if len(word) > 2 else "", "")


def time_in_name(name: str) -> str:
    """The unit of time that a heading states, as "Effort (h)" and "HoursActual" do."""
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|(?<=[(\[])\w\w?(?=[)\]])", name)
    found = {unit_named(word) for word in words}.intersection(TIMES)
    return found.pop() if len(found) == 1 else ""


def sign(cell: Cell) -> str:
    """The sign of a currency, or of per cent."""
    return (
        match[0]
        if isinstance(cell, str) and (match := _SIGN.search(cell)) and is_number(cell)
        else ""
    )


def working_hours(hours_per_day: float) -> dict[str, float]:
    """The length of each unit of working time. Months have no agreed one."""
    day, week = hours_per_day, DAYS_PER_WEEK * hours_per_day
    return {"seconds": 1 / 3600, "minutes": 1 / 60, "hours": 1.0, "days": day, "weeks": week}


def _terms(cell: Cell) -> list[tuple[str, str]]:
    """The amounts and units in "1d 2h", if the cell holds nothing else."""
    text = caseless(cell) if isinstance(cell, str) and len(cell) < 60 else ""
    terms = [(amount.strip(), unit_named(word)) for amount, word in _TERM.findall(text)]
    is_whole = not _TERM.sub("", text) and all(unit and is_number(n) for n, unit in terms)
    return terms if is_whole else []


def has_unit(cell: Cell) -> bool:
    return bool(_terms(cell))


def without_unit(cells: Sequence[Cell], hours_per_day: float) -> tuple[Sequence[Cell], set[str]]:
    """The cells as bare numbers, and the units that they had: one, or several made into hours.

    Beside a bare number other than 0, a unit may be another one, so such cells stay as they are.
    """
    if any(parse(cell, ".") or parse(cell, ",") for cell in cells[:200]):
        return cells, set()
    terms = {cell: found for cell in set(cells) if (found := _terms(cell))}
    units = {unit for found in terms.values() for _, unit in found}
    hours = working_hours(hours_per_day)
    bare: dict[Cell, Cell] = {}
    if len(units) == 1:
        bare = {cell: found[0][0] for cell, found in terms.items() if len(found) == 1}
    # "3 days" beside "2 weeks" may be calendar time, and "3m" beside "2w" months.
    elif units <= set(hours) and ("hours" in units or all(map(_is_days_and_weeks, terms))):
        for cell, found in terms.items():
            if not any(re.search(r"[.,]\d{3}", amount) for amount, _ in found):
                amounts = ((parse(n, ".") or parse(n, ",") or 0, unit) for n, unit in found)
                bare[cell] = round(sum(n * hours[unit] for n, unit in amounts), 10)
    return ([bare.get(cell, cell) for cell in cells], units) if bare else (cells, set())


def _is_days_and_weeks(cell: Cell) -> bool:
    return bool(re.fullmatch(r"(?:[\d.,]+[dw] ?)+", caseless(as_text(cell))))


def without_units(table: RawTable, numeric: list[int]) -> RawTable:
    """Take out a first row that has words where the `numeric` columns go on to have numbers."""
    first = [as_text(cells[0]) for cells in table.columns] if len(table.rows) > 1 else []
    if not first or any(map(is_number, first)):
        return table
    units = [
        i
        for i in numeric
        if not is_missing(first[i])
        and not re.search(r"\d", first[i])
        and any(map(is_number, table.columns[i][1:20]))
    ]
    for i in units:
        is_shared = table.names[i + 1 : i + 2] == [""] and first[i + 1].strip()
        if is_shared and any(map(is_number, table.columns[i + 1][1:20])):
            cause = (
                f"this heading stands over both {quote(first[i])} and {quote(first[i + 1])}. "
                "Name the one that you mean, or give each column a heading of its own."
            )
            raise table.error(0, i, cause)
    if units:
        shown = listed((quote(cell) for cell in first if cell.strip()), 4)
        table.notes.append(f"Row {table.rows[0]} ({shown}) was read as part of the header.")
        table.units |= {i: unit_named(cell) for i, cell in enumerate(first) if unit_named(cell)}
        table.names = [name or tidy(cell) for name, cell in zip(table.names, first, strict=True)]
        table.columns = [cells[1:] for cells in table.columns]
        table.rows = table.rows[1:]
    return table
