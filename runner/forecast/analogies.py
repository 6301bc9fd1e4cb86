"""Where a new project stands among the past ones: which are like it, and what is unlike any."""

import numpy as np

from ...data import Dataset, Feature
from ...estimators.folds import Floats, Ints

LEAST_WEIGHT = 0.01  # lets a column that says nothing about effort still break ties


def most_similar(history: Dataset, new: Floats, count: int) -> list[Ints]:
    """The nearest past projects, nearest first. Columns weigh by how much they say about effort."""
    logs = np.log(history.effort)
    effort = (logs - logs.mean()) / (logs.std() or 1)
    categories = np.array([feature.kind == "category" for feature in history.features])
    past, fresh = history.x.T.copy(), new.T.copy()
    weights = np.zeros(len(past))
    for column, is_category in enumerate(categories):
        known = ~np.isnan(past[column])
        values = past[column, known]
        if not len(values) or values.min() == values.max():
            past[column] = fresh[column] = 0
            continue
        if is_category:
            explained = _explained(values.astype(np.int64), effort[known])
        else:
            past[column], fresh[column] = (_scores(x[column], values) for x in (past, fresh))
            explained = np.mean(past[column, known] * effort[known]) ** 2
        weights[column] = max(explained, LEAST_WEIGHT)

    nearest = []
    for project in fresh.T:
        distances = np.zeros(len(effort))
        for column in np.flatnonzero(~np.isnan(project)):
            # Two standard scores drawn at random lie a squared distance of 2 apart.
            gaps = past[column] - project[column]
            if categories[column]:
                squares = 2.0 * (gaps != 0)
            else:
                squares = np.where(np.isnan(gaps), 1 + project[column] ** 2, gaps**2)
            distances += weights[column] * squares
        near = np.flatnonzero(distances <= np.partition(distances, count - 1)[count - 1])
        nearest.append(near[np.argsort(distances[near], kind="stable")[:count]])
    return nearest


def _scores(x: Floats, values: Floats) -> Floats:
    """Standard scores, on a scale that is logarithmic away from zero."""
    knee = np.quantile(np.abs(values[values != 0]), 0.1, method="lower") / 2
    reference = np.arcsinh(values / knee)
    return (np.arcsinh(x / knee) - reference.mean()) / (reference.std() or 1)


def _explained(codes: Ints, effort: Floats) -> float:
    """The share of effort's variance that a category explains, beyond what chance would."""
    counts = np.bincount(codes)
    between = np.sum(np.bincount(codes, effort - effort.mean()) ** 2 / np.maximum(counts, 1))
    return float(between - (np.count_nonzero(counts) - 1)) / len(codes)


def outside(history: Dataset, new: Floats) -> list[list[str]]:
    """For each new project, every way in which it lies beyond all past ones."""
    reasons: list[list[str]] = [[] for _ in new]
    for feature, past, values in zip(history.features, history.x.T, new.T, strict=True):
        if feature.kind == "category":
            for project in np.flatnonzero(~np.isin(values, past) & ~np.isnan(values)):
                reasons[project].append(f"no past project has this {feature.name}")
            continue
        low, high = np.fmin.reduce(past), np.fmax.reduce(past)
        for project in np.flatnonzero((values < low) | (values > high)):
            value, least, most = (_shown(feature, x) for x in (values[project], low, high))
            span = least if low == high else f"{least} to {most}"
            reasons[project].append(f"{feature.name} is {value} (history: {span})")
    return reasons


def _shown(feature: Feature, value: float) -> str:
    if feature.is_date:
        return str(np.datetime64(int(value), "D"))
    return next((word for word, number in feature.words if number == value), f"{value:.10g}")
