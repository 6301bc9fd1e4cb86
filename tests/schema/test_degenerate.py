"""Whatever the estimates, every statistic can be computed, and the views agree with each other."""

import numpy as np
import pytest
from filled import fill

from effortdb import schema
from effortdb.schema import catalog, sources

EFFORTS = ([5.0], [1.0, 2, 3], [1e-9, 1, 1e12])
FACTORS = ([1.0], [0.5, 1, 2], [-1, 0, 1], [1, 1e290], [1 + 1e-15, 1])


def drawn(seed):
    """Up to three tiny datasets, with equal, exact, negative, huge, failed and pending cells."""
    random = np.random.default_rng(seed)

    def pick(options):
        return options[random.integers(len(options))]

    data, splits = {}, {}
    for name in "abc"[: pick([1, 2, 3])]:
        n, repeats = pick([1, 2, 3, 8]), pick([1, 2])
        actual, cells = random.choice(pick(EFFORTS), n), {}
        for method in "wxyz"[: pick([1, 2, 4, 4])]:
            estimates = actual * random.choice(pick(FACTORS), (repeats, n))
            cells[method] = pick([estimates] * 8 + ["boom", None])
        data[name] = actual, cells
        folds = np.maximum(random.integers(0, 3, (repeats, n)), np.arange(n) == 0)
        splits[name] = [(fold, np.arange(n), 0, n) for fold in folds]
    options = {
        "control": pick(["w", "x"]),
        "test": pick(["signed_rank", "rank_sum"]),
        "correction": pick(["none", "holm", "bh"]),
        "direction": pick(["agree", "measure"]),
        "alpha": pick([0.05, 0.6]),
    }
    return data, {"splits": splits, **options}


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    path = tmp_path_factory.mktemp("db") / "a.duckdb"
    with schema.connect(path, write=True, create=True, udfs=True) as con:
        for seed in range(10):
            data, details = drawn(seed)
            fill(con, data, f"e{seed}", **details)
        schema.refresh(con)
        yield con


def test_every_view_can_be_read(con):
    views = [name for name in sources.names_in("views") if not catalog.is_macro(name)]
    empty = {view for view in views if not con.execute(f"from {view}").fetchall()}
    assert empty == {"intervals", "interval_measures", "ensemble_comparison", "selections"}


@pytest.mark.parametrize(
    ("view", "holds"),
    [
        ("comparisons", "p_value between least_p and 1 and (can_differ or outcome = 'tie')"),
        ("overall_comparisons", "p_value between greatest(least_p, p_unadjusted) and 1"),
        ("control_comparisons", "adjusted_p between greatest(least_p, p_value) and 1"),
        ("control_comparisons", "a12_low between 0 and a12 and a12_high between a12 and 1"),
        ("bayesian_comparisons", "abs(p_better + p_equivalent + p_worse - 1) < 1e-12"),
        ("measure_spreads", "sd is null or isfinite(sd)"),
        (
            """control_comparisons as own
            inner join comparisons as other using (experiment, dataset, measure, method, rival)""",
            "own.p_value = p_unadjusted and abs(own.a12 - other.a12) < 1e-12",
        ),
    ],
)
def test_what_always_holds(con, view, holds):
    assert con.execute(f"select distinct {holds} from {view}").fetchall() == [(True,)]
