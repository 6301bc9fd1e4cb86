"""Chooses what each figure shows, from the rows of its query in templates/figures."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from matplotlib.figure import Figure

from ..experiment import Record
from ..formats.escaping import one_line, slug
from ..formats.numbers import is_number, outlier_limit
from ..result_tables import captions, shaping
from ..result_tables.query import QueryResult
from . import plots

# More methods would not be legible in one figure; the tables have them all.
MOST_RANKED, MOST_BOXES = 90, 32
LONGEST_NAME = 36

Draw = Callable[[], Figure]


@dataclass
class Chart:
    """A figure that is ready to be drawn."""

    stem: str  # of its file
    draw: Draw
    caption: str
    label: str
    dataset: str | None


def charts(name: str, result: QueryResult) -> Iterator[Chart]:
    """One chart, or one for each dataset; none where there is nothing to draw."""
    for dataset, records in shaping.parts(result).items():
        if drawn := KINDS[name](result, records):
            draw, remark = drawn
            caption = captions.caption(result, result.definition(dataset), dataset).rstrip(".")
            stem = "-".join([name, *([result.experiment.slugs[dataset]] if dataset else [])])
            label = f"fig:{slug(result.experiment.name)}:{stem}"
            yield Chart(stem, draw, f"{caption}. {remark}".strip(), label, dataset)


def _critical_difference(result: QueryResult, records: list[Record]) -> tuple[Draw, str] | None:
    rows = records[: result.options.top or MOST_RANKED]
    if len(rows) < 2:
        return None
    ranks, critical = [row["mean_rank"] for row in rows], rows[0]["critical_difference"]
    draw = partial(plots.critical_difference, _methods(result, rows), ranks, critical)
    return draw, f"It shows the best {len(rows)} of {len(records)}." * (rows != records)


def _scott_knott(result: QueryResult, records: list[Record]) -> tuple[Draw, str] | None:
    if not records:
        return None
    # The lowest MAE, then the best of every group, the second best and so on, until it is full.
    groups = groupby(enumerate(records), lambda pair: pair[1]["cluster"])
    turns = sorted(
        (not row["has_lowest_mae"], turn, at)
        for _, members in groups
        for turn, (at, row) in enumerate(members)
    )
    rows = [
        records[at] for at in sorted(at for *_, at in turns[: result.options.top or MOST_BOXES])
    ]
    spreads = [row["spread"] for row in rows]
    limit = outlier_limit(value for spread in spreads for value in spread)
    title, clusters = f"Absolute error{_unit(result, rows[0])}", [row["cluster"] for row in rows]
    remark = f"It shows the best of each group, {len(rows)} of {len(records)}. " * (rows != records)
    if any(spread[-1] > limit for spread in spreads):
        remark += "An arrow marks errors that go far beyond the axis."
    return partial(plots.box_plots, _methods(result, rows), clusters, spreads, title, limit), remark


def _predicted_actual(result: QueryResult, records: list[Record]) -> tuple[Draw, str] | None:
    if not records:
        return None
    [row] = records
    return partial(plots.scatter, row["actual"], row["predicted"], _unit(result, row)), ""


def _heat_map(result: QueryResult, _: list[Record]) -> tuple[Draw, str] | None:
    [table] = shaping.tables(result)
    if min(len(table.rows), len(table.columns) - 1) < 2:
        return None
    sign = -1 if table.columns[1].better == "lower" else 1
    cells = [row.cells[1:] for row in table.rows]
    draw = partial(
        plots.heat_map,
        [shortened(row.cells[0].text) for row in table.rows],
        [shortened(column.title) for column in table.columns[1:]],
        [[cell.text for cell in row] for row in cells],
        [[sign * c.value if is_number(c.value) else math.nan for c in row] for row in cells],
    )
    return draw, "The best pairs are darkest."


KINDS = {
    "heat_map": _heat_map,
    "critical_difference": _critical_difference,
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
