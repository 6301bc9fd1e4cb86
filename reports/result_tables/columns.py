"""Writes out a result table's columns, and marks the best values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..experiment import Record
from ..formats import numbers, plain
from ..formats.model import Absent, Column, TableCell
from .definition import ColumnSettings, Definition
from .query import QueryResult

NAMED = {"method", "dataset", "measure", "preprocessor", "learner", "rival", "winner"}
TIE_DIGITS = 10  # as in the rankings


@dataclass
class ColumnSource:
    """A field of the query with its settings; in a pivot, for one `key` of the field `across`."""

    field: str
    settings: ColumnSettings
    across: str | None = None
    key: Any = None
    grouped: bool = False  # the key heads several fields


def build(
    result: QueryResult,
    definition: Definition,
    sources: list[ColumnSource],
    behind: list[list[Record]],
) -> tuple[list[Column], list[list[TableCell]]]:
    """The columns and their cells, from the record behind each cell."""
    columns, cells, standings = [], [], []
    for source, records in zip(sources, behind, strict=True):
        values = [record.get(source.field) for record in records]
        settings = _with_measure(result, source)
        columns.append(_column(result, source, settings, values, definition.view))
        cells.append(_cells(result, source, settings, records, values))
        standings.append([_standing(settings, record, source.field) for record in records])
    bests = [min(column, default=math.inf) for column in standings]
    for own, column, best in zip(cells, standings, bests, strict=True):
        best = min(bests) if definition.one_best else best
        for at, standing in enumerate(column):
            if standing == best < math.inf:
                own[at] = own[at]._replace(best=True)
    return columns, cells


def _with_measure(result: QueryResult, source: ColumnSource) -> ColumnSettings:
    """A column's settings, with its measure's title, direction and decimals filled in."""
    settings = source.settings
    name = source.key if source.across == "measure" and not source.grouped else settings.measure
    if name not in result.experiment.measures:
        return settings
    measure = result.experiment.measures[name]
    return replace(
        settings,
        title=result.measure_label(name) if settings.title is None else settings.title,
        better=settings.better or measure["better"],
        digits=measure["digits"] if settings.digits is None else settings.digits,
        sql=settings.sql or _measure_sql(measure),
    )


def _column(
    result: QueryResult,
    source: ColumnSource,
    settings: ColumnSettings,
    values: list[Any],
    view: str | None,
) -> Column:
    name, group = source.field, settings.group
    title = name.replace("_", " ").capitalize() if settings.title is None else settings.title
    label = f"{group} {title}".strip()
    if source.across:
        key = result.options.shown(str(source.key))
        heading = result.measure_label(source.key) if source.across == "measure" else key
        if source.grouped:
            name, group, label = f"{key}_{name}", heading, f"{heading} {title}"
        else:
            name, title = key, heading
    numeric = settings.digits is not None or settings.style or any(map(numbers.is_number, values))
    kind = "bar" if settings.bar else "number" if numeric else "text"
    dataset = source.key if source.across == "dataset" else None
    measure = source.key if source.across == "measure" else settings.measure
    sql = settings.sql or (f"select {source.field} from {view}" if view and numeric else None)
    return Column(name, title, kind, group, dataset, measure, settings.better, sql, label)


def _measure_sql(measure: Record) -> str:
    name = measure["measure"]
    name = '"' + name.replace('"', '""') + '"' if measure["custom"] else name
    return f"select {name} from measures where $cell"


def _cells(
    result: QueryResult,
    source: ColumnSource,
    settings: ColumnSettings,
    records: list[Record],
    values: list[Any],
) -> list[TableCell]:
    if settings.bar:
        return _bars(values, settings.bar == "log")
    write = _writer(settings, result.options.precision, source, records)
    # One diverged estimate must not widen the whole column.
    limit = numbers.outlier_limit(values)
    cells = []
    for record, value in zip(records, values, strict=True):
        status = record.get("_status") or "done"
        if value is None:
            cell = TableCell(None, "–") if status == "done" else TableCell(Absent(status), status)
        elif numbers.is_number(value):
            huge = limit < abs(value) < math.inf and not isinstance(value, int)
            cell = TableCell(value, numbers.scientific(value) if huge else write(value))
            if settings.sd and not huge and record.get(settings.sd) is not None:
                cell = cell._replace(text=f"{cell.text} ± {write(record[settings.sd])}")
        elif isinstance(value, list):
            cell = _list(result, value)
        elif isinstance(value, bool):
            cell = TableCell(value, "yes" if value else "no")
        else:
            text = plain.as_text(value)
            text = result.options.shown(text) if source.field in NAMED else text
            cell = TableCell(text, text)
        cells.append(cell._replace(method=record["_method"]) if "_method" in record else cell)
    return cells


def _writer(
    settings: ColumnSettings, decimals: int | None, source: ColumnSource, records: list[Record]
) -> Callable[[float], str]:
    """`decimals` is the user's choice, if any."""
    if settings.style == "p":
        return partial(numbers.p_value, decimals=max(3, decimals or 0))
    if decimals is None and settings.style == "significant":
        return partial(numbers.significant, digits=settings.digits or 4)
    if decimals is None:
        decimals = settings.digits
    if decimals is None:
        decimals = numbers.decimals_for(row.get(settings.scale or source.field) for row in records)
    return partial(numbers.fixed, decimals=decimals)


def _list(result: QueryResult, items: list[Any]) -> TableCell:
    """Names, or structs of a `name`, the `share` of folds that chose it, and whether `bold`."""
    parts = []
    for item in items:
        item = item if isinstance(item, dict) else {"name": item}
        text, share = result.options.shown(plain.as_text(item["name"])), item.get("share", 1)
        if share < 1:
            text += f" ({numbers.percent(min(max(share, 0.01), 0.99))})"
        parts.append((text, bool(item.get("bold"))))
    text = ", ".join(text for text, _ in parts)
    return TableCell(text, text or "–", parts=tuple(parts))


def _bars(quartiles: list[list[float] | None], logarithmic: bool) -> list[TableCell]:
    """Each row's quartiles as places between 0 and 1, along one scale."""
    scale = math.log if logarithmic else float
    sizes = [value for row in quartiles for value in row or () if 0 < value < math.inf]
    limit = numbers.outlier_limit(sizes)
    low, high = min(sizes, default=1), max((size for size in sizes if size <= limit), default=1)

    def place(value: float) -> float:
        return (scale(min(max(value, low), high)) - scale(low)) / (scale(high) - scale(low) or 1)

    def bar(row: list[float] | None) -> TableCell:
        if not row or row[1] > limit:
            return TableCell(None, "off scale" if row else "–")
        return TableCell([*map(place, row)], "")

    return [*map(bar, quartiles)]


def _standing(settings: ColumnSettings, record: Record, field: str) -> float:
    """Lower is better; infinite for a value that cannot be the best."""
    value, better = record.get(field), settings.better
    if not better or value is None or not math.isfinite(value) or record.get("missed"):
        return math.inf
    if settings.by:
        standing = record[settings.by]
        return math.inf if standing is None else standing
    return float(f"{value:.{TIE_DIGITS}g}") * (1 if better == "lower" else -1)
