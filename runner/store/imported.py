"""Imported methods in the database: the datasets that they are for, and their cells."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...data import Dataset
from ...estimators.folds import Floats, Ints
from ..compute.result import Result, now
from ..plan.fingerprint import digest
from ..plan.splits import Repeat
from . import plans, results
from .datasets import insert_splits, project_rows, split_rows
from .plans import IMPORTED
from .provenance import run_row
from .result_rows import load_results
from .rows import Connection, Row, insert, select


@dataclass(frozen=True, eq=False)
class Target:
    """A dataset that predictions are for."""

    name: str
    effort: Floats
    labels: list[str | None]
    fold: Ints  # [repeats, projects]; 0 for a project that is not tested
    optimistic: bool
    is_from_study: bool  # if not, imports define it, and may add repeats to it

    def name_of(self, row: int) -> str:
        label, number = self.labels[row], str(row + 1)
        if self.is_from_study and label and label != number:
            return f"{number} ({label})"
        return label or number


class ImportedRepeat(NamedTuple):
    """One repeat of one method, by project, with NaN for what it lacks."""

    predicted: Floats
    fold: Floats
    ranges: dict[float, Floats]  # by level: the lows and the highs


# A method's repeats on a dataset, by the numbers that its files gave them.
Repeats = dict[float, ImportedRepeat]


def stored_targets(con: Connection, experiment: str) -> dict[str, Target]:
    text = """
        select dataset, optimistic, scheme,
            list(actual order by project) as effort, list(label order by project) as labels,
        from datasets
        inner join experiments using (experiment) inner join projects using (experiment, dataset)
        where experiment = ? and not is_donor group by all
    """
    folds = (
        "select coalesce(fold, 0) as fold from splits "
        "where experiment = ? and dataset = ? order by repeat, project"
    )
    targets = {}
    for row in select(con, text, experiment):
        name, effort = row["dataset"], np.array(row["effort"])
        fold = con.execute(folds, [experiment, name]).fetchnumpy()["fold"].reshape(-1, len(effort))
        facts = (row["optimistic"], row["scheme"] != IMPORTED)
        targets[name] = Target(name, effort, row["labels"], fold.astype(np.int64), *facts)
    return targets


def stored_repeats(con: Connection, experiment: str, target: Target) -> dict[str, Repeats]:
    """What has been imported for a dataset, by method."""
    text = f"""
        select method, fingerprint, definition from cells join methods using (experiment, method)
        where experiment = ? and dataset = ? and kind = '{IMPORTED}'
    """
    rows = select(con, text, experiment, target.name)
    loaded, found = load_results(con, [row["fingerprint"] for row in rows]), {}
    for row in rows:
        if result := loaded.get(row["fingerprint"]):
            numbers = _repeat_numbers(row).get(target.name)
            columns = [result.predicted, *(result.low), *(result.high)]
            table = np.full((len(target.fold), len(columns), len(target.effort)), np.nan)
            table[result.keys[0] - 1, :, result.keys[2] - 1] = np.transpose(columns)
            count = len(result.levels)
            found[row["method"]] = {
                number: ImportedRepeat(
                    own[0],
                    np.full(len(own[0]), np.nan),
                    {level: own[1 + at :: count] for at, level in enumerate(result.levels)},
                )
                for number, own in zip(numbers or range(1, len(table) + 1), table, strict=True)
            }
    return found


def store(
    con: Connection, experiment: str, place: str, cells: dict[Target, dict[str, Repeats]]
) -> None:
    """Add or replace these cells, and whatever of the plan they need. Needs a transaction."""
    if plans.experiment_row(con, experiment) is None:
        row = {"scheme": IMPORTED, "validation": "a validation made elsewhere"}
        _add(con, experiment, "experiments", [row])
    for target in cells:
        if not target.is_from_study:
            _store_dataset(con, experiment, place, target)
    _store_methods(con, experiment, place, cells)
    before = plans.stored_cells(con, experiment, imported=True)
    keys = [(target.name, method) for target, methods in cells.items() for method in methods]
    rows = [{"dataset": d, "method": m, "fingerprint": ""} for d, m in keys if (d, m) not in before]
    _add(con, experiment, "cells", rows)
    plans.bind_imported(con, experiment)
    after = plans.stored_cells(con, experiment, imported=True)
    run = {**run_row(experiment, "import"), "last_result_at": now()}
    insert(con, "runs", [run])
    results.store(
        con,
        [
            _result(target, repeats, fingerprint=after[target.name, method], run_id=run["run_id"])
            for target, methods in cells.items()
            for method, repeats in methods.items()
        ],
    )


def _add(con: Connection, experiment: str, table: str, rows: list[Row]) -> None:
    insert(con, table, [{**row, "experiment": experiment} for row in rows])


def _next_position(con: Connection, experiment: str, table: str) -> int:
    text = f"select coalesce(max(position), 0) + 1 from {table} where experiment = ?"
    return con.execute(text, [experiment]).fetchall()[0][0]


def _store_dataset(con: Connection, experiment: str, place: str, target: Target) -> None:
    own = "where experiment = ? and dataset = ?", [experiment, target.name]
    if not con.execute(f"from datasets {own[0]}", own[1]).fetchall():
        dataset = Dataset(
            name=target.name,
            target="actual",
            features=(),
            x=np.empty((len(target.effort), 0)),
            effort=target.effort,
            labels=tuple(map(str, target.labels)),
        )
        facts = {"target": "actual", "origin": place, "optimistic": target.optimistic}
        facts |= {
            "digest": digest(target.effort),
            "position": _next_position(con, experiment, "datasets"),
        }
        _add(con, experiment, "datasets", [{"dataset": target.name, **facts}])
        _add(con, experiment, "projects", project_rows(dataset))
    con.execute(f"delete from splits {own[0]}", own[1])
    insert_splits(con, experiment, split_rows(target.name, map(Repeat.of, target.fold)))


def _store_methods(
    con: Connection, experiment: str, place: str, cells: dict[Target, dict[str, Repeats]]
) -> None:
    """A definition keeps the files' numbers of the repeats, so that a later file can add one."""
    own = f"from methods where experiment = ? and kind = '{IMPORTED}'"
    rows = {row["method"]: row for row in select(con, own, experiment)}
    first = _next_position(con, experiment, "methods") - len(rows)
    for target, methods in cells.items():
        for method, repeats in methods.items():
            new = {"method": method, "kind": IMPORTED, "description": f"imported from {place}"}
            row = rows.setdefault(method, {**new, "position": first + len(rows)})
            numbers = _repeat_numbers(row) | {target.name: sorted(repeats)}
            row["definition"] = json.dumps({"repeats": numbers})
    con.execute(f"delete {own}", [experiment])
    _add(con, experiment, "methods", list(rows.values()))


def _repeat_numbers(method: Row) -> dict[str, list[float]]:
    return json.loads(method.get("definition") or "{}").get("repeats", {})


def _result(target: Target, repeats: Repeats, fingerprint: str, run_id: str) -> Result:
    repeat, row = np.nonzero(target.fold)
    order = np.lexsort((row, target.fold[repeat, row], repeat))
    repeat, row = repeat[order], row[order]
    ordered = [repeats[number] for number in sorted(repeats)]
    levels = tuple(sorted({level for one in ordered for level in one.ranges}))
    intervals: dict[str, Any] = {}
    if levels:
        none = np.full((2, len(target.effort)), np.nan)
        ends = np.array([[one.ranges.get(level, none) for one in ordered] for level in levels])
        intervals = {"low": ends[:, :, 0][:, repeat, row], "high": ends[:, :, 1][:, repeat, row]}
    return Result(
        fingerprint=fingerprint,
        keys=np.stack([repeat + 1, target.fold[repeat, row], row + 1]),
        predicted=np.array([one.predicted for one in ordered])[repeat, row],
        levels=levels,
        run_id=run_id,
        replaces=True,
        **intervals,
    )
