"""Random guessing, and the bootstrap of accuracy against it."""

from typing import NamedTuple

import numpy as np

from .arrays import HUGE, Floats, Ints

RUNS = 10_000
RESAMPLES = 2_000


class Split(NamedTuple):
    """One repeat's columns of the table `splits`, in project order; fold 0 is never tested."""

    fold: Ints
    position: Ints
    train_from: Ints
    train_to: Ints

    @classmethod
    def leave_one_out(cls, n: int) -> "Split":
        rows = np.arange(n)
        return cls(rows + 1, rows, np.zeros_like(rows), np.full_like(rows, n))


class Guessing(NamedTuple):
    mae: Floats  # [histories]
    sd: Floats
    mae_5pct: Floats
    project_errors: Floats  # [histories, tested projects]


def guess(actual: Floats, split: Split, self_guess: bool, seed: int, repeat: int) -> Guessing:
    """Give each tested project the effort of one of its training rows, drawn uniformly.

    `actual` is [histories, projects]. The draws depend on the split and the seed alone, so the
    histories share them, and each comes out as it would by itself.
    """
    random = _stream(seed, repeat)
    tested = np.flatnonzero(split.fold)
    means, variances = np.empty((2, len(actual), len(tested)))
    totals, drawn = np.zeros((2, RUNS, len(actual)))
    for column, row in enumerate(tested):
        train = (split.position >= split.train_from[row]) & (split.position < split.train_to[row])
        train &= split.fold != split.fold[row]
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


def error_ratio_interval(errors: Floats, guessed: Floats, alpha: float, seed: int) -> Floats:
    """Percentile bounds [2, methods] on MAE over guessing's MAE, resampling projects for both."""
    n = len(guessed)
    rows = np.vstack([errors, guessed])
    random, step = _stream(seed, 0), max(200_000 // n, 1)
    sums = np.empty((RESAMPLES, len(rows)))
    for start in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - start)
        draws = random.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
        counts = np.bincount(draws.ravel(), minlength=size * n).reshape(size, n)
        # Not a matrix product, whose last bits depend on the number of BLAS threads.
        sums[start : start + size] = np.einsum("rn,kn->rk", counts.astype(np.float64), rows)
    sums = sums[sums[:, -1] > 0]
    if not len(sums):
        return np.full((2, len(errors)), np.nan)
    with np.errstate(over="ignore"):
        ratios = np.minimum(sums[:, :-1] / sums[:, -1:], HUGE)
    return np.quantile(ratios, [alpha / 2, 1 - alpha / 2], axis=0)


def _stream(seed: int, purpose: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, purpose])
