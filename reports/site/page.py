"""The data behind the HTML report's drill-down."""

import shlex
from typing import Any

from .sections import Contents

DIGITS = 7


def drill_down(contents: Contents, file: str) -> dict[str, Any]:
    """Names are values here, never keys, since some names mean something to JavaScript."""
    experiment, rows = contents.experiment, contents.data.rows
    tested = {row["dataset"]: row for row in rows["tested"]}
    held = {(row["dataset"], row["method"]): row["predicted"] for row in rows["estimates"]}
    cells: dict[str, list[dict[str, Any]]] = {name: [] for name in experiment.datasets}
    for row in rows["cells"]:
        cell = {"method": row["method"], "mae": _short(row["mae"]), "sa": _short(row["sa"])}
        if predicted := held.get((row["dataset"], row["method"])):
            cell["predicted"] = [_short(value) for value in predicted]
        cells[row["dataset"]].append(cell)
    for row in contents.data.tables["failures"].records:
        cells[row["dataset"]].append({key: row[key] for key in ("method", "status", "error")})
    methods = {
        cell["method"]: {} for cell in experiment.unfinished
    } | experiment.methods  # candidates too
    return {
        "experiment": experiment.name,
        "rerun": f"effortdb rerun {_option('db', file)} {_option('experiment', experiment.name)}",
        "methods": [
            {
                "name": name,
                "shown": contents.shown(name),
                "option": _option("method", name),
                "description": method.get("description"),
                "imported": method.get("kind") == "imported",
            }
            for name, method in methods.items()
        ],
        "datasets": [
            {
                "name": name,
                "shown": contents.shown(name),
                "option": _option("dataset", name),
                "unit": dataset["unit"],
                "restricted": dataset["restricted"],
                "marks": list(experiment.marks([name])),
                "tested": tested.get(name),
                "cells": cells[name],
            }
            for name, dataset in experiment.datasets.items()
        ],
    }


def _option(option: str, value: str) -> str:
    """After a space, a name that starts with a dash would be read as another option."""
    return f"--{option}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"


def _short(value: float | None) -> float | None:
    """JSON has no infinity."""
    return float(f"{value:.{DIGITS}g}") if value is not None and abs(value) < 1e308 else None
