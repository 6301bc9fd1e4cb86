"""A plan as a document: a mapping from each of the plan's tables to its rows.

In that form it can wait in the journal as JSON, or arrive in a replication package.
"""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ...data import Dataset
from ..plan.fingerprint import digest
from ..plan.problem import Problem
from ..plan.schemes import scheme_of
from ..plan.splits import Repeat
from ..study.methods import Ensemble, Method
from ..user_code.files import bytes_digest
from .datasets import dataset_row, project_columns, project_rows, split_rows
from .plans import Document
from .rows import Row

if TYPE_CHECKING:
    from ..plan.build import Plan


def outline(plan: "Plan", db: Path) -> Document:
    """The plan without its projects and splits: enough to tell whether the stored one differs."""
    file, study = plan.file, plan.file.study
    origin = file.origin
    rows: Document = {
        "experiments": [
            {
                "description": study.description,
                "study": file.text,
                "origin": origin if isinstance(origin, str) else relative(origin, db),
                "seed": study.seed,
                "scheme": study.validation.scheme,
                "validation": scheme_of(study.validation).description(),
                "protocol": study.protocol,
                "inner_folds": study.inner_folds,
                "levels": plan.problems[0].levels,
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
        ]
        + [
            _donor_row(one, position)
            for position, one in enumerate(plan.donors, len(plan.problems) + 1)
        ],
        "methods": [
            _method_row(one, position) for position, one in enumerate(plan.methods.values(), 1)
        ],
        "cells": [
            {
                "dataset": cell.key[0],
                "method": cell.key[1],
                "fingerprint": cell.fingerprint,
                "fitted_folds": cell.folds,
            }
            for cell in plan.cells
        ],
    }
    shown = [project_columns(dataset) for dataset in plan.datasets]
    definition = {
        "study": file.keys(),
        "folders": [relative(folder, db) for folder in file.folders if isinstance(origin, Path)],
        "modules": _modules(plan, db),
    }
    rows["experiments"][0]["definition"] = json.dumps(
        {**definition, "digest": digest(rows, shown, definition)}
    )
    return rows


def document(plan: "Plan", db: Path) -> Document:
    rows = outline(plan, db)
    rows["projects"] = [row for dataset in plan.datasets for row in project_rows(dataset)]
    rows["splits"] = [row for one in plan.problems for row in _split_rows(one)]
    return rows


def _split_rows(problem: Problem) -> list[Row]:
    """The dataset's own projects: any donors' come after them."""
    size = len(problem.dataset.effort)
    columns = (getattr(problem.splits, name)[:, :size] for name in Repeat._fields)
    return split_rows(problem.dataset.name, map(Repeat, *columns))


def _modules(plan: "Plan", db: Path) -> dict[str, list[str]]:
    """For `export`: each of the user's modules by its place in a package, as file and digest."""
    return {
        name.replace(".", "/") + ("/__init__.py" if Path(file).stem == "__init__" else ".py"): [
            relative(Path(file).resolve(), db),
            bytes_digest(source),
        ]
        for code in plan.codes.values()
        for name, (file, source) in code.sources.items()
        if file
    }


def relative(path: Path, db: Path) -> str:
    folder = db.resolve().parent
    return (
        Path(os.path.relpath(path, folder)).as_posix() if path.drive == folder.drive else str(path)
    )


def _dataset_row(problem: Problem, position: int, published_columns: bool) -> Row:
    return {
        **dataset_row(problem.dataset),
        "position": position,
        "digest": problem.content,
        "assumption": problem.splits.assumption and problem.splits.assumption.text,
        "optimistic": problem.is_optimistic or published_columns,
        "donors": problem.donors,
        "is_donor": False,
    }


def _donor_row(dataset: Dataset, position: int) -> Row:
    facts = {"assumption": None, "optimistic": False, "donors": [], "is_donor": True}
    content = digest(dataset.x, dataset.effort)
    return {**dataset_row(dataset), "position": position, "digest": content, **facts}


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
