"""How large a table may be. Each limit lies far above any real effort history."""

from typing import NamedTuple

from ..dataset import DataError

_ADVICE = "Save only the rows and columns that you need."


class Limits(NamedTuple):
    rows: int
    cells: int
    size: int  # in bytes, of a file and of what a workbook or Parquet file unpacks to
    columns: int = 2_000

    def check_size(self, place: str, size: int, verb: str = "holds") -> None:
        if size > self.size:
            sizes = f"{size / 2**20:,.0f} MB; the limit is {self.size // 2**20:,} MB"
            raise DataError(f"{place} {verb} {sizes}. {_ADVICE}")

    def check_shape(self, place: str, rows: int, columns: int) -> None:
        for what, count in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
            if count > (limit := getattr(self, what)):
                raise DataError(f"{place} has more than {limit:,} {what}, the limit. {_ADVICE}")


HISTORY = Limits(rows=1_000_000, cells=20_000_000, size=256 * 2**20)
PREDICTIONS = Limits(rows=10_000_000, cells=100_000_000, size=2**30)
