"""Quick searches for the few formulas that are worth testing as leaks."""

import numpy as np

from .evidence import Floats, median

Terms = list[tuple[int, int]]  # (column, sign)


def near_sums(target: Floats, terms: Floats, size: int, scale: float, most: int) -> list[Terms]:
    """The two or three columns of `terms`, each added or taken away, that come nearest `target`."""
    rows, count = terms.shape
    signed = (np.hstack([terms, -terms]).T / scale).astype(np.float32)
    goal = (target / scale).astype(np.float32)
    if size == 2:
        members = np.arange(2 * count)[:, None]
    else:
        members = np.column_stack(np.triu_indices(2 * count, 1))
        members = members[members[:, 0] % count != members[:, 1] % count]
    rests = signed[members].sum(axis=1)
    found: list[tuple[float, list[int]]] = []
    for first in range(2 * count if rows else 0):
        start = int(np.searchsorted(members[:, 0], first + 1))
        miss = np.abs(rests[start:] - (goal - signed[first]))
        known = rows if size == 3 else np.count_nonzero(miss == miss, axis=1) + 2
        # Closeness counts twice over, so that a near-exact formula outranks a good estimate.
        closeness = 1 - np.sqrt(np.fmin(miss, 1, out=miss), out=miss)
        score = closeness @ np.ones(rows, np.float32) / known
        passed = np.flatnonzero(score > 0.15)
        for at in passed[np.argsort(-score[passed], kind="stable")[:5]].tolist():
            found.append((-float(score[at]), [first, *members[start + at].tolist()]))
    distinct = [picks for _, picks in sorted(found) if len({p % count for p in picks}) == size]
    return [[(p % count, 1 if p < count else -1) for p in picks] for picks in distinct[:most]]


def subset_sums(shares: Floats, scale: float, most: int) -> list[Terms]:
    """Of all sets of these few columns, the ones whose sums come nearest to 1."""
    misses = np.full((1, len(shares)), -1 / scale, np.float32)
    for column in (shares.T / scale).astype(np.float32):
        misses = np.vstack([misses, misses + column])
    score = np.sqrt(np.fmin(np.abs(misses), 1)).mean(axis=1)
    passed = np.flatnonzero(score < 0.6)
    best = passed[np.argsort(score[passed], kind="stable")[:most]].tolist()
    return [[(i, 1) for i in range(shares.shape[1]) if bits >> i & 1] for bits in best]


def sparse_sum(target: Floats, terms: Floats) -> tuple[Terms, float]:
    """Any number of columns whose signed sum, times one factor, may be the target in most rows.

    This is a regression, reweighted until it uses few columns and ignores the rows it cannot fit.
    """
    shares = terms / target[:, None]
    usable = np.isfinite(shares).all(axis=1) & shares.any(axis=1)
    shares = shares[usable][: 3 * terms.shape[1] + 100]
    if len(shares) < 5:
        return [], 1.0
    norms = np.array([median(np.abs(column[column != 0])) for column in shares.T])
    a = np.nan_to_num(shares / norms)
    # A wrong effort scales its whole row, which would otherwise pull the fit towards it.
    sizes = np.abs(a).sum(axis=1)
    b = 1 / np.maximum(sizes / median(sizes), 1)
    a *= b[:, None]
    row_weight, prior, weights = np.ones(len(a)), np.ones(a.shape[1]), np.zeros(a.shape[1])
    for step in range(30):
        floor = max(0.3 * 0.6**step, 1e-5)
        weighted = a.T * row_weight
        gram = weighted @ a
        # The second term keeps equal columns apart when their values dwarf the first.
        ridge = np.diag(0.3 * prior + 1e-12 * gram.diagonal())
        weights = np.linalg.solve(gram + ridge, weighted @ b)
        miss = np.abs(b - a @ weights)
        power = 0.5 if step < 10 else 0.9  # from least absolute values towards a plain count
        row_weight = (miss**2 + floor**2) ** -power
        prior = (weights**2 + floor**2) ** -power
    coefficients = np.nan_to_num(weights / norms)
    factor = abs(float(coefficients[np.argmax(np.abs(a * weights).sum(axis=0))]))
    chosen = np.flatnonzero(np.abs(np.abs(coefficients) - factor) < 0.3 * factor)
    return [(int(i), int(np.sign(coefficients[i]))) for i in chosen], factor


def line(x: Floats, y: Floats) -> tuple[float, float]:
    """The intercept and slope of a line through most of the points."""
    known = np.isfinite(x + y)
    order = np.argsort(x[known], kind="stable")
    x, y, half = x[known][order], y[known][order], len(order) // 2
    if half < 2:
        return np.nan, np.nan
    slopes = [(y[gap:] - y[:-gap]) / (x[gap:] - x[:-gap]) for gap in (half, (half + 1) // 2)]
    slope = median(np.concatenate(slopes))
    miss = np.abs(y - slope * x - median(y - slope * x))
    near = miss <= 3 * median(miss)
    if near.sum() < 3:
        return np.nan, np.nan
    x, y = x[near], y[near]
    slope = (x - x.mean()) @ (y - y.mean()) / ((x - x.mean()) ** 2).sum()
    return y.mean() - slope * x.mean(), slope
