"""Writes numbers for people to read."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

HUGE = 1e15  # from here on, a double's last digits mean nothing


def is_number(value: Any) -> bool:
    return isinstance(value, (float, int, Decimal)) and not isinstance(value, bool)


def fixed(value: float | Decimal, decimals: int) -> str:
    if isinstance(value, int):
        return str(value)
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return scientific(value) if abs(value) >= HUGE else f"{value:z.{decimals}f}"


def scientific(value: float | Decimal, digits: int = 2) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def typical(values: Iterable[Any]) -> float:
    """The median size of the finite numbers other than 0; 0 when there are none."""
    sizes = sorted(abs(v) for v in values if is_number(v) and v and math.isfinite(v))
    return float(sizes[(len(sizes) - 1) // 2]) if sizes else 0


def outlier_limit(values: Iterable[Any]) -> float:
    """The size beyond which one of these, such as a diverged learner's, would swamp the rest."""
    return 1e5 * max(typical(values), 1)


def decimals_for(values: Iterable[Any], digits: int = 4) -> int:
    """Decimals that give a typical one of the values that many significant digits."""
    size = typical(values)
    return min(9, max(0, digits - 1 - math.floor(math.log10(size)))) if size else 0


def significant(value: float | Decimal, digits: int = 3) -> str:
    """At least that many significant digits; the whole part is never rounded."""
    if 0 < abs(value) < 1e-4:
        return scientific(value, digits)
    return fixed(value, decimals_for([value], digits))


def p_value(value: float | Decimal, decimals: int = 3) -> str:
    least = 10**-decimals
    return f"<{least:.{decimals}f}" if value < least else fixed(value, decimals)


def percent(value: float | Decimal, decimals: int = 0) -> str:
    return fixed(100 * float(value), decimals) + "%"
