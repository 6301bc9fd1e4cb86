"""Pandas frames and Parquet files, whose columns have names and types."""

import glob
import math
from pathlib import Path
from typing import Any

from ..dataset import DataError
from ..spelling import tidy
from .limits import Limits
from .table import RawTable, as_cell


def read_frame(frame: Any, place: str, limits: Limits) -> RawTable:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"Expected a pandas DataFrame or a path, not {type(frame).__name__}.")
    limits.check_shape(place, *frame.shape)
    if any(frame.index.names) or pd.api.types.is_string_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True, drop=frame.index.name in frame.columns)
    table = RawTable(place, [], [], range(1, len(frame) + 1), ".")
    for index, (name, column) in enumerate(frame.items()):
        table.names.append(tidy(" ".join(map(str, name)) if isinstance(name, tuple) else str(name)))
        if isinstance(column.dtype, pd.CategoricalDtype) and not column.dtype.ordered:
            table.nominal[index] = set(map(str, column.cat.categories))
        values: Any = column
        if str(column.dtype).lower() == "float32":  # widened, it would gain digits nobody wrote
            values = column.to_numpy("float32", na_value=math.nan).astype(str).astype(float)
        pairs = zip(values.tolist(), column.isna().tolist(), strict=True)
        table.columns.append(["" if is_blank else as_cell(value) for value, is_blank in pairs])
    return table


def read_parquet(path: Path, limits: Limits) -> RawTable:
    import duckdb

    place, file = path.name, glob.escape(str(path.absolute()))
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            data = connection.read_parquet(file, hive_partitioning=False)
            limits.check_shape(place, *data.shape)
            # The file's own record of its size counts a text once, however many rows repeat it.
            sizes = data.aggregate("coalesce(sum(strlen(columns(*)::VARCHAR)), 0)").fetchall()[0]
            limits.check_size(place, sum(sizes), "unpacks to")
            frame = data.df()
    except (duckdb.Error, UnicodeError) as error:
        cause = str(error).splitlines()[0]
        raise DataError(f"{place} is a damaged Parquet file ({cause}). Save it again.") from None
    return read_frame(frame, place, limits)
