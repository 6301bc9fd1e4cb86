"""What the reader of an estimate should know: the method's record, and where not to trust it."""

import math
from typing import Any

import numpy as np

from ...data import Dataset
from ...estimators.folds import Floats
from ...messages import counted, listed
from ...schema import scores
from ..compute.intervals import projects_needed
from .backtest import Backtest


def record(history: Dataset, fits: Backtest, medians: Floats, method: str) -> list[str]:
    """How the method did on past projects that it had not seen."""
    actual = fits.actual
    if len(actual) < 2:
        return ["One past project cannot test a method, so this is no better than guessing."]
    ours, plain = scores(actual, [fits.held_out, medians])
    unit = f" {history.unit}" if history.unit else ""
    said = [
        f"Tried on each of the {len(actual):,} past projects without seeing it, {method} was "
        f"typically off by {ours['mdmre']:.0%} and came within 25% on {ours['pred25']:.0%} of "
        f"them. Its mean error was {_rounded(ours['mae'])}{unit}."
    ]
    if history.accepted:
        said.append(
            f"These figures and the ranges flatter it, since it used {listed(history.accepted)}, "
            "which may give effort away or be known only at the end."
        )
    if actual.min() == actual.max():
        return [*said, "Every past effort is the same, so this is no better than guessing."]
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
    return [*said, verdict]


def _clearly_lower(predicted: Floats, rival: Floats, actual: Floats) -> bool:
    """A one-sided paired test at about 5% on ratio errors, in which no one project can rule."""
    errors = [np.abs(np.log(np.clip(values / actual, 0.1, 10))) for values in (predicted, rival)]
    gains, free = errors[1] - errors[0], len(actual) - 1
    critical = 1.645 + 1.52 / free + 3.1 / free**3 + 1.4 / free**2  # Student's t, by its series
    return bool(gains.mean() * math.sqrt(free) > critical * gains.std())


def cautions(rows: list[tuple[Any, ...]], projects: int, method: str, level: float) -> list[str]:
    share = f"{level * 100:.6g}%"
    if projects < projects_needed(level):
        said = [
            f"The history is too short for a range: {share} needs at least "
            f"{projects_needed(level):,} finished projects, and it has {projects:,}."
        ]
    else:
        said = [f"About {share} of projects like the past ones end between low and high."]
        if projects < projects_needed(level, 2):
            said = [
                f"The history is too short for a dependable {share} range: this one rests on the "
                f"single worst miss among {projects:,} projects. It steadies from "
                f"{projects_needed(level, 2):,} projects."
            ]
        if unranged := [row[0] for row in rows if row[2] is None]:
            said.append(
                f"No range for {listed(unranged)}: {method} gives estimates of zero or less. "
                'The method "recommended" never does.'
            )
    if beyond := [row[0] for row in rows if row[5]]:
        said.append(
            f"{counted(len(beyond), 'project')} outside the history: {listed(beyond)}. "
            "The method is untested there, and the effort may well fall outside the range."
        )
    return said


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e12 else f"{value:.3g}"
