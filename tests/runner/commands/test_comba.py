"""The whole COMBA study, from its bundled file to the views."""

import pandas as pd
import pytest
from studies import predictions, rows, run

from support import reference

WEKA = {
    ("ZeroR", ""): "zeror",
    ("IBk", "-K 1"): "1nn",
    ("IBk", "-K 5"): "abe0",
    ("SimpleLinearRegression", ""): "slreg",
    ("PLSClassifier", '-filter "PLSFilter -C 2"'): "plsr",
    ("DecisionStump", ""): "stump",
    ("KStar", ""): "kstar",
}


def test_both_studies_finish_and_equal_weka(tmp_path, public_data):
    db = tmp_path / "effort.duckdb"
    for study in ("comba", "comba-published"):
        outcome = run(study, db, jobs=None)
        assert (outcome.cells, outcome.failures) == (1620, [])
    summary = """
        select experiment, optimistic, count(*), sum(projects), sum(len(features) + 1)
        from dataset_summary group by all order by all
    """
    honest, published = rows(db, summary)
    assert published == ("comba-published", True, 20, 1197, 283)
    assert honest[:4] == ("comba", False, 20, 1197)
    assert rows(db, "select distinct wins + ties + losses from leaderboard") == [(20 * 7 * 80,)]

    weka, ties = (
        pd.read_csv(reference(f"reference/weka/{name}.csv"), keep_default_na=False)
        for name in ("predictions", "ties")
    )
    weka = weka.merge(ties, how="left", indicator=True).query("_merge == 'left_only'")
    ours, compared = predictions(db, "comba"), 0
    for dataset, preprocessor, learner, params, row, expected, _ in weka.itertuples(index=False):
        key = (dataset, f"{preprocessor}+{WEKA.get((learner, params))}")
        if dataset != "kemerer" and key in ours:  # Weka's table lacks Kemerer's two codes
            assert ours[key][row] == pytest.approx(float(expected), rel=1e-6), key
            compared += 1
    assert compared > 0.99 * (24 + 63) * 8 * 7
