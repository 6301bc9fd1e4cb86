"""What each column is for, and the dataset that follows from that and from a study's options."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import Reader, Rows, code
from .dataset import DataError, Dataset, Feature, Source
from .table import listing, quote


@dataclass
class Roles:
    """Columns by position. Each of the dictionaries gives the reason for leaving one out."""

    target: int
    id: int | None = None
    started: int | None = None
    finished: int | None = None
    ordinal: set[int] = field(default_factory=set)
    category: set[int] = field(default_factory=set)
    optimistic: dict[int, str] = field(default_factory=dict)  # until `accept` names it
    unused: dict[int, str] = field(default_factory=dict)  # until `features` or `accept` names it
    unusable: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def first_of_each(reader: Reader, rows: Rows, index: int) -> Rows:
    """The first row of each value of a column. Rows without a value repeat nothing."""
    _, codes = code(reader.words(index, rows))
    return rows[np.sort(np.unique(codes, return_index=True, equal_nan=False)[1])]


def assemble(reader: Reader, rows: Rows, roles: Roles, source: Source, **about: Any) -> Dataset:
    table = reader.table
    if not len(rows):
        cause = f"meets where = {source.where!r}" if source.where else "has an effort"
        raise DataError(f"{table.place}: no project {cause}.")
    chosen, left_out = _choose(reader, roles, source)
    named = {table.find(name) for name in source.features or ()}
    asked = [quote(table.names[i]) for i in left_out if i in named and i in roles.optimistic]
    notes = [*table.notes, *roles.notes]
    if asked:
        notes.append(
            f"Left out although `features` names them: {listing(asked)}. They give effort away or "
            "are known too late. `accept` keeps them, and marks the results as optimistic."
        )
    reasons = {table.names[i] or f"column {i + 1}": left_out[i] for i in sorted(left_out)}
    if not chosen:
        why = listing((f"{quote(name)} ({reason})" for name, reason in reasons.items()), 12)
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
        notes=tuple(notes),
        **about,
    )
    if roles.id is None:
        return dataset
    return replace(dataset, id=table.names[roles.id], labels=labels(reader, rows, roles.id))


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
    chosen, left_out = [], {}
    for index in range(len(table.names)):
        if index == roles.target:
            continue
        is_accepted = index in accepted or source.columns == "published"
        if index in dropped:
            left_out[index] = "named in `drop`"
        elif source.features is not None and index not in named:
            left_out[index] = "not named in `features`"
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
        levels, values = code(reader.words(index, rows))
        return Feature(name, "category", levels), values
    is_rating = column.kind == "scale" and "yes" not in column.scale
    kind = "ordinal" if is_ordinal or is_rating else "numeric"
    return Feature(name, kind, words=tuple(column.scale.items())), reader.checked(index, rows)
