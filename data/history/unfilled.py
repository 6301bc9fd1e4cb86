"""Columns that the projects to estimate show to be late, whatever their names.

A column that fills up as the work goes on is blank in new projects, or holds a starting value.
"""

import numpy as np

from ..dataset import Dataset, Feature, NewProjects
from ..leaks.evidence import Floats, correlations
from ..leaks.late_names import is_plan
from ..names import suggests
from ..spelling import quote

BLANK = "blank in all the projects to estimate"


def unfilled_columns(history: Dataset, new: NewProjects) -> dict[str, str]:
    """The history's features and texts that would not be there for an estimate, and why."""
    found = {name: BLANK for name, texts in new.texts.items() if not any(texts)}
    for feature, past, values in zip(history.features, history.x.T, new.x.T, strict=True):
        if np.isnan(values).all():
            found[feature.name] = BLANK
        elif feature.name != history.expert_column and (
            why := _starting_value(feature, past, values, history.effort, new)
            or _repeats_estimate(past, values, history, new)
        ):
            found[feature.name] = why
    return found


def _starting_value(
    feature: Feature, past: Floats, values: Floats, effort: Floats, new: NewProjects
) -> str | None:
    """Projects may well share a language or a team, so being constant is not enough."""
    is_trusted = suggests(feature.name, "size") or is_plan(feature.name)
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    value, count = float(distinct[counts.argmax()]), int(counts.max())
    same = count + np.isnan(values).sum()
    if not is_trusted and np.isnan(values).mean() >= 0.9 and np.isnan(past).mean() < 0.5:
        return "blank in nearly all the projects to estimate"
    # A few of many new projects may be under way already.
    if same < (1 if is_trusted else 0.9) * len(values):
        return None
    share = (np.sum(past == value) + 0.5) / (len(past) + 1)
    is_unlikely = share < 0.05 or (share < 0.75 and share**count < 0.01)
    if feature.kind == "category":
        is_new = value >= len(feature.levels)
        shown = new.new_levels.get(feature.name, ()) if is_new else [feature.levels[int(value)]]
        if len(shown) != 1:
            return None
        is_start = suggests(shown[0], "not_begun")
        is_late, text = (is_start and is_unlikely) or (is_new and count > 2), quote(shown[0])
    else:
        lowest = np.fmin.reduce(past)
        if is_trusted:
            is_start = value <= min(lowest, 0) and count > 1
        else:  # a count starts at 0 or 1, and a placeholder lies below all real values
            is_start = value == 0 or (value == 1 == lowest and count > 2 and not feature.words)
            is_start |= value < lowest and (count > 1 or value < 0)
        # Elsewhere in the range, a default is a value that finished projects hardly ever have.
        is_default = count > 2 and np.sum(past == value) <= 1 + 0.01 * len(past)
        is_default &= not is_trusted and not feature.is_date and _follows(past, effort)
        is_late, text = (is_start and is_unlikely) or is_default, f"{value:g}"
    which = "all" if same == len(values) else "nearly all"
    return f"{text} in {which} the projects to estimate, unlike the past" if is_late else None


def _follows(past: Floats, effort: Floats) -> bool:
    ranks = np.where(np.isnan(past), np.nan, np.searchsorted(np.sort(past), past))
    return bool(abs(correlations(ranks[:, None], np.log(effort))[0]) > 0.5)


def _repeats_estimate(
    past: Floats, values: Floats, history: Dataset, new: NewProjects
) -> str | None:
    """Work remaining starts as the whole estimate."""
    if history.expert is None or new.expert is None:
        return None
    both = ~np.isnan(values + new.expert)
    if both.sum() < 2 or np.mean((values == new.expert)[both]) < 0.9:
        return None
    known = ~np.isnan(past + history.expert)
    share = (np.sum(past == history.expert) + 0.5) / (known.sum() + 1)
    if share > 0.75 or share ** both.sum() > 0.05:
        return None
    return "equal to the team's estimate in the projects to estimate, unlike the past"
