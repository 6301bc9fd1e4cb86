"""From a study to its cells: load the datasets, split them, and fingerprint every method."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import data
from ...messages import listed, say, suggestion
from ...schema import check_measure, measure_names
from ..study import limits
from ..study.errors import StudyError, located
from ..study.expand import expand
from ..study.load import StudyFile
from ..study.methods import Method
from ..study.model import DatasetTable, Study
from ..user_code.collect import Call, outside_code
from .cells import Cell, CellMaker
from .context_use import text_notes
from .donors import stacked, unshared
from .problem import Problem
from .schemes import Scheme, scheme_of

if TYPE_CHECKING:
    from ..user_code.load import Code

Load = Callable[[data.Source], data.Dataset]
_SPLIT_IT = "Split the study in two."


@dataclass(frozen=True)
class Plan:
    file: StudyFile
    methods: dict[str, Method]
    problems: list[Problem]
    cells: list[Cell]
    codes: dict[str, "Code"]
    donors: list[data.Dataset]  # those that are only trained on

    @property
    def datasets(self) -> list[data.Dataset]:
        return [*(problem.dataset for problem in self.problems), *self.donors]


def plan(file: StudyFile, call: Call, load: Load = data.load) -> Plan:
    study = file.study
    with located(file.place):
        methods = expand(study)
        limits.check(len(methods) * len(study.datasets), limits.CELLS, "it has {} cells", _SPLIT_IT)
        _check_measures(study)
        problems, donors = _problems(study, len(methods), load)
        codes = outside_code(methods.values(), file.folders, call)
        maker = CellMaker(methods, codes)
        cells = [cell for one in problems for cell in maker.cells(one)]
        limits.check(
            sum(cell.problem.inner_size for cell in cells if cell.inner == "needed"),
            limits.INNER_PREDICTIONS,
            "its ensembles would rank their members on {} inner predictions",
            'Use validation = { scheme = "kfold" } on large datasets.',
        )
    for note in text_notes(methods.values(), problems, codes):
        say(note)
    return Plan(file, methods, problems, cells, codes, donors)


def check_control(planned: Plan, imported: Iterable[str]) -> None:
    """The control is a ranked method of the study, or one that was imported into it."""
    control = planned.file.study.statistics.control
    ranked = [name for name, method in planned.methods.items() if method.kind != "candidate"]
    ranked += imported
    if control is not None and control not in ranked:
        raise StudyError(
            f'{planned.file.place}: in statistics, control is "{control}", which is not a '
            f"method of the study. {suggestion(control, ranked)} "
            "If it is to be imported, import it first."
        )


def problem(dataset: data.Dataset, study: Study, donors: Sequence[data.Dataset] = ()) -> Problem:
    if any(donor.restricted for donor in donors):  # a prediction may repeat a donor's effort
        dataset = replace(dataset, restricted=True)
    projects = stacked(dataset, donors) if donors else dataset
    return Problem(
        dataset=dataset,
        projects=projects,
        splits=scheme_of(study.validation).split(projects, study.seed),
        seed=study.seed,
        inner_folds=study.inner_folds,
        published=study.protocol == "published",
        statistics=study.statistics.selecting(),
        levels=tuple(sorted(set(study.intervals))),
        donors=tuple(donor.name for donor in donors),
    )


def _problems(study: Study, methods: int, load: Load) -> tuple[list[Problem], list[data.Dataset]]:
    """A problem for each dataset that is tested, and the datasets that are only trained on."""
    scheme = scheme_of(study.validation)
    sources = [_source(table, study) for table in study.datasets]
    names = [source.name for source in sources]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise StudyError(f'two datasets are named "{twice[0]}". Rename or remove one.')
    donors = {name: scheme.donors(name, names) for name in names}
    tested = {name: own or [] for name, own in donors.items() if own != []}
    if not tested:
        raise StudyError(
            "cross validation needs another dataset to train on. Add one to datasets, or name "
            "one from the catalogue in train = [...]."
        )
    for name in sorted({name for own in tested.values() for name in own} - set(names)):
        if name.lower() not in data.catalogue_names():
            hint = suggestion(name, [*names, *data.catalogue_names()])
            raise StudyError(f'validation trains on "{name}", which is not a dataset. {hint}')
        sources.append(_source(DatasetTable(name=name), study))
    datasets = {
        one.name: _announced(load(replace(one, group=scheme.group_column))) for one in sources
    }
    _check_size([datasets[name] for name in tested], scheme, methods, study.seed)
    problems = [
        problem(datasets[name], study, [datasets[donor] for donor in own])
        for name, own in tested.items()
    ]
    for one in problems:
        if lost := unshared(one.dataset, one.projects):
            say(
                f"{one.dataset.name}: Estimated without {listed(lost, 12)}, which not all of its "
                "donors have. Columns are matched by name and kind."
            )
    return problems, [dataset for name, dataset in datasets.items() if name not in tested]


def _check_size(datasets: list[data.Dataset], scheme: Scheme, methods: int, seed: int) -> None:
    """Before the splits of every repeat are made, which takes memory of its own."""
    size = sum(len(dataset.effort) for dataset in datasets)
    if size * scheme.repeats * methods > limits.PREDICTIONS and scheme.donors("", []) is None:
        once = replace(scheme, repeats=1)
        size = sum(np.count_nonzero(once.split(dataset, seed).fold) for dataset in datasets)
    predictions = int(size) * scheme.repeats * methods
    limits.check(predictions, limits.PREDICTIONS, "it would store {} predictions", _SPLIT_IT)


def _announced(dataset: data.Dataset) -> data.Dataset:
    for note in dataset.notes:
        say(f"{dataset.name}: {note}")
    return dataset


def _check_measures(study: Study) -> None:
    names = Counter(measure.name.lower() for measure in study.measures)
    if twice := [name for name, count in names.items() if count > 1]:
        raise StudyError(f'two measures are named "{twice[0]}". Rename one.')
    for measure in study.measures:
        check_measure(measure.name, measure.sql)
    known = [*measure_names(), *(measure.name for measure in study.measures)]
    if unknown := [name for name in study.statistics.measures or () if name not in known]:
        raise StudyError(
            f'in statistics, measures has "{unknown[0]}", which is not a measure. '
            f"{suggestion(unknown[0], known)}"
        )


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
