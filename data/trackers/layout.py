"""From an export's columns to one column for each field."""

import re

import numpy as np

from ..clean import lists, numerals
from ..read.table import Cell, RawTable
from ..spelling import loose
from .tracker import Tracker, field_name, first, fits, present


def arrange(table: RawTable, tracker: Tracker) -> None:
    _read_outline(table, tracker)
    # A program that wants distinct names, as pandas does, numbers the repeats: Labels.1, Labels.2.
    stems = [re.sub(r"\.\d+$", "", name) for name in table.names]
    table.names = [
        stem if stem in table.names else name for stem, name in zip(stems, table.names, strict=True)
    ]
    # Comments and work logs fill most of an export, and only their presence can be of use.
    seen = [
        name in table.names[:i] and name not in tracker.lists for i, name in enumerate(table.names)
    ]
    table.keep(
        [i for i, name in enumerate(table.names) if not (seen[i] and fits(name, tracker.late))]
    )
    lists.join_repeated(table)
    for heading, separator in tracker.lists.items():
        if (index := first(table, [heading])) is not None:
            table.lists.add(index)
            if separator:
                table.columns[index] = lists.split(table.columns[index], separator)
    times = (*tracker.spent, *tracker.summed, *tracker.expert, *tracker.summed_expert)
    if tracker.unit != "seconds" or _are_seconds(table, present(table, times)):
        table.units = dict.fromkeys(present(table, times), tracker.unit) | table.units
    table.aliases = {loose(field_name(name)): name for name in table.names}
    for word, headings in tracker.aliases.items():
        if found := [i for i in present(table, headings) if any(table.columns[i])]:
            table.aliases.setdefault(loose(word), table.names[found[0]])


def _are_seconds(table: RawTable, indices: list[int]) -> bool:
    """Trackers count in minutes at least, so smaller numbers have been converted by hand."""
    cells = {cell for i in indices for cell in table.columns[i][:2000]}
    values = [value for cell in cells if (value := numerals.parse(cell, "."))]
    return not values or bool(np.median(values) >= 300)


def _read_outline(table: RawTable, tracker: Tracker) -> None:
    """A tree is exported with a column of titles for each depth, and children under parents."""
    levels = [i for i, name in enumerate(table.names) if fits(name, [f"{tracker.outline} [1-9]"])]
    key = first(table, tracker.id)
    if not (tracker.outline and levels):
        return
    if key is not None and first(table, tracker.parent) is None:
        parents: list[Cell] = []
        ancestors: list[Cell] = []
        for own, *titles in zip(*(table.columns[i] for i in (key, *levels)), strict=True):
            depth = next((depth for depth, title in enumerate(titles) if title != ""), 0)
            parents.append(ancestors[:depth][-1] if ancestors[:depth] else "")
            ancestors[depth:] = [own]
        table.names.append(tracker.parent[0])
        table.columns.append(parents)
    for index in levels:
        table.names[index] = tracker.outline
