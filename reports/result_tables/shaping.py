"""Turns a query's rows into tables: picks the rows, pivots them and parts them by dataset."""

from typing import Any

from ..formats.model import Row, Table
from ..study import Record
from . import captions, columns
from .columns import Source
from .definition import Result

Definition = dict[str, Any]


def tables(result: Result) -> list[Table]:
    """One table, or one for each dataset."""
    definition = result.definition()
    records = _chosen(result, definition)
    parts: dict[str, list[Record]] = {}
    if definition.get("per_dataset"):
        for record in records:
            parts.setdefault(record["dataset"], []).append(record)
    if not parts:
        return [_table(result, records, records, None)]
    return [_table(result, records, parts[name], name) for name in result.datasets if name in parts]


def _chosen(result: Result, definition: Definition) -> list[Record]:
    """The rows of the chosen methods, followed by rows for those that have no result."""
    study, records = result.study, result.records
    if kind := definition.get("list_unfinished"):
        present = {(record["dataset"], record["method"]) for record in records}
        records = records + [
            {"dataset": cell["dataset"], "method": cell["method"], "_status": cell["status"]}
            for cell in study.unfinished
            if cell["contestant"] and cell["dataset"] in result.datasets
            if kind in (True, study.methods[cell["method"]]["kind"])
            if (cell["dataset"], cell["method"]) not in present
        ]
    if result.options.methods is None:
        return records
    wanted = set(result.options.methods)
    return [row for row in records if row.get("method", row.get("_method")) in wanted]


def _sources(
    result: Result, definition: Definition, whole: list[Record], records: list[Record]
) -> list[Source]:
    """A pivot's columns come from the whole result; `records` decide on the optional ones."""
    settings, pivot = definition.get("columns", {}), definition.get("pivot", {})
    hidden = {pivot.get("across"), *pivot.get("values", ())}
    if definition.get("per_dataset"):
        hidden.add("dataset")
    unfit = "bar" if result.options.flat else "data_only"
    hidden |= {name for name, own in settings.items() if own.get(unfit)}
    sources = [
        Source(name, settings.get(name, {}))
        for name in definition["fields"]
        if not name.startswith("_") and name not in hidden
        if not settings.get(name, {}).get("optional") or any(row.get(name) for row in records)
    ]
    if not pivot:
        return sources
    order = {row[pivot["across"]]: row["_order"] for row in whole if "_order" in row}
    spread = [
        Source(name, settings.get(name, {}), pivot["across"], key, len(pivot["values"]) > 1)
        for key in sorted(order, key=lambda key: (order[key], key))
        for name in pivot["values"]
    ]
    last = [source for source in sources if source.settings.get("last")]
    return [source for source in sources if source not in last] + spread + last


def _lines(
    records: list[Record], sources: list[Source], across: str | None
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
    result: Result, whole: list[Record], records: list[Record], dataset: str | None
) -> Table:
    definition = result.definition(dataset)
    sources = _sources(result, definition, whole, whole if result.options.flat else records)
    across = definition.get("pivot", {}).get("across")
    every = _lines(records, sources, across)
    lines = every[: result.options.top]
    firsts = [first for first, _ in lines]
    behind = [
        # A row without a result has one record, which stands for all its columns.
        [own.get(source.key) or own.get(None, {}) for _, own in lines] if source.across else firsts
        for source in sources
    ]
    heads, cells = columns.build(result, definition, sources, behind)
    rows, shade, shaded = [], definition.get("shade", ""), False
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
        result.study.marks(datasets),
    )
