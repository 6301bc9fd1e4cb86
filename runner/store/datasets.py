"""A dataset and its splits as rows of the base tables, and back."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...data.dataset import Dataset, Feature
from ...schema.sources import literal
from ..grouping import grouped
from ..plan.splits import Repeat
from .rows import Connection, Row, insert, insert_arrays, select

# The fields of a dataset that are columns of `datasets`, as they are.
_FACTS = (
    *("target", "unit", "credit", "origin", "synthetic", "restricted"),
    *("group_column", "expert_column", "ordered", "set_at_start"),
)
_SPARSE = ("started", "finished", "expert")  # numbers that a dataset may lack


def dataset_row(dataset: Dataset) -> Row:
    return {
        "dataset": dataset.name,
        "features": [
            {"name": one.name, "kind": one.kind, "levels": one.levels} for one in dataset.features
        ],
        "left_out": [{"name": name, "reason": why} for name, why in dataset.left_out.items()],
        "accepted": dataset.accepted,
        "texts": list(dataset.texts),
        **{name: getattr(dataset, name) for name in _FACTS},
    }


def project_columns(dataset: Dataset) -> dict[str, Any]:
    """The columns of `projects` that the dataset has, apart from efforts and features."""
    columns = {
        "label": dataset.labels,
        "texts": list(zip(*dataset.texts.values(), strict=True)),
        "group_name": dataset.groups,
        **{name: _with_nulls(getattr(dataset, name)) for name in _SPARSE},
    }
    return {name: values for name, values in columns.items() if values}


def project_rows(dataset: Dataset) -> list[Row]:
    columns = project_columns(dataset)
    columns |= {"actual": dataset.effort.tolist(), "feature_values": _with_nulls(dataset.x)}
    return [
        {"dataset": dataset.name, "project": project, **dict(zip(columns, values, strict=True))}
        for project, values in enumerate(zip(*columns.values(), strict=True), 1)
    ]


def _with_nulls(values: Any) -> Any:
    return None if values is None else np.where(np.isnan(values), np.array(None), values).tolist()


def split_rows(dataset: str, repeats: Iterable[Repeat]) -> list[Row]:
    """One row for each repeat, with a list for each column: there may be millions of values."""
    return [
        {"dataset": dataset, "repeat": number, **{n: v.tolist() for n, v in one._asdict().items()}}
        for number, one in enumerate(repeats, 1)
    ]


def insert_splits(con: Connection, experiment: str, rows: list[Row]) -> None:
    if not (rows and isinstance(rows[0]["position"], list)):  # as a package has them, row by row
        insert(con, "splits", [{**row, "experiment": experiment} for row in rows])
        return
    for own in grouped(rows, lambda row: row["dataset"]):
        columns = {name: np.array([row[name] for row in own]) for name in Repeat._fields}
        repeat, project = np.indices(columns["fold"].shape) + 1
        insert_arrays(
            con,
            f"splits select {literal(experiment)}, {literal(own[0]['dataset'])}, repeat, project, "
            "nullif(fold, 0), position, if(fold > 0, train_from, null), "
            "if(fold > 0, train_to, null) from arrays",
            **{n: v.ravel() for n, v in (columns | {"repeat": repeat, "project": project}).items()},
        )


def read_dataset(con: Connection, experiment: str, name: str) -> Dataset:
    where = "where experiment = ? and dataset = ?"
    (row,) = select(con, f"from datasets {where}", experiment, name)
    projects = select(con, f"from projects {where} order by project", experiment, name)

    def column(key: str) -> Any:
        values = tuple(project[key] for project in projects)
        return values if any(value is not None for value in values) else None

    return Dataset(
        name=name,
        features=tuple(
            Feature(one["name"], one["kind"], tuple(one["levels"])) for one in row["features"]
        ),
        x=np.array(column("feature_values"), np.float64),
        effort=np.array(column("actual"), np.float64),
        labels=column("label"),
        groups=column("group_name"),
        texts=dict(zip(row["texts"], zip(*column("texts") or (), strict=True), strict=True)),
        left_out={one["name"]: one["reason"] for one in row["left_out"]},
        accepted=tuple(row["accepted"]),
        **{key: column(key) and np.array(column(key), np.float64) for key in _SPARSE},
        **{key: row[key] for key in _FACTS},
    )
