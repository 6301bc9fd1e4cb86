"""Robust linear regression that learns from the data how far to shrink each coefficient."""

from typing import NamedTuple

import numpy as np

from ..folds import Floats, Ints
from .column_roles import Mask, total

ROUNDS = 6
BAND = 4.0  # residuals count squared within a band that narrows as rows grow, and absolute beyond
GROSS = 4.0  # a residual of this many typical ones has half the pull
FAMILY_WEIGHT = 2.0  # how many well-determined coefficients a family's prior spread is worth
OWN_WEIGHT = 2.0  # the degrees of freedom of a heavy-tailed prior
NOISE_WEIGHT = 1.0  # how many rows the prior guess of the noise is worth
NOISE = 0.4  # that guess: the mean absolute residual, for a target of unit spread


class Design(NamedTuple):
    """Numeric terms, then one indicator for each level, which is never spelt out."""

    terms: Floats  # [terms, rows]
    levels: Ints  # [categories, rows]; `level_count` stands for none
    level_count: int

    def rows(self, chosen: slice) -> "Design":
        return Design(self.terms[:, chosen].copy(), self.levels[:, chosen].copy(), self.level_count)

    def times(self, coefficients: Floats) -> Floats:
        slopes, effects = coefficients[: len(self.terms)], coefficients[len(self.terms) :]
        return total(self.terms * slopes[:, None]) + total(np.append(effects, 0)[self.levels])

    def sums(self, values: Floats) -> Floats:
        """The transposed design times `values`."""
        return np.concatenate([self.terms @ values, self._level_sums(values)])

    def gram(self, weights: Floats) -> Floats:
        terms, count = len(self.terms), self.level_count
        weighted = self.terms * weights
        gram = np.empty((terms + count, terms + count))
        gram[:terms, :terms] = weighted @ self.terms.T
        if count:
            gram[:terms, terms:] = [self._level_sums(row) for row in weighted]
            gram[terms:, :terms] = gram[:terms, terms:].T
            first, second = np.triu_indices(len(self.levels), 1)
            pairs = (self.levels * (count + 1))[first] + self.levels[second]
            shared = np.bincount(pairs.ravel(), np.tile(weights, len(pairs)), (count + 1) ** 2)
            shared = shared.reshape(count + 1, count + 1)[:count, :count]
            gram[terms:, terms:] = shared + shared.T + np.diag(self._level_sums(weights))
        return gram

    def _level_sums(self, values: Floats) -> Floats:
        repeated = np.tile(values, len(self.levels))
        return np.bincount(self.levels.ravel(), repeated, self.level_count + 1)[:-1]


class Prior(NamedTuple):
    """What is believed of each coefficient before the data are seen."""

    mean: Floats
    spread: Floats
    family: Ints  # coefficients whose spread is learnt together; 0 for a spread that stays
    heavy: Mask  # whether the coefficient may stand far out from its family


def fit(design: Design, y: Floats, prior: Prior) -> Floats:
    """The coefficients for a target of unit spread.

    Each round solves a weighted ridge regression, then updates the rows' weights from their
    residuals and the prior variances by MacKay's rule.
    """
    rows = len(y)
    target = y - design.times(prior.mean)
    weights, noise = np.ones(rows), 1.5 * NOISE**2
    shared, own, change = np.ones((3, len(prior.mean)))
    for _ in range(ROUNDS):
        variance = prior.spread**2 * shared * own
        covariance = np.linalg.inv(design.gram(weights / noise) + np.diag(1 / variance))
        change = covariance @ design.sums(weights / noise * target)
        determined = np.clip(1 - covariance.diagonal() / variance, 0, 1)

        residuals = target - design.times(change)
        weights, noise = _reweighted(residuals, determined.sum(), noise)

        squares = (change / prior.spread) ** 2
        seen = np.bincount(prior.family, squares / own) + FAMILY_WEIGHT
        families = seen / (np.bincount(prior.family, determined) + FAMILY_WEIGHT)
        shared = np.where(prior.family > 0, families[prior.family], 1)
        own = np.where(prior.heavy, (squares / shared + OWN_WEIGHT) / (determined + OWN_WEIGHT), 1)
    return prior.mean + change


def _reweighted(residuals: Floats, used: float, noise: float) -> tuple[Floats, float]:
    """Each row's weight, and the noise variance that goes with a weight of 1."""
    rows = len(residuals)
    free = max(rows - used, 0)
    sizes = np.abs(residuals)
    typical = (np.minimum(sizes, 4 * np.median(sizes)).sum() + NOISE_WEIGHT * NOISE) / (
        np.sqrt(free * rows) + NOISE_WEIGHT
    )
    squares = residuals**2 + noise * used / rows
    near = 1 / np.sqrt(1 + squares / (BAND * rows**-0.25 * typical) ** 2)
    weights = near / (1 + squares / (GROSS * typical) ** 2)
    pulls = weights * residuals
    variance = (pulls @ pulls + NOISE_WEIGHT * NOISE**2) / (free + NOISE_WEIGHT)
    return weights, variance / np.mean(weights * near**2)
