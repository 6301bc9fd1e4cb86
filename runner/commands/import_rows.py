"""Checking one method's imported rows on one dataset, project by project."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...estimators.folds import Floats, Ints
from ...messages import listed
from ..store.imported import ImportedRepeat, Target
from ..study.errors import StudyError

ACTUAL_TOLERANCE = 1e-6  # relative: a file may have rounded the efforts, but not changed them


class FileRows(NamedTuple):
    """Columns of the file, with NaN where one is absent or blank."""

    project: np.ndarray  # as the file names them
    actual: Floats
    predicted: Floats
    repeat: Floats
    fold: Floats
    level: Floats
    low: Floats
    high: Floats

    def take(self, rows: np.ndarray | list[int]) -> "FileRows":
        return FileRows(*(column[rows] for column in self))


def repeats_of(target: Target, rows: FileRows) -> dict[float, ImportedRepeat]:
    """The rows by the file's own number for each repeat. Errors go on from "method m on d"."""
    number = _project_numbers(target, rows)

    def refuse(rows_at_fault: np.ndarray, problem: str) -> None:
        if rows_at_fault.any():
            raise StudyError(f"has {problem} for project {listed(rows.project[rows_at_fault])}.")

    stored = target.effort[number - 1]
    if len(wrong := np.flatnonzero(~_agree(rows.actual, stored))):
        raise StudyError(
            f"has a different actual for project {rows.project[wrong[0]]}: "
            f"{rows.actual[wrong[0]]:.10g}, where the dataset has {stored[wrong[0]]:.10g}."
        )
    refuse(~np.isfinite(rows.predicted), "no finite prediction")
    refuse(~np.isfinite(rows.repeat), "no repeat")
    has_range = ~np.isnan(rows.low)
    refuse(has_range == np.isnan(rows.high), "only one of low and high")
    refuse(rows.low > rows.high, "a low above its high")
    refuse(has_range & ~((rows.level > 0) & (rows.level < 1)), "no level between 0 and 1")
    # A project has a row for each level, all with the same prediction.
    key = np.stack([rows.repeat, number, np.where(has_range, rows.level, 0)], axis=1)
    is_copy = np.ones(len(key), bool)
    is_copy[np.unique(key, axis=0, return_index=True)[1]] = False
    refuse(is_copy, "a duplicate row")
    repeats = {}
    for label in np.unique(rows.repeat).tolist():
        own = rows.repeat == label

        def spread(values: Floats, chosen: np.ndarray = own) -> Floats:
            by_project = np.full(len(target.effort), np.nan)
            by_project[number[chosen] - 1] = values[chosen]
            return by_project

        predicted = spread(rows.predicted)
        refuse(own & (predicted[number - 1] != rows.predicted), "two different predictions")
        ranges = {
            level: np.stack([spread(end, own & (rows.level == level)) for end in rows[-2:]])
            for level in np.unique(rows.level[own & has_range]).tolist()
        }
        repeats[label] = ImportedRepeat(predicted, spread(rows.fold), ranges)
    return repeats


def check_tested(target: Target, repeats: dict[float, ImportedRepeat]) -> None:
    """There must be a prediction for each project that the validation tests, and for no other."""
    wanted = len(target.fold)
    if len(repeats) != wanted:
        found = listed(f"{label:g}" for label in sorted(repeats))
        raise StudyError(f"has {len(repeats)} of the dataset's {wanted} repeats ({found}).")
    for label, fold in zip(sorted(repeats), target.fold, strict=True):
        given = ~np.isnan(repeats[label].predicted)
        for problem, found in (
            ("is missing", (fold > 0) & ~given),
            ("predicts what the validation does not test:", (fold == 0) & given),
        ):
            if found.any():
                names = (target.name_of(row) for row in np.flatnonzero(found).tolist())
                where = f" (repeat {label:g})" * (wanted > 1)
                raise StudyError(f"{problem} project {listed(names)}{where}.")


def has_other_folds(fold: Ints, repeats: dict[float, ImportedRepeat]) -> bool:
    """Whether the file groups the projects otherwise than `fold`, whatever it calls the groups."""
    for label, ours in zip(sorted(repeats), fold, strict=True):
        known = ~np.isnan(theirs := repeats[label].fold)
        pairs = set(zip(ours[known].tolist(), theirs[known].tolist(), strict=True))
        if any(len({pair[side] for pair in pairs}) < len(pairs) for side in (0, 1)):
            return True
    return False


def new_target(name: str, methods: dict[str, FileRows], optimistic: bool) -> Target:
    """A dataset that the file defines. Its projects are those on which most methods agree."""
    projects = {method: frozenset(rows.project) for method, rows in methods.items()}
    [(common, _)] = Counter(projects.values()).most_common(1)
    first = next(method for method in methods if projects[method] == common)
    for method, own in projects.items():
        if own - common:
            raise StudyError(
                f'method "{method}" on dataset "{name}" has the unknown project '
                f'{listed(sorted(own - common))}, which method "{first}" lacks.'
            )
    rows = methods[first]
    actual = dict(zip(rows.project[::-1], rows.actual[::-1], strict=True))
    labels = list(dict.fromkeys(rows.project))
    if all(label.isdecimal() for label in labels):
        labels.sort(key=int)
    for label in labels:
        if not 0 < actual[label] < np.inf:
            raise StudyError(
                f'project {label} of "{name}" has the actual {actual[label]:g}; it must be above 0.'
            )
    if len(labels) < 2:
        raise StudyError(f'dataset "{name}" has one project, and nothing can be ranked on that.')
    effort = np.array([actual[label] for label in labels])
    return Target(name, effort, labels, np.empty((0, len(labels)), np.int64), optimistic, False)


def folds_given(repeat: ImportedRepeat) -> Ints:
    """A repeat's folds as the file has them, or else one for each project."""
    labels, fold = np.unique(repeat.fold, return_inverse=True)
    is_usable = len(labels) > 1 and not np.isnan(labels).any()
    return (fold if is_usable else np.arange(len(fold))) + 1


def _project_numbers(target: Target, rows: FileRows) -> Ints:
    """Projects go by their numbers, counting from 1, or else by the dataset's ids.

    Where the ids are those same numbers in another order, the actual efforts tell which is meant.
    """
    by_number = {str(number): number for number in range(1, len(target.effort) + 1)}
    by_label = {label: number for number, label in enumerate(target.labels, 1) if label}

    def fit(number: Ints) -> tuple[int, int]:
        return (number > 0).sum(), _agree(rows.actual, target.effort[number - 1])[number > 0].sum()

    readings = (by_number, by_label) if target.is_from_study else (by_label, by_number)
    number = max((np.array([one.get(it, 0) for it in rows.project]) for one in readings), key=fit)
    if not number.all():
        raise StudyError(
            f"has the unknown project {listed(dict.fromkeys(rows.project[number == 0]))}. "
            f"Projects go by the dataset's ids, or count its rows from 1 to {len(target.effort)}."
        )
    return number


def _agree(actual: Floats, stored: Floats) -> np.ndarray:
    return np.abs(actual - stored) <= ACTUAL_TOLERANCE * stored
