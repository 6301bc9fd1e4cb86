"""A user's history: its rows are checked, and its columns' roles are worked out."""

from collections import Counter
from pathlib import Path

import numpy as np

from ...messages import counted, listed
from ..clean.columns import Reader, Rows, category_codes
from ..clean.missing import is_missing
from ..clean.ratings import multipliers, off_scale
from ..clean.totals import refuse_totals
from ..clean.units import without_units
from ..dataset import DataError, Dataset, Source
from ..leaks.evidence import middle
from ..leaks.guard import find_leaks
from ..names import suggests
from ..read.files import read_table
from ..read.table import Merged
from ..spelling import quote
from .roles import Roles, assemble, first_of_each
from .where import matching

DATE = "a date"
_MOST_LEVELS = 250


def open_source(source: Source, wanted: list[str]) -> Reader:
    """The source's table, whose header holds `wanted` and whatever else the source names."""
    file = source.path if source.frame is None else source.frame
    table = read_table(file, wanted, source.sheet)
    numeric = [index for name in wanted for index in table.matches(name)]
    return Reader(without_units(table, numeric), source.decimal, source.date_order)


def load_own(source: Source) -> Dataset:
    if not source.target:
        raise DataError(f"Dataset {quote(source.name)} needs `target`: its effort column's name.")
    reader = open_source(source, [source.target])
    table = reader.table
    roles = Roles(table.find(source.target))
    roles.id, roles.started, roles.finished = (
        table.find(name) if name else None for name in (source.id, source.started, source.finished)
    )
    rows = _finished_projects(reader, roles, source)
    _describe_columns(reader, rows, roles, source)
    rows = _one_row_per_project(reader, rows, roles, source)
    _guard(reader, rows, roles)
    if source.where and len(rows) < 100:  # so few rows may hide what the whole file shows
        _guard(reader, np.flatnonzero(reader.numbers(roles.target).values > 0), roles)
    _check_dates(reader, rows, roles)
    for name in source.accept:  # the user knows of lateness that no guard can see
        roles.optimistic.setdefault(table.find(name), "named in `accept`")
    origin = "a pandas frame" if source.path is None else Path(source.path).name
    return assemble(
        reader,
        rows,
        roles,
        source,
        announce=True,
        unit=source.unit or "",
        origin=origin,
        restricted=source.restricted,
    )


def _finished_projects(reader: Reader, roles: Roles, source: Source) -> Rows:
    table = reader.table
    rows = np.arange(len(table.rows))
    if not len(rows):
        raise DataError(f"{table.place} has a header but no projects under it.")
    if source.where:
        rows = matching(reader, rows, source.where)
        if not len(rows):
            raise DataError(f"{table.place}: no project meets where = {source.where!r}.")
    refuse_totals(reader, rows, roles.target)
    effort = reader.checked(roles.target, rows, reader.numbers(roles.target))
    cells = table.columns[roles.target]
    for row, value in zip(rows.tolist(), effort.tolist(), strict=True):
        if value <= 0:
            cause = (
                f"the effort is {value:g}, and must be above zero. "
                "Correct it, or leave the cell empty if the project has none yet."
            )
            raise table.error(row, roles.target, cause)
        if isinstance(cells[row], Merged):
            cause = "the effort is merged with the row above. Give each project one row."
            raise table.error(row, roles.target, cause)
    waiting = [table.rows[row] for row in rows[np.isnan(effort)]]
    if len(waiting) == len(rows):
        raise DataError(f"{table.place}: no row has a value in {quote(table.names[roles.target])}.")
    if waiting:
        roles.notes.append(
            f"Set aside {counted(len(waiting), 'row')} with no effort yet: row {listed(waiting)}."
        )
    return rows[~np.isnan(effort)]


def _describe_columns(reader: Reader, rows: Rows, roles: Roles, source: Source) -> None:
    table = reader.table
    declared = {table.find(name) for name in source.categorical}
    for index, name in enumerate(table.names):
        if index == roles.target:
            continue
        if index == roles.id:
            roles.unusable[index] = "the id"
        elif np.isnan(reader[index].values[rows]).all() and all(
            map(is_missing, reader.cells(index, rows))
        ):
            roles.unusable[index] = "empty"
        elif not name:
            roles.unusable[index] = "no name"
        elif index == roles.finished:
            roles.optimistic[index] = "known only once the project has ended"
        elif _is_date(reader, index, index == roles.started):
            roles.unused[index] = DATE
        elif index in declared:
            continue
        elif _is_id(reader, rows, index, roles.target):
            roles.optimistic[index] = "an id"
            roles.ids.append(index)
        elif reader[index].kind == "text" or _is_coded(reader, rows, index):
            words = reader.words(index, rows)
            if reason := _not_a_category(words):
                roles.unused[index] = reason
            elif odd := off_scale(words):
                roles.notes.append(
                    f"{quote(name)} is read as a category, not as ratings or as yes and no, "
                    f"because it also holds {listed(map(quote, odd))}."
                )
            if reader[index].kind == "number":
                roles.coded.add(index)
                roles.category.add(index)
        elif multipliers(name) and 0.5 < middle(reader[index].values[rows]) < 2:
            roles.ordinal.add(index)  # as the same ratings in words would be
        elif reader[index].kind == "number" and index in table.nominal:
            roles.category.add(index)


def _is_date(reader: Reader, index: int, is_declared: bool) -> bool:
    """A spreadsheet's serial numbers pass for dates only where the name or the study says so."""
    name = reader.table.names[index]
    is_amount = any(suggests(name, hint) for hint in ("size", "effort", "cost"))  # Delivered LOC
    is_named = suggests(name, "date") and (is_declared or "date" in name.lower() or not is_amount)
    if reader[index].kind == "number" and is_named:
        column = reader.dates(index)
        return column.kind == "date" and not column.faults
    return (reader.dates(index) if is_declared else reader[index]).kind == "date"


def _is_coded(reader: Reader, rows: Rows, index: int) -> bool:
    name, column = reader.table.names[index], reader[index]
    is_whole = column.kind == "number" and not (column.values[rows] % 1 > 0).any()
    return is_whole and (suggests(name, "code") or suggests(name, "id"))


def _is_id(reader: Reader, rows: Rows, index: int, target: int) -> bool:
    name, column = reader.table.names[index], reader[index]
    if suggests(name, "id") and not (column.values[rows] % 1 > 0).any():
        words = [word for word in reader.words(index, rows) if word]
        return len(set(words)) >= 0.8 * len(words) or _repeats_projects(reader, rows, index, target)
    if column.kind != "number" or suggests(name, "size") or suggests(name, "year"):
        return False
    # A running number, whatever the order of the rows. Rows that are set aside have theirs too.
    known = column.values[~np.isnan(column.values)]
    if len(known) < 5 or (known % 1).any():
        return False
    if len(known) < 10:
        return bool((np.diff(known) == 1).all())
    has_gaps = (np.diff(known) > 0).all() and known[-1] < 1.5 * known[0]  # as invoice numbers do
    return bool(has_gaps or np.mean(np.diff(np.sort(known)) == 1) >= 0.9)


def _repeats_projects(reader: Reader, rows: Rows, index: int, target: int) -> bool:
    """Whether the rows that share a value of this column also share their effort."""
    _, codes = category_codes(reader.words(index, rows))
    effort = reader.numbers(target).values[rows]
    order = np.argsort(codes, kind="stable")
    same = np.diff(codes[order]) == 0
    return bool(same.any() and np.mean(np.diff(effort[order])[same] == 0) >= 0.9)


def _not_a_category(words: list[str | None]) -> str | None:
    counts = Counter(word.casefold() for word in words if word)
    levels, filled = len(counts), counts.total()
    if levels < 2:
        return "the same in every row" if filled == len(words) else "one value at most"
    if sum(map(len, counts)) > 40 * levels and levels > 0.3 * filled:
        return "free text"
    if levels > (0.5 if levels > 20 else 0.8) * filled:
        return "text that differs in nearly every row"
    return f"text with {levels:,} different values" if levels > _MOST_LEVELS else None


def _one_row_per_project(reader: Reader, rows: Rows, roles: Roles, source: Source) -> Rows:
    table = reader.table
    key = table.find(source.one_row_per) if source.one_row_per else None
    if key is None and roles.id is None:
        # Left in, a repeated project would be among the training rows for its own estimate.
        dropped = {table.find(name) for name in source.drop}
        ids = (i for i in roles.ids if i not in dropped)
        key = next((i for i in ids if _repeats_projects(reader, rows, i, roles.target)), None)
    if key is not None:
        kept = first_of_each(reader, rows, key)
        if len(kept) < len(rows):
            name = quote(table.names[key])
            roles.notes.append(
                f"Set aside {counted(len(rows) - len(kept), 'row')} repeating an earlier {name}, "
                f"which leaves {len(kept):,}."
                + (
                    ""
                    if source.one_row_per
                    else " The repeated rows have the same effort, so "
                    f"they count as one project; drop = [{name}] keeps them all."
                )
            )
        rows = kept
    if roles.id is not None:
        _refuse_duplicates(reader, rows, roles.id)
        return rows
    unique = (i for i in roles.ids if len(first_of_each(reader, rows, i)) == len(rows))
    names = (i for i, reason in roles.unused.items() if reason.startswith("text that differs"))
    roles.id = next(unique, next(names, None))
    return rows


def _refuse_duplicates(reader: Reader, rows: Rows, index: int) -> None:
    table, seen = reader.table, {}
    for row, word in zip(rows.tolist(), reader.words(index, rows), strict=True):
        if word and (first := seen.setdefault(word.casefold(), row)) != row:
            cause = (
                f"the id {quote(word)} is a duplicate of row {table.rows[first]}. Correct it, or "
                f"keep the first row of each with one_row_per = {quote(table.names[index])}."
            )
            raise table.error(row, index, cause)


def _guard(reader: Reader, rows: Rows, roles: Roles) -> None:
    """Columns that the study leaves out still bear witness: a rate leaks without its size."""
    names = reader.table.names
    apart = {roles.target, *roles.optimistic, *roles.unused, *roles.unusable, *roles.coded}
    numeric = [i for i in range(len(names)) if reader[i].kind == "number" and i not in apart]
    if numeric:
        x = np.column_stack([reader[i].values[rows] for i in numeric])
        effort = reader.numbers(roles.target).values[rows]
        leaks = find_leaks([names[i] for i in numeric], x, effort, names[roles.target])
        roles.optimistic |= {numeric[i]: f"leaks effort: {why}" for i, why in leaks.items()}


def _check_dates(reader: Reader, rows: Rows, roles: Roles) -> None:
    if roles.started is None or roles.finished is None:
        return
    table = reader.table
    started, finished = reader.dates(roles.started), reader.dates(roles.finished)
    begun = reader.checked(roles.started, rows, started)
    ended = reader.checked(roles.finished, rows, finished)
    name = quote(table.names[roles.started])
    if started.kind != finished.kind:
        raise DataError(
            f"{table.place}: of {name} and {quote(table.names[roles.finished])}, one holds dates "
            "and the other plain numbers. Write both as dates, or both as years."
        )
    for row in rows[np.floor(ended) < np.floor(begun)].tolist():
        cause = f"the project finishes before its {name}. Correct one of the two dates."
        raise table.error(row, roles.finished, cause)
