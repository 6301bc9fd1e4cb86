"""Installing the macros, views and statistics tables in a file."""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from .built_in import built_in
from .sources import FOLDER, documented, identifier, literal, names_in, source

# Raise this when a formula changes what `shortlist` or `losses` returns. It is in the
# fingerprints of tuned methods and ensembles, which are then computed again.
SELECTION_REVISION = 1

# A column that its view's file does not describe is described here, or by the view it comes from.
COLUMNS = {
    "experiment": "The study's name.",
    "dataset": "The dataset's name in the study.",
    "method": "The method's name in the study.",
    "rival": "The method that it is compared with.",
    "measure": "A column name of the view measures.",
    "repeat": "The repeat of the validation, from 1.",
    "project": "The project's row in the dataset, from 1.",
    "fold": "The fold in which the project was held out, from 1.",
    "actual": "The project's actual effort.",
    "kind": "single, tuned, ensemble, imported or candidate.",
    "contestant": "The method is ranked once it is done; false for a tuning candidate.",
    "wins": "Contests in which it was significantly better than the rival.",
    "ties": "Contests without a significant difference.",
    "losses": "Contests in which it was significantly worse.",
    "wins_minus_losses": "Wins less losses.",
    "value": "The method's value of the measure.",
    "rival_value": "The rival's value of the measure.",
    "a12": "The chance that an error of the method exceeds one of the other, ties counting half.",
    "magnitude": "The size of that effect: negligible, small, medium or large.",
    "least_p": "The lowest p-value, after correction, that so many projects or datasets allow.",
    "can_differ": "least_p is below alpha; otherwise a tie says nothing about the methods.",
    "methods": "How many methods were ranked.",
    "chi2": "Friedman's statistic, corrected for ties.",
    "df": "The statistic's degrees of freedom.",
    "critical_difference": "By Nemenyi's test, mean ranks further apart than this differ.",
    "optimistic": "The result may flatter: it used leaking or late columns, or chose on test rows.",
}


@cache
def digest() -> str:
    """Changes with any definition, so that a writer knows when to install them again."""
    files = sorted([*FOLDER.rglob("*.sql"), *FOLDER.glob("udfs/*.py")], key=Path.as_posix)
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return f"{zlib.crc32(text.encode()):08x}"


def stored_tables() -> list[str]:
    return re.findall(r"create table (\w+)", source("stored/tables"))


def install(con: Connection) -> None:
    """Replace all that is derived from the base tables, which leaves the statistics to refresh."""
    views = [name for name in _in_order() if not is_macro(name)]
    _make_room(con, {*views, *stored_tables()})
    con.execute(source("stored/tables"))
    con.execute(source("macros"))
    install_views(con, _in_order())
    con.execute("update effortdb_format set definitions = ?", [digest()])
    con.execute(
        "create or replace table effortdb_objects as select unnest(?) as name",
        [views + stored_tables()],
    )


def install_views(con: Connection, names: Sequence[str]) -> None:
    """Create the views, with their comments, in the order given."""
    custom = custom_names(con)
    for name in names:
        create_view(con, name, custom)
    columns = columns_by_view(con)
    for name in (name for name in names if not is_macro(name)):
        file = documented(f"views/{name}")
        notes = _inherited(name) | COLUMNS | file.notes
        comments = [f"comment on view {name} is {literal(file.description)}"]
        for column in columns[name]:
            note = literal(notes.get(column, "A custom measure; see measure_definitions."))
            comments.append(f"comment on column {name}.{identifier(column)} is {note}")
        con.execute(";".join(comments))


def create_view(con: Connection, name: str, custom: Sequence[str] = ()) -> None:
    sql = documented(f"views/{name}").sql.format_map(_measure_lists(*custom))
    con.execute(sql if is_macro(name) else f"create or replace view {name} as {sql}")


def custom_names(con: Connection) -> list[str]:
    rows = con.execute("select distinct measure from custom_measures order by measure").fetchall()
    return [name for (name,) in rows]


def columns_by_view(con: Connection) -> dict[str, list[str]]:
    """From the catalogue, which is ten times faster than asking each view."""
    text = """select table_name, list(column_name) from duckdb_columns
        where database_name = current_database() and schema_name = 'main' group by table_name"""
    return dict(con.execute(text).fetchall())


def _make_room(con: Connection, needed: set[str]) -> None:
    """Drop what we installed earlier, and rename whatever of the user's has a name that we need."""
    present = dict(
        con.execute(
            "select lower(table_name), if(table_type = 'VIEW', 'view', 'table') "
            "from information_schema.tables "
            "where table_catalog = current_database() and table_schema = 'main'"
        ).fetchall()
    )
    ours = con.execute("from effortdb_objects").fetchall() if "effortdb_objects" in present else []
    for name, kind in present.items():
        if (name,) in ours:
            con.execute(f"drop {kind} {identifier(name)}")
        elif name in needed:
            free = f"my_{name}"
            while free in present:
                free += "_"
            con.execute(f"alter {kind} {name} rename to {free}")


def is_macro(name: str) -> bool:
    return documented(f"views/{name}").sql.startswith("create")


@cache
def _inputs(name: str) -> list[str]:
    read = re.findall(r"\b(?:from|join) (\w+)", documented(f"views/{name}").sql)
    return [other for other in names_in("views") if other in read]


def _in_order() -> list[str]:
    graph = {name: _inputs(name) for name in names_in("views")}
    return list(TopologicalSorter(graph).static_order())


def _inherited(name: str) -> dict[str, str]:
    """What the measures, and then the views that this one reads, say about their columns."""
    notes = {measure.name: measure.description for measure in built_in()}
    for other in _inputs(name):
        notes |= _inherited(other) | documented(f"views/{other}").notes
    return notes


@cache
def _measure_lists(*custom: str) -> dict[str, str]:
    """The parts of the views that name every measure."""
    measures = built_in()
    names = [measure.name for measure in measures]
    looked_up = (
        "(select any_value(value) from stored_custom_values as custom "
        "where custom.experiment = measured.experiment and custom.dataset = measured.dataset "
        "and custom.method = measured.method and custom.repeat = measured.repeat "
        f"and measure = {literal(name)}) as {identifier(name)}"
        for name in custom
    )
    averages = [f"mean_of({name}) as {name}" for name in names] + [
        f"case when count({name}) = count(*) then mean_of({name}) end as {name}"
        for name in map(identifier, custom)
    ]
    definitions = (
        f"({', '.join(map(literal, (m.name, m.label, m.better, m.vector)))}, {m.digits}, "
        f"{'contests' in m.used_in}, {'borda' in m.used_in}, {m.ranked_as == 'mae'}, "
        f"{literal(m.description)}, {place})"
        for place, m in enumerate(measures, 1)
    )
    return {
        "aggregates": ", ".join(f"(\n{m.expression}\n)::double as {m.name}" for m in measures),
        "averages": ", ".join(averages),
        "columns": ", ".join([*names, *looked_up]),
        "names": ", ".join(map(literal, [*names, *custom])),
        "values": ", ".join(map(identifier, [*names, *custom])),
        "definitions": ", ".join(definitions),
        "count": str(len(measures)),
    }
