"""The dataset that follows from a history's roles, and the notes that explain it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...messages import listed
from ..clean.columns import category_codes
from ..dataset import DataError, Dataset, Feature
from ..names import suggests
from ..spelling import quote
from .roles import DROPPED, History, choose_features
from .rows import labels


def assemble(history: History) -> Dataset:
    source, reader, rows = history.source, history.reader, history.rows
    chosen, left_out = choose_features(history)
    reasons = {history.name(i): reason for i, reason in left_out.items()}
    if not chosen:
        why = listed((f"{quote(name)} ({reason})" for name, reason in reasons.items()), 12)
        raise DataError(
            f"{reader.table.place} has no column to estimate from. "
            + (f"Left out: {why}. " if why else "")
            + "Add one that is known before a project starts, such as its size"
            + (", or keep one with `accept`." if history.optimistic else ".")
        )
    categories = history.category | history.find_all(source.categorical)
    if source.categories == "codes":
        categories = set()
    features, values = zip(*(_feature(history, i, i in categories) for i in chosen), strict=True)
    started, finished = (
        None if index is None else reader.checked(index, rows, reader.dates(index))
        for index in (history.started, history.finished)
    )
    dataset = Dataset(
        name=source.name,
        target=history.name(history.target),
        features=features,
        x=np.column_stack(values),
        effort=history.effort(),
        id=None if history.id is None else history.name(history.id),
        labels=None if history.id is None else labels(reader, rows, history.id),
        started=started,
        finished=finished,
        unit=source.unit or "",
        left_out=reasons,
        accepted=tuple(history.name(i) for i in chosen if i in history.optimistic),
        restricted=source.restricted,
    )
    notes = [*reader.table.notes, *history.notes, *_left_out_notes(history, left_out)]
    if not source.is_public:
        notes += _assumptions(history, dataset)
    return replace(dataset, notes=tuple(notes))


def _feature(history: History, index: int, is_category: bool) -> tuple[Feature, NDArray]:
    name, column = history.name(index), history.reader[index]
    if is_category or column.kind == "text":
        levels, values = category_codes(history.words(index))
        return Feature(name, "category", levels), values
    is_rating = column.kind == "scale" and "yes" not in column.scale
    kind = "ordinal" if is_rating or index in history.ordinal else "numeric"
    try:
        values = history.reader.checked(index, history.rows)
    except DataError as error:
        raise DataError(f"{error} `drop` leaves the whole column out.") from None
    return Feature(name, kind, (), tuple(column.scale.items()), column.kind == "date"), values


def _left_out_notes(history: History, left_out: dict[int, str]) -> Iterator[str]:
    """A note for each reason that a column was left out, where the study may not expect it."""
    source = history.source
    named = unexpected = history.find_all(source.features)
    if source.features is None and not source.is_public:
        unexpected = set(left_out) - history.find_all((source.id, source.started, source.finished))
    reasons = {i: why for i, why in left_out.items() if i in unexpected and why != DROPPED}
    for reason in dict.fromkeys(reasons.values()):
        names = (quote(history.name(i)) for i in reasons if reasons[i] == reason)
        yield f"Left out {listed(names)} ({reason})."
    if any(i in history.optimistic and (i in named or i not in history.ids) for i in reasons):
        yield "To keep such a column, name it in `accept`; results are then optimistic."


def _assumptions(history: History, dataset: Dataset) -> list[str]:
    """What was assumed about a user's features."""
    kinds = {feature.name: feature.kind for feature in dataset.features}
    coded = [n for n in map(history.name, sorted(history.coded)) if kinds.get(n) == "category"]
    late = [name for name in kinds if suggests(name, "late") and not suggests(name, "planned")]
    late = [n for n in late if history.source.features is None and n not in dataset.accepted]
    gaps = zip(kinds, np.isnan(dataset.x).sum(axis=0).tolist(), strict=True)
    remarks = {
        "Read as categories, since their names suggest codes: {}.": list(map(quote, coded)),
        "If known only once a project has ended, `drop` these: {}.": list(map(quote, late)),
        "Missing values: {}.": [f"{count:,} in {quote(name)}" for name, count in gaps if count],
    }
    return [text.format(listed(items)) for text, items in remarks.items() if items]
