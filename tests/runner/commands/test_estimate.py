import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from effortdb.data import DataError, NewProjects, Source, load
from effortdb.estimators import EstimatorError
from effortdb.messages.amounts import Unit
from effortdb.runner import estimate
from effortdb.runner.forecast.backtest import Setup
from effortdb.runner.forecast.build import forecast

NINE = "albrecht china cocomo81 desharnais finnish kemerer maxwell miyazaki94 nasa93"


def projects(rows, seed=0, noise=0.3):
    random = np.random.default_rng(seed)
    size = np.round(np.exp(random.normal(5, 0.8, rows)))
    language = np.resize(["Java", "Cobol"], rows)
    hours = (
        10 * size * np.where(language == "Cobol", 1.5, 1) * np.exp(random.normal(0, noise, rows))
    )
    return pd.DataFrame(
        {
            "Id": [f"P{row}" for row in range(rows)],
            "Size": size,
            "Language": language,
            "Hours": hours.round(),
        }
    )


def planned(size=150, language="Java"):
    return pd.DataFrame({"Id": ["New"], "Size": [size], "Language": [language]})


def said(found):
    return " ".join(found.messages)


def test_files_give_an_estimate_a_range_and_similar_projects(tmp_path):
    history = projects(60)
    history.to_csv(tmp_path / "past.csv", index=False)
    planned(history.Size[6]).to_excel(tmp_path / "new.xlsx", index=False)
    found = estimate(tmp_path / "past.csv", str(tmp_path / "new.xlsx"), target="hours")
    row = dict(zip(found.columns, found.rows[0], strict=True))
    assert [type(value) for value in row.values()] == [
        str,
        *[float] * 3,
        str,
        bool,
        str,
        float,
        str,
    ]
    assert row["project"] == "New"
    assert row["estimate"] == pytest.approx(10 * history.Size[6], rel=0.15)
    assert row["high"] / row["low"] == pytest.approx(math.exp(2 * 1.28 * 0.3), rel=0.2)
    assert row["similar"].startswith(f"P6 ({history.Hours[6]:g}); ")
    assert (row["outside"], row["note"]) == (False, "")
    assert "beats guessing" in said(found)
    assert found.rows == estimate(history, planned(history.Size[6]), target="Hours").rows


def test_the_range_is_conformal_on_log_effort():
    history = projects(19)[["Size", "Hours"]]
    x, y = np.log(history.to_numpy().T)
    held_out = np.array(
        [np.polyval(np.polyfit(*np.delete([x, y], i, 1), 1), x[i]) for i in range(19)]
    )
    miss = np.sort(np.abs(held_out - y))[16 - 1]
    whole = np.polyval(np.polyfit(x, y, 1), np.log(150))
    found = estimate(history, planned(), target="Hours", method="loglog")
    assert found.rows[0][1:4] == pytest.approx(np.exp([whole, whole - miss, whole + miss]))
    guess = np.abs(np.exp(y)[:, None] - np.exp(y)).sum() / (19 * 18)
    assert f"accuracy {1 - np.abs(np.exp(held_out) - np.exp(y)).mean() / guess:.2f} " in said(found)


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95])
def test_a_long_historys_ranges_hold_their_share(level):
    new = projects(1000, seed=1)
    found = estimate(projects(1000), new.drop(columns="Hours"), target="Hours", level=level).frame()
    assert new.Hours.between(found.low, found.high).mean() == pytest.approx(level, abs=0.05)


@pytest.mark.parametrize("gaps", [0, 5, 100])
def test_ranges_hold_with_and_without_the_main_size(gaps):
    history, new = projects(400), projects(1200, seed=1)
    history.loc[history.index < gaps, "Size"] = np.nan
    new.loc[::2, "Size"] = np.nan
    found = estimate(history, new.drop(columns="Hours"), target="Hours").frame()
    held = new.Hours.between(found.low, found.high).groupby(new.Size.isna()).mean()
    assert held.tolist() == pytest.approx([0.8, 0.8], abs=0.07)


def test_ranges_hold_about_80_percent_of_the_nine_public_datasets(public_data):
    held = []
    for name in NINE.split():
        dataset = load(Source(name=name))
        part = np.random.default_rng(0).permutation(len(dataset.effort)) % 3
        for new in part == np.arange(3)[:, None]:
            dates = {name: getattr(dataset, name) for name in ("started", "finished")}
            dates = {name: values[~new] for name, values in dates.items() if values is not None}
            past = replace(dataset, x=dataset.x[~new], effort=dataset.effort[~new], **dates)
            fresh = NewProjects(("",) * new.sum(), dataset.x[new])
            items = forecast(past, fresh, Setup.built_in("recommended"), Unit.of("")).items
            held += [i.low <= y <= i.high for i, y in zip(items, dataset.effort[new], strict=True)]
    assert 0.76 <= np.mean(held) <= 0.86


def test_a_projects_row_does_not_depend_on_the_other_new_ones_or_their_efforts():
    history, new = projects(30), projects(6, seed=1)
    together = estimate(history, new, target="Hours")
    alone = estimate(history, new[3:4].drop(columns="Hours"), target="Hours")
    assert alone.rows == together.rows[3:4]


def test_the_unfinished_rows_of_the_history_can_be_the_new_projects(tmp_path):
    history = projects(30)
    history.loc[[4, 9], "Hours"] = np.nan
    history.to_csv(path := tmp_path / "all.csv", index=False)
    assert [row[0] for row in estimate(path, path, target="Hours").rows] == ["P4", "P9"]


def test_each_table_may_be_a_sheet_of_one_workbook(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        projects(20).to_excel(book, sheet_name="Done", index=False)
        planned().to_excel(book, sheet_name="Next", index=False)
    found = estimate(path, path, target="Hours", sheet="Done", new_sheet="Next")
    assert found.rows == estimate(projects(20), planned(), target="Hours").rows


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        (planned(size=90_000), "Size is 90000 (history: "),
        (planned(size=1), "Size is 1 (history: "),
        (planned(language="Rust"), "no past project has this Language"),
    ],
)
def test_a_project_outside_the_history_is_flagged(new, reason):
    found = estimate(projects(30), new, target="Hours")
    assert found.frame().outside[0]
    assert found.frame().note[0].startswith(reason)
    assert "1 project outside the history: New" in said(found)


def test_a_missing_value_is_told_of_but_is_not_outside():
    found = estimate(projects(30), planned(size=None), target="Hours")
    assert not found.frame().outside[0]
    assert '"Size" is missing' in said(found)


def test_similarity_ignores_columns_that_say_nothing_about_effort():
    history = projects(200)[["Id", "Size", "Hours"]]
    history["Floor"] = np.random.default_rng(1).uniform(1, 1e6, 200)
    found = estimate(history, pd.DataFrame({"Size": [150], "Floor": [5e5]}), target="Hours")
    names = [part.split()[0] for part in found.frame().similar[0].split("; ")]
    assert history.set_index("Id").Size[names].between(135, 165).all()


@pytest.mark.parametrize(("rows", "level"), [(1, 0.8), (2, 0.8), (3, 0.8), (18, 0.95)])
def test_too_short_a_history_gives_no_range(rows, level):
    found = estimate(projects(rows), planned(), target="Hours", level=level)
    assert found.rows[0][1] > 0
    assert found.rows[0][2:4] == (None, None)
    assert "too short for a range" in said(found)
    assert found.frame().low.isna().all()


@pytest.mark.parametrize(("rows", "warned"), [(4, True), (8, True), (9, False)])
def test_a_range_that_rests_on_one_miss_says_so(rows, warned):
    found = estimate(projects(rows), planned(), target="Hours")
    assert found.rows[0][2] < found.rows[0][1] < found.rows[0][3]
    assert ("too short" in said(found)) == warned


@pytest.mark.parametrize("rows", [8, 30, 200])
def test_columns_that_say_nothing_are_called_no_better_than_guessing(rows):
    for seed in range(4):
        history = projects(rows, seed).assign(
            Hours=projects(rows, seed + 50).Hours.to_numpy()[::-1]
        )
        found = estimate(history.drop(columns="Language"), planned(), target="Hours")
        assert "no better than guessing" in said(found)


def test_one_effort_for_all_is_no_better_than_guessing():
    found = estimate(projects(12).assign(Hours=80), planned(), target="Hours")
    assert found.rows[0][1] == 80
    assert "no better than guessing" in said(found)


def test_a_leaking_column_is_left_out_and_need_not_be_known():
    history = projects(40).assign(Cost=lambda frame: frame.Hours * 95)
    found = estimate(history, planned(), target="Hours")
    assert found.rows == estimate(history, planned(), target="Hours", drop="Cost").rows
    assert '"Cost"' in said(found)


def test_an_accepted_leak_is_said_to_flatter():
    history = projects(40).assign(Cost=lambda frame: frame.Hours * 95)
    found = estimate(history, planned().assign(Cost=1e5), target="Hours", accept=["Cost"])
    assert "flatter" in said(found)


@pytest.mark.parametrize("method", ["median", "atlm", "lp4ee", "ols", "abe0"])
def test_other_learners_serve_too(method):
    _, value, low, high, *_ = estimate(projects(30), planned(), target="Hours", method=method).rows[
        0
    ]
    assert low < 1500 < high
    assert low < value < high


def test_an_estimate_below_zero_gets_no_range():
    history = projects(30).assign(Hours=lambda frame: frame.Hours + 5000)
    found = estimate(history, planned(size=-5000), target="Hours", method="ols")
    assert found.rows[0][1] < 0
    assert found.rows[0][2:4] == (None, None)
    assert "No range for New" in said(found)


def test_a_catalogue_dataset_needs_no_target(public_data):
    dataset = load(Source(name="albrecht"))
    new = pd.DataFrame(dataset.x[5:6], columns=[feature.name for feature in dataset.features])
    assert f"({dataset.effort[5]:g}); " in estimate("Albrecht", new).frame().similar[0]


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"method": "recomended"}, EstimatorError, 'Did you mean "recommended"'),
        ({"level": 80}, EstimatorError, "between 0 and 1"),
        ({"level": math.nan}, EstimatorError, "between 0 and 1"),
        ({"target": "Huors"}, DataError, "Hours"),
        ({"dorp": ["Size"]}, DataError, 'Did you mean "drop"'),
        ({"decimal": ";"}, DataError, 'decimal must be "." or ","'),
        ({"history": "nowhere.csv"}, DataError, "nowhere.csv"),
        ({"new": [1, 2]}, DataError, "path or a pandas frame"),
        ({"new": planned().drop(columns="Size")}, DataError, '"Size"'),
    ],
)
def test_bad_input_is_named(changes, error, words):
    with pytest.raises(error, match=words):
        estimate(**{"history": projects(12), "new": planned(), "target": "Hours", **changes})


def test_no_slow_library_is_imported(tmp_path):
    projects(20).to_csv(tmp_path / "past.csv", index=False)
    planned().to_csv(tmp_path / "new.csv", index=False)
    code = (
        "import sys; from effortdb.runner import estimate;"
        "estimate('past.csv', 'new.csv', target='Hours');"
        "print(*sys.modules.keys() & {'numba', 'pandas', 'scipy.stats', 'sklearn'})"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output.split() == []
