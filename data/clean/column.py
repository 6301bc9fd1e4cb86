"""The meaning of one column's cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..read.table import Cell
from .missing import is_no_number

Kind = Literal["number", "date", "scale", "text", "list", "empty"]


@dataclass(frozen=True, eq=False)
class Column:
    """A column's meaning. Its faults count only in the rows that a study goes on to use."""

    kind: Kind
    values: NDArray[np.float64]  # NaN for text, for missing cells and for faults
    faults: dict[int, str] = field(default_factory=dict)  # row: cause
    scale: dict[str, float] = field(default_factory=dict)
    unit: str = ""  # where the cells, or a row under the header, state one


def column_of(kind: Kind, cells: Sequence[Cell], read: Callable[[Cell], float | str]) -> Column:
    """`read` gives a cell's value or its fault, and is asked once for each distinct cell."""
    results = {cell: read(cell) for cell in set(cells)}
    causes = {c: why for c, why in results.items() if isinstance(why, str) and not is_no_number(c)}
    values = {c: math.nan if isinstance(value, str) else value for c, value in results.items()}
    faults = {row: causes[cell] for row, cell in enumerate(cells) if cell in causes}
    return Column(kind, np.array([values[cell] for cell in cells], dtype=float), faults)
