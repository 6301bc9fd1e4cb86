"""Building the tables that a preprocessor returns, one for each distinct outcome."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..folds import NUMBER, Floats, Folds, Ints


class Table(NamedTuple):
    x: Floats  # [rows, width]
    source: Ints
    kind: Ints


def distinct(folds: Folds, fitted: Sequence[NDArray[Any]] | NDArray[Any]) -> tuple[Ints, Ints]:
    """Group the folds that read the same table and fitted the same values to it.

    Returns the first fold of each group, and each fold's group.
    """
    groups: dict[tuple[int, bytes], int] = {}
    keys = zip(folds.table.tolist(), (values.tobytes() for values in fitted), strict=True)
    group = np.array([groups.setdefault(key, len(groups)) for key in keys], dtype=np.int64)
    return np.unique(group, return_index=True)[1].astype(np.int64), group


def copied(folds: Folds, first: Ints, group: Ints) -> Folds:
    """The same folds with a fresh copy of its table for each group, to be changed in place."""
    old = folds.table[first]
    return folds._replace(
        x=folds.x[old],
        table=group,
        width=folds.width[old],
        source=folds.source[old],
        kind=folds.kind[old],
    )


def with_tables(folds: Folds, tables: Sequence[Table], group: Ints) -> Folds:
    """The same folds over new tables, which may differ in width."""
    width = np.array([len(table.source) for table in tables], dtype=np.int64)
    x = np.zeros((len(tables), len(folds.y), width.max()))
    source = np.full((len(tables), width.max()), -1, dtype=np.int64)
    kind = np.full_like(source, NUMBER)
    for index, table in enumerate(tables):
        used = slice(width[index])
        x[index, :, used], source[index, used], kind[index, used] = table
    return folds._replace(x=x, table=group, width=width, source=source, kind=kind)


def with_derived(folds: Folds, x: Floats, width: Ints) -> Folds:
    """The same folds, each over a table of its own whose columns are mixtures of features."""
    source = np.full((folds.size, x.shape[2]), -1, dtype=np.int64)
    table, kind = np.arange(folds.size, dtype=np.int64), np.full_like(source, NUMBER)
    return folds._replace(x=x, table=table, width=width, source=source, kind=kind)


def widened(folds: Folds, columns: Sequence[Floats], group: Ints) -> Folds:
    """Each fold with `columns[group[fold]]` after its own, as mixtures of features."""
    first, table = distinct(folds, group)
    tables = []
    for fold in first.tolist():
        old, added = folds.table[fold], columns[int(group[fold])]
        own = old, slice(folds.width[old])
        x, padding = np.hstack([folds.features(fold), added]), (0, added.shape[1])
        source = np.pad(folds.source[own], padding, constant_values=-1)
        tables.append(Table(x, source, np.pad(folds.kind[own], padding, constant_values=NUMBER)))
    return with_tables(folds, tables, table)


def selected(folds: Folds, keep: NDArray[np.bool_]) -> Folds:
    """Leave each fold the columns marked in `keep[fold]`, in their old order."""
    first, group = distinct(folds, keep)
    tables = [
        Table(folds.x[old][:, mask], folds.source[old, mask], folds.kind[old, mask])
        for old, mask in zip(folds.table[first], keep[first], strict=True)
    ]
    return with_tables(folds, tables, group)
