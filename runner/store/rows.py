"""Moving Python values in and out of the base tables."""

import json
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection as Connection

Row = dict[str, Any]
# A list of names as one parameter. JSON is far quicker to bind than a Python list.
AMONG = "(select unnest(?::json::varchar[]))"


def among(names: Any) -> str:
    return json.dumps(list(names))


def select(con: Connection, text: str, *parameters: Any) -> list[Row]:
    rows = con.execute(text, parameters).fetchall()
    names = [column[0] for column in con.description or ()]
    return [dict(zip(names, row, strict=True)) for row in rows]


def insert(con: Connection, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """A key that only some rows have has its default in the others. Doubles keep their bits."""
    for keys, alike in groupby(rows, set):
        described = con.execute(f"describe {table}").fetchall()
        fields = ", ".join(f'"{name}" {kind}' for name, kind, *_ in described if name in keys)
        # An error's text may hold bytes that are not Unicode, which DuckDB would refuse.
        text = json.dumps([*alike], allow_nan=False, default=str, ensure_ascii=False)
        con.execute(
            f"insert into {table} by name "
            f"select unnest(one) from (select unnest(?::json::struct({fields})[]) as one)",
            [text.encode(errors="replace").decode()],
        )


def insert_arrays(con: Connection, target: str, **columns: np.ndarray) -> None:
    """Run `insert into <target>`, where the columns can be read as the table `arrays`."""
    con.register("arrays", {name: np.ascontiguousarray(values) for name, values in columns.items()})
    con.execute(f"insert into {target}")
    con.unregister("arrays")
