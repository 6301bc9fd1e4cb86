"""What each column is for, and the dataset that follows from that and from a study's options."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...messages import listed
from ..clean.columns import Reader, Rows, category_codes
from ..dataset import DataError, Dataset, Feature, Source
from ..names import suggests
from ..read.table import RawTable, filled
from ..spelling import quote

_DROPPED = "named in `drop`"


@dataclass
class Roles:
    """Columns by position. Each of the dictionaries gives the reason for leaving one out."""

    target: int
    id: int | None = None
    started: int | None = None
    finished: int | None = None
    ordinal: set[int] = field(default_factory=set)
    category: set[int] = field(default_factory=set)
    coded: set[int] = field(default_factory=set)  # categories only by their names
    ids: list[int] = field(default_factory=list)  # found, not declared
    optimistic: dict[int, str] = field(default_factory=dict)  # until `accept` names it
    unused: dict[int, str] = field(default_factory=dict)  # until `features` or `accept` names it
    unusable: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def first_of_each(reader: Reader, rows: Rows, index: int) -> Rows:
    """The first row of each value of a column. Rows without a value repeat nothing."""
    _, codes = category_codes(reader.words(index, rows))
    return rows[np.sort(np.unique(codes, return_index=True, equal_nan=False)[1])]


def assemble(
    reader: Reader,
    rows: Rows,
    roles: Roles,
    source: Source,
    *,
    announce: bool = False,
    **about: Any,
) -> Dataset:
    """With `announce`, the notes tell of every choice that the study did not make itself."""
    table = reader.table
    if not len(rows):
        raise DataError(f"{table.place}: no project meets where = {source.where!r}.")
    chosen, left_out = _choose(reader, roles, source)
    reasons = {_name(table, i): left_out[i] for i in sorted(left_out)}
    if not chosen:
        why = listed((f"{quote(name)} ({reason})" for name, reason in reasons.items()), 12)
        raise DataError(
            f"{table.place} has no column to estimate from. "
            + (f"Left out: {why}. " if why else "")
            + "Add one that is known before a project starts, such as its size"
            + (", or keep one with `accept`." if roles.optimistic else ".")
        )
    categorical = roles.category | {table.find(name) for name in source.categorical}
    if source.categories == "codes":
        categorical = set()
    features, values = zip(
        *(_feature(reader, rows, i, i in categorical, i in roles.ordinal) for i in chosen),
        strict=True,
    )
    started, finished = (
        None if index is None else reader.checked(index, rows, reader.dates(index))
        for index in (roles.started, roles.finished)
    )
    dataset = Dataset(
        name=source.name,
        target=table.names[roles.target],
        features=features,
        x=np.column_stack(values),
        effort=reader.checked(roles.target, rows, reader.numbers(roles.target)),
        started=started,
        finished=finished,
        left_out=reasons,
        accepted=tuple(table.names[i] for i in chosen if i in roles.optimistic),
        notes=(*table.notes, *roles.notes, *_told(table, roles, source, left_out, announce)),
        **about,
    )
    if announce:
        dataset = replace(dataset, notes=dataset.notes + _remarks(dataset, table, roles, source))
    if roles.id is None:
        return dataset
    return replace(dataset, id=table.names[roles.id], labels=labels(reader, rows, roles.id))


def _told(
    table: RawTable, roles: Roles, source: Source, left_out: dict[int, str], announce: bool
) -> list[str]:
    """A note for each reason that a column was left out, where the study may not expect it."""
    named = {table.find(name) for name in source.features or ()}
    declared = {table.find(name) for name in (source.id, source.started, source.finished) if name}
    groups: dict[str, list[int]] = {}
    for index, reason in left_out.items():
        is_news = announce and index not in declared and source.features is None
        if (is_news or index in named) and reason != _DROPPED:
            groups.setdefault(reason, []).append(index)
    notes = [
        f"Left out {listed(quote(_name(table, i)) for i in group)} ({reason})."
        for reason, group in groups.items()
    ]
    if any(
        i in roles.optimistic and (i in named or i not in roles.ids)
        for g in groups.values()
        for i in g
    ):
        notes.append("To keep such a column, name it in `accept`; results are then optimistic.")
    return notes


def _remarks(dataset: Dataset, table: RawTable, roles: Roles, source: Source) -> tuple[str, ...]:
    """What was assumed about a user's features."""
    kinds = {feature.name: feature.kind for feature in dataset.features}
    coded = [name for i in sorted(roles.coded) if kinds.get(name := table.names[i]) == "category"]
    late = [name for name in kinds if suggests(name, "late") and not suggests(name, "planned")]
    late = [name for name in late if source.features is None and name not in dataset.accepted]
    gaps = zip(kinds, np.isnan(dataset.x).sum(axis=0).tolist(), strict=True)
    remarks = {
        "Read as categories, since their names suggest codes: {}.": list(map(quote, coded)),
        "If known only once a project has ended, `drop` these: {}.": list(map(quote, late)),
        "Missing values: {}.": [f"{count:,} in {quote(name)}" for name, count in gaps if count],
    }
    return tuple(text.format(listed(items)) for text, items in remarks.items() if items)


def _name(table: RawTable, index: int) -> str:
    return table.names[index] or f"column {index + 1}"


def labels(reader: Reader, rows: Rows, index: int | None) -> tuple[str, ...]:
    words = [None] * len(rows) if index is None else reader.words(index, rows)
    numbers = (reader.table.rows[row] for row in rows)
    return tuple(word or f"row {number}" for word, number in zip(words, numbers, strict=True))


def _choose(reader: Reader, roles: Roles, source: Source) -> tuple[list[int], dict[int, str]]:
    table = reader.table
    named, dropped, accepted = (
        {table.find(name) for name in names}
        for names in (source.features or (), source.drop, source.accept)
    )
    if roles.target in named | accepted:
        raise DataError(
            f"{table.place}: {quote(table.names[roles.target])} is the target, so it cannot be a "
            "feature too. Remove it from `features` and `accept`."
        )
    is_public = source.path is None and source.frame is None
    chosen, left_out = [], {}
    for index in range(len(table.names)):
        if index == roles.target or not (table.names[index] or filled(table.columns[index])):
            continue
        is_accepted = index in accepted or (source.columns == "published" and is_public)
        if index in dropped:
            left_out[index] = _DROPPED
        elif source.features is not None and index not in named:
            role = roles.optimistic.get(index) or roles.unused.get(index)
            left_out[index] = role or "not among the study's features"
        elif index in roles.optimistic and not is_accepted:
            left_out[index] = roles.optimistic[index]
        elif index in roles.unusable:
            left_out[index] = roles.unusable[index]
        elif index in roles.unused and index not in named | accepted:
            left_out[index] = roles.unused[index]
        elif source.categories == "codes" and reader[index].kind == "text":
            left_out[index] = "a category in words"
        else:
            table.find(table.names[index])  # refuses two features of one name
            chosen.append(index)
    return chosen, left_out


def _feature(
    reader: Reader, rows: Rows, index: int, is_category: bool, is_ordinal: bool
) -> tuple[Feature, NDArray[np.float64]]:
    name, column = reader.table.names[index], reader[index]
    if is_category or column.kind == "text":
        levels, values = category_codes(reader.words(index, rows))
        return Feature(name, "category", levels), values
    is_rating = column.kind == "scale" and "yes" not in column.scale
    kind = "ordinal" if is_ordinal or is_rating else "numeric"
    try:
        values = reader.checked(index, rows)
    except DataError as error:
        raise DataError(f"{error} `drop` leaves the whole column out.") from None
    return Feature(name, kind, (), tuple(column.scale.items()), column.kind == "date"), values
