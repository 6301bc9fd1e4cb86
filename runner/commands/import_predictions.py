"""`import`: predictions made elsewhere, checked in full before anything is stored."""

import dataclasses
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...data import read_columns
from ...messages import counted, listed, say, suggestion
from ...schema import DEFAULT_DB, transaction
from ...schema.database import Location
from ..grouping import grouped
from ..store import checksums, imported, plans
from ..store.commit import update_statistics, writing
from ..store.imported import ImportedRepeat, Repeats, Target
from ..store.rows import Connection
from ..study.errors import StudyError
from .import_rows import (
    FileRows,
    check_tested,
    folds_given,
    has_other_folds,
    new_target,
    repeats_of,
)

COLUMNS = ("dataset", "method", "project", "actual", "predicted")
OPTIONAL = ("repeat", "fold", "level", "low", "high", "optimistic")
_NO = ("", "0", "f", "false", "n", "no")


class Imported(NamedTuple):
    experiment: str
    cells: int
    predictions: int


class _FileDataset(NamedTuple):
    name: str
    methods: dict[str, FileRows]
    optimistic: bool


def import_predictions(
    source: Any,
    db: Location = DEFAULT_DB,
    *,
    experiment: str,
    level: float | None = None,
    replace: bool = False,
    wait: float = 60.0,
    **reading: Any,
) -> Imported:
    """Store a file's or frame's predictions, so that they rank beside an experiment's own.

    The columns are dataset, method, project, actual and predicted. Optional ones are repeat, fold,
    optimistic, and low and high with a level, which may be a column too. A later file may add
    repeats, but changes earlier predictions only with `replace`. `reading` may give the file's
    `sheet`, `encoding` and `decimal`.
    """
    db = Path(db).expanduser()
    place = Path(source).name if isinstance(source, str | os.PathLike) else "the frame"
    if not experiment:
        raise StudyError("Name the experiment to import into, with --experiment.")
    numeric = [name for name in FileRows._fields if name not in ("project", "fold")]
    columns = read_columns(source, COLUMNS, numeric, OPTIONAL, **reading)
    try:
        datasets = _by_dataset(columns, level)
        for dataset in () if db.exists() else datasets:
            _checked(dataset, None, {}, replace)  # a refused file must leave no empty database
        with writing(db, wait=wait, create=True) as con, transaction(con):
            checksums.refuse_if_edited(con, experiment)
            with checksums.changing_plan(con, experiment):
                remarks = _store(con, experiment, place, datasets, replace)
    except StudyError as error:
        raise StudyError(f"{place}: {error} Nothing was imported.") from None
    for remark in remarks:
        say(remark)
    update_statistics(db, wait, experiment)
    cells = [rows for dataset in datasets for rows in dataset.methods.values()]
    predictions = sum(len(set(zip(rows.repeat, rows.project, strict=True))) for rows in cells)
    return Imported(experiment, len(cells), predictions)


def _by_dataset(columns: dict[str, list[Any]], level: float | None) -> list[_FileDataset]:
    if not (size := len(columns["method"])):
        raise StudyError("it has no rows.")
    for name in ("dataset", "method", "project"):
        meant = {cell: _meant(cell, name) for cell in set(columns[name])}
        columns[name] = [meant[cell] for cell in columns[name]]
        if "" in meant:
            raise StudyError(f"data row {columns[name].index('') + 1} has no {name}.")
    if "level" in columns and level is not None:
        raise StudyError("it has a column of levels, so leave --level out.")
    if ("low" in columns or "high" in columns) != ("level" in columns or level is not None):
        raise StudyError(
            "ranges need the columns low and high, and the share of efforts that they are meant "
            "to hold: a column level, or an option such as --level 0.8."
        )
    folds = {name: at for at, name in enumerate(_in_order(set(columns.get("fold", ())) - {""}))}
    columns["fold"] = [folds.get(name, np.nan) for name in columns.get("fold", [""] * size)]
    defaults = {"repeat": 1, "level": level}
    rows = FileRows(
        np.array(columns["project"], object),
        *(
            np.array(columns.get(name) or [defaults.get(name)] * size, np.float64)
            for name in FileRows._fields[1:]
        ),
    )
    marks = columns.get("optimistic", [""] * size)
    return [
        _FileDataset(
            columns["dataset"][own[0]],
            {
                columns["method"][part[0]]: rows.take(part)
                for part in grouped(own, columns["method"].__getitem__)
            },
            any(marks[row].lower() not in _NO for row in own),
        )
        for own in grouped(range(size), columns["dataset"].__getitem__)
    ]


def _in_order(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: (len(name), name))  # 2 before 10


def _meant(cell: str, column: str) -> str:
    """A name without the apostrophe that keeps it from being a formula, and project 1.0 as 1."""
    cell = re.sub(r"^'(?=[-=+@])", "", cell)
    return re.sub(r"^(\d+)[.,]0$", r"\1", cell) if column == "project" else cell


def _store(
    con: Connection, experiment: str, place: str, datasets: list[_FileDataset], replace: bool
) -> list[str]:
    """Returns what the user is to be told."""
    computed = {method for _, method in plans.stored_cells(con, experiment)}
    targets, cells, replaced, unfolded = imported.stored_targets(con, experiment), {}, [], []
    for dataset in datasets:
        if clash := min(computed & dataset.methods.keys(), default=None):
            raise StudyError(
                f'the study itself computes a method "{clash}". Give yours another name.'
            )
        if computed and dataset.name not in targets:
            hint = suggestion(dataset.name, targets)
            raise StudyError(f'the study tests no dataset "{dataset.name}". {hint}')
        target = targets.get(dataset.name)
        earlier = imported.stored_repeats(con, experiment, target) if target else {}
        target, methods = _checked(dataset, target, earlier, replace)
        cells[target] = methods
        for method, repeats in methods.items():
            name = f"{method} on {target.name}"
            replaced += [name] if _changes(earlier.get(method, {}), repeats) else []
            unfolded += [name] if has_other_folds(target.fold, repeats) else []
    imported.store(con, experiment, place, cells)
    remarks = {
        f"Replaced {counted(len(replaced), 'imported cell')}: {listed(replaced)}.": replaced,
        f'The column "fold" is not stored for {listed(unfolded)}: a dataset keeps one set of '
        "folds, which decides only what guessing may draw from.": unfolded,
    }
    return [remark for remark, names in remarks.items() if names]


def _checked(
    dataset: _FileDataset, target: Target | None, earlier: dict[str, Repeats], replace: bool
) -> tuple[Target, dict[str, Repeats]]:
    """The dataset as it will be, and every repeat of each method in the file."""
    name, given, optimistic = dataset
    target = target or new_target(name, given, optimistic)
    if optimistic and not target.optimistic:
        raise StudyError(
            f'its rows for "{name}" are marked optimistic, and the experiment\'s are not. '
            "Import them into an experiment of their own."
        )
    methods: dict[str, Repeats] = {}
    for method, rows in given.items():
        with _about(method, name):
            new, old = repeats_of(target, rows), earlier.get(method, {})
            is_whole = len(new) == len(old) and target.is_from_study
            methods[method] = new if replace and is_whole else old | new
            if not replace and _changes(old, methods[method]):
                raise StudyError(
                    "was imported before, with other values. Give it another name or repeat, or "
                    "pass --replace."
                )
    if not target.is_from_study:
        target = _with_repeats(target, earlier, methods)
    for method, repeats in (earlier | methods).items():
        with _about(method, name):
            check_tested(target, repeats)
            if target.is_from_study and has_other_folds(target.fold, repeats):
                raise StudyError(
                    "was tested in other folds than the study's, which the table splits lists. "
                    "Import it into an experiment of its own."
                )
    return target, methods


def _with_repeats(target: Target, earlier: dict[str, Repeats], now: dict[str, Repeats]) -> Target:
    """The dataset with folds for the repeats that the file adds."""
    method = max(now, key=lambda method: len(now[method]))
    if len(now[method]) <= len(target.fold):
        return target
    kept = dict(zip(sorted(earlier.get(method, ())), target.fold, strict=False))
    fold = [kept.get(n, folds_given(repeat)) for n, repeat in sorted(now[method].items())]
    return dataclasses.replace(target, fold=np.array(fold))


def _changes(old: Repeats, new: Repeats) -> bool:
    """Whether anything of `old` is missing from `new`, or different there."""

    def values(repeat: ImportedRepeat) -> dict[float, np.ndarray]:
        return {0: repeat.predicted, **repeat.ranges}

    return any(
        number not in new
        or not np.array_equal(value, values(new[number]).get(key, ()), equal_nan=True)
        for number, repeat in old.items()
        for key, value in values(repeat).items()
        if not np.isnan(value).all()
    )


@contextmanager
def _about(method: str, dataset: str) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(f'method "{method}" on dataset "{dataset}" {error}') from None
