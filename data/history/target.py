"""Which column holds the actual effort, where the user has not said."""

from contextlib import suppress

import numpy as np

from ...messages import listed
from ..clean.columns import Reader
from ..dataset import DataError
from ..names import suggests
from ..spelling import quote
from ..trackers.parents import lacks_children
from ..trackers.tracker import Tracker, first, fits


def tracked_target(reader: Reader, tracker: Tracker) -> str:
    """An item's own time, unless much of the work is on sub-tasks that the export lacks."""
    table = reader.table
    own, summed = first(table, tracker.spent), first(table, tracker.summed)
    if own is not None and summed is not None:
        hours, with_children = (np.nansum(reader.numbers(i).values) for i in (own, summed))
        if with_children > 1.1 * hours and lacks_children(reader, tracker):
            own = summed
    if (index := summed if own is None else own) is None:
        with suppress(DataError):  # the file only borrows some of the tracker's headings
            if not fits(name := evident_target(reader), (*tracker.early, *tracker.late)):
                return name
        raise DataError(
            f"{table.place} is an export of {tracker.name} with no logged time: it has no column "
            f"{quote(tracker.spent[0])}. {tracker.advice}, or name another column, such as story "
            "points, with `target`."
        )
    return table.names[index]


def evident_target(reader: Reader) -> str:
    table = reader.table
    numeric = [name for i, name in enumerate(table.names) if name and reader.kind(i) == "number"]
    efforts = [name for name in numeric if suggests(name, "effort")]
    likely = [name for name in efforts if not suggests(name, "planned", "rate")]
    plain = [name for name in likely if suggests(name, "whole effort")]
    for names in (plain, likely):
        if len(names) == 1:
            return names[0]
    raise DataError(
        f"{table.place}: which column holds the actual effort? Name it with `target`. "
        f"The candidates are {listed(map(quote, likely or numeric or table.names), 30)}."
    )
