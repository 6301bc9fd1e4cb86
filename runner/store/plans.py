"""An experiment's plan in the database: its settings, datasets, splits, methods and cells.

A plan travels as a document, a mapping from table to rows, so that it can wait on disk as JSON
or arrive in a replication package.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data.dataset import Dataset, Feature
from ...messages import counted, listed, suggestion
from ...schema import invalidate
from ..plan.fingerprint import digest
from ..plan.problem import Problem
from ..plan.schemes import scheme_of
from ..plan.splits import Splits
from ..study.errors import StudyError
from ..study.methods import Ensemble, Method
from .rows import AMONG, Connection, Row, among, insert, select

if TYPE_CHECKING:
    from ..plan.build import Plan

Document = dict[str, list[Row]]
PLAN_TABLES = (
    "experiments",
    "custom_measures",
    "datasets",
    "projects",
    "splits",
    "methods",
    "cells",
)
IMPORTED = "imported"
_OPTIONS = ("seed", "alpha", "test", "correction", "design", "strict_pred", "self_guess")


def outline(plan: "Plan", db: Path) -> Document:
    """The plan without its projects and splits: enough to tell whether the stored one differs."""
    file, study = plan.file, plan.file.study
    origin = file.origin
    rows: Document = {
        "experiments": [
            {
                "description": study.description,
                "study": file.text,
                "origin": origin if isinstance(origin, str) else _relative(origin, db),
                "seed": study.seed,
                "scheme": study.validation.scheme,
                "validation": scheme_of(study.validation).description(),
                "protocol": study.protocol,
                "inner_folds": study.inner_folds,
                **study.statistics.model_dump(),
            }
        ],
        "custom_measures": [
            {"measure": one.name, "expression": one.sql, "better": one.better, "vector": one.vector}
            for one in study.measures
        ],
        "datasets": [
            _dataset_row(problem, position, study.columns == "published")
            for position, problem in enumerate(plan.problems, 1)
        ],
        "methods": [
            _method_row(one, position) for position, one in enumerate(plan.methods.values(), 1)
        ],
        "cells": [
            {"dataset": cell.key[0], "method": cell.key[1], "fingerprint": cell.fingerprint}
            for cell in plan.cells
        ],
    }
    shown = [
        (one.dataset.labels, _listed(one.dataset.started), _listed(one.dataset.finished))
        for one in plan.problems
    ]
    definition = {
        "study": file.keys(),
        "folders": [_relative(folder, db) for folder in file.folders if isinstance(origin, Path)],
    }
    rows["experiments"][0]["definition"] = json.dumps(
        {**definition, "digest": digest(rows, shown, definition)}
    )
    return rows


def document(plan: "Plan", db: Path) -> Document:
    rows = outline(plan, db)
    rows["projects"] = [row for one in plan.problems for row in project_rows(one.dataset)]
    rows["splits"] = [
        row for one in plan.problems for row in split_rows(one.dataset.name, one.splits)
    ]
    return rows


def _relative(path: Path, db: Path) -> str:
    folder = db.resolve().parent
    return (
        Path(os.path.relpath(path, folder)).as_posix() if path.drive == folder.drive else str(path)
    )


def _dataset_row(problem: Problem, position: int, published_columns: bool) -> Row:
    dataset = problem.dataset
    facts = ("target", "unit", "credit", "origin", "accepted", "synthetic", "restricted")
    return {
        "dataset": dataset.name,
        "position": position,
        "digest": problem.content,
        "features": [
            {key: asdict(one)[key] for key in ("name", "kind", "levels")}
            for one in dataset.features
        ],
        "left_out": [{"name": name, "reason": why} for name, why in dataset.left_out.items()],
        "assumption": problem.splits.assumption,
        "optimistic": problem.published or published_columns or bool(dataset.accepted),
        **{name: getattr(dataset, name) for name in facts},
    }


def _method_row(method: Method, position: int) -> Row:
    first = method.pipelines[0] if method.pipelines else None
    ensemble = method if isinstance(method, Ensemble) else None
    definition = {
        "steps": [step.use for step in first.steps] if first else [],
        "members": ensemble.members if ensemble else [],
        "groups": method.groups,
        "best": ensemble and ensemble.best,
        "combiner": ensemble and ensemble.combiner,
    }
    return {
        "method": method.name,
        "position": position,
        "kind": method.kind,
        "preprocessor": first
        and ("+".join(filter(None, (s.title for s in first.chain))) or "none"),
        "learner": first and first.learner.title,
        "parent": method.parent,
        "description": method.description,
        "definition": json.dumps(definition),
    }


def _listed(values: Any) -> Any:
    return None if values is None else np.where(np.isnan(values), np.array(None), values).tolist()


def project_rows(dataset: Dataset) -> list[Row]:
    blank = [None] * len(dataset.effort)
    columns = {
        "label": dataset.labels or blank,
        "actual": dataset.effort.tolist(),
        "started": _listed(dataset.started) or blank,
        "finished": _listed(dataset.finished) or blank,
        "feature_values": _listed(dataset.x),
    }
    return [
        {"dataset": dataset.name, "project": project, **dict(zip(columns, values, strict=True))}
        for project, values in enumerate(zip(*columns.values(), strict=True), 1)
    ]


def split_rows(dataset: str, splits: Splits) -> list[Row]:
    reach = np.stack([splits.position, splits.train_from, splits.train_to], axis=2).tolist()
    return [
        {
            "dataset": dataset,
            "repeat": repeat,
            "project": project,
            "fold": fold or None,
            "position": position,
            "train_from": start if fold else None,
            "train_to": stop if fold else None,
        }
        for repeat, (folds, own) in enumerate(zip(splits.fold.tolist(), reach, strict=True), 1)
        for project, (fold, (position, start, stop)) in enumerate(zip(folds, own, strict=True), 1)
    ]


def experiment_row(con: Connection, name: str) -> Row | None:
    return next(iter(select(con, "from experiments where experiment = ?", name)), None)


def experiment_names(con: Connection, asked: str | None = None) -> list[str]:
    """Every experiment, or the one asked for once it is known to exist."""
    names = [
        row[0] for row in con.execute("select experiment from experiments order by all").fetchall()
    ]
    if asked is not None and asked not in names:
        raise StudyError(f'The database has no experiment "{asked}". {suggestion(asked, names)}')
    return names if asked is None else [asked]


def stored_cells(con: Connection, name: str, imported: bool = False) -> dict[tuple[str, str], str]:
    text = (
        "select dataset, method, fingerprint from cells join methods using (experiment, method) "
        f"where experiment = ? and (kind = '{IMPORTED}') = ?"
    )
    return {(row[0], row[1]): row[2] for row in con.execute(text, [name, imported]).fetchall()}


def _cells(rows: Document) -> dict[tuple[str, str], str]:
    return {(row["dataset"], row["method"]): row["fingerprint"] for row in rows["cells"]}


def is_stored(con: Connection, name: str, rows: Document) -> bool:
    old = experiment_row(con, name)
    same = old is not None and old["definition"] == rows["experiments"][0]["definition"]
    return same and stored_cells(con, name) == _cells(rows)


def check_replaceable(con: Connection, name: str, rows: Document, replace: bool) -> str | None:
    """Refuse to overwrite a different study. Returns a remark on what an edit takes away."""
    old, new = experiment_row(con, name), rows["experiments"][0]
    if old is None:
        return None
    before, after = stored_cells(con, name), _cells(rows)
    imported = stored_cells(con, name, imported=True)
    for method in sorted({key[1] for key in imported} & {key[1] for key in after}):
        raise StudyError(
            f'Experiment "{name}" has an imported method "{method}". Rename the study\'s method.'
        )
    # A study built in Python has no file to know it by, so it must at least overlap the stored one.
    edited = old["origin"] == new["origin"] and (
        new["origin"] != "python" or before.keys() & after.keys()
    )
    if not (replace or edited or before.items() <= after.items()):
        raise StudyError(
            f'The database holds a different study named "{name}" (from {old["origin"]}). '
            "Give this one another name, use another --db, or pass --replace to take its place."
        )
    if not (gone := before.keys() - after.keys()):
        return None
    what = sorted({key[1] for key in gone} - {key[1] for key in after})
    what += sorted({key[0] for key in gone} - {key[0] for key in after})
    return (
        f'{counted(len(gone), "cell")} left the rankings of "{name}" ({listed(what)}). '
        "Their predictions stay in the file until `effortdb drop --unused`."
    )


def write(con: Connection, name: str, rows: Document) -> None:
    """Put a plan in the place of the stored one, keeping imported methods. Needs a transaction."""
    old, before = experiment_row(con, name), stored_cells(con, name)
    imported = stored_cells(con, name, imported=True)
    measures = select(
        con, "select * exclude experiment from custom_measures where experiment = ?", name
    )
    # A dataset that only imported methods are left on stays for their sake.
    kept = {dataset for dataset, _ in imported} - {row["dataset"] for row in rows["datasets"]}
    conditions = {
        **dict.fromkeys(
            ("datasets", "projects", "splits"), (f"dataset not in {AMONG}", [among(kept)])
        ),
        "cells": (f"method not in {AMONG}", [among({method for _, method in imported})]),
        "methods": (f"kind <> '{IMPORTED}'", []),
    }
    for table in PLAN_TABLES:
        condition, values = conditions.get(table, ("true", []))
        con.execute(f"delete from {table} where experiment = ? and {condition}", [name, *values])
        insert(con, table, [{**row, "experiment": name} for row in rows[table]])
    if imported:
        bind_imported(con, name)
    new = rows["experiments"][0]
    if (
        old is None
        or any(old[key] != new[key] for key in _OPTIONS)
        or measures != rows["custom_measures"]
    ):
        invalidate(con, name)
    else:
        for dataset in {key[0] for key, _ in before.items() ^ _cells(rows).items()}:
            invalidate(con, name, dataset)


def move(con: Connection, moves: Sequence[list[str]]) -> None:
    """Give cells the fingerprints that a rerun found for them, unless a run has done so since."""
    for experiment, dataset, method, old, new in moves:
        con.execute(
            "update cells set fingerprint = ? "
            "where experiment = ? and dataset = ? and method = ? and fingerprint = ?",
            [new, experiment, dataset, method, old],
        )
    for experiment, dataset in {(move[0], move[1]) for move in moves}:
        invalidate(con, experiment, dataset)


def bind_imported(con: Connection, name: str) -> None:
    """Tie imported cells to their efforts and splits: if those change, the cells are pending."""
    con.execute(
        f"""
        update cells
        set fingerprint = md5(to_json([cells.experiment, cells.dataset, cells.method, basis]))
        from (
            select dataset, md5(string_agg(
                concat_ws(' ', repeat, actual, fold, position, train_from, train_to), ','
                order by repeat, project
            )) as basis
            from splits join projects using (experiment, dataset, project)
            where experiment = $1 group by dataset
        ) as bases
        where cells.experiment = $1 and cells.dataset = bases.dataset and cells.method in (
            select method from methods where experiment = $1 and kind = '{IMPORTED}'
        )
        """,
        [name],
    )


def read_dataset(con: Connection, name: str, dataset: str) -> Dataset:
    """A stored dataset, as far as fitting needs it."""
    where = "where experiment = ? and dataset = ?"
    (row,) = select(con, f"from datasets {where}", name, dataset)
    text = (
        f"select actual, started, finished, feature_values from projects {where} order by project"
    )
    columns = zip(*con.execute(text, [name, dataset]).fetchall(), strict=True)
    effort, started, finished, x = (np.array(column, np.float64) for column in columns)
    return Dataset(
        name=dataset,
        target=row["target"],
        features=tuple(
            Feature(one["name"], one["kind"], tuple(one["levels"])) for one in row["features"]
        ),
        x=x,
        effort=effort,
        started=None if np.isnan(started).all() else started,
        finished=None if np.isnan(finished).all() else finished,
    )
