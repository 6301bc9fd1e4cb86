"""A dataset and its splits as rows of the base tables, and back."""

from typing import Any

import numpy as np

from ...data.dataset import Dataset, Feature
from ..plan.splits import Splits
from .rows import Connection, Row, select

# The fields of a dataset that are columns of `datasets`, as they are.
_FACTS = (
    *("target", "unit", "credit", "origin", "synthetic", "restricted"),
    *("group_column", "expert_column", "ordered"),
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


def split_rows(dataset: Dataset, splits: Splits) -> list[Row]:
    """The dataset's own projects: any donors' come after them."""
    size = len(dataset.effort)
    reach = np.stack([splits.position, splits.train_from, splits.train_to], axis=2)[
        :, :size
    ].tolist()
    return [
        {
            "dataset": dataset.name,
            "repeat": repeat,
            "project": project,
            "fold": fold or None,
            "position": position,
            "train_from": start if fold else None,
            "train_to": stop if fold else None,
        }
        for repeat, (folds, own) in enumerate(
            zip(splits.fold[:, :size].tolist(), reach, strict=True), 1
        )
        for project, (fold, (position, start, stop)) in enumerate(zip(folds, own, strict=True), 1)
    ]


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
