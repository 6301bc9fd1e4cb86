"""What is known about a tracker's export. Each TOML file beside this one describes a tracker."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from ..read.table import RawTable
from ..spelling import caseless, loose

Headings = Sequence[str]  # of these, the first that the file has counts


@dataclass(frozen=True, kw_only=True)
class Tracker:
    name: str
    signatures: Sequence[Headings]  # the file is this tracker's if it has all of one of these
    unit: str  # of bare numbers of time
    advice: str  # how to export the logged time

    spent: Headings
    summed: Headings = ()  # the time of an item together with its children's
    expert: Headings
    summed_expert: Headings = ()
    id: Headings
    other_ids: Headings = ()  # by which children may name their parent
    parent: Headings
    type: Headings
    containers: Sequence[str]  # the types of item that only gather others
    started: Headings
    finished: Headings
    changed: Headings = ()  # dates by which a finished item had ended, if it has none of its own
    status: Headings
    stage: Headings = ()  # the same few words in every workflow, one of them "Done"
    resolution: Headings = ()
    text: Headings  # all of these count
    outline: str = ""  # "Title 1", "Title 2" and so on show how deep in a tree an item is

    # Patterns of headings, in which * is any text. A column of none is left to the general rules.
    early: Sequence[str] = ()  # known before the work, whatever the name suggests
    late: Sequence[str] = ()  # filled in or changed as the work goes on
    bookkeeping: Sequence[str] = ()  # repeats another column, or says nothing about the work

    lists: dict[str, str] = field(default_factory=dict)  # heading: what separates values in a cell
    aliases: dict[str, Headings] = field(default_factory=dict)  # the usual word for a column


@cache
def trackers() -> list[Tracker]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return [Tracker(**tomllib.loads(file.read_text("utf-8"))) for file in files]


def recognise(table: RawTable) -> Tracker | None:
    names = set(map(loose, table.names))
    for tracker in trackers():
        if any(names.issuperset(map(loose, signature)) for signature in tracker.signatures):
            return tracker
    return None


def field_name(heading: str) -> str:
    """Jira writes the field Story Points as "Custom field (Story Points)"."""
    return re.sub(r"(?i)^custom field \((.+)\)$", r"\1", heading)


def fits(heading: str, patterns: Sequence[str]) -> bool:
    name = caseless(field_name(heading))
    return any(fnmatchcase(name, caseless(pattern)) for pattern in patterns)


def present(table: RawTable, headings: Headings) -> list[int]:
    """The columns under these headings, in the headings' order."""
    positions = {loose(name): i for i, name in enumerate(table.names)}
    return [positions[key] for key in map(loose, headings) if key in positions]


def first(table: RawTable, headings: Headings) -> int | None:
    return next(iter(present(table, headings)), None)
