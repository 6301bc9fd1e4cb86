"""One offline page for a manager: the total, the chance of a budget, the record, the items."""

from pathlib import Path
from typing import Any

from ...messages import counted
from ...messages.amounts import change
from ..formats.templating import Templates
from ..site import folder
from .charts import budget_curve, drift_line, size_bars

CHANCES = (0.5, 0.8, 0.95)  # for which the page names a budget
MOST_ITEMS = 2000


def estimate_report(estimates: Any, out: str | Path) -> Path:
    """Write the page for what `runner.estimate` returned into the folder `out`; return its path."""
    forecast = estimates.forecast
    unit, chances, bias = forecast.unit, forecast.chances, forecast.bias
    items = sorted(forecast.items, key=lambda item: -item.expected)
    text = Templates(None).render(
        "estimate.html.jinja",
        "html",
        forecast=forecast,
        total=forecast.total,
        unit=unit,
        level=f"{forecast.level * 100:.6g}%",
        estimated=[item.expert for item in items if item.expert],
        items=items[:MOST_ITEMS],
        curve=budget_curve(chances, forecast.total, unit) if chances else None,
        chances=[[budget * unit.factor, chance] for budget, chance in chances],
        budgets=[(wanted, _budget(chances, wanted)) for wanted in CHANCES if chances],
        bias=bias,
        drift=drift_line(bias.periods) if bias and bias.periods else None,
        sizes=size_bars(bias.sizes, unit) if bias else [],
        change=change,
        counted=counted,
    )
    folder.write({Path(out): {"index.html": text.encode()}})
    return Path(out) / "index.html"


def _budget(chances: list[tuple[float, float]], wanted: float) -> float:
    """The least budget on the curve that is at least so likely to do."""
    return next(budget for budget, chance in chances if chance >= wanted - 1e-9)
