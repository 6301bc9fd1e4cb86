"""Estimates, ranges and totals for new work, from a history of finished work."""

import os
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from ...data import DataError, Source, catalogue_names, load_with_new
from ...estimators import EstimatorError
from ...messages import suggestion
from ...messages.amounts import Unit
from ..forecast.advice import messages, noun
from ..forecast.backtest import Setup, backtest
from ..forecast.build import forecast
from ..forecast.results import Estimates, Forecast
from ..study.errors import WorkerDied, located

if TYPE_CHECKING:
    import pandas as pd

    from ..study.load import StudyFile, StudyLike

OPTIONS = {f.name: f.type for f in fields(Source) if f.name not in ("name", "path", "frame")}
SPELLING = ("decimal", "date_order", "encoding", "hours_per_day")  # these apply to both files
LISTS = ("features", "drop", "categorical", "text", "known", "accept", "done")


def estimate(
    history: "str | os.PathLike[str] | pd.DataFrame",
    new: "str | os.PathLike[str] | pd.DataFrame | None" = None,
    *,
    target: str | None = None,
    method: str | None = None,
    study: "StudyLike | None" = None,
    level: float = 0.8,
    total: bool = False,
    by: str | None = None,
    new_sheet: str | None = None,
    **source_options: Any,
) -> Estimates:
    """Estimate the effort of each item in `new`, or else of the history's unfinished rows.

    `history` is a file, a frame or a catalogue name. `target` is its effort column, if the name
    does not show that. `method` is a built-in learner, "recommended" by default, or with `study`
    any method of that study. A range is meant to hold a share `level` of actual efforts. With
    `total` there is one row for all the items, and with `by` one for each value of that column.

    `source_options` are a dataset's keys in a study file, such as `drop` and `where`; of those,
    `decimal`, `date_order`, `encoding` and `hours_per_day` also apply to `new`. Raises DataError,
    StudyError or EstimatorError.

    >>> estimate("jira.csv", by="Sprint").frame()  # doctest: +SKIP
    """
    if not (isinstance(level, Real) and 0 < level < 1):
        raise EstimatorError(f"level is {level!r}; it must lie between 0 and 1, as 0.8 for 80%.")
    file = None if study is None else _read(study)
    source = _history_source(history, {"target": target, **source_options}, file)
    spelling = {name: getattr(source, name) for name in SPELLING}
    other = None if new is None else Source(**_place(new, "new"), sheet=new_sheet, **spelling)
    past, planned = load_with_new(source, other)

    unit = Unit.of(past.unit, source.hours_per_day)
    run = partial(forecast, past, planned, level=level, by=by, unit=unit)
    if file:
        found = _by_study(run, file, method)
    else:
        name = method or "recommended"
        found = run(Setup.built_in(name), is_default=name == "recommended")
    return Estimates.of(found, total or bool(by), messages(found, noun(past)))


def _read(study: "StudyLike") -> "StudyFile":
    from ..study.load import read_study

    return read_study(study, defaults={"name": "study", "datasets": "history"})


def _by_study(run: Callable[..., Forecast], file: "StudyFile", name: str | None) -> Forecast:
    """A user's code runs in a child process, as it does in a study."""
    from ..parallel.workers import Workers
    from ..study.expand import expand, needed_by
    from ..user_code.collect import outside_code

    # The published protocol chooses on the very projects to estimate, whose efforts are unknown.
    study = file.study.model_copy(update={"protocol": "nested"})
    with Workers() as workers, located(file.place):
        methods = needed_by(expand(study), name)
        codes = outside_code(methods.values(), file.folders, workers.call)
        setup = Setup(methods, codes, study.seed, study.inner_folds, study.statistics.selecting())
        try:
            fit = partial(workers.call, backtest) if codes else backtest
            return run(setup, is_default=False, fit=fit)
        except WorkerDied as death:
            raise EstimatorError(f'Method "{setup.name}": {death}.\n{death.traceback}') from None


def _study_options(history: Any, file: "StudyFile") -> dict[str, Any]:
    """How the study reads the history, if that is one of its datasets."""
    options: dict[str, Any] = {"categories": file.study.categories}
    for table in file.study.datasets if isinstance(history, str | os.PathLike) else ():
        own = table.path.resolve() if isinstance(table.path, Path) else table.name
        if own in (Path(history).resolve(), history):
            options |= table.model_dump(exclude_unset=True, include=set(OPTIONS))
    return options


def _history_source(history: Any, options: dict[str, Any], file: "StudyFile | None") -> Source:
    given = _study_options(history, file) if file else {}
    given |= {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name not in OPTIONS:
            raise DataError(f'estimate has no option "{name}". {suggestion(name, OPTIONS)}')
        kinds = (OPTIONS[name], *get_args(OPTIONS[name]))
        words = [word for kind in kinds for word in get_args(kind) if isinstance(word, str)]
        if words and value not in words:
            choices = " or ".join(f'"{word}"' for word in words)
            raise DataError(f"{name} must be {choices}, not {value!r}.")
    for name in given.keys() & LISTS:
        given[name] = (given[name],) if isinstance(given[name], str) else tuple(given[name])
    named = isinstance(history, str | os.PathLike) and not Path(history).is_file()
    if named and (name := str(history).lower().replace("-", "_")) in catalogue_names():
        return Source(name=name, **given)
    place = _place(history, "history")
    if named:
        raise DataError(f'"{history}" is neither a file nor a catalogue dataset.')
    return Source(**place, **given)


def _place(table: Any, role: str) -> dict[str, Any]:
    if isinstance(table, str | os.PathLike):
        return {"name": Path(table).stem, "path": Path(table)}
    if not hasattr(table, "iloc") or table.ndim != 2:
        raise DataError(f"`{role}` must be a path or a pandas frame, not {type(table).__name__}.")
    return {"name": role, "frame": table}
