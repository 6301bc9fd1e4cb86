"""Where a new item stands among the past ones: which are like it, and what is unlike any."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...data import Dataset, Feature, NewProjects
from ...estimators.folds import Floats, Ints
from ...estimators.learners.expert.terms import indicators, side_by_side
from ...estimators.text.tfidf import Tfidf
from ...estimators.text.words import Text
from ...messages.amounts import Unit
from .backtest import times

SIMILAR = 3
NEAREST = 10  # the analogues are chosen among so many
AGREEMENT = np.log(2)  # an effort within this log ratio of the estimate agrees with it
MOST_CANDIDATES = 10_000
BLOCK = 100  # new items whose distances are held at once
LEAST_WEIGHT = 0.01  # lets a column that says nothing about effort still break ties
TITLE_WEIGHT = 0.5  # as much as a column that explains half of effort's variance
MOST_COLUMNS = 30  # that can explain or flag an item
MARGIN = 0.25  # standard deviations by which a number must pass all past ones to be unusual
NEWCOMERS = 0.05  # a category in which this share of later items had a new level is an open one


@dataclass(frozen=True)
class Neighbourhood:
    """The history and the new items on common scales."""

    history: Dataset
    new: NewProjects
    order: Ints  # the history's rows, oldest first
    past: Floats  # as `history.x`, with numbers as standard scores
    fresh: Floats  # as `new.x`, likewise
    weights: Floats  # the share of effort's variance that each column explains; 0 if it is constant

    @classmethod
    def of(cls, history: Dataset, new: NewProjects) -> "Neighbourhood":
        logs = np.log(history.effort)
        effort = (logs - logs.mean()) / (logs.std() or 1)
        past, fresh, weights = history.x.copy(), new.x.copy(), np.zeros(len(history.features))
        for column, feature in enumerate(history.features):
            known = ~np.isnan(past[:, column])
            values = past[known, column]
            if not len(values) or values.min() == values.max():
                continue
            if feature.kind == "category":
                explained = _explained(values.astype(np.int64), effort[known])
            else:
                for x in (past, fresh):
                    x[:, column] = _scores(x[:, column], values)
                explained = np.mean(past[known, column] * effort[known]) ** 2
            weights[column] = max(explained, LEAST_WEIGHT)
        time = times(history)
        order = np.arange(len(effort)) if time is None else np.argsort(time, kind="stable")
        return cls(history, new, order, past, fresh, weights)

    @property
    def main_columns(self) -> Ints:
        return np.sort(np.argsort(-self.weights, kind="stable")[:MOST_COLUMNS])

    def analogues(self, estimates: Floats) -> list[Ints]:
        """For each new item, the nearest past ones whose efforts agree with its estimate."""
        rows = np.sort(self.order[-MOST_CANDIDATES:])
        logs, count = np.log(self.history.effort[rows]), min(NEAREST, len(rows))
        numbers = (self.weights > 0) & ~self._is_category
        weights, past = self.weights[numbers], self.past[rows][:, numbers]
        # A missing score lies, on average, at a squared distance of 1 from zero.
        squares, past = np.nan_to_num(past**2, nan=1), np.nan_to_num(past)
        marks = self._marks(rows)
        past_marks, found = marks[: len(rows)], []
        for start in range(0, len(estimates), BLOCK):
            fresh = self.fresh[start : start + BLOCK, numbers]
            # Squared distances, less the terms that are the same for every past item.
            distances = (weights * ~np.isnan(fresh)) @ squares.T
            distances -= 2 * (weights * np.nan_to_num(fresh)) @ past.T
            distances -= 2 * (past_marks @ marks[len(rows) + start :][:BLOCK].toarray().T).T
            for own, estimate in zip(distances.round(9), estimates[start:], strict=False):
                near = np.flatnonzero(own <= np.partition(own, count - 1)[count - 1])
                misses = np.abs(logs[near] - np.log(max(estimate, 1e-300)))
                first = np.lexsort((misses, own[near]))[:count]
                agreeing = np.argsort(np.maximum(misses[first], AGREEMENT), kind="stable")
                found.append(rows[near[first[agreeing[:SIMILAR]]]])
        return found

    def unusual(self, unit: Unit) -> list[list[str]]:
        """For each new item, the ways in which it lies well beyond all past ones."""
        reasons: list[list[str]] = [[] for _ in self.fresh]
        for column in self.main_columns:
            feature = self.history.features[column]
            past, fresh = self.past[:, column], self.fresh[:, column]
            if feature.kind == "category" and _is_closed(past[self.order]):
                for item in np.flatnonzero(~np.isin(fresh, past) & ~np.isnan(fresh)):
                    reasons[item].append(f"no past project has this {feature.name}")
            elif feature.kind != "category" and not feature.is_date:
                margin = MARGIN if self.weights[column] else 0
                low, high = np.fmin.reduce(past) - margin, np.fmax.reduce(past) + margin
                for item in np.flatnonzero((fresh < low) | (fresh > high)):
                    reasons[item].append(self._beyond(int(item), column, unit))
        return reasons

    @property
    def _is_category(self) -> np.ndarray:
        return np.array([feature.kind == "category" for feature in self.history.features], bool)

    def _marks(self, rows: Ints) -> csr_array:
        """Levels and title words of these past rows and then of the new ones, weighted."""
        blocks = [csr_array((len(rows) + len(self.fresh), 0))]
        for column in np.flatnonzero((self.weights > 0) & self._is_category):
            codes = np.append(self.past[rows, column], self.fresh[:, column])
            blocks.append(indicators(codes[:, None], len(rows)) * self.weights[column] ** 0.5)
        if title := title_column(self.history):
            text = Text([*(self.history.texts[title][row] for row in rows), *self.new.texts[title]])
            words = Tfidf.fit(text, np.arange(len(rows)), pairs=False, min_rows=1)
            blocks.append(words.transform(np.arange(len(text.strings))) * TITLE_WEIGHT**0.5)
        return side_by_side(blocks)

    def _beyond(self, item: int, column: int, unit: Unit) -> str:
        feature, past = self.history.features[column], self.history.x[:, column]
        value, least, most = (
            unit.amount(x)
            if feature.name == self.history.expert_column
            else shown_value(feature, x)
            for x in (self.new.x[item, column], np.fmin.reduce(past), np.fmax.reduce(past))
        )
        span = least if least == most else f"{least} to {most}"
        return f"{feature.name} is {value} (history: {span})"


def title_column(history: Dataset) -> str | None:
    """Of the columns of text, the one that most items have, and then the shortest."""

    def rank(name: str) -> tuple[float, int]:
        strings = history.texts[name]
        return -round(sum(map(bool, strings)) / len(strings), 1), sum(map(len, strings))

    return min(history.texts, key=rank, default=None)


def shown_value(feature: Feature, value: float) -> str:
    if feature.is_date:
        return str(np.datetime64(int(value), "D"))
    words = [word for word, number in feature.words if number == value]
    return max(words, key=len, default=f"{value:.10g}")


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


def _is_closed(codes: Floats) -> bool:
    """Whether a new level would be news. People and versions come and go; kinds of work do not."""
    earlier, later = np.array_split(codes[~np.isnan(codes)], 2)
    return int(np.sum(~np.isin(later, earlier))) <= max(NEWCOMERS * len(later), 1)
