"""An estimate and a range for each new project, from a history of finished ones."""

import math
import os
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from ...data import DataError, Dataset, Source, catalogue_names, load, load_new
from ...estimators import LEARNERS, EstimatorError
from ...estimators.folds import Floats
from ...messages import counted, listed, suggestion
from ...schema import scores
from ..compute.intervals import Refits, log_errors, projects_needed, ranges, refits
from ..forecast.analogies import most_similar, outside

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("project", "estimate", "low", "high", "similar", "outside", "note")
SIMILAR = 3
OPTIONS = {f.name: f.type for f in fields(Source) if f.name not in ("name", "path", "frame")}
LISTS = ("features", "drop", "categorical", "accept")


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
    method: str = "recommended",
    level: float = 0.8,
    new_sheet: str | None = None,
    **source_options: Any,
) -> Estimates:
    """Estimate the effort of each project in `new`.

    `history` is a file, a frame or a catalogue name, and `target` its effort column. The range is
    meant to hold a share `level` of actual efforts. `source_options` are a dataset's keys in a
    study file, such as `drop` and `where`; of those, only `decimal` and `date_order` also apply to
    `new`. Raises DataError or EstimatorError.

    >>> estimate("finished.xlsx", "planned.csv", target="Hours").frame()  # doctest: +SKIP
    """
    if method not in LEARNERS:
        raise EstimatorError(f'There is no method "{method}". {suggestion(method, LEARNERS)}')
    if not (isinstance(level, Real) and 0 < level < 1):
        raise EstimatorError(f"level is {level!r}; it must lie between 0 and 1, as 0.8 for 80%.")
    source = _history_source(history, target, source_options)
    past = load(source)
    spelling: dict[str, Any] = {"decimal": source.decimal, "date_order": source.date_order}
    planned = load_new(past, Source(**_place(new, "new"), sheet=new_sheet, **spelling))

    fits = refits(past, planned.x, method)
    bounds = ranges(fits, past.effort, level)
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
        *_record(past, fits, method),
        *_cautions(rows, len(past.effort), method, level),
    ]
    return Estimates(list(COLUMNS), rows, messages)


def _history_source(history: Any, target: str | None, options: dict[str, Any]) -> Source:
    given = {name: value for name, value in options.items() if value is not None}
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
        return Source(name=str(history).lower(), target=target, **given)
    place = _place(history, "history")
    if named:
        raise DataError(f'"{history}" is neither a file nor a catalogue dataset.')
    if not target:
        raise DataError("Name the history's effort column with `target` (--target COLUMN).")
    return Source(**place, target=target, **given)


def _place(table: Any, role: str) -> dict[str, Any]:
    if isinstance(table, str | os.PathLike):
        return {"name": Path(table).stem, "path": Path(table)}
    if not hasattr(table, "iloc") or table.ndim != 2:
        raise DataError(f"`{role}` must be a path or a pandas frame, not {type(table).__name__}.")
    return {"name": role, "frame": table}


def _record(history: Dataset, fits: Refits, method: str) -> list[str]:
    """How the method did on past projects that it had not seen."""
    actual = history.effort
    if len(actual) < 2:
        return ["One past project cannot test a method, so this is no better than guessing."]
    medians = refits(history, history.x[:0], "median").held_out
    ours, plain = scores(actual, [fits.held_out, medians])
    unit = f" {history.unit}" if history.unit else ""
    record = [
        f"Tried on each of the {len(actual):,} past projects without seeing it, {method} was "
        f"typically off by {ours['mdmre']:.0%} and came within 25% on {ours['pred25']:.0%} of "
        f"them. Its mean error was {_rounded(ours['mae'])}{unit}."
    ]
    if history.accepted:
        record.append(
            f"These figures and the ranges flatter it, since it used {listed(history.accepted)}, "
            "which may give effort away or be known only at the end."
        )
    if actual.min() == actual.max():
        return [*record, "Every past effort is the same, so this is no better than guessing."]
    # Always answering the median beats a random guess even when the columns say nothing.
    rivals = (
        f"always answering the median effort is off by {_rounded(plain['mae'])}{unit} "
        f"(standardised accuracy {ours['sa']:.2f} against {plain['sa']:.2f}; a random guess has 0)"
    )
    if ours["sa"] <= max(ours["sa_5pct"], plain["sa"]):
        verdict = f"That is no better than guessing: {rivals}. Do not rely on these estimates."
    elif not _clearly_lower(fits.held_out, medians, actual):
        verdict = (
            f"That may be no better than guessing: {rivals}, "
            f"and on {len(actual):,} projects such a gain could be luck."
        )
    else:
        verdict = f"That beats guessing: {rivals}."
    return [*record, verdict]


def _clearly_lower(predicted: Floats, rival: Floats, actual: Floats) -> bool:
    """A one-sided paired test at about 5% on ratio errors, in which no one project can rule."""
    errors = [np.minimum(log_errors(actual, values), np.log(10)) for values in (predicted, rival)]
    gains, free = errors[1] - errors[0], len(actual) - 1
    critical = 1.645 + 1.52 / free + 3.1 / free**3 + 1.4 / free**2  # Student's t, by its series
    return bool(gains.mean() * math.sqrt(free) > critical * gains.std())


def _cautions(rows: list[tuple[Any, ...]], projects: int, method: str, level: float) -> list[str]:
    share = f"{level * 100:.6g}%"
    if projects < projects_needed(level, 1):
        cautions = [
            f"The history is too short for a range: {share} needs at least "
            f"{projects_needed(level, 1):,} finished projects, and it has {projects:,}."
        ]
    else:
        cautions = [f"About {share} of projects like the past ones end between low and high."]
        if projects < projects_needed(level, 2):
            cautions = [
                f"The history is too short for a dependable {share} range: this one rests on the "
                f"single worst miss among {projects:,} projects. It steadies from "
                f"{projects_needed(level, 2):,} projects."
            ]
        if unranged := [row[0] for row in rows if row[2] is None]:
            cautions.append(
                f"No range for {listed(unranged)}: {method} gives estimates of zero or less, or "
                'without bound. The method "recommended" never does.'
            )
    if beyond := [row[0] for row in rows if row[5]]:
        cautions.append(
            f"{counted(len(beyond), 'project')} outside the history: {listed(beyond)}. "
            "The method is untested there, and the effort may well fall outside the range."
        )
    return cautions


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e12 else f"{value:.3g}"
