import pickle

import numpy as np
import pytest
from filled import filled, made_up
from markdown_it import MarkdownIt
from reported import ODD, SECRET, Cells, records

from effortdb import runner, schema
from effortdb.reports import ReportError, table, table_frame, table_names


def html(name, db, **options):
    return Cells(table(name, db, format="html", **options))


def bold(cells, column):
    """The first cell of each row that is bold under this heading."""
    return [cells.rows[row][0] for row, at in cells.bold if cells.rows[0][at] == column]


def test_measures_are_ordered_and_unfinished_cells_say_so(by_hand):
    cells = html("measures", by_hand, dataset="d")
    assert [row[:2] for row in cells.rows[:7]] == [
        ["Method", "MAE"],
        ["good", "10.00"],
        ["twin", "10.00"],
        ["fair", "50.00"],
        ["negative", "150.00"],
        ["broken", "failed"],
        ["waiting", "pending"],
    ]
    assert cells.rows[4][cells.rows[0].index("MMER")] == "∞"
    assert "1 cell failed and 1 cell pending" in cells.text


def test_all_ties_are_bold_by_the_measures_direction(by_hand):
    cells = html("measures", by_hand, dataset="d")
    for measure in ("MAE", "MMER", "Pred(25)", "SA"):
        assert bold(cells, measure) == ["good", "twin"]


def test_an_infinite_value_is_not_best_even_alone(by_hand):
    cells = html("measures", by_hand, dataset="d", methods=["negative", "broken"])
    assert (bold(cells, "MAE"), bold(cells, "MMER")) == (["negative"], [])


def test_mae_and_sa_give_one_order_and_the_same_bold_cells(tmp_path):
    # An SA near 0 shows noise in digits that MAE rounds away.
    actual = np.array([100.0, 200, 300, 400])
    cells = {"b": actual + 166.6, "a": actual + 166.6 + 1e-9, "c": actual + 170}
    db = filled(tmp_path / "e.duckdb", {"d": (actual, cells)})
    mae, sa = (html("methods-by-datasets", db, measure=measure) for measure in ("mae", "sa"))
    assert [row[0] for row in mae.rows[:4]] == [row[0] for row in sa.rows[:4]] == ["Method", *"abc"]
    assert bold(mae, "d") == bold(sa, "d") == ["a", "b"]


def test_bold_that_rounding_hides_is_explained(by_hand):
    assert "before rounding" in html("measures", by_hand, dataset="other", precision=0).text
    assert "before rounding" not in html("borda", by_hand, dataset="d").text


@pytest.mark.parametrize("name", ["leaderboard", "win_tie_loss", "rank_stability"])
def test_missing_contests_earn_no_bold(by_hand, name):
    cells = html(name, by_hand)
    assert cells.bold
    assert not any("broken" in cells.rows[row] for row, _ in cells.bold)


def test_the_leaderboard_is_the_view_and_follows_a_choice_of_datasets(by_hand):
    columns = ["position", "method", "wins", "ties", "losses"]
    view = schema.sql("from leaderboard order by position", by_hand)[columns]
    assert table_frame("leaderboard", by_hand)[columns].values.tolist() == view.values.tolist()
    other = table_frame("leaderboard", by_hand, datasets=["other"], measure="mae", top=2)
    assert other[columns].values.tolist() == [[1, "broken", 5, 0, 0], [2, "twin", 4, 0, 1]]


def test_win_tie_loss_sums_the_datasets(by_hand):
    frame = table_frame("win_tie_loss", by_hand).set_index("method")
    assert frame.loc["twin", ["mae_wins", "mae_ties", "mae_losses"]].tolist() == [6, 1, 1]


def test_csv_covers_every_dataset_unrounded(by_hand):
    rows = records(table("measures", by_hand, format="csv", precision=1))
    assert [row["dataset"] for row in rows] == ["d"] * 6 + ["other"] * 6
    assert float(rows[0]["mmre"]) == pytest.approx(np.mean(10 / (np.arange(1, 13) * 100)), 1e-14)
    assert (rows[3]["mmer"], rows[4]["mae"]) == ("inf", "failed")
    frame = table_frame("measures", by_hand)
    assert frame["mae"].dtype == float
    assert frame["mae"].isna().sum() == 2


def test_options_choose_and_rename(by_hand):
    names = {"fair": "Fair enough", "other": "Other", "mae": "MAR"}
    options = {"measure": "mae", "datasets": ["other", "d"], "methods": ["fair", "negative"]}
    cells = html("methods_by_datasets", by_hand, names=names, precision=1, top=1, **options)
    assert cells.rows[:2] == [["Method", "Other", "d"], ["Fair enough", "40.0", "50.0"]]
    assert "MAR of each method" in cells.text
    assert "first 1 of 2 rows" in cells.text


def test_each_dataset_gets_its_own_caption_and_label(by_hand):
    text = table("borda", by_hand, caption="Mine", label="tab:mine")
    assert r"\caption{Mine (other)}" in text
    assert text.count(r"\label{tab:mine:d}") == text.count(r"\label{tab:mine:other}") == 1


def test_scott_knott_shows_quartiles_and_shades_alternate_groups(tmp_path):
    actual, errors = np.full(9, 1000.0) + np.arange(9), np.arange(1.0, 10)
    cells = {"near": actual + errors, "far": actual + 100 * errors}
    db = filled(tmp_path / "e.duckdb", {"d": (actual, cells)})
    frame = table_frame("scott_knott", db)
    assert frame.values.tolist() == [["d", 1, "near", 3, 5, 7], ["d", 2, "far", 300, 500, 700]]
    assert table("scott_knott", db).count(r"\rowcolor") == 1


@pytest.mark.parametrize("name", table_names())
def test_every_table_keeps_odd_names_and_restricted_rows_to_itself(awkward, name):
    markdown = table(name, awkward, experiment=ODD, format="markdown", caption=ODD)
    shown = Cells(MarkdownIt("commonmark").enable("table").render(markdown))
    assert ODD in shown.text
    assert len(shown.rows) > 1
    text = table(name, awkward, experiment=ODD, format="csv")
    assert str(SECRET) not in text
    assert not any(value.startswith("=") for row in records(text) for value in row.values())


def test_captions_and_csv_mark_optimistic_and_synthetic_results(awkward):
    assert "Mine. Results are optimistic." in table(
        "leaderboard", awkward, experiment="published", format="table", caption="Mine"
    )
    assert f"synthetic for {ODD}." in html("leaderboard", awkward, experiment=ODD).text
    assert "synthetic" not in table("borda", awkward, experiment=ODD, dataset="private")
    frame = table_frame("borda", awkward, experiment=ODD)
    assert set(frame[frame["synthetic"]]["dataset"]) == {ODD}
    assert table_frame("leaderboard", awkward, experiment="published")["optimistic"].all()


def test_common_features_are_bold_and_shares_are_shown(awkward):
    text = table("selected_features", awkward, experiment=ODD, format="markdown")
    assert "| lc | **size**, team (25%) |" in text
    assert text.count("**size**") == 2
    assert "| private | cfs | (withheld) |" in text
    [blend] = table_frame("ensemble_members", awkward, experiment=ODD).to_dict("records")
    assert (blend["members"], blend["not_reasonable"]) == (f"{ODD}, lc+knn (50%)", "lc+knn")


def test_a_custom_measure_is_a_column_like_any_other(awkward):
    frame = table_frame("measures", awkward, experiment=ODD, dataset="[data]", measure="worst")
    assert frame["worst"].dropna().is_monotonic_increasing
    assert bold(html("measures", awkward, experiment=ODD, dataset="[data]"), "worst") == [ODD]


def test_optimism_sets_two_experiments_side_by_side(awkward):
    row = table_frame("optimism", awkward, experiment="published").iloc[0]
    assert 1 - row["sa"] == pytest.approx((1 - row["reference_sa"]) / 2)
    assert row["gap"] == row["protocol_effect"] > 0
    for experiment in (ODD, "published"):
        assert (
            "Results of published are optimistic"
            in html("optimism", awkward, experiment=experiment).text
        )


@pytest.mark.parametrize("named", [{}, {"against": "honest"}, {"experiment": "published"}])
def test_optimism_finds_the_only_pair_that_makes_sense(tmp_path, named):
    db = filled(tmp_path / "e.duckdb", {"unrelated": made_up()}, "another")
    filled(db, {"d": made_up()}, "honest")
    filled(db, {"d": made_up()}, "published", protocol="published")
    assert "SA in published against honest" in html("optimism", db, **named).text
    filled(db, {"d": made_up()}, "bridge", protocol="published")
    with pytest.raises(ReportError, match="several experiments"):
        table("optimism", db)


@pytest.mark.parametrize(("title", "name"), [("MdMRE", "mdmre"), ("Pred(25)", "pred25")])
def test_a_measure_may_be_named_by_its_title(by_hand, title, name):
    assert table("leaderboard", by_hand, measure=title) == table(
        "leaderboard", by_hand, measure=name
    )


def test_an_order_that_missing_results_decide_is_explained(by_hand):
    assert "how many results they have" in html("methods_by_datasets", by_hand).text
    assert "order of mean rank" in html("methods_by_datasets", by_hand, dataset="other").text


def test_a_diverged_method_leaves_the_other_bars_as_they_were(tmp_path):
    actual, cells = made_up(12, 3)
    bars = []
    for name, more in {"calm": {}, "wild": {"wild": actual * 1e145}}.items():
        db = filled(tmp_path / f"{name}.duckdb", {"d": (actual, cells | more)})
        lines = table("scott_knott", db, format="table").splitlines()
        bars.append(sorted(line.split()[-1] for line in lines if "●" in line))
    assert bars[0] == bars[1]
    for format in ("latex", "html", "markdown"):
        assert table("scott_knott", db, format=format).count("off scale") == 1


def test_notes_and_captions_say_only_what_applies(tmp_path, by_hand):
    (tmp_path / "study.toml").write_text(
        """validation = { scheme = "kfold", folds = 3, repeats = 2 }
        datasets = ["demo_organic"]
        grids = [{ preprocessors = ["none"], learners = ["zeror"] }]
        measures = [{ name = "vast", sql = "max(ae * 1e308)", better = "lower" }]"""
    )
    db = tmp_path / "e.duckdb"
    runner.run(tmp_path / "study.toml", db, jobs=1)
    assert "mean over the repeats" in html("scott_knott", db).text
    assert "mean over the repeats" not in html("scott_knott", by_hand).text
    assert "∞" in html("measures", db).text
    assert "zero or less" not in html("measures", db).text
    assert "zero or less" in html("measures", by_hand).text
    assert "against good, the best by MAE on d" in html("effect_sizes", by_hand).text


def test_the_grid_keeps_two_methods_with_the_same_parts(tmp_path):
    actual, cells = made_up(methods=3)
    cells = dict(zip(["log+ols", "none+ols", "mine"], cells.values(), strict=True))
    methods = {"mine": {"preprocessor": "log", "learner": "ols"}}
    db = filled(tmp_path / "e.duckdb", {"d": (actual, cells)}, methods=methods)
    grid = table_frame("preprocessors_by_learners", db, measure="mae").set_index("preprocessor")
    assert grid.loc["log", "mine"] == pytest.approx(np.abs(actual - cells["mine"]).mean())
    assert grid.loc["log", "ols"] == pytest.approx(np.abs(actual - cells["log+ols"]).mean())
    assert html("preprocessors_by_learners", db).bold == [(1, 1)]


def test_rankings_that_are_not_computed_yet_are_said_to_be_so(tmp_path):
    db = filled(tmp_path / "e.duckdb", {"d": made_up()}, refresh=False)
    assert "not up to date" in table("leaderboard", db, format="markdown")
    assert len(table_frame("methods_by_datasets", db)["d"].dropna()) == 4


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("leaderbord", {}, 'Did you mean "leaderboard"'),
        ("features", {}, 'Did you mean "selected_features"'),
        ("measures", {"dataset": "OTHER"}, 'Did you mean "other"'),
        ("measures", {"dataset": "othr"}, 'Did you mean "other"'),
        ("measures", {"methods": ["god"]}, 'Did you mean "good"'),
        ("measures", {"measure": "mmr"}, "Did you mean"),
        ("measures", {"experiment": "x"}, 'no experiment "x"'),
        ("measures", {"top": 0}, "1 or more"),
        ("measures", {"methods": []}, "empty"),
        ("borda", {"measure": "mae"}, "no choice of measure"),
        ("wilcoxon_holm", {"datasets": ["d"]}, "no choice of datasets"),
        ("leaderboard", {"measure": "lsd"}, "not tested in pairs"),
        ("optimism", {}, "two experiments"),
    ],
)
def test_mistakes_are_explained(by_hand, name, options, message):
    with pytest.raises(ReportError, match=message):
        table(name, by_hand, **options)


def test_several_experiments_must_be_told_apart(awkward):
    with pytest.raises(ReportError, match=r"several experiments: .*published"):
        table("leaderboard", awkward)


def test_a_table_is_text_that_a_notebook_shows_as_html(by_hand):
    latex = table("leaderboard", by_hand, top=2)
    assert latex.startswith("% Needs")
    assert latex._repr_html_() == table("leaderboard", by_hand, top=2, format="html")
    assert pickle.loads(pickle.dumps(latex)) == latex
