"""Writes out a result table's columns, and marks the best values."""

import math
from dataclasses import dataclass
from typing import Any

from ..formats import numbers, plain
from ..formats.model import Absent, Cell, Column
from ..study import Record
from .definition import Result

NAMED = {"method", "dataset", "measure", "preprocessor", "learner", "rival"}
TIE_DIGITS = 10  # as in the rankings


@dataclass
class Source:
    """A field of the query with its settings; in a pivot, for one `key` of the field `across`."""

    field: str
    settings: dict[str, Any]
    across: str | None = None
    key: Any = None
    grouped: bool = False  # the key heads several fields


def build(
    result: Result, definition: dict[str, Any], sources: list[Source], behind: list[list[Record]]
) -> tuple[list[Column], list[list[Cell]]]:
    """The columns and their cells, from the record behind each cell."""
    columns, cells, standings = [], [], []
    for source, records in zip(sources, behind, strict=True):
        values = [record.get(source.field) for record in records]
        column, settings = _column(result, source, values, definition.get("view"))
        columns.append(column)
        cells.append(_cells(result, source, settings, records, values))
        standings.append([_standing(settings, record, source.field) for record in records])
    bests = [min(column, default=math.inf) for column in standings]
    for own, column, best in zip(cells, standings, bests, strict=True):
        best = min(bests) if definition.get("one_best") else best
        for at, standing in enumerate(column):
            if standing == best < math.inf:
                own[at] = own[at]._replace(best=True)
    return columns, cells


def _column(
    result: Result, source: Source, values: list[Any], view: str | None
) -> tuple[Column, dict[str, Any]]:
    """A column, and its settings with those of its measure filled in."""
    measures, names = result.study.measures, result.options.names
    settings = {"title": source.field.replace("_", " ").capitalize()}
    pivoted = source.across == "measure" and not source.grouped
    measure = source.key if pivoted else source.settings.get("measure")
    if measure in measures:
        settings |= {key: measures[measure][key] for key in ("better", "digits")}
        settings["title"] = result.measure_label(measure)
    settings |= source.settings
    name, title, group = source.field, settings["title"], settings.get("group", "")
    if source.across:
        key = str(source.key)
        heading = result.measure_label(key) if source.across == "measure" else names.get(key, key)
        name = f"{names.get(key, key)}_{name}" if source.grouped else names.get(key, key)
        title, group = (title, heading) if source.grouped else (heading, group)
    label = f"{group} {title if source.grouped else settings['title']}".strip()
    numeric = any(map(numbers.is_number, values)) or {"digits", "style"} & settings.keys()
    kind = "bar" if "bar" in settings else "number" if numeric else "text"
    dataset = source.key if source.across == "dataset" else None
    measure = source.key if source.across == "measure" else measure
    sql = settings.get("sql") or (_measure_sql(measures[measure]) if measure in measures else None)
    if view and not sql and kind == "number":
        sql = f"select {source.field} from {view}"
    column = Column(name, title, kind, group, dataset, measure, settings.get("better"), sql, label)
    return column, settings


def _measure_sql(measure: Record) -> str:
    name = measure["measure"]
    name = '"' + name.replace('"', '""') + '"' if measure["custom"] else name
    return f"select {name} from measures where $cell"


def _cells(
    result: Result,
    source: Source,
    settings: dict[str, Any],
    records: list[Record],
    values: list[Any],
) -> list[Cell]:
    if "bar" in settings:
        return _bars(values, settings["bar"] == "log")
    decimals = result.options.precision
    if decimals is None:
        decimals = settings.get("digits")
    if decimals is None:
        decimals = numbers.decimals_for(
            row.get(settings.get("scale", source.field)) for row in records
        )
    write = numbers.p_value if settings.get("style") == "p" else numbers.fixed
    if write is numbers.p_value:
        decimals = max(3, result.options.precision or 0)
    # One wild estimate must not widen the whole column.
    wild = numbers.wild_above(values)
    cells = []
    for record, value in zip(records, values, strict=True):
        status = record.get("_status") or "done"
        if value is None:
            cell = Cell(None, "–") if status == "done" else Cell(Absent(status), status)
        elif numbers.is_number(value):
            huge = wild < abs(value) < math.inf and not isinstance(value, int)
            cell = Cell(value, numbers.scientific(value) if huge else write(value, decimals))
        elif isinstance(value, list):
            cell = _list(result, value)
        elif isinstance(value, bool):
            cell = Cell(value, "yes" if value else "no")
        else:
            text = plain.as_text(value)
            text = result.options.shown(text) if source.field in NAMED else text
            cell = Cell(text, text)
        cells.append(cell._replace(method=record["_method"]) if "_method" in record else cell)
    return cells


def _list(result: Result, items: list[Any]) -> Cell:
    """Names, or structs of a `name`, the `share` of folds that chose it, and whether `bold`."""
    parts = []
    for item in items:
        item = item if isinstance(item, dict) else {"name": item}
        text, share = result.options.shown(plain.as_text(item["name"])), item.get("share", 1)
        if share < 1:
            text += f" ({numbers.percent(min(max(share, 0.01), 0.99))})"
        parts.append((text, bool(item.get("bold"))))
    text = ", ".join(text for text, _ in parts)
    return Cell(text, text or "–", parts=tuple(parts))


def _bars(quartiles: list[list[float] | None], logarithmic: bool) -> list[Cell]:
    """Each row's quartiles as places between 0 and 1, along one scale."""
    scale = math.log if logarithmic else float
    sizes = [value for row in quartiles for value in row or () if 0 < value < math.inf]
    wild = numbers.wild_above(sizes)
    low, high = min(sizes, default=1), max((size for size in sizes if size <= wild), default=1)

    def place(value: float) -> float:
        return (scale(min(max(value, low), high)) - scale(low)) / (scale(high) - scale(low) or 1)

    def bar(row: list[float] | None) -> Cell:
        if not row or row[1] > wild:
            return Cell(None, "off scale" if row else "–")
        return Cell([*map(place, row)], "")

    return [*map(bar, quartiles)]


def _standing(settings: dict[str, Any], record: Record, field: str) -> float:
    """Lower is better; infinite for a value that cannot be the best."""
    value, better = record.get(field), settings.get("better")
    if not better or value is None or not math.isfinite(value) or record.get("missed"):
        return math.inf
    if "by" in settings:
        standing = record[settings["by"]]
        return math.inf if standing is None else standing
    return float(f"{value:.{TIE_DIGITS}g}") * (1 if better == "lower" else -1)
