"""A project's own effort moves nothing that is said about it, under any scheme or method."""

import numpy as np
import pytest
from studies import computed, dated, table

from effortdb.runner.plan.schemes import SCHEMES

FRAME = dated(24)
FRAME.loc[::4, "Size"] = np.nan
KEYS = {
    "kfold": {"folds": 3, "repeats": 2},
    "given": {"column": "Part"},
    "groups": {"column": "Company"},
    "chronological": {"step": 5},
}
RANGE = {"k": {"low": 1, "high": 9}}
METHODS = {
    "intervals": [0.5],
    "grids": [{"learners": ["ols", "loglog"], "target_transform": ["log", "sqrt", "boxcox"]}],
    "methods": [
        {"name": "plain", "preprocessors": ["cfs"], "learner": "abe0"},
        {"name": "grid", "learner": "knn", "tune": RANGE, "search": {"measure": "mdmre"}},
        {"name": "random", "learner": "knn", "tune": RANGE, "search": {"trials": 4}},
        {"name": "de", "learner": "knn", "tune": RANGE, "search": {"method": "de", "trials": 10}},
    ],
    "ensembles": [
        {
            "name": "stack",
            "members": ["plain", "random", "ols(target_transform=log)"],
            "combiner": "stack",
        },
        {"name": "best", "members": ["plain", "stack"], "best": 1},
    ],
}


def said(scheme, frame):
    datasets = [table(frame, started="Start", finished="End")]
    validation = {"scheme": scheme, **KEYS.get(scheme, {})}
    if scheme == "cross":
        datasets, validation["train"] = [*datasets, table(dated(15, 1), "donor")], ["donor"]
    found = computed({**METHODS, "validation": validation, "datasets": datasets})
    return {method: prediction for (_, method), (_, prediction) in found.items()}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_own_effort_moves_neither_estimate_nor_interval(scheme):
    before = said(scheme, FRAME)
    project = before["plain"].keys[2, 0]
    after = said(
        scheme, FRAME.assign(Effort=FRAME.Effort * np.where(FRAME.index == project - 1, 1e-4, 1))
    )
    own = before["plain"].keys[2] == project
    assert len(before) == 12
    for method, one in before.items():
        for name in ("predicted", "low", "high"):
            values = [getattr(each, name)[..., own] for each in (one, after[method])]
            assert np.isfinite(values).all(), (method, name)
            assert np.array_equal(*values), (method, name)
    if scheme in ("loo", "kfold", "groups", "chronological"):  # there it trains other folds
        assert not np.array_equal(before["stack"].predicted, after["stack"].predicted)
