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
            numbers = json.loads(row["definition"] or "{}").get("repeats", {}).get(target.name)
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
    before = plans.stored_cells(con, experiment, imported=True)
    for target, methods in cells.items():
        if not target.is_from_study:
            _store_dataset(con, experiment, place, target)
        for method, repeats in methods.items():
            _store_method(con, experiment, place, method, {target.name: sorted(repeats)})
        rows = [{"dataset": target.name, "method": one, "fingerprint": ""} for one in methods]
        _add(
            con, experiment, "cells", [r for r in rows if (target.name, r["method"]) not in before]
        )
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


def _add_last(con: Connection, experiment: str, table: str, row: Row) -> None:
    text = f"select coalesce(max(position), 0) + 1 from {table} where experiment = ?"
    [(position,)] = con.execute(text, [experiment]).fetchall()
    _add(con, experiment, table, [{**row, "position": position}])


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
        row = {"dataset": target.name, "digest": digest(target.effort), **facts}
        _add_last(con, experiment, "datasets", row)
        _add(con, experiment, "projects", project_rows(dataset))
    con.execute(f"delete from splits {own[0]}", own[1])
    insert_splits(con, experiment, split_rows(target.name, map(Repeat.of, target.fold)))


def _store_method(
    con: Connection, experiment: str, place: str, method: str, repeats: dict[str, list[float]]
) -> None:
    """Its definition keeps the files' numbers of its repeats, so that a later file can add one."""
    own = "where experiment = ? and method = ?", [experiment, method]
    if not con.execute(f"from methods {own[0]}", own[1]).fetchall():
        row = {"method": method, "kind": IMPORTED, "description": f"imported from {place}"}
        _add_last(con, experiment, "methods", row)
    con.execute(
        f"update methods set definition = json_merge_patch(ifnull(definition, '{{}}'), ?) {own[0]}",
        [json.dumps({"repeats": repeats}), *own[1]],
    )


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
