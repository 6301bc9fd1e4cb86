"""What may bear on an item's effort, as sparse blocks: training rows first, then test rows."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ...context import Context
from ...folds import CATEGORY, Floats, Folds, Ints
from ...text.tfidf import Tfidf
from ...text.words import Text

# Work counts half as much after this many later items, or after this many days if that is longer:
# a large organisation gets through hundreds of items without changing its ways.
HALF_LIFE_ITEMS, HALF_LIFE_DAYS = 600, 120
HALF_LIVES = 6  # older work has next to no weight, and is left out
MOST_ROWS = 20_000
TRENDS = (1 / 6, 1 / 2)  # how fast the terms for recent drift fade, in half-lives
# More columns than this share the prior variance of this many, so that noise cannot add up.
FULL_COLUMNS = 10
TITLE_LENGTH = 120  # characters, on average


class Items(NamedTuple):
    """The rows of one fit."""

    rows: Ints
    trained: int  # how many of them are training rows
    age: Floats  # in half-lives before the latest training row

    @property
    def train(self) -> Ints:
        return self.rows[: self.trained]

    @property
    def weights(self) -> Floats:
        return 0.5 ** self.age[: self.trained]


class Terms(NamedTuple):
    """Each block is scaled for coefficients of about the same size."""

    levels: csr_array  # people, kinds of work and other categories; and which numbers are missing
    numbers: csr_array
    words: csr_array
    trends: csr_array


def recent_items(train: Ints, test: Ints, time: Floats | None) -> Items:
    """The training rows that still count, and the test rows. Without times, none is old."""
    if time is None:
        return Items(np.append(train, test), len(train), np.zeros(len(train) + len(test)))
    # Undated past work is taken for old, and undated new work for today's.
    past, new = np.nan_to_num(time[train], nan=-np.inf), np.nan_to_num(time[test], nan=np.inf)
    ordered = np.sort(past)
    half_life = max(HALF_LIFE_ITEMS, np.count_nonzero(past > ordered[-1] - HALF_LIFE_DAYS))
    half_life = min(half_life, MOST_ROWS / 2)
    kept = np.sort(np.argsort(past, kind="stable")[-int(min(HALF_LIVES * half_life, MOST_ROWS)) :])
    later = len(train) - np.searchsorted(ordered, np.append(past[kept], new), side="right")
    return Items(np.append(train[kept], test), len(kept), later / half_life)


def terms(folds: Folds, fold: int, context: Context, items: Items) -> Terms:
    x = folds.features(fold)[items.rows]
    kind = folds.kind[folds.table[fold], : x.shape[1]]
    if context.expert is not None:
        other = ~is_estimate(x[: items.trained], context.expert[items.train])
        x, kind = x[:, other], kind[other]
    past = x[: items.trained]
    is_switch = (kind != CATEGORY) & ((past == 0) | (past == 1) | np.isnan(past)).all(axis=0)
    amounts = x[:, (kind != CATEGORY) & ~is_switch]
    gapped = np.isnan(amounts[: items.trained]).any(axis=0)
    marks = np.column_stack([x[:, is_switch] > 0, np.isnan(amounts[:, gapped])])
    categories = x[:, kind == CATEGORY]
    columns = len(categories.T) + marks[: items.trained].sum(axis=1).mean()
    numbers = standard_scores(amounts, items.trained)
    words = [
        Tfidf.fit(text, items.train, pairs=False).transform(items.rows)
        for text in _titles(context, items.train)
    ]
    return Terms(
        side_by_side([indicators(categories, items.trained), csr_array(marks.astype(np.float64))])
        * _share(columns),
        csr_array(numbers * _share(len(numbers.T))),
        side_by_side([csr_array((len(x), 0)), *words]) / np.sqrt(max(len(words), 1)),
        csr_array(np.exp(-items.age[:, None] / np.array(TRENDS)) * items.age.any()),
    )


def _titles(context: Context, train: Ints) -> list[Text]:
    """Beside a title, the words of a description said nothing more, and took most of the time."""
    texts = [*context.texts.values()]
    lengths = [text.lengths[train] for text in texts]
    is_short = [0 < own.sum() <= TITLE_LENGTH * np.count_nonzero(own) for own in lengths]
    return [*compress(texts, is_short)] or texts


def is_estimate(x: Floats, expert: Floats) -> np.ndarray:
    """Which features repeat the team's estimate, which has terms of its own."""
    return ((x == expert[:, None]) | (np.isnan(x) & np.isnan(expert[:, None]))).all(axis=0)


def indicators(codes: Floats, trained: int) -> csr_array:
    """One column for each level of each category that the training rows have. Missing is one."""
    rows, places, width = [np.empty(0, np.int64)], [np.empty(0, np.int64)], 0
    for column in np.nan_to_num(codes, nan=-np.inf).T:
        levels = np.unique(column[:trained])
        place = np.minimum(np.searchsorted(levels, column), len(levels) - 1)
        if len(levels) > 1:
            rows.append(np.flatnonzero(levels[place] == column))
            places.append(width + place[rows[-1]])
            width += len(levels)
    cells = np.concatenate(rows), np.concatenate(places)
    return csr_array((np.ones(len(cells[0])), cells), (len(codes), width))


def standard_scores(x: Floats, trained: int) -> Floats:
    """On a scale that is logarithmic away from zero, and held within the training range."""
    past = x[:trained]
    x = x[:, np.fmin.reduce(past) < np.fmax.reduce(past)]
    sizes = np.sort(np.where(x[:trained] == 0, np.nan, np.abs(x[:trained])), axis=0)
    knee = sizes[(~np.isnan(sizes)).sum(axis=0) // 10, np.arange(x.shape[1])] / 2
    x = np.arcsinh(x / knee)
    past = x[:trained]
    x = np.clip(x, np.fmin.reduce(past), np.fmax.reduce(past)) - np.nanmean(past, axis=0)
    return np.nan_to_num(x / np.maximum(np.nanstd(past, axis=0), 1e-12))


def side_by_side(blocks: list[csr_array]) -> csr_array:
    return csr_array(hstack(blocks, format="csr"))


def _share(columns: float) -> float:
    return (FULL_COLUMNS / max(columns, FULL_COLUMNS)) ** 0.5
