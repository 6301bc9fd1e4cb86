"""The tables for repeats, a control, two experiments, intervals and cost."""

import numpy as np
import pytest
from filled import filled, made_up
from reported import Cells, repeated, with_intervals
from scipy.stats import wilcoxon

from effortdb import schema
from effortdb.reports import ReportError, figure, table, table_frame

ACTUAL = np.arange(1, 13) * 100.0


def html(name, db, **options):
    return Cells(table(name, db, format="html", **options))


def text(name, db, **options):
    return " ".join(html(name, db, **options).text.split())


@pytest.fixture(scope="module")
def nine(tmp_path_factory):
    """Seven methods on nine datasets, with the best as the control."""
    datasets = {f"d{seed}": made_up(30, 7, seed) for seed in range(9)}
    db = tmp_path_factory.mktemp("nine") / "e.duckdb"
    return datasets, filled(db, datasets, control="m1")


def test_repeats_give_the_mean_and_standard_deviation(tmp_path):
    db = repeated(tmp_path / "e.duckdb")
    expected = [["noisy", "20.00 ± 10.00"], ["steady", "50.00 ± 0.00"]]
    assert [row[:2] for row in html("measures", db).rows[1:3]] == expected
    assert html("methods_by_datasets", db, measure="mae").rows[1:3] == expected
    frame = table_frame("measures", db)
    assert frame[["mae", "mae_sd"]].values.tolist() == [[20, 10], [50, 0]]


def test_the_control_table_corrects_over_its_own_rivals(nine):
    datasets, db = nine
    actual, cells = datasets["d3"]
    own, *others = (np.abs(actual - estimates) for estimates in cells.values())
    frame = table_frame("control", db, dataset="d3")
    assert frame["method"].tolist() == list(cells)[1:]
    least = min(wilcoxon(own, other).pvalue for other in others)
    assert frame["adjusted_p"].min() == pytest.approx(6 * least)
    assert frame["a12"].tolist() == pytest.approx([(own[:, None] > o).mean() for o in others])
    assert frame["rival_value"].tolist() == pytest.approx([other.mean() for other in others])
    assert (frame["a12_low"] <= frame["a12"]).all()
    assert (frame["a12"] < frame["a12_high"]).all()
    assert len(table_frame("control", db)) == 9 * 6


def test_a_table_says_when_its_test_cannot_reach_significance(nine, tmp_path):
    assert "cannot reach significance: its smallest possible p is 0.082" in text(
        "wilcoxon_holm", nine[1]
    )
    assert "cannot reach" not in text("control_overall", nine[1]) + text("control", nine[1])
    assert set(table_frame("control_overall", nine[1])["control_is"]) == {"better"}
    db = filled(tmp_path / "e.duckdb", {"few": made_up(4), "many": made_up()}, control="m1")
    assert "cannot reach significance on few," in text("control", db)
    assert "cannot reach significance" in text("control_overall", db)


def test_the_bayesian_table_owns_up_to_a_method_picked_by_its_results(nine, by_hand):
    frame = table_frame("bayesian", nine[1])
    assert frame[["p_better", "p_equivalent", "p_worse"]].sum(axis=1).tolist() == pytest.approx(
        [1] * 6
    )
    assert set(frame["decision"]) == {"better"}
    assert "was picked" not in text("bayesian", nine[1])
    assert "twin was picked for its highest mean SA" in text("bayesian", by_hand)


def test_two_experiments_are_tested_on_the_projects_that_both_tested(tmp_path):
    errors = np.arange(1.0, 13)
    db = filled(tmp_path / "e.duckdb", {"d": (ACTUAL, {"a": ACTUAL + errors})}, "within")
    splits = {"d": [(np.array([0, 0, *[1] * 10]), np.arange(12), 0, 2)]}
    cells = {"a": ACTUAL + 2 * errors}
    filled(db, {"d": (ACTUAL, cells)}, "cross", splits=splits, validation="cross")
    [row] = table_frame("side_by_side", db, against="within").to_dict("records")
    assert (row["projects"], row["mae"], row["reference_mae"]) == (10, 15, 7.5)
    assert (row["p_value"], row["winner"]) == (pytest.approx(2 / 2**10), "within")


def test_intervals_have_a_table_and_a_figure(tmp_path):
    cells = {"near": ACTUAL * 1.1, "far": ACTUAL * np.repeat([1, 4], 6)}
    db = with_intervals(filled(tmp_path / "e.duckdb", {"d": (ACTUAL, cells)}), [0.5])
    rows = html("intervals", db).rows
    assert rows[0][1] == "50% ranges"
    assert [row[:3] for row in rows[2:4]] == [["near", "1.00", "1.10"], ["far", "0.50", "2.50"]]
    coverage = figure("intervals", db).axes[0]
    assert [line.get_xdata().tolist() for line in coverage.lines[::3]] == [[0.5, 0.5], [1, 0.5]]


def test_the_cost_table_sums_the_datasets_and_spares_no_failed_method(by_hand):
    frame = table_frame("cost", by_hand).set_index("method")
    assert frame.loc["good", ["seconds", "milliseconds_per_fold"]].tolist() == [1, 1000 / 24]
    cells = html("cost", by_hand)
    assert not any("broken" in cells.rows[row] for row, _ in cells.bold)


def test_the_leaderboard_names_its_measures_and_its_rule(tmp_path, by_hand):
    db = filled(tmp_path / "e.duckdb", {"d": made_up()}, direction="measure")
    schema.query("update experiments set measures = ['mmre']", db, write=True)
    assert "Leaderboard over d under MMRE" in text("leaderboard", db)
    assert "COMBA's rule" in text("leaderboard", db)
    assert "the best by MMRE" in text("effect_sizes", db)
    assert "ranks agree with the measure" in text("win_tie_loss", by_hand)
    with pytest.raises(ReportError, match="change `measures`"):
        table("leaderboard", db, measure="mae")


def test_identical_methods_share_a_rank_in_every_table(tmp_path):
    cells = {"a": ACTUAL + 1, "b": ACTUAL + 1, "c": ACTUAL * 2}
    db = filled(tmp_path / "e.duckdb", {"d": (ACTUAL, cells)})
    for name in ("leaderboard", "borda"):
        assert table_frame(name, db)["position"].tolist() == [1, 1, 3]


def test_optimism_lists_no_failure_that_the_other_experiment_lacks(tmp_path):
    shared = {"a": ACTUAL + 9, "b": "Error"}
    datasets = {"d": (ACTUAL, shared | {"c": "Error"}), "own": (ACTUAL, {"a": "Error"})}
    db = filled(tmp_path / "e.duckdb", datasets, "honest")
    filled(db, {"d": (ACTUAL, {"a": ACTUAL + 1, "b": ACTUAL})}, "published", protocol="published")
    for experiment in ("honest", "published"):
        frame = table_frame("optimism", db, experiment=experiment)
        assert frame[["dataset", "method"]].values.tolist() == [["d", "a"], ["d", "b"]]
