"""The level of effort wanders over time, and tends to return: an Ornstein-Uhlenbeck process."""

import numpy as np

from ...folds import Floats

KNOTS = np.linspace(0, 1, 33)  # the level is a straight line between these places in the history
# The level's share of the variance and its memory, as a share of the history: their prior chance.
# Most changes of level pass, so it takes very strong evidence to believe in one that lasts.
DRIFTS = {(0.0, 0.15): 0.3, (0.1, 0.15): 0.7, (2.0, 2.0): 1e-4}


def places(past: Floats, new: Floats) -> Floats:
    """Training rows from 0 to 1 in order of time, then test rows, which may lie beyond 1.

    Undated past work is taken for the oldest, and undated new work for the next.
    """
    times, counts = np.unique(past[~np.isnan(past)], return_counts=True)
    if len(times) < 2:
        return np.ones(len(past) + len(new))
    ranks = np.cumsum(counts) - counts / 2
    ranks = (ranks - ranks[0]) / (ranks[-1] - ranks[0])
    every = np.append(np.nan_to_num(past, nan=times[0]), np.nan_to_num(new, nan=times[-1]))
    beyond = np.maximum(every - times[-1], 0) / (times[-1] - times[0])
    return np.interp(every, times, ranks) + beyond


def drift_terms(place: Floats, y: Floats, odds: float) -> Floats:
    """[rows, terms], whose coefficients are standard normal if `y` drifts as it seems to.

    `odds` multiplies the prior odds of any drift at all.
    """
    position = np.minimum(place, 1) * (len(KNOTS) - 1)
    left = np.minimum(position.astype(np.int64), len(KNOTS) - 2)
    share = (position - left)[:, None]

    def between_knots(values: Floats) -> Floats:
        return (1 - share) * values[left] + share * values[left + 1]

    variance, memory = _likely_drift(between_knots(np.eye(len(KNOTS)))[: len(y)], y, odds)
    fading = np.exp(-np.maximum(place - 1, 0) / memory)
    return between_knots(_root(memory) * np.sqrt(variance)) * fading[:, None]


def _likely_drift(shares: Floats, y: Floats, odds: float) -> tuple[float, float]:
    """The posterior means of the variance and of the memory's logarithm, for `y` of unit spread."""
    shares = shares - shares.mean(axis=0)
    gram, sums = shares.T @ shares, shares.T @ y
    evidence = []
    for (variance, memory), prior in DRIFTS.items():
        root = _root(memory) * np.sqrt(variance)
        precision = np.eye(len(KNOTS)) + root.T @ gram @ root
        left = y @ y - sums @ root @ np.linalg.solve(precision, sums @ root)
        likelihood = -(np.linalg.slogdet(precision)[1] + len(y) * np.log(max(left, 1e-9))) / 2
        evidence.append(likelihood + np.log(prior * (odds if variance else 1)))
    posterior = np.exp(evidence - np.max(evidence))
    variances, memories = np.transpose([*DRIFTS])
    variance, memory = np.average([variances, np.log(memories)], axis=1, weights=posterior)
    return float(variance), float(np.exp(memory))


def _root(memory: float) -> Floats:
    """The Cholesky factor of the correlations between the knots' levels."""
    return np.linalg.cholesky(np.exp(-np.abs(KNOTS[:, None] - KNOTS) / memory))
