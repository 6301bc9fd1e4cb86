"""Measures that a study defines by one SQL expression."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import duckdb

from .built_in import measure_names
from .catalog import create_view
from .database import private_instance
from .errors import DatabaseError, first_paragraph
from .sources import source

OTHER_COLUMNS = "experiment dataset method repeat n nonpositive repeats contestant optimistic"
EXAMPLE = "such as quantile_cont(ae, 0.9) or avg(predicted - actual)"
SAMPLE = """create table estimates as
select 'e' as experiment, 'd' as dataset, 'm' as method, 1 as repeat, project as fold, *,
    null::varchar as label, false as optimistic,
from (values (1, 100e0, 120e0), (2, 250, 250), (3, 40, -5)) as sample (project, actual, predicted)
"""  # a few estimates on which to try an expression


def check_measure(name: str, expression: str) -> None:
    """Raise DatabaseError unless this can be a column of `measures`."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,62}", name):
        raise DatabaseError(
            f'Measure "{name}" needs a name of lower-case letters, digits and underscores '
            "that starts with a letter."
        )
    if name in OTHER_COLUMNS.split() or name in measure_names():
        raise DatabaseError(f'Measure "{name}" has the name of a built-in column; choose another.')
    if problem := _problem(expression):
        raise DatabaseError(f'Measure "{name}": {problem}')


@cache
def _problem(expression: str) -> str | None:
    with private_instance(threads=1, enable_external_access=False) as con:
        try:
            [(text,)] = con.execute(
                "select json_serialize_sql(?)", [f"select {expression}"]
            ).fetchall()
            if problem := _malformed(con, json.loads(text)):
                return problem
            con.execute(source("tables") + source("macros") + SAMPLE)
            create_view(con, "errors")
            trial = con.sql(f"select (\n{expression}\n) from errors")
            kind = str(trial.types[0])
            if not re.fullmatch(r"U?\w*INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)", kind):
                return f"the expression must give a number, not {kind}."
            if len(trial.fetchall()) != 1:
                return f"the expression must aggregate a method's errors, {EXAMPLE}."
        except duckdb.Error as error:
            return (
                f"{first_paragraph(error)}\n"
                f"Write one aggregate over actual, predicted, ae, mre, mer, bre or ibre, {EXAMPLE}."
            )
    return None


def _malformed(con: duckdb.DuckDBPyConnection, parsed: dict[str, Any]) -> str | None:
    if parsed["error"]:
        return f"{parsed['error_message']}. Write one SQL aggregate, {EXAMPLE}."
    nodes = list(_nodes(parsed))
    selected = [node["select_list"] for node in nodes if "select_list" in node]
    if [len(items) for items in selected] != [1] or any(
        node.get("class") in ("SUBQUERY", "WINDOW", "STAR", "PARAMETER") for node in nodes
    ):
        return f"the expression must be one aggregate, with no subquery or window, {EXAMPLE}."
    unstable = con.execute(
        "select function_name from duckdb_functions() where function_name in ? "
        "group by function_name having bool_and(stability <> 'CONSISTENT')",
        [[node["function_name"].lower() for node in nodes if "function_name" in node] or [""]],
    ).fetchall()
    return f"{unstable[0][0]}() would not give the same value every time." if unstable else None


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(branch)
