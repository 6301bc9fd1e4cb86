"""From a study to its cells: load the datasets, split them, and fingerprint every method."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import data
from ...messages import say, suggestion
from ...schema import check_measure, measure_names
from ..study import limits
from ..study.errors import StudyError, located
from ..study.expand import expand
from ..study.load import StudyFile
from ..study.methods import Method
from ..study.model import DatasetTable, Study
from ..user_code.collect import Call, outside_code
from .cells import Cell, CellMaker
from .problem import Problem
from .schemes import scheme_of

if TYPE_CHECKING:
    from ..user_code.load import Code


@dataclass(frozen=True)
class Plan:
    file: StudyFile
    methods: dict[str, Method]
    problems: list[Problem]
    cells: list[Cell]
    codes: dict[str, "Code"]


def plan(file: StudyFile, call: Call) -> Plan:
    study = file.study
    with located(file.place):
        methods = expand(study)
        advice = "Split the study in two."
        limits.check(len(methods) * len(study.datasets), limits.CELLS, "it has {} cells", advice)
        _check_measures(study)
        _check_control(study.statistics.control, methods)
        problems = [problem(dataset, study) for dataset in _datasets(study)]
        predictions = len(methods) * sum(int((one.splits.fold > 0).sum()) for one in problems)
        limits.check(predictions, limits.PREDICTIONS, "it would store {} predictions", advice)
        codes = outside_code(methods.values(), file.folders, call)
        maker = CellMaker(methods, {key: code.digest for key, code in codes.items()})
        cells = [cell for one in problems for cell in maker.cells(one)]
        limits.check(
            sum(cell.problem.inner_size for cell in cells if cell.inner == "needed"),
            limits.INNER_PREDICTIONS,
            "its ensembles would rank their members on {} inner predictions",
            'Use validation = { scheme = "kfold" } on large datasets.',
        )
    return Plan(file, methods, problems, cells, codes)


def problem(dataset: data.Dataset, study: Study) -> Problem:
    return Problem(
        dataset,
        scheme_of(study.validation).split(dataset, study.seed),
        study.seed,
        study.inner_folds,
        study.protocol == "published",
        study.statistics.selecting(),
    )


def _check_measures(study: Study) -> None:
    for name, count in Counter(measure.name.lower() for measure in study.measures).items():
        if count > 1:
            raise StudyError(f'two measures are named "{name}". Rename one.')
    for measure in study.measures:
        check_measure(measure.name, measure.sql)
    known = [*measure_names(), *(measure.name for measure in study.measures)]
    if unknown := [name for name in study.statistics.measures or () if name not in known]:
        raise StudyError(
            f'in statistics, measures has "{unknown[0]}", which is not a measure. '
            f"{suggestion(unknown[0], known)}"
        )


def _check_control(control: str | None, methods: dict[str, Method]) -> None:
    ranked = [name for name, method in methods.items() if method.kind != "candidate"]
    if control is not None and control not in ranked:
        raise StudyError(
            f'in statistics, control is "{control}", which is not a method of the study. '
            f"{suggestion(control, ranked)}"
        )


def _datasets(study: Study) -> Iterable[data.Dataset]:
    sources = [_source(table, study) for table in study.datasets]
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            raise StudyError(f'two datasets are named "{name}". Rename or remove one.')
    for source in sources:
        dataset = data.load(source)
        for note in dataset.notes:
            say(f"{dataset.name}: {note}")
        yield dataset


def _source(table: DatasetTable, study: Study) -> data.Source:
    keys: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in table
    }
    if not isinstance(table.path, Path | None):
        raise StudyError(f"a dataset has path = {table.path!r}; path must be a file's name.")
    if table.frame is not None and not hasattr(table.frame, "columns"):
        raise StudyError("a dataset's frame must be a pandas frame. For a file, use path.")
    if table.name is None:
        if table.path is None:
            raise StudyError('a dataset has no name. Add name = "...".')
        keys["name"] = table.path.stem
    return data.Source(**keys, columns=study.columns, categories=study.categories)
