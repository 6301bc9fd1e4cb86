"""The Python functions that SQL calls. A BLOB here is a packed list of doubles."""

from collections.abc import Callable
from typing import Any, TypeVar

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection as Connection
from duckdb.func import FunctionNullHandling
from scipy.special import boxcox

from ..sources import source
from . import grouping, pairwise
from .arrays import HUGE, Floats
from .guessing import Split, error_ratio_interval, guess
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
    if box_cox:
        if rows.min() < 0:
            raise ValueError("scott_knott() cannot apply Box-Cox to negative numbers.")
        rows = box_cox_shape(rows, *fit_box_cox(rows))
    return grouping.scott_knott(rows, alpha, design).tolist()


@_udf("double[]", "blob")
def py_packed(values: list[float]) -> bytes:
    return np.array(values, dtype=np.float64).tobytes()


@_udf(
    "double[], integer[], integer[], integer[], integer[], boolean, bigint, integer",
    "struct(mae double, sd double, mae_5pct double, project_errors double[])",
)
def py_guessing(
    actual: list[float],
    fold: list[int],
    position: list[int],
    train_from: list[int],
    train_to: list[int],
    self_guess: bool,
    seed: int,
    repeat: int,
) -> Struct:
    split = Split(*np.array([fold, position, train_from, train_to], dtype=np.int32))
    found = guess(np.array([actual]), split, self_guess, seed, repeat)
    return {name: values[0].tolist() for name, values in found._asdict().items()}


@_udf(
    "blob[], varchar, boolean",
    "struct(p_unadjusted double[], p_adjusted double[], dominance bigint[], worse tinyint[])",
)
def py_wilcoxon_pairs(errors: list[bytes], test: str, holm: bool) -> Struct:
    rows = _rows(errors)
    p, excess = pairwise.rank_sum(rows) if test == "rank_sum" else pairwise.signed_rank(rows)
    return {
        "p_unadjusted": p.tolist(),
        "p_adjusted": pairwise.holm(p).tolist() if holm else [],
        "dominance": pairwise.dominance(rows)[np.triu_indices(len(rows), 1)].tolist(),
        "worse": np.sign(excess).astype(int).tolist(),
    }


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


@_udf("blob[], double[][], double, bigint", "struct(low double[], high double[])")
def py_error_ratios(
    errors: list[bytes], guesses: list[list[float]], alpha: float, seed: int
) -> Struct:
    rows = _rows(errors)
    if {len(repeat) for repeat in guesses} != {rows.shape[1]}:
        raise ValueError("a dataset's estimates are not for the projects that its splits test.")
    low, high = error_ratio_interval(rows, np.mean(guesses, axis=0), alpha, seed).tolist()
    return {"low": low, "high": high}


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
