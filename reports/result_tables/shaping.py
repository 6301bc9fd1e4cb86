"""Turns a query's rows into tables: picks the rows, pivots them and parts them by dataset."""

from typing import Any

from ..experiment import Record, by_dataset
from ..formats.model import Row, Table
from . import captions, columns
from .columns import ColumnSource
from .definition import ColumnSettings, Definition
from .query import QueryResult


def tables(result: QueryResult) -> list[Table]:
    """One table, or one for each dataset."""
    found = parts(result)
    whole = [record for records in found.values() for record in records]
    return [_table(result, whole, records, dataset) for dataset, records in found.items()]


def parts(result: QueryResult) -> dict[str | None, list[Record]]:
    """The rows of each dataset's table or figure; under None, those of a single one."""
    definition = result.definition()
    records = _chosen(result, definition)
    if not (definition.per_dataset and records):
        return {None: records}
    found = by_dataset(records)
    return {name: found[name] for name in result.datasets if name in found}


def _chosen(result: QueryResult, definition: Definition) -> list[Record]:
    """The rows of the chosen methods, followed by rows for those that have no result."""
    experiment, records = result.experiment, result.records
    if kind := definition.list_unfinished:
        present = {(record["dataset"], record["method"]) for record in records}
        records = records + [
            {"dataset": cell["dataset"], "method": cell["method"], "_status": cell["status"]}
            for cell in experiment.unfinished
            if cell["contestant"] and cell["dataset"] in result.datasets
            if kind in (True, experiment.methods[cell["method"]]["kind"])
            if (cell["dataset"], cell["method"]) not in present
        ]
    if result.options.methods is None:
        return records
    wanted = set(result.options.methods)
    return [row for row in records if row.get("method", row.get("_method")) in wanted]


def _sources(
    result: QueryResult, definition: Definition, whole: list[Record], records: list[Record]
) -> list[ColumnSource]:
    """A pivot's columns come from the whole result; `records` decide on the optional ones."""
    pivot, hidden = definition.pivot, {definition.pivot.across, *definition.pivot.values}
    hidden |= {own.sd for own in definition.columns.values()}
    if definition.per_dataset:
        hidden.add("dataset")
    settings = dict.fromkeys(result.fields, ColumnSettings()) | dict(definition.columns)
    sources = [
        ColumnSource(name, own)
        for name, own in settings.items()
        if not name.startswith("_") and name not in hidden
        if not (own.bar if result.options.flat else own.data_only)
        if not own.optional or any(row.get(name) for row in records)
    ]
    if not pivot.across:
        return sources
    order = {row[pivot.across]: row["_order"] for row in whole if "_order" in row}
    spread = [
        ColumnSource(name, settings[name], pivot.across, key, len(pivot.values) > 1)
        for key in sorted(order, key=lambda key: (order[key], key))
        for name in pivot.values
    ]
    if result.options.flat:  # without room for "± sd" in a cell, it gets a column
        deviations = [(source.settings.sd, source.key) for source in spread if source.settings.sd]
        spread += [
            ColumnSource(sd, ColumnSettings(), pivot.across, key, True) for sd, key in deviations
        ]
    last = [source for source in sources if source.settings.last]
    return [source for source in sources if source not in last] + spread + last


def _lines(
    records: list[Record], sources: list[ColumnSource], across: str | None
) -> list[tuple[Record, dict[Any, Record]]]:
    """For each row of the table, its first record and, in a pivot, its record for each column."""
    if across is None:
        return [(record, {}) for record in records]
    keys = [source.field for source in sources if source.across is None]
    lines: dict[tuple[Any, ...], tuple[Record, dict[Any, Record]]] = {}
    for record in records:
        line = lines.setdefault(tuple(map(record.get, keys)), (record, {}))
        line[1][record.get(across)] = record
    return list(lines.values())


def _table(
    result: QueryResult, whole: list[Record], records: list[Record], dataset: str | None
) -> Table:
    definition = result.definition(dataset)
    sources = _sources(result, definition, whole, whole if result.options.flat else records)
    across = definition.pivot.across
    every = _lines(records, sources, across)
    lines = every[: result.options.top]
    firsts = [first for first, _ in lines]
    behind = [
        # A row without a result has one record, which stands for all its columns.
        [own.get(source.key) or own.get(None, {}) for _, own in lines] if source.across else firsts
        for source in sources
    ]
    heads, cells = columns.build(result, definition, sources, behind)
    rows, shade, shaded = [], definition.shade or "", False
    for at, (record, row) in enumerate(zip(firsts, zip(*cells, strict=True), strict=True)):
        if at and record.get(shade) != firsts[at - 1].get(shade):
            shaded = not shaded
        own = None if across == "dataset" else record.get("dataset")
        rows.append(Row(list(row), shaded, own, record.get("method")))
    datasets = [dataset] if dataset else result.datasets
    first_text = next((at for at, column in enumerate(heads) if column.kind == "text"), 0)
    return Table(
        result.name,
        heads,
        rows,
        captions.caption(result, definition, dataset),
        captions.label(result, dataset),
        captions.note(result, definition, datasets, cells, len(every)),
        first_text + 1,
        dataset,
        result.experiment.marks(datasets),
    )
