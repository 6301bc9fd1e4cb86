"""Synthetic histories, drawn from the intermediate COCOMO 81 equations."""

import math
from random import Random

from ..clean.ratings import multipliers
from ..read.table import RawTable

# Effort is a * kloc^b times the cost drivers. Each mode has its own range of sizes.
_MODES = {
    "organic": (3.2, 1.05, 3, 60),
    "semidetached": (3.0, 1.12, 8, 200),
    "embedded": (2.8, 1.20, 10, 300),
}
_DRIVERS = ("rely", "cplx", "time", "acap", "pcap", "tool")
_NOISE = 0.25  # the standard deviation of log effort around the equation


def generate(mode: str, projects: int) -> RawTable:
    """The same table everywhere: Python promises random()'s stream, and rounding hides libm."""
    a, b, smallest, largest = _MODES[mode]
    draw = Random(f"effortdb {mode}").random
    scales = [list(multipliers(driver).values()) for driver in _DRIVERS]
    rows = []
    for project in range(1, projects + 1):
        kloc = round(smallest * (largest / smallest) ** draw(), 1)
        drivers = [scale[int((draw() + draw()) / 2 * len(scale))] for scale in scales]
        noise = _NOISE * (math.fsum(draw() for _ in range(12)) - 6)
        effort = round(a * kloc**b * math.prod(drivers) * math.exp(noise), 1)
        rows.append([f"{mode[0].upper()}{project:02}", *map(str, [kloc, *drivers, effort])])
    names = ["project", "kloc", *_DRIVERS, "effort"]
    return RawTable(
        f"demo_{mode}", names, list(zip(*rows, strict=True)), range(1, projects + 1), "."
    )
