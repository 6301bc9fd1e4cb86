"""The steps from a user's file to the roles of its rows and columns."""

from pathlib import Path

from ..clean.columns import Reader
from ..clean.units import without_units
from ..dataset import DataError, Source
from ..read.files import read_table
from ..spelling import quote
from .infer import infer_roles, label_column
from .repeats import keep_one_row_per_project
from .roles import History
from .rows import keep_finished
from .screen import screen
from .where import matching


def open_source(source: Source, wanted: list[str]) -> Reader:
    """The source's table, whose header holds `wanted` and whatever else the source names."""
    file = source.path if source.frame is None else source.frame
    table = read_table(file, wanted, source.sheet, encoding=source.encoding)
    numeric = [index for name in wanted for index in table.matches(name)]
    table = without_units(table, numeric)
    return Reader(table, source.decimal, source.date_order, source.hours_per_day)


def read_history(source: Source) -> History:
    if not source.target:
        raise DataError(f"Dataset {quote(source.name)} needs `target`: its effort column's name.")
    reader = open_source(source, [source.target])
    table = reader.table
    if not len(table.rows):
        raise DataError(f"{table.place} has a header but no projects under it.")
    history = History(source, reader, matching(reader, source.where), table.find(source.target))
    history.id, history.started, history.finished, history.expert = map(
        history.find, (source.id, source.started, source.finished, source.expert)
    )
    history.facts["origin"] = "a pandas frame" if source.path is None else Path(source.path).name
    keep_finished(history)
    keep_one_row_per_project(history)
    infer_roles(history)
    if history.id is None:
        history.id = label_column(history)
    screen(history)
    for index in history.find_all(source.accept):  # the user may know of lateness that we miss
        history.optimistic.setdefault(index, "named in `accept`")
    return history
