"""Chooses what each figure shows, from the rows of its query in templates/figures."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ..experiment import Record
from ..formats.escaping import one_line, slug
from ..formats.numbers import is_number, outlier_limit
from ..result_tables import captions, shaping
from ..result_tables.query import QueryResult
from .model import Chart

# More methods would not be legible in one figure; the tables have them all.
MOST_RANKED, MOST_BOXES = 90, 32
LONGEST_NAME = 36
FULL_GRID = 0.7  # with fewer of its pairs than this, the methods are a list and not a grid

# Each figure's query; the heat map draws a table.
FILES = {
    "heat_map": "tables/preprocessors_by_learners.jinja",
    "critical_difference": "figures/critical_difference.jinja",
    "intervals": "figures/intervals.jinja",
    "scott_knott": "figures/scott_knott.jinja",
    "predicted_actual": "figures/predicted_actual.jinja",
}

Plan = tuple[tuple[Any, ...], str] | None  # the plot's arguments, and a remark for its caption


def charts(name: str, result: QueryResult) -> Iterator[Chart]:
    """One chart, or one for each dataset; none where there is nothing to draw."""
    experiment = result.experiment
    for dataset, records in shaping.parts(result).items():
        if records and (plan := PLANS[name](result, records)):
            arguments, remark = plan
            caption = captions.caption(result, result.definition(dataset), dataset).rstrip(".")
            stem = f"{name}-{experiment.slugs[dataset]}" if dataset else name
            label = f"fig:{slug(experiment.name)}:{stem}"
            caption = f"{caption}. {remark}".strip()
            marks = experiment.marks([dataset] if dataset else result.datasets)
            yield Chart(stem, name, arguments, caption, label, dataset, "optimistic" in marks)


def _critical_difference(result: QueryResult, records: list[Record]) -> Plan:
    rows = records[: result.options.top or MOST_RANKED]
    if len(rows) < 2:
        return None
    ranks, critical = [row["mean_rank"] for row in rows], rows[0]["critical_difference"]
    remark = f"It shows the best {len(rows)} of {len(records)}." if rows != records else ""
    return (_methods(result, rows), ranks, critical), remark


def _scott_knott(result: QueryResult, records: list[Record]) -> Plan:
    # The lowest MAE, then the best of every group, the second best and so on, until it is full.
    groups = groupby(enumerate(records), lambda pair: pair[1]["cluster"])
    turns = sorted(
        (not row["has_lowest_mae"], turn, at)
        for _, members in groups
        for turn, (at, row) in enumerate(members)
    )
    kept = turns[: result.options.top or MOST_BOXES]
    rows = [records[at] for at in sorted(at for *_, at in kept)]
    spreads = [row["spread"] for row in rows]
    limit = outlier_limit(value for spread in spreads for value in spread)
    title, clusters = f"Absolute error{_unit(result, rows[0])}", [row["cluster"] for row in rows]
    remark = ""
    if rows != records:
        remark = f"It shows {len(rows)} of {len(records)} methods, the best of each group. "
    if any(spread[-1] > limit for spread in spreads):
        remark += "An arrow marks errors that go far beyond the axis."
    return (_methods(result, rows), clusters, spreads, title, limit), remark


def _predicted_actual(result: QueryResult, records: list[Record]) -> Plan:
    [row] = records
    return (row["actual"], row["predicted"], _unit(result, row)), ""


def _intervals(result: QueryResult, records: list[Record]) -> Plan:
    by_level = [list(own) for _, own in groupby(records, lambda row: row["level"])]
    most = result.options.top or max(MOST_BOXES // len(by_level), 1)
    rows = [row for own in by_level for row in own[:most]]
    names, levels = _methods(result, rows), [row["level"] for row in rows]
    if len(by_level) > 1:
        names = [f"{name}, {100 * level:g}%" for name, level in zip(names, levels, strict=True)]
    remark = f"It shows the {most} methods with the best scores." if rows != records else ""
    return (names, levels, [row["scores"] for row in rows]), remark


def _heat_map(result: QueryResult, _: list[Record]) -> Plan:
    [table] = shaping.tables(result)
    cells = [row.cells[1:] for row in table.rows]
    filled = [cell.value is not None for row in cells for cell in row]
    if min(len(cells), len(cells[0])) < 2 or sum(filled) < FULL_GRID * len(filled):
        return None
    sign = -1 if table.columns[1].better == "lower" else 1
    arguments = (
        [shortened(row.cells[0].text) for row in table.rows],
        [shortened(column.title) for column in table.columns[1:]],
        [[cell.text for cell in row] for row in cells],
        [[sign * c.value if is_number(c.value) else math.nan for c in row] for row in cells],
    )
    return arguments, "The best pairs are darkest."


PLANS = {
    "heat_map": _heat_map,
    "critical_difference": _critical_difference,
    "intervals": _intervals,
    "scott_knott": _scott_knott,
    "predicted_actual": _predicted_actual,
}


def shortened(text: str) -> str:
    """Both ends are kept, since names often differ only in their last parameter."""
    text, half = one_line(text), LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"


def _methods(result: QueryResult, rows: list[Record]) -> list[str]:
    return [shortened(result.options.shown(row["method"])) for row in rows]


def _unit(result: QueryResult, row: Record) -> str:
    unit = result.experiment.datasets[row["dataset"]]["unit"]
    return f" ({shortened(unit)})" if unit else ""
