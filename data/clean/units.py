"""Units that a table states in a row under its header."""

import re

from ...messages import listed
from ..read.table import RawTable, as_text
from ..spelling import quote, tidy
from .missing import is_missing
from .numerals import is_number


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
        table.names = [name or tidy(cell) for name, cell in zip(table.names, first, strict=True)]
        table.columns = [cells[1:] for cells in table.columns]
        table.rows = table.rows[1:]
    return table
