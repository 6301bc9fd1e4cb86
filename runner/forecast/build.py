"""From a history and new items to a forecast, with any method."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...data import Dataset, NewProjects
from ...estimators.folds import Floats
from ...estimators.learners.recommended.scale import has_few_values
from ...messages import counted
from ...messages.amounts import Unit
from ..compute.intervals import TIE, projects_needed
from ..grouping import grouped
from . import advice
from .analogies import Neighbourhood, title_column
from .backtest import Backtest, Setup, backtest, times, validation
from .bias import Bias, bias
from .calibration import Calibration, Sizes
from .drivers import Probes
from .results import Forecast, Group, Item, shortened
from .totals import PastBatches, Total

# Altered copies of the new items, for their drivers. A method other than ours may compare each
# copy with every past item.
MOST_COPIES, MOST_COMPARISONS = 30_000, 200_000_000
CHANCES = np.arange(1, 100) / 100
NO_GROUP = "(none)"


def forecast(
    history: Dataset,
    new: NewProjects,
    setup: Setup,
    unit: Unit,
    *,
    level: float = 0.8,
    by: str | None = None,
    is_default: bool = True,
    fit: Callable[..., Backtest] = backtest,
) -> Forecast:
    """The default method yields to the team unless it beats it. `fit` runs `backtest` somewhere."""
    names = new.column(by) if by and new.column else ()
    near = Neighbourhood.of(history, new)
    splits, sizes = validation(history, setup.seed), Sizes.of(history, new)
    most = MOST_COPIES if is_default else min(MOST_COPIES, MOST_COMPARISONS // len(history.x))
    probes = Probes.of(history, new, near.main_columns, most)
    fits = fit(history, probes.rows(), setup, splits, sizes.to_blank(splits.fold[0] > 0))
    estimates, altered = np.split(fits.estimates, [len(new.x)])
    fits, team = _beside_the_team(
        history, new, replace(fits, estimates=estimates), is_default, unit
    )
    medians = backtest(replace(history, texts={}), new, Setup.built_in("median"), splits).held_out
    record, doubts = advice.against_guessing(history, fits, medians, unit)

    calibration = Calibration.of(history, fits, sizes, level)
    spent = np.zeros(len(new.x)) if new.spent is None else new.spent
    amounts = _Amounts.of(calibration, fits.estimates, sizes.new, spent, level)
    amounts = amounts.on_scale(history.effort)
    items = _items(near, amounts, probes.drivers(fits.estimates, altered, unit), unit)
    everything = np.arange(len(items))
    whole = amounts.total(everything, calibration.batches)
    batches = _batches_by(history, calibration, by)
    members = sorted(
        grouped(range(len(names)), names.__getitem__), key=lambda own: _natural(names[own[0]])
    )
    return Forecast(
        name=history.origin if history.origin.startswith(history.name) else history.name,
        is_synthetic=history.synthetic,
        is_restricted=history.restricted,
        unit=unit,
        level=level,
        items=items,
        total=amounts.group("all", everything, calibration.batches),
        spent=float(spent.sum()),
        chances=[(whole.quantile(chance), chance) for chance in CHANCES.tolist()] if whole else [],
        by=by,
        groups=[amounts.group(names[own[0]] or NO_GROUP, own, batches) for own in members],
        bias=_bias(history, fits),
        record=[*record[:1], *team] if team else record,
        cautions=[*doubts, *advice.cautions(history, fits, items, level)],
        notes=[*history.notes, *(f"New {advice.noun(history)}s: {note}" for note in new.notes)],
    )


def _beside_the_team(
    history: Dataset, new: NewProjects, fits: Backtest, may_yield: bool, unit: Unit
) -> tuple[Backtest, list[str]]:
    """The estimates to go on with, and how the method did against the team."""
    if history.expert is None or new.expert is None or fits.method == "expert":
        return fits, []
    is_better, said = advice.against_the_team(history, fits, unit)
    if may_yield and not is_better:
        past = history.expert[fits.rows]
        held_out = np.where(past > 0, past, fits.held_out)
        estimates = np.where(new.expert > 0, new.expert, fits.estimates)
        fits = replace(fits, method="expert", held_out=held_out, estimates=estimates)
        said += ", so its numbers stand"
    lines = [f"{said}."]
    if blank := int(np.isnan(new.expert).sum()):
        lines.append(
            f"The team has not estimated {counted(blank, advice.noun(history))}, "
            "so there we go by the other columns alone."
        )
    return fits, lines


@dataclass(frozen=True)
class _Amounts:
    """For each new item."""

    estimate: Floats
    low: Floats
    high: Floats
    expected: Floats
    variance: Floats
    spent: Floats
    level: float

    @classmethod
    def of(
        cls,
        calibration: Calibration,
        estimates: Floats,
        lacking: np.ndarray,
        spent: Floats,
        level: float,
    ) -> "_Amounts":
        """No amount is below what a half-done item has taken already."""
        floor = np.where(spent > 0, spent, -np.inf)
        estimates = np.maximum(estimates, floor)
        found = calibration.items(estimates, lacking, level)
        low, high, expected = np.maximum(found[:3], floor)
        return cls(estimates, low, high, expected, found[3], spent, level)

    def on_scale(self, efforts: Floats) -> "_Amounts":
        """Where efforts take a few values, as story points do, the ranges end on such values."""
        if not has_few_values(efforts) or np.isnan(self.low).any():
            return self
        values = np.unique(efforts)
        low = np.append(values, np.inf)[np.searchsorted(values, self.low * (1 - TIE))]
        high = np.append(0, values)[np.searchsorted(values, self.high * (1 + TIE))]
        is_known = np.isin(self.estimate, values)  # beyond the history, the scale is unknown too
        return replace(
            self, low=np.where(is_known, low, self.low), high=np.where(is_known, high, self.high)
        )

    def total(self, items: Sequence[int] | np.ndarray, batches: PastBatches) -> Total | None:
        if np.isnan(self.low[items]).any() or len(batches.actual) < projects_needed(self.level):
            return None
        spent = float(self.spent[items].sum())
        return batches.total(self.expected[items], self.variance[items], spent)

    def group(self, name: str, items: Sequence[int] | np.ndarray, batches: PastBatches) -> Group:
        ends = (None, None)
        if total := self.total(items, batches):
            alone = float(self.low[items[0]]), float(self.high[items[0]])
            ends = alone if len(items) == 1 else total.range(self.level)
        return Group(name, len(items), math.fsum(self.expected[items]), *ends)


def _items(near: Neighbourhood, amounts: _Amounts, drivers: list[str], unit: Unit) -> list[Item]:
    history, new = near.history, near.new
    title, analogues = title_column(history), near.analogues(amounts.estimate)
    return [
        Item(
            project=new.labels[item],
            estimate=float(amounts.estimate[item]),
            low=_number(amounts.low[item]),
            high=_number(amounts.high[item]),
            similar=[
                (_label(history, row, title), float(history.effort[row])) for row in analogues[item]
            ],
            outside=bool(reasons),
            note="; ".join(reasons),
            expected=float(amounts.expected[item]),
            drivers=drivers[item],
            expert=None if new.expert is None else _number(new.expert[item]),
            title=" ".join(new.texts[title][item].split()) if title else "",
        )
        for item, reasons in enumerate(near.unusual(unit))
    ]


def _batches_by(history: Dataset, calibration: Calibration, by: str | None) -> PastBatches:
    """One person's items, or one component's, share more luck than one month's do."""
    for feature, codes in zip(history.features, history.x.T, strict=True):
        if by and feature.kind == "category" and feature.name.casefold() == by.casefold():
            return calibration.batches.take(np.argsort(codes[calibration.rows], kind="stable"))
    return calibration.batches


def _bias(history: Dataset, fits: Backtest) -> Bias | None:
    time = times(history)
    if history.expert is not None:
        return bias(history.effort, history.expert, time, is_teams=True)
    time = None if time is None else time[fits.rows]
    return bias(history.effort[fits.rows], fits.held_out, time, is_teams=False)


def _natural(name: str) -> tuple[bool, list[str | int]]:
    """Sprint 9 comes before Sprint 10, and items without a group come last."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return not name, [int(part) if at % 2 else part for at, part in enumerate(parts)]


def _label(history: Dataset, row: int, title: str | None) -> str:
    """A past item's id. Without one, its number alone would tell a reader nothing."""
    if history.labels:
        return history.labels[row]
    words = " ".join(history.texts[title][row].split()) if title else ""
    return f"project {row + 1}: {shortened(words, 60)}" if words else f"project {row + 1}"


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
