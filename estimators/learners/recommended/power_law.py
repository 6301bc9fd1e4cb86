"""For ordinary columns: a robust Bayesian power law whose priors say how effort usually behaves.

    log effort = elasticity x log overall size + small effects of everything else

With few projects it is little more than that rule; with many, the data decide.
"""

from typing import NamedTuple

import numpy as np

from ...folds import Floats
from ..one_fold import Fold
from .column_roles import Roles, roles, total
from .robust_bayes import Design, Prior, fit

# Prior standard deviations of exponents.
ELASTICITY, ELASTICITY_SPREAD = 0.7, 0.35  # under 1, since every size is measured with error
MULTIPLIER_SPREAD = 0.5  # one exponent that all narrow columns share, as COCOMO's multipliers do
SUM_SPREAD = 0.5  # from the sizes' product towards their sum
SHARE_SPREAD = 0.7  # each size's weight in that sum
# Prior standard deviations of effects, as shares of log effort's own.
BEND_SPREAD = 0.03  # fixed overheads and diseconomies of scale
SIZE_SPREAD = 0.07  # each size, beyond its part in the overall one
DRIVER_SPREAD = 0.07
LEVEL_SPREAD = 0.2

REACH = np.log(100)  # how far an estimate may lie beyond the efforts seen

FIXED, SIZES, DRIVERS, CATEGORIES = range(4)


class Terms(NamedTuple):
    """Columns of the regression that share a prior."""

    values: Floats  # [terms, rows]
    spread: float
    mean: float = 0.0
    family: int = FIXED


def power_law(fold: Fold, logs: Floats) -> Floats:
    """Fit `logs`, the training efforts' logarithms. Gives training rows, and then test rows."""
    rows = len(logs)
    centre, spread = logs.mean(), float(logs.std())
    if spread < 1e-9:
        return np.full(rows + len(fold.new), centre)
    y = (logs - centre) / spread
    design, prior = _model(roles(fold, spread), y, spread)
    coefficients = fit(design.rows(slice(rows)), y, prior)
    fitted = centre + spread * design.times(coefficients)
    return np.clip(fitted, logs.min() - REACH, logs.max() + REACH)


def _model(columns: Roles, y: Floats, effort_spread: float) -> tuple[Design, Prior]:
    blocks = [
        Terms(np.ones((1, len(columns.multiplier))), 10),
        *_size_terms(columns.sizes, y, effort_spread),
        Terms(columns.multiplier[None] / effort_spread, MULTIPLIER_SPREAD),
        Terms(columns.drivers, DRIVER_SPREAD, family=DRIVERS),
    ]
    family = CATEGORIES
    for source in sorted(set(columns.switch_source.tolist())):
        switches = columns.switches[columns.switch_source == source]
        # A lone switch stands for two levels, whose effects it subtracts.
        blocks.append(Terms(switches, LEVEL_SPREAD * (1 + (len(switches) == 1)) ** 0.5, 0, family))
        family += 1

    counts, levels = [len(block.values) for block in blocks], len(columns.level_source)
    terms = np.concatenate([block.values for block in blocks])
    terms[1:] -= terms[1:, : len(y)].mean(axis=1, keepdims=True)
    families = np.append(
        np.repeat([b.family for b in blocks], counts), family + columns.level_source
    )
    return Design(terms, columns.levels, levels), Prior(
        np.repeat([*(block.mean for block in blocks), 0], [*counts, levels]),
        np.repeat([*(block.spread for block in blocks), LEVEL_SPREAD], [*counts, levels]),
        families,
        (families == SIZES) | (families == DRIVERS),
    )


def _size_terms(sizes: Floats, y: Floats, effort_spread: float) -> list[Terms]:
    """One overall size, and the ways in which effort may depart from a power of it."""
    if not len(sizes):
        return []
    rows = len(y)
    seen = sizes[:, :rows]
    standard = sizes / seen.std(axis=1, keepdims=True)
    # A size weighs more the better it follows effort. Capping the rows keeps its rivals in play.
    r = np.clip(_correlations(seen, y), 0, 0.999)
    weights = (r + 0.02) * (1 - r * r) ** (-np.sqrt(min(rows, 30)) / 2)
    weights = (weights / weights.sum())[:, None]

    # Sizes may multiply, as two measures of one thing do, or add up, as screens and reports do.
    # Only the product goes on beyond the history: a sum or a curve could run away there.
    inside = np.clip(sizes, seen.min(axis=1, keepdims=True), seen.max(axis=1, keepdims=True))
    parts = np.exp(inside - seen.max(axis=1, keepdims=True))
    parts *= weights / parts[:, :rows].mean(axis=1, keepdims=True)
    whole = total(parts) + 1e-300
    excess = np.log(whole) - total(weights * inside)
    overall = total(weights * sizes) + excess / 2
    overall -= overall[:rows].mean()
    width = max(overall[:rows].std(), 1e-9)
    bend = (np.clip(overall, overall[:rows].min(), overall[:rows].max()) / width) ** 2
    # Where size varies more than effort does, the exponent must be smaller in proportion.
    scale = max(width, effort_spread)
    mix = [
        Terms(excess[None] / effort_spread, SUM_SPREAD),
        Terms(parts / whole / effort_spread, SHARE_SPREAD),
    ]
    return [
        Terms(overall[None] / scale, ELASTICITY_SPREAD, ELASTICITY),
        Terms(bend[None], BEND_SPREAD),
        Terms(standard, SIZE_SPREAD, family=SIZES),
        *(mix if len(sizes) > 1 else []),
    ]


def _correlations(columns: Floats, y: Floats) -> Floats:
    """Pearson's, once far values are pulled in, so that one slip cannot disgrace a good size."""
    table = np.vstack([columns, y])
    table -= np.partition(table, len(y) // 2)[:, len(y) // 2, None]
    limit = 2 * np.abs(table).mean(axis=1, keepdims=True)
    table = np.clip(table, -limit, limit)
    table -= table.mean(axis=1, keepdims=True)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    return table[:-1] @ table[-1]
