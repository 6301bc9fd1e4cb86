"""A study's `where`: a SQL condition on the cleaned values of a table's columns."""

import re

import numpy as np

from ...messages import suggestion
from ..clean.columns import Reader, Rows
from ..clean.ratings import meaning
from ..dataset import DataError
from ..spelling import quote

_SEALED = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "threads": 1,
    "memory_limit": "1GB",
    "lock_configuration": True,
}
_TEXT = "unnest(?::VARCHAR[]) COLLATE NOCASE"
_ORDERED = re.compile(r"(?i)(?:<=?|(?<!<)>=?|between)\s*'([^']*)'|'([^']*)'\s*(?:<(?!>)|>)")
_NAME = re.compile(r"""'(?:[^']|'')*'|"((?:[^"]|"")+)"|([^\W\d]\w*)""")


def matching(reader: Reader, condition: str | None) -> Rows:
    """The rows for which the condition is true."""
    table, rows = reader.table, np.arange(len(reader.table.rows))
    if not condition:
        return rows
    import duckdb

    names = {(a.replace('""', '"') or b).lower(): a or b for a, b in _NAME.findall(condition)}
    selected, values = ["unnest(?::BIGINT[]) AS effortdb_row"], [rows.tolist()]
    for name in names:
        if name and table.matches(name):
            kind, cells = _cleaned(reader, table.find(name), rows, condition)
            alias = name.replace('"', '""')
            selected.append(f'{kind} AS "{alias}"')
            values.append(cells)
    try:
        with duckdb.connect(config=dict(_SEALED)) as connection:
            connection.execute(f"CREATE TABLE projects AS SELECT {', '.join(selected)}", values)
            chosen = connection.table("projects").filter(duckdb.SQLExpression(condition))
            found = chosen.project("effortdb_row").fetchall()
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        if unknown := re.search(r'column "(.+?)" (?:was )?not found', cause):
            cause = (
                f"there is no column {quote(unknown[1])}. {suggestion(unknown[1], table.names)} "
                "Text goes in 'single quotes', and a name with spaces in \"double quotes\"."
            )
        raise DataError(f"{table.place}: cannot apply where = {condition!r}: {cause}") from None
    if not found:
        raise DataError(f"{table.place}: no project meets where = {condition!r}.")
    return np.array(sorted(row for (row,) in found), dtype=np.intp)


def _cleaned(reader: Reader, index: int, rows: Rows, condition: str) -> tuple[str, list]:
    column = reader[index]
    if column.kind in ("text", "list"):
        return _TEXT, reader.words(index, rows)
    if "yes" in column.scale:  # which DuckDB compares with 'yes', 1 and true alike
        return "unnest(?::DOUBLE[])::BOOLEAN", _nullable(reader, index, rows)
    # A rating is its number, unless it is compared with a word, in whatever spelling.
    literals = re.findall(r"'([^']*)'", condition) if column.scale else ()
    if spelled := {v: w for w in literals if (v := meaning(w, column.scale)) is not None}:
        if any(meaning(a or b, column.scale) is not None for a, b in _ORDERED.findall(condition)):
            numbers = ", ".join(f"{word} = {value:g}" for word, value in column.scale.items())
            raise DataError(
                f"{reader.table.place}: words compare alphabetically. In `where`, compare "
                f"{quote(reader.table.names[index])} with its numbers: {numbers}."
            )
        words = zip(reader.checked(index, rows).tolist(), reader.words(index, rows), strict=True)
        return _TEXT, [spelled.get(value, word) for value, word in words]
    values = _nullable(reader, index, rows)
    if column.kind == "date":
        return "make_timestamp((unnest(?::DOUBLE[]) * 86400)::BIGINT * 1000000)", values
    return "unnest(?::DOUBLE[])", values


def _nullable(reader: Reader, index: int, rows: Rows) -> list[float | None]:
    return [None if value != value else value for value in reader.checked(index, rows).tolist()]
