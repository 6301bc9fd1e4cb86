"""The roles that a tracker's columns are known to have. A study's own options come first."""

from collections.abc import Sequence

from ..dataset import DataError
from ..read.table import filled
from ..trackers.tracker import Tracker, first, fits, present
from .periods import periods
from .roles import History

_LATE = "filled in as the work goes on"
_RARE = 0.07  # a tracker has many fields that a team used for a month and forgot


def assign_tracked_roles(history: History, tracker: Tracker) -> None:
    source, table = history.source, history.reader.table
    dropped = {index for name in source.drop for index in table.matches(name)}

    def usable(headings: Sequence[str]) -> list[int]:
        found = (i for i in present(table, headings) if i not in dropped and i != history.target)
        return [i for i in found if filled(table.columns[i])]

    is_summed = history.target in present(table, tracker.summed)
    is_time = is_summed or history.target in present(table, tracker.spent)
    experts = usable(tracker.summed_expert if is_summed else tracker.expert) if is_time else []
    if history.expert is None and experts:
        if (history.values(experts[0]) > 0).any():
            history.expert = experts[0]
        else:
            history.unusable[experts[0]] = "empty"
    if history.id is None:
        history.id = first(table, tracker.id)
    if source.text is None:
        history.texts = set(usable(tracker.text))
    _take_dates(history, usable(tracker.started), usable(tracker.finished), tracker)

    named = (*(source.features or ()), *(source.text or ()), *source.known, *source.accept)
    settled = {history.target, history.id, history.expert, history.started, history.finished}
    settled |= {index for name in named for index in table.matches(name.partition(": ")[0])}
    late = (*tracker.spent, *tracker.status, *tracker.stage, *tracker.resolution, *tracker.finished)
    own = present(table, tracker.parent)[:1]  # siblings take like effort
    early, few = [], _RARE * len(table.rows)
    for index, name in enumerate(table.names):
        if index in settled or index in own:
            continue
        if fits(name, tracker.early):
            early.append(name)
        elif fits(name, (*late, *tracker.late)) or (is_summed and fits(name, tracker.expert)):
            history.unusable[index] = history.suspected[index] = _LATE
        elif fits(name, (*tracker.bookkeeping, *tracker.other_ids)):
            history.unusable[index] = f"{tracker.name}'s bookkeeping"
        elif index not in history.texts and 0 < filled(table.columns[index]) < few:
            history.unusable[index] = "hardly ever filled in"
    history.early = history.find_all(early)


def _take_dates(history: History, starts: list[int], ends: list[int], tracker: Tracker) -> None:
    table = history.reader.table
    declared = history.started, history.finished
    if history.started is None:
        history.started = next(iter(starts), None)
    if history.finished is None:
        history.finished = next(iter(ends), None)
    if ends and history.finished == ends[0] and history.tasks:
        # Some workflows set no resolution. Such a task had ended by the time of its last change.
        cells = list(table.columns[ends[0]])
        for index in (*ends[1:], *present(table, tracker.changed)):
            for row in history.rows.tolist():
                cells[row] = cells[row] or table.columns[index][row]
        history.reader.replace(ends[0], cells)
    try:
        periods(history)
    except DataError as error:
        history.started, history.finished = declared
        history.notes.append(f"The tracker's dates were not used. {error}")
