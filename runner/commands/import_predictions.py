"""`import`: predictions made elsewhere, checked project by project before anything is stored."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...data import Dataset, read_columns
from ...estimators.folds import Floats, Ints
from ...messages import counted, listed, say, suggestion
from ...schema import DEFAULT_DB, refresh, transaction
from ...schema.database import Location
from ..compute.result import Result, now
from ..grouping import grouped
from ..plan.fingerprint import digest
from ..plan.schemes.leave_one_out import LeaveOneOut
from ..store import plans
from ..store import results as result_store
from ..store.commit import writing
from ..store.datasets import project_rows, split_rows
from ..store.plans import IMPORTED
from ..store.provenance import run_row
from ..store.rows import Connection, Row, insert, select
from ..study.errors import StudyError

COLUMNS = ("dataset", "method", "project", "actual", "predicted")
ACTUAL_TOLERANCE = 1e-6  # relative: a file may have rounded the efforts, but not changed them


class Imported(NamedTuple):
    experiment: str
    cells: int
    predictions: int


@dataclass(frozen=True)
class _Target:
    """A dataset that predictions are for, stored already or new to the experiment."""

    name: str
    effort: Floats
    labels: list[str | None]
    keys: Ints  # the repeat, fold and project of every prediction that a method must have
    is_new: bool


def import_predictions(
    source: Any, db: Location = DEFAULT_DB, *, experiment: str, wait: float = 60.0, **reading: Any
) -> Imported:
    """Store a file's or frame's predictions, so that they rank beside an experiment's own.

    The columns are dataset, method, project, actual and predicted, and repeat if there are
    several. Importing a method again replaces it. `reading` may give the file's `sheet`,
    `encoding` and `decimal`.
    """
    db = Path(db).expanduser()
    place = Path(source).name if isinstance(source, str | os.PathLike) else "the frame"
    if not experiment:
        raise StudyError("Name the experiment to import into, with --experiment.")
    columns = read_columns(
        source, COLUMNS, ("actual", "predicted", "repeat"), ("repeat",), **reading
    )
    for name in ("dataset", "method", "project"):
        meant = {cell: _meant(cell, name) for cell in set(columns[name])}
        columns[name] = [meant[cell] for cell in columns[name]]
    try:
        if not db.exists():
            _checked(columns, {}, set())  # a refused file must not leave an empty database behind
        with writing(db, wait=wait, create=True, udfs=True) as con:
            own = {method for _, method in plans.stored_cells(con, experiment)}
            cells = _checked(columns, _targets(con, experiment), own)
            with transaction(con):
                _store(con, experiment, place, cells)
            refresh(con, experiment)
    except StudyError as error:
        raise StudyError(f"{place}: {error} Nothing was imported.") from None
    return Imported(experiment, len(cells), len(columns["method"]))


def _meant(cell: str, column: str) -> str:
    """A name without the apostrophe that keeps it from being a formula, and project 1.0 as 1."""
    cell = re.sub(r"^'(?=[-=+@])", "", cell)
    return re.sub(r"^(\d+)[.,]0$", r"\1", cell) if column == "project" else cell


def _targets(con: Connection, experiment: str) -> dict[str, _Target]:
    targets = {}
    for row in select(con, "select dataset from datasets where experiment = ?", experiment):
        where, values = "where experiment = ? and dataset = ?", [experiment, row["dataset"]]
        projects = select(
            con, f"select actual, label from projects {where} order by project", *values
        )
        text = f"select repeat, fold, project from splits {where} and fold is not null order by all"
        keys = np.array(con.execute(text, values).fetchall(), np.int64).T
        effort = np.array([project["actual"] for project in projects])
        labels = [project["label"] for project in projects]
        targets[row["dataset"]] = _Target(row["dataset"], effort, labels, keys, False)
    return targets


def _checked(
    columns: dict[str, list[Any]], known: dict[str, _Target], own: set[str]
) -> list[tuple[_Target, str, Floats]]:
    if not columns["method"]:
        raise StudyError("it has no rows.")
    for name in ("dataset", "method", "project"):
        if not all(columns[name]):
            row = next(row for row, value in enumerate(columns[name], 1) if not value)
            raise StudyError(f"data row {row} has no {name}.")
    for method in sorted(own.intersection(columns["method"])):
        raise StudyError(f'the study itself computes a method "{method}". Give yours another name.')
    columns = {"repeat": [1] * len(columns["method"]), **columns}
    arrays = {
        name: np.array(columns[name], np.float64) for name in ("repeat", "actual", "predicted")
    }
    if arrays["repeat"].min() == 0:  # as a loop in Python counts them
        arrays["repeat"] += 1
    arrays["project"] = np.array(columns["project"], object)
    cells = []
    for rows in grouped(range(len(columns["dataset"])), columns["dataset"].__getitem__):
        name = columns["dataset"][rows[0]]
        if name not in known and own:
            raise StudyError(f'the study has no dataset "{name}". {suggestion(name, known)}')
        target = known.get(name) or _new_target(
            name, *(arrays[key][rows] for key in ("project", "actual", "repeat"))
        )
        for own_rows in grouped(rows, columns["method"].__getitem__):
            method = columns["method"][own_rows[0]]
            part = {key: values[own_rows] for key, values in arrays.items()}
            numbers = _numbers(target, part["project"], part["actual"])
            try:
                cells.append((target, method, _aligned(target, numbers, **part)))
            except StudyError as error:
                raise StudyError(f'method "{method}" on dataset "{name}" {error}') from None
    return cells


def _new_target(name: str, projects: np.ndarray, actual: Floats, repeat: Floats) -> _Target:
    first = dict(zip(projects[::-1], actual[::-1], strict=True))
    labels = list(dict.fromkeys(projects))
    if all(label.isdecimal() for label in labels):
        labels.sort(key=int)
    effort = np.array([first[label] for label in labels])
    for label, value in zip(labels, effort, strict=True):
        if not 0 < value < np.inf:
            raise StudyError(
                f'project {label} of "{name}" has the actual {value:g}; it must be above 0.'
            )
    if len(labels) < 2:
        raise StudyError(f'dataset "{name}" has one project, and nothing can be ranked on that.')
    dataset = Dataset(
        name=name, target="actual", features=(), x=effort[:, None][:, :0], effort=effort
    )
    keys = LeaveOneOut(repeats=len(np.unique(repeat))).split(dataset, 1).keys
    return _Target(name, effort, labels, keys, True)


def _numbers(target: _Target, project: np.ndarray, actual: Floats) -> dict[str, int]:
    """Projects go by their numbers, counting from 1, or else by the dataset's ids.

    Where the ids are those same numbers in another order, the actual efforts tell which is meant.
    """
    by_number = {str(number): number for number in range(1, len(target.effort) + 1)}
    by_label = {label: number for number, label in enumerate(target.labels, 1) if label}

    def fit(numbers: dict[str, int]) -> tuple[int, int]:
        number = np.array([numbers.get(label, 0) for label in project])
        known = number > 0
        return known.sum(), _agree(actual, target.effort[number - 1])[known].sum()

    return max(by_number, by_label, key=fit)


def _agree(actual: Floats, stored: Floats) -> np.ndarray:
    return np.abs(actual - stored) <= ACTUAL_TOLERANCE * stored


def _aligned(
    target: _Target,
    numbers: dict[str, int],
    project: np.ndarray,
    repeat: Floats,
    actual: Floats,
    predicted: Floats,
) -> Floats:
    """One method's predictions, in the order of the dataset's folds."""
    if unknown := [label for label in project if label not in numbers]:
        raise StudyError(
            f"has the unknown project {listed(dict.fromkeys(unknown))}. "
            f"Projects count the dataset's rows from 1 to {len(target.effort)}."
        )
    number = np.array([numbers[label] for label in project])
    keys = list(zip(repeat.tolist(), number.tolist(), strict=True))
    wanted = list(zip(target.keys[0].tolist(), target.keys[2].tolist(), strict=True))
    place = {key: index for index, key in enumerate(keys)}
    label_of = {value: label for label, value in numbers.items()}
    repeats = bool((repeat != 1).any() or (target.keys[0] > 1).any())
    for problem, found in (
        ("has a duplicate row for", [key for key, count in Counter(keys).items() if count > 1]),
        ("is missing", sorted(set(wanted) - place.keys())),
        ("predicts what the validation does not test:", sorted(place.keys() - set(wanted))),
    ):
        if found:
            names = (label_of[one] + f" (repeat {turn:g})" * repeats for turn, one in found)
            raise StudyError(f"{problem} project {listed(names)}.")
    stored = target.effort[number - 1]
    for row in np.flatnonzero(~_agree(actual, stored)):
        raise StudyError(
            f"has a different actual for project {project[row]}: {actual[row]:.10g}, "
            f"where the dataset has {stored[row]:.10g}."
        )
    for row in np.flatnonzero(~np.isfinite(predicted)):
        raise StudyError(f"has no finite prediction for project {project[row]}.")
    return predicted[[place[key] for key in wanted]]


def _store(
    con: Connection, experiment: str, place: str, cells: list[tuple[_Target, str, Floats]]
) -> None:
    def add(table: str, rows: list[Row]) -> None:
        insert(con, table, [{**row, "experiment": experiment} for row in rows])

    def numbered(table: str, rows: list[Row]) -> list[Row]:
        text = f"select coalesce(max(position), 0) + 1 from {table} where experiment = ?"
        first = con.execute(text, [experiment]).fetchall()[0][0]
        return [{**row, "position": position} for position, row in enumerate(rows, first)]

    if plans.experiment_row(con, experiment) is None:
        add("experiments", [{"scheme": IMPORTED, "validation": "a validation made elsewhere"}])
    for target in {target.name: target for target, _, _ in cells if target.is_new}.values():
        size, labels = len(target.effort), tuple(map(str, target.labels))
        dataset = Dataset(
            name=target.name,
            target="actual",
            features=(),
            x=np.empty((size, 0)),
            effort=target.effort,
            labels=labels,
        )
        row = {
            "dataset": target.name,
            "digest": digest(target.effort),
            "target": "actual",
            "origin": place,
        }
        add("datasets", numbered("datasets", [row]))
        add("projects", project_rows(dataset))
        splits = LeaveOneOut(repeats=int(target.keys[0].max())).split(dataset, 1)
        add("splits", split_rows(dataset, splits))
    before = plans.stored_cells(con, experiment, imported=True)
    keys = [(target.name, method) for target, method, _ in cells]
    old_methods = {method for _, method in before}
    methods = dict.fromkeys(method for _, method in keys if method not in old_methods)
    rows = [
        {"method": one, "kind": IMPORTED, "description": f"imported from {place}"}
        for one in methods
    ]
    add("methods", numbered("methods", rows))
    add(
        "cells",
        [{"dataset": d, "method": m, "fingerprint": ""} for d, m in keys if (d, m) not in before],
    )
    plans.bind_imported(con, experiment)
    fingerprints = plans.stored_cells(con, experiment, imported=True)
    run = {**run_row(experiment, "import"), "last_result_at": now()}
    insert(con, "runs", [run])
    results = [
        Result(
            fingerprint=fingerprints[key],
            keys=target.keys,
            predicted=values,
            run_id=run["run_id"],
            replaces=True,
        )
        for key, (target, _, values) in zip(keys, cells, strict=True)
    ]
    result_store.store(con, results)
    if replaced := [
        f"{method} on {dataset}" for dataset, method in keys if (dataset, method) in before
    ]:
        say(f"Replaced {counted(len(replaced), 'imported cell')}: {listed(replaced)}.")
