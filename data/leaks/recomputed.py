"""Columns that can be worked out again, to their last digit, from effort and one other column.

This finds what cannot be solved for effort: an error without its sign, or a rate in whole numbers.
"""

import math
from collections.abc import Iterator

import numpy as np

from .evidence import Floats, correlations, median

_ROWS = 150
_MOST_BASES = 20
_HOLDS = 0.93  # of the rows of a computed column, the rest having been corrected by hand
_PLANNED_ERROR = 0.2  # a planned rate misses the actual one by at least this much
_MARGIN = 4.0


def recomputed(x: Floats, effort: Floats, rounding: Floats) -> Iterator[tuple[int, int, str]]:
    """Each such column, the other one, and the formula with {effort} and {base} to fill in."""
    agreement = np.nan_to_num(correlations(np.log(x), np.log(effort)))
    bases = [i for i in np.argsort(-agreement)[:_MOST_BASES].tolist() if agreement[i] > 0.3]
    for base in bases:
        # Rows that are alike in both would count the same coincidence again.
        usable = np.flatnonzero(x[:, base] > 0)
        pairs = effort[usable] + 1j * x[usable, base]
        rows = usable[np.sort(np.unique(pairs, return_index=True)[1])[:_ROWS]]
        values, formulas = x[rows], dict(_formulas(effort[rows], x[rows, base]))
        needed = math.log(len(bases) * len(formulas) * x.shape[1]) + _MARGIN
        known = np.isfinite(values).sum(axis=0)
        for text, result in formulas.items():
            hits = np.abs(values - result[:, None]) <= 1.001 * rounding + 1e-6
            for i in np.flatnonzero((hits.sum(axis=0) >= 0.7 * known) & (known > 4)).tolist():
                if i != base and _evidence(values[:, i], result, rounding[i]) > needed:
                    yield i, base, text


def _formulas(effort: Floats, base: Floats) -> Iterator[tuple[str, Floats]]:
    ratios = {"{effort} / {base}": effort / base, "{base} / {effort}": base / effort}
    if median(np.abs(np.log(effort / base))) < 1:  # the base may be an estimate
        miss = np.abs(effort - base)
        yield "|{effort} - {base}|", miss
        yield "max({base} - {effort}, 0)", np.maximum(base - effort, 0)
        yield "max({effort} - {base}, 0)", np.maximum(effort - base, 0)
        yield "({effort} - {base})^2", miss**2
        yield "|log({effort} / {base})|", np.abs(np.log(effort / base))
        ratios |= {
            "|{effort} - {base}| / {effort}": miss / effort,
            "|{effort} - {base}| / {base}": miss / base,
            "|{effort} - {base}| / the smaller": miss / np.minimum(effort, base),
            "the smaller of {effort} and {base} / the larger": 1 - miss / np.maximum(effort, base),
            "(1 - |{effort} - {base}| / {effort})": 1 - miss / effort,
            "(1 - |{effort} - {base}| / {base})": 1 - miss / base,
        }
    for text, ratio in ratios.items():
        yield text, ratio
        yield f"100 x {text}", 100 * ratio
        yield f"1000 x {text}", 1000 * ratio


def _evidence(values: Floats, result: Floats, rounding: float) -> float:
    """The log of how much likelier these matches are for a computed column than an honest one."""
    values, result = values[np.isfinite(values)], result[np.isfinite(values)]
    matches = np.abs(values - result[:, None]) <= 1.001 * rounding + 1e-6
    # An honest column matches as often as another row's value does, or as a good plan would.
    by_chance = (matches.sum(axis=1) - matches.diagonal()) / (len(values) - 1)
    widths = rounding / np.maximum(np.abs(result), 1e-9) / (_PLANNED_ERROR * math.sqrt(2))
    chance = np.clip(np.maximum(by_chance, [math.erf(w) for w in widths]), 0.02, _HOLDS)
    return np.log(np.where(matches.diagonal(), _HOLDS / chance, (1 - _HOLDS) / (1 - chance))).sum()
