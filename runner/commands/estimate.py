"""An estimate and a range for each new project, from a history of finished ones."""

import math
import os
from dataclasses import dataclass, fields
from functools import partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from ...data import DataError, Dataset, NewProjects, Source, catalogue_names, load_with_new
from ...estimators import EstimatorError
from ...messages import suggestion
from ..forecast.advice import cautions, record
from ..forecast.analogies import most_similar, outside
from ..forecast.backtest import Backtest, Setup, backtest
from ..study.errors import WorkerDied, located

if TYPE_CHECKING:
    import pandas as pd

    from ..study.load import StudyFile, StudyLike

COLUMNS = ("project", "estimate", "low", "high", "similar", "outside", "note")
SIMILAR = 3
OPTIONS = {f.name: f.type for f in fields(Source) if f.name not in ("name", "path", "frame")}
SPELLING = ("decimal", "date_order", "encoding", "hours_per_day")  # these apply to both files
LISTS = ("features", "drop", "categorical", "text", "known", "accept", "done")


@dataclass(frozen=True)
class Estimates:
    """One row for each new project, and what its reader should know.

    `low` and `high` are None where the history cannot support a range. `similar` names the nearest
    past projects with their efforts, and `note` says why a project is `outside` the history.
    """

    columns: list[str]
    rows: list[tuple[Any, ...]]
    messages: list[str]

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=self.columns)
        return frame.astype({"low": float, "high": float})


def estimate(
    history: "str | os.PathLike[str] | pd.DataFrame",
    new: "str | os.PathLike[str] | pd.DataFrame",
    *,
    target: str | None = None,
    method: str | None = None,
    study: "StudyLike | None" = None,
    level: float = 0.8,
    new_sheet: str | None = None,
    **source_options: Any,
) -> Estimates:
    """Estimate the effort of each project in `new`.

    `history` is a file, a frame or a catalogue name, and `target` its effort column. `method` is a
    built-in learner, "recommended" by default, or with `study` any method of that study. The range
    is meant to hold a share `level` of actual efforts. `source_options` are a dataset's keys in a
    study file, such as `drop` and `where`; of those, `decimal`, `date_order`, `encoding` and
    `hours_per_day` also apply to `new`. Raises DataError, StudyError or EstimatorError.

    >>> estimate("finished.xlsx", "planned.csv", target="Hours").frame()  # doctest: +SKIP
    """
    if not (isinstance(level, Real) and 0 < level < 1):
        raise EstimatorError(f"level is {level!r}; it must lie between 0 and 1, as 0.8 for 80%.")
    file = None if study is None else _read(study)
    source = _history_source(history, {"target": target, **source_options}, file)
    spelling = {name: getattr(source, name) for name in SPELLING}
    past, planned = load_with_new(source, Source(**_place(new, "new"), sheet=new_sheet, **spelling))

    if file:
        name, fits = _by_study(past, planned, file, method)
    else:
        name = method or "recommended"
        fits = backtest(past, planned, Setup.built_in(name))
    medians = backtest(past, planned, Setup.built_in("median")).held_out
    bounds = fits.intervals(level).T
    bounds[fits.estimates <= 0] = np.nan
    reasons = outside(past, planned.x)
    similar = most_similar(past, planned.x, min(SIMILAR, len(past.effort)))
    names = past.labels or [f"project {row + 1}" for row in range(len(past.effort))]
    rows = [
        (
            label,
            value,
            *(None if math.isnan(end) else end for end in ends),
            "; ".join(f"{names[row]} ({past.effort[row]:.6g})" for row in nearest),
            bool(why),
            "; ".join(why),
        )
        for label, value, ends, nearest, why in zip(
            planned.labels, fits.estimates.tolist(), bounds.tolist(), similar, reasons, strict=True
        )
    ]
    messages = [
        *past.notes,
        *(f"New projects: {note}" for note in planned.notes),
        *record(past, fits, medians, name),
        *cautions(rows, len(fits.actual), name, level),
    ]
    return Estimates(list(COLUMNS), rows, messages)


def _read(study: "StudyLike") -> "StudyFile":
    from ..study.load import read_study

    return read_study(study, defaults={"name": "study", "datasets": "history"})


def _by_study(
    past: Dataset, planned: NewProjects, file: "StudyFile", name: str | None
) -> tuple[str, Backtest]:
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
            return setup.name, fit(past, planned, setup)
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
    if named and str(history).lower() in catalogue_names():
        return Source(name=str(history).lower(), **given)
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
