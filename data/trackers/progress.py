"""Which tasks are finished. The time logged on one that is half done is not its effort."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..clean.columns import Reader
from ..clean.missing import is_no_number
from ..names import words
from ..read.table import RawTable
from ..spelling import caseless
from .tracker import Tracker, first, present

Mask = NDArray[np.bool_]

_STATUS = re.compile(
    r"(?:(?:task|issue|ticket|project|work|item|current|workflow) )?"
    r"(?:status|state|statut|estado|stato|zustand)(?: code| name)?"
)
_IS_DONE = re.compile(r"(?:is )?(?:done|finished|completed?|closed|resolved)")
_END = re.compile(r"(?:date )?(?:done|finished|completed|closed|resolved)(?: on| at| date)?")
_SHARE_DONE = re.compile(r"(?:(?:%|percent|pct) (?:done|completed?)|progress|completion)(?: %)?")

_DONE = re.compile(
    "(?:done|closed|resolved|completed?|finished|fixed|released|delivered|shipped|deployed|verified"
    "|in production|invoiced|archived"
    "|erledigt|fertig|geschlossen|abgeschlossen|gelost|terminee?|fermee?|resolue?|cerrad[oa]"
    r"|terminad[oa]|finalizad[oa]|resuelt[oa]|concluid[oa]|gereed|afgerond)\b.*"
)
_ABANDONED = re.compile(
    "(?:cancell?ed|abandoned|aborted|rejected|declined|removed|withdrawn|obsolete|duplicate|invalid"
    r"|won ?t (?:do|fix)|abgebrochen|abgewiesen|storniert|annulee?|cancelad[oa])\b.*"
)
_OPEN = re.compile(
    "new|open(?:ed)?|re ?opened|to ?do|backlog|planned|proposed|not started|started|doing|active"
    "|ongoing|(?:work )?in progress|wip|in development|blocked|on hold|neu|offen|in arbeit"
    "|in bearbeitung|a faire|en cours|abiert[oa]|pendiente|en curso|en progreso"
)
# These come before the end in most workflows, but some teams resolve an issue first.
_LIKELY_OPEN = re.compile(
    r"^in |ing\b|\b(?:review|test|qa|uat|ready|selected|feedback|dev|code|paused|stalled|partial)"
)


@dataclass(frozen=True)
class Progress:
    """For each row of the table. One that is neither was abandoned, or its status is unclear."""

    column: int  # the one that tells
    finished: Mask
    open: Mask
    is_plain: bool = True  # whether some row is open by more than the lack of a known word


def progress_of(
    reader: Reader, tracker: Tracker | None, logged: Mask, done: Sequence[str] = ()
) -> Progress | None:
    """None if the table does not tell. `done` holds all the statuses that mean finished."""
    table, rows = reader.table, np.arange(len(reader.table.rows))
    end = _end_column(reader, tracker)
    ended = None if end is None else _is_set(reader.cells(end, rows))
    stage = first(table, tracker.stage) if tracker else None
    stages = [] if stage is None else reader.cells(stage, rows)
    staged = np.array([_meaning(word) == "finished" for word in stages], dtype=bool)
    for index in _named(table, _STATUS) if tracker is None else present(table, tracker.status):
        statuses = reader.words(index, rows)
        meaning = {status: _meaning(status, tuple(done)) for status in set(statuses)}
        known = set(meaning.values())
        if not (tracker or done) and not known & {"finished", "open"}:
            continue  # such as red, amber and green, or a state of the USA
        state = np.array([meaning[status] for status in statuses])
        finished, unclear = state == "finished", np.zeros(len(rows), bool)
        if staged.any() and not done:
            finished = staged
        elif ended is not None:
            finished |= np.isin(state, ("likely open", "unknown", "blank")) & ended
        elif "finished" in known:
            finished |= logged & (state == "blank")
            unclear = (state == "unknown") & _always_logged(statuses, logged)
        else:  # some word must mean finished
            finished |= logged & np.isin(state, ("unknown", "blank"))
        kept = state != "abandoned"
        is_open = kept & ~finished & ~unclear
        is_plain = ended is not None or bool(known & {"open", "likely open"})
        return Progress(index, finished & kept, is_open, is_plain)
    if tracker and end is not None and ended is not None:
        return Progress(end, ended, ~ended)
    for index in (*_named(table, _IS_DONE), *_named(table, _SHARE_DONE)):
        values = reader[index].values
        is_flag = "yes" in reader[index].scale
        if is_flag or (reader[index].kind == "number" and np.fmax.reduce(values) in (1, 100)):
            finished = values == (1 if is_flag else np.fmax.reduce(values))
            finished |= np.isnan(values) & logged & (not is_flag or (values == 0).any())
            return Progress(index, finished, ~finished)
    return None


def _always_logged(statuses: list[str | None], logged: Mask) -> Mask:
    """The rows with time under a status that nearly always has some: finished, or half done."""
    codes = np.unique([status or "" for status in statuses], return_inverse=True)[1]
    return logged & (np.bincount(codes, logged.astype(float)) > 0.9 * np.bincount(codes))[codes]


def _named(table: RawTable, pattern: re.Pattern[str]) -> list[int]:
    return [i for i, name in enumerate(table.names) if pattern.fullmatch(words(name))]


def _end_column(reader: Reader, tracker: Tracker | None) -> int | None:
    """A column of resolutions, or of the dates on which tasks ended."""
    table = reader.table
    ends = present(table, (*tracker.resolution, *tracker.finished)) if tracker else []
    ends = ends or present(table, ["Resolution"]) or _named(table, _END)
    return next((i for i in ends if reader.kind(i) in ("date", "text")), None)


def _is_set(cells: list[str]) -> Mask:
    unset = {cell for cell in set(cells) if is_no_number(cell) or cell == "Unresolved"}
    return np.array([cell not in unset for cell in cells], dtype=bool)


@lru_cache(1024)
def _meaning(status: str | None, done: tuple[str, ...] = ()) -> str:
    if not status:
        return "blank"
    if caseless(status) in map(caseless, done):
        return "finished"
    phrase = re.sub(r"^\d+ ", "", words(status))  # "3 - Done"
    if _ABANDONED.fullmatch(phrase):
        return "abandoned"
    if done or _OPEN.fullmatch(phrase):
        return "open"
    if _DONE.fullmatch(phrase):
        return "finished"
    return "likely open" if _LIKELY_OPEN.search(phrase) else "unknown"
