"""Random guessing, the baseline of standardised accuracy."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, stream

RUNS = 10_000
DIRECT_UP_TO = 1_000  # projects; beyond this, visiting every pair of them takes too long
DRAWS = 128  # for each project of a larger dataset
STRANDS = 32  # into which such a dataset's projects are dealt


class Split(NamedTuple):
    """One repeat's columns of the table `splits`, in project order; fold 0 is never tested.

    Guessing ignores `train_from`, so that SA compares windows of different lengths.
    """

    fold: Ints
    position: Ints
    train_to: Ints

    @classmethod
    def leave_one_out(cls, n: int) -> "Split":
        rows = np.arange(n)
        return cls(rows + 1, rows, np.full_like(rows, n))

    def with_donors(self, count: int) -> "Split":
        """With `count` more projects, from other datasets, as every fold's whole training side."""
        own = np.append(np.ones_like(self.fold), np.zeros(count, np.int64))
        return Split(np.pad(self.fold, (0, count)), own, own)


class Guessing(NamedTuple):
    mae: Floats  # [histories]
    sd: Floats
    mae_5pct: Floats
    project_errors: Floats  # [histories, tested projects]


def guess(actual: Floats, split: Split, self_guess: bool, seed: int, repeat: int) -> Guessing:
    """Give each tested project the effort of one on its training side, drawn uniformly."""
    if len(actual) <= DIRECT_UP_TO or not (sides := _Sides.of(split)):
        return guess_directly(actual[None], split, self_guess, seed, repeat)
    efforts, own = actual[sides.order], actual[split.fold > 0]
    sizes = sides.end - (sides.resume - sides.pause)
    choices = np.maximum(sizes + self_guess, 1)  # one past the last stands for the project itself
    middle = np.median(efforts)  # measuring from here keeps the digits of the sums
    sums, squares = _distances(efforts - middle, own - middle, sides)
    means, variances = sums / choices, squares / choices - np.square(sums / choices)
    variances[variances < 1e-12 * squares / choices] = 0
    mae, sd = means.mean(), np.sqrt(variances.sum()) / len(own)

    # A few draws for each project give the shape of a run's total; its mean and spread are exact.
    random = stream(seed, repeat)
    totals = np.zeros(RUNS)
    for strand in (slice(start, None, STRANDS) for start in range(STRANDS)):
        draws = (random.random((DRAWS, len(own[strand]))) * choices[strand]).astype(np.int64)
        places = np.where(draws < sides.pause[strand], draws, draws + (sides.end - sizes)[strand])
        errors = np.abs(efforts.take(places, mode="clip") - own[strand]) * (draws < sizes[strand])
        totals += random.choice(errors.sum(axis=1), RUNS)
    # Far too small a spread means that they missed a rare giant, which no lucky run draws either.
    spread = max(totals.std(), sd * len(own) / 2)
    lucky = (np.quantile(totals, 0.05) - totals.mean()) / (spread or 1)
    return Guessing(mae[None], sd[None], (mae + lucky * sd)[None], means[None])


def guess_directly(
    actual: Floats, split: Split, self_guess: bool, seed: int, repeat: int
) -> Guessing:
    """The same for `actual` of [histories, projects], by every distance and every draw.

    The draws depend on the split and the seed alone, so the histories share them, and each comes
    out as it would by itself.
    """
    random = stream(seed, repeat)
    tested = np.flatnonzero(split.fold)
    means, variances = np.empty((2, len(actual), len(tested)))
    totals, drawn = np.zeros((2, RUNS, len(actual)))
    for column, row in enumerate(tested):
        train = (split.position < split.train_to[row]) & (split.fold != split.fold[row])
        train[row] = self_guess or not train.any()
        distances = np.abs(actual.compress(train, axis=1) - actual[:, row, None])
        size = distances.shape[1]
        draws = random.integers(size, size=RUNS)
        totals += np.ascontiguousarray(distances.T).take(draws, axis=0, out=drawn, mode="clip")
        means[:, column] = distances.sum(axis=1) / size
        distances -= means[:, column, None]
        variances[:, column] = np.square(distances, out=distances).sum(axis=1) / size
    mae = means.mean(axis=1)
    sd = np.sqrt(variances.sum(axis=1)) / len(tested)
    sd[sd < 1e-12 * mae] = 0  # every guess is equally far off, but for rounding
    return Guessing(mae, sd, np.quantile(totals, 0.05, axis=0) / len(tested), means)


class _Sides(NamedTuple):
    """An order of the projects in which each tested one trains on [0, pause) and [resume, end)."""

    order: Ints
    pause: Ints
    resume: Ints
    end: Ints

    @classmethod
    def of(cls, split: Split) -> "_Sides | None":
        """None if some fold lies scattered over its own training side, as in no scheme of ours."""
        n, tested = len(split.fold), split.fold > 0
        fold, train_to = split.fold.astype(np.int64), split.train_to[tested]
        stretch = np.searchsorted(np.unique(train_to), split.position, "right")
        order = np.lexsort((fold, stretch))
        end = np.searchsorted(np.sort(split.position), train_to)
        by_fold = np.sort(fold[order] * n + np.arange(n))
        first, last = np.searchsorted(by_fold, [fold[tested] * n, fold[tested] * n + end])
        pause = np.where(first < last, by_fold[first] % n, end)
        resume = np.where(first < last, by_fold[last - 1] % n + 1, end)
        return cls(order, pause, resume, end) if (resume - pause == last - first).all() else None


def _distances(efforts: Floats, own: Floats, sides: _Sides) -> tuple[Floats, Floats]:
    """For each of `own`: the sums of its distances from its side, and of their squares."""

    def over_side(values: np.ndarray, bounds: Ints) -> np.ndarray:
        pause, resume, end, start = np.append(0, np.cumsum(values))[bounds]
        return (pause - start) + (end - resume)

    bounds = np.stack([sides.pause, sides.resume, sides.end, np.zeros_like(sides.end)])
    count, total, squares = (over_side(efforts**power, bounds) for power in range(3))
    # What the smaller efforts fall short by is found one bit of their rank at a time, as in a
    # wavelet matrix: the bounds follow the efforts whose rank begins like the project's.
    levels, ranks = np.unique(efforts, return_inverse=True)
    own_ranks, shortfall = np.searchsorted(levels, own), np.zeros(len(own))
    for bit in reversed(range(len(levels).bit_length())):
        low, above = ranks >> bit & 1 == 0, own_ranks >> bit & 1 == 1
        shortfall += above * (own * over_side(low, bounds) - over_side(efforts * low, bounds))
        lows = np.append(0, np.cumsum(low))[bounds]
        bounds = np.where(above, low.sum() + bounds - lows, lows)
        order = np.argsort(~low, kind="stable")
        efforts, ranks = efforts[order], ranks[order]
    return total - count * own + 2 * shortfall, squares - 2 * own * total + count * own**2
