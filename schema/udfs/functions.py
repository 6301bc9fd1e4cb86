"""The Python functions that SQL calls. A BLOB here is a packed list of doubles."""

from collections.abc import Callable
from typing import Any, TypeVar

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection as Connection
from duckdb.func import FunctionNullHandling
from scipy.special import boxcox

from ..sources import source
from . import grouping, pairwise, uncertainty
from .arrays import HUGE, Floats, without_noise
from .guessing import Split, guess
from .normality import box_cox_shape, fit_box_cox, normal_distance

Function = TypeVar("Function", bound=Callable[..., Any])
Struct = dict[str, Any]
Numbers = list[float | None]

_FUNCTIONS: list[tuple[Callable[..., Any], list[str], str]] = []


def register(con: Connection) -> None:
    """Make each function below callable by its name, and the public ones without their py_."""
    for function, parameters, result in _FUNCTIONS:
        con.create_function(
            function.__name__,
            function,
            [duckdb.sqltype(parameter) for parameter in parameters],
            duckdb.sqltype(result),
            null_handling=FunctionNullHandling.SPECIAL,
        )
    con.execute(source("udfs/functions"))


def _udf(parameters: str, result: str) -> Callable[[Function], Function]:
    def note(function: Function) -> Function:
        _FUNCTIONS.append((function, parameters.split(", "), result))
        return function

    return note


def _rows(blobs: list[bytes]) -> Floats:
    if len(set(map(len, blobs))) > 1:
        raise ValueError("the methods of one dataset have estimates for different projects.")
    rows = np.frombuffer(bytearray().join(blobs)).reshape(len(blobs), -1)
    return np.clip(rows, -HUGE, HUGE, out=rows)


@_udf("double[], double[]", "double")
def py_wilcoxon(x: Numbers | None, y: Numbers | None) -> float | None:
    """The signed-rank p-value. Pairs with a missing value are dropped, as in R."""
    if x is None or y is None:
        return None
    if len(x) != len(y):
        raise ValueError(
            f"wilcoxon() pairs its lists, but they have {len(x)} and {len(y)} values. "
            "Build both from the same projects, as list(ae order by project)."
        )
    rows = np.array([x, y], dtype=np.float64)
    rows = rows[:, ~np.isnan(rows).any(axis=0)]
    rows = without_noise(np.clip(rows, -HUGE, HUGE))
    return float(pairwise.signed_rank(rows)[0][0]) if rows.size else None


@_udf("double[][], varchar, double, boolean", "integer[]")
def py_scott_knott(
    lists: list[Numbers | None] | None, design: str, alpha: float | None, box_cox: bool
) -> list[int] | None:
    """Each list's cluster, 1 having the lowest mean."""
    if not lists:
        return None if lists is None else []
    if design not in ("blocked", "oneway") or alpha is None or not 0 < alpha < 1:
        raise ValueError("scott_knott() needs design 'blocked' or 'oneway', and alpha in (0, 1).")
    if not all(lists) or len({len(values or ()) for values in lists}) > 1:
        raise ValueError(
            "scott_knott() needs lists of one length, none of them empty. "
            "Build each from the same projects, as list(ae order by project)."
        )
    rows = np.array(lists, dtype=np.float64)
    if not np.isfinite(rows).all():
        raise ValueError("scott_knott() needs finite numbers, but got NULL, NaN or infinity.")
    rows = without_noise(rows)
    if box_cox:
        if rows.min() < 0:
            raise ValueError("scott_knott() cannot apply Box-Cox to negative numbers.")
        rows = box_cox_shape(rows, *fit_box_cox(rows))
    return grouping.scott_knott(rows, alpha, design).tolist()


@_udf("double[]", "blob")
def py_packed(values: list[float]) -> bytes:
    return np.array(values, dtype=np.float64).tobytes()


@_udf("blob", "double[]")
def py_unpacked(values: bytes | None) -> list[float] | None:
    return None if values is None else np.frombuffer(values).tolist()


@_udf("blob[]", "blob[]")
def py_without_noise(errors: list[bytes]) -> list[bytes]:
    return [row.tobytes() for row in without_noise(_rows(errors))]


@_udf(
    "double[], integer[], integer[], integer[], double[], boolean, bigint, integer",
    "struct(mae double, sd double, mae_5pct double, project_errors double[])",
)
def py_guessing(
    actual: list[float],
    fold: list[int],
    position: list[int],
    train_to: list[int],
    donated: list[float] | None,
    self_guess: bool,
    seed: int,
    repeat: int,
) -> Struct:
    split = Split(*np.array([fold, position, train_to], dtype=np.int32))
    if donated:
        actual, split = actual + donated, split.with_donors(len(donated))
    found = guess(np.array(actual), split, self_guess, seed, repeat)
    return {name: values[0].tolist() for name, values in found._asdict().items()}


@_udf(
    "blob[], varchar, varchar",
    "struct(p_unadjusted blob, p_adjusted blob, dominance blob, worse blob, least_p double)[]",
)
def py_wilcoxon_pairs(errors: list[bytes], test: str, correction: str) -> list[tuple]:
    """For each method, its tests against those after it. Packed, millions of them stay small."""
    rows = _rows(errors)
    count, n = rows.shape
    p, worse = pairwise.wilcoxon(rows, test)
    adjusted = pairwise.adjusted(p, correction)
    dominance = pairwise.dominance(rows)[np.triu_indices(count, 1)].astype(np.float64)
    least = pairwise.least_p(adjusted, n, test, correction)
    columns = (p, None if correction == "none" else adjusted, dominance, worse)
    ends = np.cumsum(range(count - 1, -1, -1)).tolist()
    return [
        (*(None if column is None else column[start:end].tobytes() for column in columns), least)
        for start, end in zip([0, *ends], ends, strict=False)
    ]


@_udf(
    "blob[], blob[], varchar, varchar, double",
    "struct(p_value double, adjusted_p double, least_p double, worse tinyint, "
    "a12 double, a12_low double, a12_high double)[]",
)
def py_paired_tests(
    errors: list[bytes], rivals: list[bytes], test: str, correction: str, alpha: float
) -> list[tuple]:
    """Each of `errors` against the rival in the same place, corrected as one family."""
    pairs = [without_noise(_rows([*pair])) for pair in zip(errors, rivals, strict=True)]
    p, worse = np.hstack([pairwise.wilcoxon(pair, test) for pair in pairs])
    adjusted = pairwise.adjusted(p, correction)
    least = pairwise.least_p(adjusted, max(pair.shape[1] for pair in pairs), test, correction)
    return [
        (p[at], adjusted[at], least, int(worse[at]), *uncertainty.a12_interval(x, y, alpha))
        for at, (x, y) in enumerate(pairs)
    ]


@_udf(
    "blob[], blob[], double, bigint",
    "struct(p_better double, p_equivalent double, p_worse double)[]",
)
def py_bayesian_tests(scores: list[bytes], rivals: list[bytes], rope: float, seed: int) -> list:
    """Each of `scores`, in which lower is better, against the rival in the same place."""
    gains = _rows(rivals) - _rows(scores)
    shares = uncertainty.bayesian_signed_rank(gains, gains.shape[1], rope, seed)
    return list(map(tuple, shares.tolist()))


@_udf(
    "blob[], double, varchar",
    "struct(clusters integer[], means double[], exponent double, shift double)",
)
def py_scott_knott_groups(errors: list[bytes], alpha: float, design: str) -> Struct:
    rows = _rows(errors)
    exponent, shift = fit_box_cox(rows)
    found = grouping.scott_knott(box_cox_shape(rows, exponent, shift), alpha, design)
    means = boxcox(rows + shift, exponent).mean(axis=1)
    return {
        "clusters": found.tolist(),
        "means": means.tolist(),
        "exponent": exponent,
        "shift": shift,
    }


@_udf("blob[]", "struct(parametric integer[], nonparametric integer[])")
def py_effect_size_groups(errors: list[bytes]) -> Struct:
    rows = _rows(errors)
    return {
        "parametric": grouping.cohen_groups(rows).tolist(),
        "nonparametric": grouping.cliff_groups(rows).tolist(),
    }


@_udf("blob[], double[], double[], double, bigint", "struct(low double[], high double[])")
def py_error_ratios(
    errors: list[bytes], guesses: list[float], times_tested: list[float], alpha: float, seed: int
) -> Struct:
    rows, weights = _rows(errors), np.divide(times_tested, max(times_tested))
    if len(guesses) != rows.shape[1]:
        raise ValueError("a dataset's estimates are not for the projects that its splits test.")
    low, high = uncertainty.error_ratio_interval(rows * weights, weights * guesses, alpha, seed)
    return {"low": low.tolist(), "high": high.tolist()}


@_udf(
    "blob[], double, double",
    "struct(scale varchar, distance double, p_kolmogorov double, p_lilliefors double)[][]",
)
def py_normality(errors: list[bytes], exponent: float, shift: float) -> list[list[tuple]]:
    rows = _rows(errors)
    raw, transformed = (
        np.transpose(normal_distance(scaled)).tolist()
        for scaled in (rows, box_cox_shape(rows, exponent, shift))
    )
    return [[("raw", *a), ("box_cox", *b)] for a, b in zip(raw, transformed, strict=True)]


@_udf(
    "blob[], double",
    "struct(blocks integer, chi2 double, p_value double, critical_difference double, "
    "mean_ranks double[])",
)
def py_friedman(errors: list[bytes], alpha: float) -> Struct:
    rows = _rows(errors)
    chi2, p_value, mean_ranks = grouping.friedman(rows)
    return {
        "blocks": rows.shape[1],
        "chi2": float(chi2),
        "p_value": float(p_value),
        "critical_difference": grouping.critical_difference(len(rows), rows.shape[1], alpha),
        "mean_ranks": mean_ranks.tolist(),
    }
