"""How large a table may be. Each limit lies far above any real effort history."""

from collections import Counter
from typing import BinaryIO, NamedTuple

import numpy as np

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

    def check_text(self, place: str, stream: BinaryIO) -> None:
        """Count rows without parsing them: reading up to the limit would take seconds and 1 GB."""
        rows, columns, quotes = -1, 0, 0
        while block := stream.read(2**20) + stream.readline(2**20):
            pieces = block.split(b'"')
            unquoted = b"x".join(pieces[quotes % 2 :: 2])
            quotes += len(pieces) - 1
            columns = columns or _usual_width(unquoted.split(b"\n", 200)[:-1])
            breaks = np.frombuffer(unquoted.translate(None, b",;|\t \r\0"), np.uint8) == 10
            rows += int(np.count_nonzero(breaks[1:] & ~breaks[:-1]))  # blank rows do not count
            self.check_shape(place, rows, columns)


def _usual_width(lines: list[bytes]) -> int:
    """The number of cells that nearly all of these lines have, or else 1."""
    counts = Counter((line.count(mark) + 1, mark) for line in lines for mark in b",;|\t")
    return max((width for (width, _), n in counts.items() if n > 0.9 * len(lines) > 9), default=1)


HISTORY = Limits(rows=1_000_000, cells=20_000_000, size=256 * 2**20)
PREDICTIONS = Limits(rows=10_000_000, cells=100_000_000, size=2**30)
