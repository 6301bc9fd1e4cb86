"""The steps from a user's file to the roles of its rows and columns."""

from pathlib import Path

from ..clean.columns import Reader
from ..clean.lists import join_repeated
from ..clean.units import TIMES, time_in_name, without_units
from ..dataset import DataError, Source
from ..names import suggests
from ..read.files import read_table
from ..spelling import quote
from ..trackers.layout import arrange
from ..trackers.tasks import sort_tasks
from ..trackers.tracker import recognise
from .expert import is_estimate
from .infer import infer_roles, label_column, split_lists
from .repeats import keep_one_row_per_project
from .roles import History
from .rows import keep_finished
from .screen import screen
from .target import evident_target, tracked_target
from .tracked import assign_tracked_roles
from .where import matching


def open_source(source: Source, wanted: list[str]) -> Reader:
    """The source's table, whose header holds `wanted` and whatever else the source names."""
    file = source.path if source.frame is None else source.frame
    table = read_table(file, wanted, source.sheet, encoding=source.encoding)
    if tracker := recognise(table):
        arrange(table, tracker)
    else:
        efforts = wanted or [name for name in table.names if suggests(name, "effort")]
        without_units(table, [index for name in efforts for index in table.matches(name)])
        join_repeated(table)
    return Reader(table, source.decimal, source.date_order, source.hours_per_day)


def read_history(source: Source, *, find_target: bool = False) -> History:
    """A tracker's export needs no target. With `find_target`, its name may tell in any file."""
    reader = open_source(source, [source.target] if source.target else [])
    table, tracker = reader.table, recognise(reader.table)
    if not len(table.rows):
        raise DataError(f"{table.place} has a header but no projects under it.")
    if not (source.target or tracker or find_target):
        raise DataError(f"Dataset {quote(source.name)} needs `target`: its effort column's name.")
    target = source.target or (
        tracked_target(reader, tracker) if tracker else evident_target(reader)
    )
    history = History(source, reader, matching(reader, source.where), table.find(target))
    history.id, history.started, history.finished, history.expert = map(
        history.find, (source.id, source.started, source.finished, source.expert)
    )
    history.facts["origin"] = "a pandas frame" if source.path is None else Path(source.path).name
    history.tracker = tracker
    if not source.set_at_start:
        history.tasks = sort_tasks(reader, history.name(history.target), source.done)
    if source.done and not history.tasks:
        raise DataError(f'{table.place}: `done` needs a column such as "Status", and logged time.')
    keep_finished(history)
    if tracker:
        assign_tracked_roles(history, tracker)
    _settle_unit(history)
    split_lists(history)
    keep_one_row_per_project(history)
    infer_roles(history)
    if history.id is None:
        history.id = label_column(history)
    screen(history)
    for index in history.find_all(source.accept):  # the user may know of lateness that we miss
        history.optimistic.setdefault(index, "named in `accept`")
    return history


def _settle_unit(history: History) -> None:
    """Estimates are read in effort's unit, as "2d" is beside "1d 2h"."""
    reader, source, target = history.reader, history.source, history.name(history.target)
    named = time_in_name(target)
    unit = reader.numbers(history.target).unit or (named if named in TIMES[:4] else "")
    history.facts["unit"] = source.unit or unit
    for index, name in enumerate(reader.table.names):
        is_plan = index == history.expert or (
            is_estimate(name, target) and index not in history.unusable
        )
        if is_plan and reader.kind(index) == "number" and reader[index].unit != unit:
            reader.read_in(index, unit)
    in_unit = f", in {unit}" if unit and unit != named else ""
    if not source.target or (history.tracker and in_unit):
        origin = f" in this export of {history.tracker.name}" if history.tracker else ""
        history.notes.insert(0, f"The effort{origin} is {quote(target)}{in_unit}.")
