"""Which column holds the actual effort, where the user has not said."""

from contextlib import suppress

import numpy as np

from ...messages import listed
from ..clean.columns import Reader
from ..dataset import DataError
from ..names import suggests
from ..spelling import quote
from ..trackers.parents import lacks_children
from ..trackers.progress import progress_of
from ..trackers.tracker import Tracker, first, fits

_MUCH = 1.1


def tracked_target(reader: Reader, tracker: Tracker) -> str:
    """An item's own time, unless much of the work is on sub-tasks that the export lacks."""
    table = reader.table
    own, summed = first(table, tracker.spent), first(table, tracker.summed)
    if own is not None and summed is not None:
        alone, whole = (np.nan_to_num(reader.numbers(i).values) for i in (own, summed))
        if whole.sum() > _MUCH * alone.sum() and lacks_children(reader, tracker):
            progress = progress_of(reader, tracker, whole > 0)
            rows = progress.finished if progress else whole > 0
            own = summed if whole[rows].sum() > _MUCH * alone[rows].sum() else own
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
    points = [name for name in numeric if suggests(name, "story points") and len(numeric) == 1]
    for names in (plain, likely, points):
        if len(names) == 1:
            return names[0]
    raise DataError(
        f"{table.place}: which column holds the actual effort? Name it with `target`. "
        f"The candidates are {listed(map(quote, likely or numeric or table.names), 30)}."
    )
