"""Rows that sum up other rows, and must not pass for projects."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ..read.table import RawTable
from ..spelling import caseless, quote
from .columns import Reader, Rows

_SUM = r"(?:grand |sub ?-?)?totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|somme|suma|σ|∑"
_MEAN = "average|avg|mean|mittelwert|moyenne"
_STATISTIC = rf"{_MEAN}|median|min|max|minimum|maximum|count|std ?dev"


@np.errstate(over="ignore", invalid="ignore")
def refuse_totals(reader: Reader, rows: Rows, measure: int, *, unlabelled: bool = True) -> None:
    """Raise at the first of `rows` that sums up other rows, going by the column `measure`."""
    table, values = reader.table, reader.numbers(measure).values
    filled = np.flatnonzero(~np.isnan(values))
    if len(filled) < 3:
        return
    used = set(rows.tolist())
    running = np.cumsum(np.nan_to_num(values)) - np.nan_to_num(values)
    for row, label in sorted(_labelled(reader).items()):
        # A subtotal is the sum of the rows just above it.
        above = running[row] - running[max(0, row - 5000) : row]
        is_sum = _close(above, values[row]) or _sums_up(values, row)
        is_bare = re.fullmatch(rf"(?:{_SUM}|{_STATISTIC})\W*", caseless(label))
        if is_bare:
            is_last_total = row == filled[-1] and re.match(_SUM, caseless(label))
            is_summary = is_sum or is_last_total or _has_gaps(table, row)
        else:  # a task may well be called "Show the total"
            is_stale = row == filled[-1] and values[row] > max(
                running[row] / 2, *values[filled[:-1]]
            )
            is_summary = (
                (is_sum and _is_sparse(table, row))
                or (is_stale and _has_gaps(table, row))
                or _sums_up(values[: row + 1], row, least=4)
            )
        if row in used and is_summary:
            raise table.error(row, measure, _cause(f"it is labelled {quote(label)}"))
    if not unlabelled:
        return
    for row in (int(filled[-1]), int(filled[0])):
        if row in used and len(filled) > 3 and _sums_up(values, row):
            also = _others_sum_up(reader, measure, row, len(values))
            is_total = _close(np.nansum(values), 2 * values[row])
            if (is_total and (also or len(filled) > 8)) or (
                _has_gaps(table, row) and (also or is_total)
            ):
                what = "sum" if is_total else "mean"
                raise table.error(row, measure, _cause(f"it holds the {what} of the other rows"))
    # The first subtotal, or a total with further summaries under it, sums all that is above it.
    for row in filled[np.abs(running - values)[filled] <= 1e-6 * values[filled]].tolist():
        terms = len(np.unique(values[filled[filled < row]]))
        if row in used and (
            (terms > 3 and _has_gaps(table, row))
            or (terms > 4 and _others_sum_up(reader, measure, row, row + 1))
        ):
            raise table.error(row, measure, _cause("it holds the sum of the rows above"))


def _cause(sign: str) -> str:
    return f"this looks like a totals row, not a project: {sign}. Delete the row."


def _labelled(reader: Reader) -> dict[int, str]:
    """Rows with a word such as "Total" that is not one of its column's ordinary values."""
    word = re.compile(rf"\b(?:{_SUM})\b|^\W*(?:(?:{_STATISTIC})\W*$|(?:{_MEAN})\b)", re.IGNORECASE)
    found = {}
    for index, cells in enumerate(reader.table.columns):
        if reader.kind(index) in ("number", "date") and not reader[index].faults:
            continue
        texts = (cell for cell in set(cells) if isinstance(cell, str))
        labels = {cell for cell in texts if len(cell) < 40 and word.search(cell)}
        counts = Counter(cells) if labels else {}
        for row, cell in enumerate(cells if labels and reader[index].kind != "scale" else ()):
            if cell in labels and _stands_out(reader.table, row, index, counts[cell]):
                found[row] = str(cell)
    return found


def _stands_out(table: RawTable, row: int, column: int, count: int) -> bool:
    """Whether a word labels its row: "Average" may be a level of complexity, "Total" a client."""
    leads = all(cells[row] == "" for cells in table.columns[:column])
    return (leads and count == 1) or (
        count < 100 and _is_sparse(table, row) and _has_gaps(table, row)
    )


def _is_sparse(table: RawTable, row: int) -> bool:
    return 3 * sum(cells[row] == "" for cells in table.columns) >= len(table.columns)


def _has_gaps(table: RawTable, row: int) -> bool:
    """Whether the row is blank where nearly all others are filled."""
    blank = (cells for cells in table.columns if cells[row] == "")
    return any(4 * cells.count("") <= max(len(cells), 4) for cells in blank)


def _others_sum_up(reader: Reader, measure: int, row: int, end: int) -> bool:
    columns = (reader[i] for i in range(len(reader.table.names)) if i != measure)
    return any(c.kind == "number" and _sums_up(c.values[:end], row) for c in columns)


def _sums_up(values: NDArray[np.float64], row: int, least: int = 2) -> bool:
    others = np.delete(values, row)
    others = others[~np.isnan(others)]
    if len(others) < least or others.min() == others.max():
        return False
    return _close(np.array([others.sum(), others.mean()]), values[row])


def _close(candidates: NDArray[np.float64] | float, value: float) -> bool:
    return bool((np.abs(candidates - value) <= 1e-3 * abs(value)).any())
