"""Amounts of effort as a person would say them: rounded, in hours where they are times."""

import math
from typing import NamedTuple

_HOURS_IN = {"seconds": 1 / 3600, "minutes": 1 / 60, "hours": 1.0, "person-hours": 1.0}


class Unit(NamedTuple):
    """How to show amounts that a file gives in its own unit."""

    name: str  # may be empty
    factor: float  # from the file's unit to this one
    hours_per_day: float

    @classmethod
    def of(cls, unit: str, hours_per_day: float = 8) -> "Unit":
        factor = _HOURS_IN.get(unit.lower())
        return cls("h" if factor else unit, factor or 1.0, hours_per_day)

    def amount(self, amount: float) -> str:
        value = amount * self.factor
        if self.name == "h" and 0 < value < 0.99:
            return f"{max(round(60 * value), 1)} min"
        return f"{rounded(value)} {self.name}".rstrip()

    def span(self, low: float, high: float) -> str:
        return f"{self.amount(low).removesuffix(f' {self.name}')} to {self.amount(high)}"

    def days(self, amount: float) -> str:
        """The same in working days, or nothing if it is short or not a time."""
        days = amount * self.factor / self.hours_per_day
        is_long = self.name == "h" and days >= 2
        return f"{rounded(days)} days of {self.hours_per_day:g} h" if is_long else ""


def rounded(value: float) -> str:
    """Two significant digits, and three from 100 on."""
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.2g}"
    digits = 3 if abs(value) >= 100 else 2
    return f"{round(value, digits - 1 - math.floor(math.log10(abs(value)))):,.12g}"


def change(ratio: float) -> str:
    """A ratio as "+20%", "-35%" or, from a doubling on, "x2.5"."""
    return f"x{rounded(ratio)}" if ratio >= 2 else f"{ratio - 1:+.0%}"
