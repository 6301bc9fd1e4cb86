"""Named columns of a long file, such as predictions that were made elsewhere."""

import math
import re
from collections.abc import Sequence
from typing import Any

from ..messages import listed, say
from .clean.columns import Reader
from .read.files import read_table
from .read.limits import PREDICTIONS
from .read.table import as_text

_INFINITY = re.compile(r"\s*([-+]?)(?:inf|infinity|∞)\s*", re.IGNORECASE)


def read_columns(
    path_or_frame: Any,
    required: Sequence[str],
    numeric: Sequence[str],
    optional: Sequence[str] = (),
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> dict[str, list]:
    """The `required` columns, and those of `optional` that are there, under the names given.

    Those in `numeric` hold floats, with NaN for a blank; the others hold their text, trimmed.
    """
    table = read_table(path_or_frame, required, sheet, encoding=encoding, limits=PREDICTIONS)
    reader, columns = Reader(table, decimal, computed=True), {}
    names = [*required, *filter(table.matches, optional)]
    used = set(map(table.find, names))
    others = (name or f"number {at + 1}" for at, name in enumerate(table.names) if at not in used)
    if unread := listed(others, 30):
        say(f"{table.place}: these columns are not imported: {unread}.")
    for name in names:
        index = table.find(name)
        cells = table.columns[index]
        if name not in numeric:
            columns[name] = [as_text(cell).strip() for cell in cells]
            continue
        column = reader.numbers(index)
        columns[name] = column.values.tolist()
        for row, cause in column.faults.items():
            if not (infinity := _INFINITY.fullmatch(as_text(cells[row]))):
                raise table.error(row, index, cause)
            columns[name][row] = -math.inf if infinity[1] == "-" else math.inf
    return columns
