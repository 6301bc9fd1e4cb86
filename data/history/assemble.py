"""The dataset that follows from a history's roles."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dataset import DataError, Dataset, Feature
from ..names import suggests
from .expert import estimates, find_expert, is_estimate
from .notes import assumptions, left_out_note, reasons
from .periods import periods
from .roles import History, choose_columns
from .rows import labels


def assemble(history: History, *, may_be_empty: bool = False) -> Dataset:
    source, reader, rows = history.source, history.reader, history.rows
    chosen, left_out = choose_columns(history)
    note = left_out_note(history, left_out)
    if not (chosen or may_be_empty):
        raise DataError(
            f"{reader.table.place} has no column to estimate from. Add one that is known before a "
            f"project starts, such as its size or a description. {note}".strip()
        )
    categories = history.category | history.find_all(source.categorical)
    if source.categories == "codes":
        categories = set()
    plain = [i for i in chosen if i not in history.texts]
    expert = _expert(history, [i for i in plain if i not in categories], left_out)
    features = [_feature(history, i, i in categories, i == expert) for i in plain]
    started, finished = periods(history)
    group, target = history.find(source.group), history.name(history.target)
    used = chosen if expert is None or expert in chosen else [*chosen, expert]
    fields: dict[str, Any] = {
        "name": source.name,
        "target": target,
        "features": tuple(feature for feature, _ in features),
        "x": np.column_stack([values for _, values in features] or [np.empty((len(rows), 0))]),
        "effort": history.effort(),
        "texts": {
            history.name(i): tuple(reader.texts(i, rows)) for i in chosen if i in history.texts
        },
        "labels": None if history.id is None else labels(reader, rows, history.id),
        "expert": None if expert is None else _estimates(history, expert),
        "groups": None if group is None else _groups(history, group),
        "started": started,
        "finished": finished,
        "ordered": source.ordered,
        "set_at_start": source.set_at_start,
        "unit": source.unit or "",
        "left_out": reasons(history, left_out),
        "accepted": tuple(history.name(i) for i in used if i in history.optimistic),
        "restricted": source.restricted,
    }
    if source.set_at_start is None:
        fields["set_at_start"] = suggests(target, "story points")
    columns = {
        "id": history.id,
        "expert_column": expert,
        "group_column": group,
        "started_column": history.started,
    }
    fields |= {key: history.name(index) for key, index in columns.items() if index is not None}
    dataset = Dataset(**fields | history.facts)
    assumed = [] if source.is_public else assumptions(history, dataset)
    return replace(
        dataset, notes=tuple(filter(None, (*reader.table.notes, *history.notes, note, *assumed)))
    )


def _expert(history: History, features: list[int], left_out: dict[int, str]) -> int | None:
    """An estimate that the study names stands, even as no feature, unless it is late."""
    source, index = history.source, history.expert
    if source.expert == "":
        return None
    if index is None:
        return None if source.is_public else find_expert(history, features)
    if index not in left_out:
        return index
    if index in history.optimistic:
        return index if index in history.find_all(source.accept) else None
    is_late = index in history.suspected and index not in history.find_all(source.known)
    return index if source.expert and not is_late else None


def _estimates(history: History, index: int) -> NDArray[np.float64]:
    return estimates(history.reader.checked(index, history.rows, history.reader.numbers(index)))


def _groups(history: History, index: int) -> tuple[str, ...]:
    """Each row's group in one spelling, or "" where it has none."""
    levels, codes = history.codes(index)
    return tuple(levels[int(code)] if code == code else "" for code in codes.tolist())


def _feature(
    history: History, index: int, is_category: bool, is_expert: bool
) -> tuple[Feature, NDArray]:
    name, column = history.name(index), history.reader[index]
    unit = column.unit
    if (whole := history.reader.member_of.get(index)) is not None:
        return Feature(name, "numeric", member_of=history.name(whole)), history.values(index)
    if is_expert:
        return Feature(name, "numeric", is_estimate=True, unit=unit), _estimates(history, index)
    if is_category or column.kind == "text":
        levels, values = history.codes(index)
        return Feature(name, "category", levels), values
    try:
        values = history.reader.checked(index, history.rows)
    except DataError as error:
        raise DataError(f"{error} `drop` leaves the whole column out.") from None
    is_own_number = column.kind == "number" and not history.source.is_public
    if is_own_number and is_estimate(name, history.name(history.target)) and not (values < 0).any():
        return Feature(name, "numeric", is_estimate=True, unit=unit), estimates(values)
    is_rating = column.kind == "scale" and "yes" not in column.scale
    kind = "ordinal" if is_rating or index in history.ordinal else "numeric"
    words = tuple(column.scale.items())
    return Feature(name, kind, (), words, column.kind == "date", unit=unit), values
