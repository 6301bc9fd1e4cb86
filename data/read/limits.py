"""How large a table may be. Each limit lies far above any real effort history."""

from collections.abc import Callable

from ..dataset import DataError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000
MAX_BYTES = 256 * 2**20  # of a file, and of what a workbook or Parquet file unpacks to
MAX_PREDICTIONS = 10_000_000  # rows of a file of predictions, which has few columns
MAX_PREDICTION_BYTES = 2**30

Check = Callable[[str, int, int], None]  # given a place, rows and columns, raises if too many


def check_size(place: str, size: int, limit: int = MAX_BYTES, verb: str = "holds") -> None:
    if size > limit:
        raise DataError(
            f"{place} {verb} {size / 2**20:,.0f} MB; the limit is {limit // 2**20:,} MB. "
            "Save only the rows and columns that you need."
        )


def check_predictions(place: str, rows: int, columns: int) -> None:
    check_shape(place, rows, columns, MAX_PREDICTIONS, 10 * MAX_PREDICTIONS)


def check_shape(
    place: str, rows: int, columns: int, max_rows: int = MAX_ROWS, max_cells: int = MAX_CELLS
) -> None:
    for count, limit, what in (
        (rows, max_rows, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, max_cells, "cells"),
    ):
        if count > limit:
            raise DataError(
                f"{place} has more than {limit:,} {what}, which is the limit. "
                "Save only the rows and columns that you need."
            )
