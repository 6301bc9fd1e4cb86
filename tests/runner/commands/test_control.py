"""A study with a control, from its file to the table of comparisons."""

from studies import rows, run


def test_recommended_is_significantly_better_than_zeror_on_nine_datasets(tmp_path, public_data):
    db = tmp_path / "effort.duckdb"
    statistics = {"control": "recommended", "measures": ["mae"]}
    run({"name": "ours", "extends": "baselines", "statistics": statistics}, db)
    across = """select measure, n, adjusted_p < 0.05, outcome from control_comparisons
        where dataset is null and rival = 'zeror' order by measure"""
    assert rows(db, across) == [("mae", 9, True, "win"), ("sa", 9, True, "win")]
    assert rows(db, "select count(dataset) from control_comparisons") == [(9 * 6,)]
    assert rows(db, "select distinct wins + ties + losses from leaderboard") == [(9 * 6,)]
    # Corrected over all 21 pairs, no test on nine datasets can be significant.
    assert rows(db, "select distinct can_differ from overall_comparisons") == [(False,)]
