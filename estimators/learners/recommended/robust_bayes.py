"""Robust linear regression that learns from the data how far to shrink each coefficient."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...folds import Floats, Ints
from .column_roles import Mask, total

ROUNDS = 7
LONG = 1000  # above this many rows, only every third round works out a new covariance
WIDE = 600  # coefficients, above which the covariance itself may be too slow to work out
BAND = 4.0  # residuals count squared within a band that narrows as rows grow, and absolute beyond
GROSS = 4.0  # a residual of this many typical ones has half the pull
NOISE = 0.4  # a guess at the typical residual, which counts as one row
FAMILY_WEIGHT = 2.0  # how many well-determined coefficients a family's prior spread is worth
OWN_WEIGHT = 2.0  # the degrees of freedom of a heavy-tailed prior


class Design(NamedTuple):
    """Numeric terms, then one indicator for each level, which is never spelt out."""

    terms: Floats  # [terms, rows]
    levels: Ints  # [categories, rows]; `level_count` stands for none
    level_count: int

    def rows(self, chosen: slice) -> "Design":
        return Design(self.terms[:, chosen].copy(), self.levels[:, chosen].copy(), self.level_count)

    def times(self, coefficients: Floats) -> Floats:
        slopes, effects = coefficients[: len(self.terms)], coefficients[len(self.terms) :]
        return total(self.terms * slopes[:, None]) + total(np.append(effects, 0).take(self.levels))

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
            pairs, repeated = np.zeros((count + 1) ** 2), np.tile(weights, len(self.levels))
            for last in range(1, len(self.levels)):
                cells = (self.levels[:last] + self.levels[last] * (count + 1)).ravel()
                np.add.at(pairs, cells, repeated[: len(cells)])
            shared = pairs.reshape(count + 1, count + 1)[:count, :count]
            gram[terms:, terms:] = shared + shared.T + np.diag(self._level_sums(weights))
        return gram

    def spelt_out(self) -> Floats:
        """[coefficients, rows]."""
        marks = np.zeros((self.level_count + 1, self.terms.shape[1]))
        np.put_along_axis(marks, self.levels, 1, axis=0)
        return np.concatenate([self.terms, marks[:-1]])

    def _level_sums(self, values: Floats) -> Floats:
        sums = np.zeros(self.level_count + 1)
        np.add.at(sums, self.levels.ravel(), values[None].repeat(len(self.levels), 0).ravel())
        return sums[:-1]


class Prior(NamedTuple):
    """What is believed of each coefficient before the data are seen."""

    mean: Floats
    spread: Floats
    family: Ints  # coefficients whose spread is learnt together; 0 for a spread that stays
    heavy: Mask  # whether the coefficient may stand far out from its family


def fit(design: Design, y: Floats, prior: Prior) -> Floats:
    """The coefficients for a target of unit spread.

    Each round takes a Newton step on a weighted ridge regression, then updates the prior variances
    by MacKay's rule and the rows' weights from their residuals. With a new covariance the step
    solves that regression exactly; with an old one it still goes downhill.
    """
    residuals = y - design.times(prior.mean)
    # Starting from the prior's residuals keeps a mistyped size from dragging the first fit.
    weights = _weights(residuals, 0)
    weights /= weights.mean() * 1.5 * NOISE**2
    variance, change = prior.spread**2, np.zeros(len(prior.mean))
    own, covariance, determined = np.ones(len(change)), np.zeros_like, np.empty(0)
    for number in range(ROUNDS):
        afresh = len(y) <= LONG or number % 3 == 0
        if afresh:
            covariance, determined = _posterior(design, weights, variance)
        gradient = design.sums(weights * residuals) - change / variance
        step = covariance(gradient)
        moved = design.times(step)
        length = step @ gradient / (weights @ moved**2 + step @ (step / variance) + 1e-300)
        change, residuals = change + length * step, residuals - length * moved

        weights = _weights(residuals, determined.sum())
        if afresh:
            shared, own = _learnt_variances(prior, change, determined, own)
            variance = prior.spread**2 * shared * own
    return prior.mean + change


def _posterior(
    design: Design, weights: Floats, variance: Floats
) -> tuple[Callable[[Floats], Floats], Floats]:
    """A product with the covariance, and how far the data settle each coefficient."""
    if len(variance) <= max(WIDE, 1.5 * len(weights)):
        covariance = np.linalg.inv(design.gram(weights) + np.diag(1 / variance))
        return covariance.__matmul__, np.clip(1 - covariance.diagonal() / variance, 0, 1)
    # Woodbury's identity inverts a matrix of rows by rows instead.
    spread = np.sqrt(variance)
    scaled = design.spelt_out() * np.outer(spread, np.sqrt(weights))
    gain = scaled @ np.linalg.inv(scaled.T @ scaled + np.eye(len(weights)))

    def times(vector: Floats) -> Floats:
        return spread * (spread * vector - gain @ (scaled.T @ (spread * vector)))

    return times, np.clip((gain * scaled).sum(axis=1), 0, 1)


def _learnt_variances(
    prior: Prior, change: Floats, determined: Floats, own: Floats
) -> tuple[Floats, Floats]:
    """Two factors on each prior variance: its family's, and its own."""
    squares = (change / prior.spread) ** 2
    families = np.bincount(prior.family, squares / own) + FAMILY_WEIGHT
    families /= np.bincount(prior.family, determined) + FAMILY_WEIGHT
    families[0] = 1
    shared = families[prior.family].astype(np.float64)
    own = (squares / shared + OWN_WEIGHT) / (determined + OWN_WEIGHT)
    return shared, np.where(prior.heavy, own, 1)


def _weights(residuals: Floats, used: float) -> Floats:
    """Each row's precision, given that the fit has used up `used` degrees of freedom."""
    rows = len(residuals)
    free, sizes = max(rows - used, 0), np.abs(residuals)
    capped = np.minimum(sizes, 4 * np.partition(sizes, rows // 2)[rows // 2])
    squares = (sizes * (np.sqrt(free * rows) + 1) / (capped.sum() + NOISE)) ** 2
    near = 1 / (1 + squares * np.sqrt(rows) / BAND**2)
    far = 1 / (1 + squares / GROSS**2)
    weights = np.sqrt(near) * far
    # The sandwich variance, which keeps the data's say against the priors right for any noise.
    pulls, stiffness = weights * residuals, np.mean(weights * (near - 2 * (1 - far)))
    return weights * max(stiffness, weights.mean() / 10) * (free + 1) / (pulls @ pulls + NOISE**2)
