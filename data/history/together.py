"""A history read beside the projects to estimate, which show what is not known in time."""

from contextlib import suppress
from dataclasses import replace

from ..dataset import DataError, Dataset, NewProjects, Source
from .assemble import assemble
from .new_projects import open_new, read_new
from .periods import find_dates
from .roles import History
from .unfilled import unfilled_columns

_TELLING = 10  # open tasks


def read_together(history: History, source: Source | None) -> tuple[Dataset, NewProjects]:
    """A history without the columns that the projects to estimate do not have yet, and those.

    Without `source`, they are the unfinished rows of the history's own table.
    """
    find_dates(history)
    past = assemble(history)
    reader = history.reader if source is None else open_new(past, source)
    source = replace(source, done=source.done or history.source.done) if source else history.source
    new = read_new(past, reader, source, history)
    if not _suspect_unfilled(history, past, new):
        return past, new
    past = assemble(history, may_be_empty=True)
    fewer = read_new(past, reader, source, history)
    # A lone project's blank is more likely a gap than a late column, so it is still pointed out.
    return past, replace(fewer, notes=new.notes) if len(new.labels) == 1 else fewer


def read_alone(history: History) -> Dataset:
    """A study estimates no open tasks, but they show it too which columns fill up only later."""
    past = assemble(history)
    if history.tasks and history.tasks.open.sum() >= _TELLING:
        with suppress(DataError):  # a fault in a row that the study does not use
            new = read_new(past, history.reader, history.source, history)
            if len(new.labels) >= _TELLING and _suspect_unfilled(history, past, new):
                return assemble(history)
    return past


def _suspect_unfilled(history: History, past: Dataset, new: NewProjects) -> bool:
    options, table = history.source, history.reader.table
    kept = history.find_all((*(options.features or ()), *options.known, *options.accept))
    late = {table.find(name): why for name, why in unfilled_columns(past, new).items()}
    late = {index: why for index, why in late.items() if index not in kept}
    history.suspected |= late
    if options.text:  # naming text says what a column holds, not when it is written
        texts = tuple(name for name in options.text if history.find(name) not in late)
        history.source = replace(options, text=texts)
    return bool(late)
