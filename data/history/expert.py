"""The team's own estimate of effort."""

import numpy as np

from ..leaks.evidence import Floats, median
from ..leaks.late_names import is_plan
from ..names import suggests, words
from .roles import History

_TIME_UNITS = {"time", "work", "days", "weeks", "months", "minutes", "seconds", "pm", "mm", "h"}
_PARTIAL = {
    "σ",
    "aggregate",
    "design",
    "build",
    "test",
    "testing",
    "qa",
    "min",
    "max",
    "low",
    "high",
}
_PREFERRED = {"original", "first", "initial", "team", "expert", "total"}


def is_estimate(name: str, target: str) -> bool:
    """Whether the name says that this is an early estimate of effort, in whatever unit."""
    own = set(words(name).split())
    if not is_plan(name) or own & {"per", "/", "method", "type", "confidence", "by", "date"}:
        return False
    if suggests(target, "story points") and suggests(name, "size"):
        return True
    if suggests(name, "size", "cost", "duration"):
        return False
    shares_unit = own & _TIME_UNITS & {"time", "work", "h", *words(target).split()}
    return suggests(name, "effort", "estimate") or bool(shares_unit)


def estimates(values: Floats) -> Floats:
    """Trackers write 0 where nobody made an estimate."""
    return np.where(values > 0, values, np.nan)


def find_expert(history: History, features: list[int]) -> int | None:
    """The feature that is named as an estimate of the whole effort, and is in effort's unit."""
    effort, target, ranked = history.effort(), history.name(history.target), []
    for index in features:
        name = history.name(index)
        if history.reader[index].kind != "number" or not is_estimate(name, target):
            continue
        with np.errstate(all="ignore"):
            logs = np.log(estimates(history.values(index))) - np.log(effort)
        own = set(words(name).split())
        # Days against hours differ by 7 or more, but a bare "Estimate" may be in points.
        bias = 4 if suggests(name, "effort") or own & (_PREFERRED | _TIME_UNITS) else 2.5
        if abs(median(logs)) < np.log(bias) and index not in history.category:
            order = bool(own & _PARTIAL), not own & _PREFERRED, -np.isfinite(logs).sum(), index
            if not own & _PARTIAL or abs(median(logs)) < np.log(1.5):
                ranked.append(order)
    return min(ranked)[-1] if ranked else None
