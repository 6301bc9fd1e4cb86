"""What the reader of an estimate should know: the method's record, and where not to trust it."""

import re
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np

from ...data import Dataset
from ...estimators.folds import Floats
from ...messages import counted, listed
from ...messages.amounts import Unit
from ...schema import scores
from ..compute.intervals import projects_needed
from .backtest import Backtest, is_forward, times
from .results import Forecast, Item

LEAST_GAIN = 0.005  # over the team; a smaller one would read as 0%
LONGEST_NOTE = 300  # characters
MOST_LINES = 9  # the command adds one, to say where it wrote the page
# These notes are the first to give way, since they only confirm what the reader would expect.
_ROUTINE = re.compile(r'^Read "|^Missing values|Estimating |is missing in row|No past project has')


class Advice(NamedTuple):
    record: list[str]
    cautions: list[str]


def noun(history: Dataset) -> str:
    return "item" if history.texts or history.unit == "seconds" else "project"


def against_the_team(history: Dataset, fits: Backtest, unit: Unit) -> tuple[bool, str]:
    """Whether the method's mean error was below the team's where it estimated, and in words."""
    assert history.expert is not None
    estimated = history.expert[fits.rows] > 0
    if np.count_nonzero(estimated) < 2:
        return False, f"Too few past {noun(history)}s have an estimate to test against the team"
    rows = fits.rows[estimated]
    ours, teams = _contest(history, fits, rows, fits.held_out[estimated], history.expert[rows])
    errors = (
        f"on the {len(rows):,} that it estimated, our mean error was "
        f"{unit.amount(ours['mae'])} and the team's {unit.amount(teams['mae'])}"
    )
    if ours["mae"] >= teams["mae"] * (1 - LEAST_GAIN):
        return False, f"We did not beat the team: {errors}"
    gain = 1 - ours["mae"] / teams["mae"]
    luck = "" if ours["outcome"] == "win" else ", which could be luck"
    return True, f"We beat the team by {gain:.0%}{luck}: {errors}"


def against_guessing(history: Dataset, fits: Backtest, medians: Floats, unit: Unit) -> Advice:
    """How the estimates did on past projects, and whether that is better than guessing."""
    kind, count = noun(history), len(fits.rows)
    if count < 2:
        return Advice(
            [], [f"One past {kind} cannot test a method, so this is no better than guessing."]
        )
    ours, plain = _contest(history, fits, fits.rows, fits.held_out, medians)
    how = "each without seeing it"
    if is_forward(fits.splits):
        how = "each from earlier ones only"
    elif times(history) is not None:
        how += " (too few came after others to go by date)"
    tried = (
        f"Tried on {count:,} past {kind}s, {how}, {_subject(fits.method)} typically off by "
        f"{ours['mdmre']:.0%} and within 25% on {ours['pred25']:.0%} of them; the mean error was "
        f"{unit.amount(ours['mae'])}."
    )
    if np.ptp(history.effort) == 0:
        return Advice(
            [tried], ["Every past effort is the same, so this is no better than guessing."]
        )
    # Always answering the median beats a random guess even when the columns say nothing.
    rivals = (
        f"always answering the median effort is off by {unit.amount(plain['mae'])} "
        f"(standardised accuracy {ours['sa']:.2f} against {plain['sa']:.2f}; a random guess has 0)"
    )
    if not ours["reasonable"] or ours["mae"] >= plain["mae"]:
        doubt = f"The method is no better than guessing: {rivals}. Do not rely on single estimates."
    elif ours["outcome"] != "win":
        doubt = f"The method may be no better than guessing: {rivals}, and the gain could be luck."
    else:
        return Advice([tried, f"That beats guessing: {rivals}."], [])
    return Advice([tried], [doubt])


def _subject(method: str) -> str:
    ours = {"recommended": "we were", "expert": "the team's estimates were"}
    return ours.get(method, f"{method} was")


def _contest(
    history: Dataset, fits: Backtest, rows: np.ndarray, ours: Floats, rivals: Floats
) -> list[dict[str, Any]]:
    splits = fits.splits
    fold = np.where(np.isin(np.arange(len(history.effort)), rows), splits.fold, 0)
    arrays = fold, splits.position, splits.train_from, splits.train_to
    return scores(history.effort, [ours, rivals], splits=arrays, rival=1)


def cautions(history: Dataset, fits: Backtest, items: list[Item], level: float) -> list[str]:
    kind, tested, share, said = noun(history), len(fits.rows), f"{level * 100:.6g}%", []
    more = "Add older finished work, and use the team's own estimates until then."
    if tested < projects_needed(level):
        said.append(
            f"The history is too short for a range: {share} needs at least "
            f"{projects_needed(level):,} finished {kind}s to test on, and it has "
            f"{tested or len(history.effort):,}. {more}"
        )
    elif tested < projects_needed(level, 2):
        said.append(
            f"The history is too short for a dependable {share} range: this one rests on the "
            f"single worst miss among {tested:,} {kind}s. Add older finished work: it steadies "
            f"from {projects_needed(level, 2):,}."
        )
    if unranged := [item.project for item in items if item.estimate <= 0]:
        said.append(
            f"No range for {listed(unranged)}: {fits.method} gives estimates of zero or less. "
            'The method "recommended" never does.'
        )
    if history.accepted:
        said.append(
            f"The record and the ranges flatter the method, since it used "
            f"{listed(history.accepted)}, which may give effort away or be known only at the end."
        )
    if beyond := [item.project for item in items if item.outside]:
        said.append(
            f"{counted(len(beyond), kind)} outside the history: {listed(beyond)}. "
            "The method is untested there, and the effort may well fall outside the range."
        )
    return said


def messages(forecast: Forecast, kind: str) -> list[str]:
    """At most MOST_LINES. The notes on reading the files get what room is left."""
    total, unit, share = forecast.total, forecast.unit, f"{forecast.level * 100:.6g}%"
    said = []
    if total.items > 1:
        days = f" ({unit.days(total.total)})" if unit.days(total.total) else ""
        said.append(
            f"Total for {counted(total.items, kind)}: about {unit.amount(total.total)}{days}"
        )
        if total.low is not None and total.high is not None:
            said[0] += f", {share} likely {unit.span(total.low, total.high)}"
        if forecast.spent:
            left = unit.amount(total.total - forecast.spent)
            said[0] += f"; {unit.amount(forecast.spent)} are logged, which leaves {left}"
        said[0] += "."
    elif total.low is not None:
        said.append(f"About {share} of {kind}s like the past ones end between low and high.")
    said += [*forecast.record, *forecast.cautions]
    notes = sorted(forecast.notes, key=lambda note: bool(_ROUTINE.search(note)))
    if len(notes) > (room := max(MOST_LINES - len(said), 1)):
        left = counted(len(notes) - room + 1, "more note")
        notes = [*notes[: room - 1], f"The page from --report has {left} on reading the files."]
    more = " ... The page from --report has the rest."
    notes = [shorten(note, LONGEST_NOTE, placeholder=more) for note in notes]
    return [" ".join(line.splitlines()) for line in (*said, *notes)]
