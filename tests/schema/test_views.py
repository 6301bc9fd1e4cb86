"""The views on cases small enough to work out by hand, and what all of them have in common."""

import json
import math
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from filled import fill, filled, made_up
from scipy import stats

from effortdb import schema
from effortdb.schema import catalog, sources

from support import ROOT, absent

VIEWS = [name for name in sources.names_in("views") if not catalog.is_macro(name)]
NAN = math.nan
ACTUAL, GOOD = made_up()
AWKWARD = "a_b & 5% #{x}~^\\ <b>é '$datasets\""


def ensembles(*names):
    return {name: {"kind": "ensemble"} for name in names}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("db") / "a.duckdb"
    rows = np.arange(4)
    with schema.connect(path, write=True, create=True, udfs=True) as con:
        fill(
            con,
            {
                "one": (ACTUAL, GOOD | {"flaky": ACTUAL, "broken": "boom", "try": ACTUAL}),
                "two": (ACTUAL, GOOD | {"flaky": "boom", "broken": None, "try": ACTUAL}),
            },
            "mixed",
            methods={"try": {"kind": "candidate"}} | ensembles("m1", "m2", "m4"),
            about={"two": {"optimistic": True}},
            choices={("one", "m1"): [(None, "feature", "size"), (2, "member", "m3", 0.5, "weak")]},
            measures=[("log_bias", "abs(avg(ln(predicted / actual)))", "lower", "bre")],
        )
        fill(
            con,
            {
                AWKWARD: (
                    [1, 2, 4],
                    {AWKWARD: [-1, 0, 4], "huge": [1e300, 1e-300, 1e200], "exact": [1, 2, 4]},
                ),
                "alone": ([3, 3], {"exact": [3, 3]}),
                "failed": ([3, 4], {"exact": "boom"}),
            },
            "odd",
            measures=[("log_bias", "avg(ln(predicted / actual))", "higher", "bre")],
        )
        fill(
            con,
            {"d": ([10, 20, 40, 80], {"m": [[11, 22, 44, 180], [9, 14, 30, 80]]})},
            "kfold",
            splits={"d": [([1, 1, 2, 2], rows, 0, 4), ([1, 2, 1, 2], rows, 0, 4)]},
        )
        fill(
            con,
            {"d": ([80, 10, 20, 40], {"m": [70, NAN, NAN, 30]})},
            "sliding",
            splits={"d": [([2, 0, 0, 1], [3, 0, 1, 2], [1, 0, 0, 0], [3, 0, 0, 2])]},
        )
        fill(con, {f"d{seed}": made_up(15, 4, seed) for seed in range(9)}, "many", control="m1")
        con.execute(
            """insert into prediction_intervals
            select result_id, repeat, project, 0.8, predicted - 3, predicted + 2
            from cell_status inner join predictions using (result_id)
            where experiment = 'kfold' and (repeat, project) <> (2, 4)"""
        )
        schema.refresh(con)
    return path


def rows(db, columns, view, experiment, rest=""):
    text = f"select {columns} from (from {view} where experiment = ?) {rest}"
    return schema.query(text, db, params=[experiment]).rows


def test_every_view_is_marked_documented_and_has_rows(db):
    page = (ROOT / "docs/schema.md").read_text()
    with schema.connect(db) as con:
        comments = dict(con.execute("select view_name, comment from duckdb_views").fetchall())
        columns = con.execute(
            "select table_name, column_name, comment from duckdb_columns"
        ).fetchall()
        assert sorted(comments) == VIEWS
        for view in VIEWS:
            notes = {name: note for table, name, note in columns if table == view}
            assert comments[view].startswith("One row per") and f"`{view}`" in page, view
            assert next(iter(notes)) == "experiment" and "optimistic" in notes, view
            unexplained = {
                name for name, note in notes.items() if not note or "custom measure;" in note
            }
            assert unexplained <= {"log_bias"}, view
            assert con.execute(f"from {view} limit 1").fetchall(), view


def test_every_view_gives_the_same_rows_in_duckdb_1_4(db):
    python = os.environ.get("EFFORTDB_DUCKDB14_PYTHON") or absent("EFFORTDB_DUCKDB14_PYTHON")
    code = """import duckdb, json, sys
con = duckdb.connect(sys.argv[1], read_only=True)
views = {view: con.execute(f"from {view}").fetchall() for view in sys.argv[2:]}
print(json.dumps([duckdb.__version__, views], default=str))"""
    (version, old), (_, new) = (
        json.loads(subprocess.check_output([program, "-c", code, db, *VIEWS]))
        for program in (python, sys.executable)
    )
    assert version.startswith("1.4.")

    def names(row):
        return [str(item) for item in row if not isinstance(item, float)]

    for view in VIEWS:
        for theirs, ours in zip(
            sorted(old[view], key=names), sorted(new[view], key=names), strict=True
        ):
            for a, b in zip(theirs, ours, strict=True):
                assert a == (pytest.approx(b, rel=1e-12, nan_ok=True) if type(b) is float else b), (
                    view,
                    ours,
                )


def test_the_documented_queries_run_and_find_something(db):
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/queries.md").read_text(), re.S)
    assert len(queries) >= 12
    for text in queries:
        for name, ours in {
            "'demo'": "'mixed'",
            "'demo_organic'": "'one'",
            "'log+abe0'": "'m1'",
            "'none+zeror'": "'m4'",
        }.items():
            text = text.replace(name, ours)
        assert schema.query(text, db).rows, text


def test_cell_status(db):
    found = rows(
        db,
        "method, status, error, contestant",
        "cell_status",
        "mixed",
        "where dataset = 'two' and method !~ 'm.' order by all",
    )
    assert found == [
        ("broken", "pending", None, True),
        ("flaky", "failed", "boom", True),
        ("try", "done", None, False),
    ]


def test_candidates_are_measured_but_never_ranked(db):
    listed = {
        view
        for view in VIEWS
        if schema.query(f"from {view} as v where contains(v::varchar, '''method'': try')", db).rows
    }
    assert listed == {
        "estimates",
        "errors",
        "project_errors",
        "repeat_measures",
        "measures",
        "cell_status",
    }


def test_a_missed_contest_counts_as_a_loss(db):
    found = rows(
        db,
        "method, losses, missed, datasets, datasets_missed",
        "leaderboard",
        "mixed",
        "order by position",
    )
    assert found[0][0] == "m1"
    assert ("flaky", 0, 4 * 8, 1, 1) in found[1:]
    assert found[-1] == ("broken", 0, (5 + 4) * 8, 0, 2)
    assert rows(db, "method, missed", "rank_stability", "mixed", "where position = 1") == [
        ("m1", 0)
    ]
    only_one = rows(
        db,
        "method, wins, missed",
        "leaderboard_over(['one'], ['mae'])",
        "mixed",
        "where position = 1",
    )
    assert only_one == [("flaky", 4, 0)]


def test_the_counts_are_those_of_the_comparisons(db):
    counted = """select experiment, dataset, measure, method, count_if(outcome = 'win'),
        count_if(outcome = 'tie'), count_if(outcome = 'loss') from comparisons group by all"""
    kept = "select * exclude optimistic from win_tie_loss where wins + ties + losses > 0"
    assert sorted(schema.query(counted, db)) == sorted(schema.query(kept, db))


def test_one_optimistic_dataset_marks_itself_and_every_sum(db):
    assert rows(db, "distinct dataset, optimistic", "borda", "mixed", "order by all") == [
        ("one", False),
        ("two", True),
    ]
    for view in ("leaderboard", "rank_stability", "overall_ranks"):
        assert rows(db, "distinct optimistic", view, "mixed") == [(True,)]


def test_values_that_are_not_finite_are_never_best(db):
    assert rows(db, "mmer, lsd, nonpositive", "measures", "odd", "where nonpositive > 0") == [
        (math.inf, math.inf, 2)
    ]
    found = rows(
        db,
        "is_best, position",
        "measure_values",
        "odd",
        "where not isfinite(value) and dataset <> 'alone'",
    )
    assert len(found) > 3
    assert all(not best and position > 1 for best, position in found)


def test_sa_ranks_as_mae_does(db):
    mae, sa = (
        rows(
            db,
            "dataset, method, rank, is_best",
            "measure_values",
            "many",
            f"where measure = '{m}' order by all",
        )
        for m in ("mae", "sa")
    )
    assert mae == sa


def test_repeats_are_measured_apart_and_then_averaged(db):
    # The errors are 1 2 4 100, then 1 6 10 0. Guessing is off by 45 on average, then by 35.
    [found] = rows(db, "n, repeats, mae, mdae, sa", "measures", "kfold")
    sa = (1 - 26.75 / 45 + 1 - 4.25 / 35) / 2
    assert found == (4, 2, 15.5, 3.25, pytest.approx(sa))
    each = rows(db, "repeat, mae, mdae", "repeat_measures", "kfold", "order by repeat")
    assert each == [(1, 26.75, 3), (2, 4.25, 3.5)]
    [spread] = rows(db, "mean, sd", "measure_spreads", "kfold", "where measure = 'mae'")
    assert spread == pytest.approx((15.5, np.std([26.75, 4.25], ddof=1)))
    assert rows(db, "ae", "project_errors", "kfold", "order by project") == [
        (1,),
        (4,),
        (7,),
        (50,),
    ]


def test_repeats_may_test_different_projects(tmp_path):
    # The first ten projects, on which the method is exact, are tested in nine repeats of ten.
    order, predicted = np.arange(30), np.where(np.arange(30) < 10, ACTUAL, 2 * ACTUAL)
    tested = [order < 10] * 9 + [(order >= 5) & (order < 20)]
    splits = {"d": [(fold * 1, order, 0, 30) for fold in tested]}
    data = {
        "d": (ACTUAL, {"m": np.tile(predicted, (10, 1)), "rival": np.tile(3 * ACTUAL, (10, 1))})
    }
    db = filled(tmp_path / "a.duckdb", data, splits=splits, control="m")
    assert rows(db, "distinct n", "control_comparisons", "e") == [(20,)]
    [(low, sa, high)] = rows(db, "low, sa, high", "sa_intervals", "e", "where method = 'm'")
    assert 0.5 < low < sa < high < 1


def test_guessing_draws_from_all_earlier_projects_whatever_the_window(db):
    # 40 is guessed from 10 and 20, and 80 from 10, 20 and 40, although its window leaves out 10.
    [found] = rows(db, "n, mae, sd, mae_5pct", "guessing", "sliding")
    sd = math.sqrt(np.var([30, 20]) + np.var([70, 60, 40])) / 2
    assert found == pytest.approx((2, (25 + 170 / 3) / 2, sd, (20 + 40) / 2))


def test_ranges_are_scored_over_the_estimates_that_have_one(db):
    # Of seven ranges, each 5 wide, four miss their efforts: by 1, 97, 4 and 8.
    columns = "level, n, coverage, relative_width, interval_score, unranged"
    [found] = rows(db, columns, "interval_measures", "kfold")
    assert found == pytest.approx((0.8, 4, 3 / 7, 5 / 20, 5 + 10 * 110 / 7, 1 / 8))
    assert rows(db, "actual, low, high, covered", "intervals", "kfold", "where project = 4") == [
        (80, 177, 182, False)
    ]


def test_selections(db):
    found = rows(db, "fold, kind, value, weight, note", "selections", "mixed", "order by kind")
    assert found == [(None, "feature", "size", None, None), (2, "member", "m3", 0.5, "weak")]


def test_ensembles_are_screened_then_grouped_then_ranked(db):
    found = rows(
        db,
        "method, reasonable, cluster, position",
        "ensemble_comparison",
        "mixed",
        "where dataset = 'one' order by all",
    )
    assert found == [("m1", True, 1, 1), ("m2", True, 2, None), ("m4", False, None, None)]


def test_the_sa_interval_agrees_with_scipys_bootstrap(db):
    guessed = np.abs(ACTUAL[:, None] - ACTUAL).sum(axis=1) / (len(ACTUAL) - 1)
    low, high = stats.bootstrap(
        (np.abs(ACTUAL - GOOD["m2"]), guessed),
        lambda ae, guess, axis: 1 - ae.mean(axis) / guess.mean(axis),
        paired=True,
        method="percentile",
        random_state=0,
    ).confidence_interval
    [found] = rows(
        db, "low, high", "sa_intervals", "mixed", "where dataset = 'one' and method = 'm2'"
    )
    assert found == pytest.approx((low, high), abs=0.05 * (high - low))


def test_tests_across_datasets_agree_with_scipy(db):
    sa = dict(rows(db, "method, list(sa order by dataset)", "measures", "many", "group by method"))
    [found] = rows(db, "chi2, p_value, blocks", "overall_friedman", "many", "where measure = 'sa'")
    assert found == pytest.approx((*stats.friedmanchisquare(*sa.values()), 9))
    pairs = rows(
        db,
        "method, rival, p_unadjusted, p_value, outcome, rank_difference",
        "overall_comparisons",
        "many",
        "where measure = 'sa' and method < rival order by p_unadjusted, method, rival",
    )
    highest = 0
    for place, (method, rival, raw, adjusted, _, _) in enumerate(pairs):
        assert raw == pytest.approx(stats.wilcoxon(sa[method], sa[rival], method="exact").pvalue)
        highest = max(highest, min(1, raw * (6 - place)))
        assert adjusted == pytest.approx(highest)
    assert pairs[0][0] == "m1" and pairs[0][4] == "win" and pairs[0][5] < 0
    assert rows(db, "distinct methods", "overall_friedman", "mixed") == [(4,)]


def test_optimism_splits_the_gap_where_it_can(tmp_path):
    def add(name, error, digest, **options):
        data = {"d": ([10, 20], {"m": [10 + error, 20 + error]})}  # SA is 1 - error / 10
        filled(tmp_path / "a.duckdb", data, name, about={"d": {"digest": digest}}, **options)

    def against(reference):
        columns = (
            "differs_in, round(gap, 9), round(columns_effect, 9), round(protocol_effect, 9), via"
        )
        return rows(
            tmp_path / "a.duckdb", columns, "optimism", "paper", f"where reference = '{reference}'"
        )

    add("paper", 1, "leaky", protocol="published")
    add("honest", 8, "clean")
    add("other", 5, "leaky", validation="10-fold")
    assert against("honest") == [("both", 0.7, None, None, None)]
    assert against("other") == [("protocol", 0.4, None, None, None)]
    add("nested", 3, "leaky")
    assert against("nested") == [("protocol", 0.2, 0, 0.2, None)]
    assert against("honest") == [("both", 0.7, 0.5, 0.2, "nested")]
    add("clean", 4, "clean", protocol="published")
    assert against("clean") == [("columns", 0.3, 0.3, 0, None)]
    assert against("honest") == [("both", 0.7, 0.4, 0.3, "clean, nested")]


def test_a_built_in_measure_is_one_new_file(db, tmp_path):
    for folder in ("messages", "schema"):
        package = shutil.copytree(ROOT / folder, tmp_path / "patched" / folder)
    [example] = re.findall(r"```sql\n(-- Root.*?)```", (ROOT / "docs/schema.md").read_text(), re.S)
    (package / "measures/rmse.sql").write_text(example)
    code = """from patched import schema as patched
patched.query("select 1", "a.duckdb", write=True)
print(patched.query("select rmse from measures where experiment = 'sliding'", "a.duckdb").rows)
print(len(patched.query("from win_tie_loss where measure = 'rmse'", "a.duckdb")) > 0)"""
    shutil.copy(db, tmp_path)
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.split() == ["[(10.0,)]", "True"]


def test_one_diverged_estimate_leaves_the_rest_sound(tmp_path):
    wild = np.where(np.arange(30) == 0, 1e200, GOOD["m2"])
    tame = GOOD | {"twin": GOOD["m2"] * 1.0001}
    db = filled(
        tmp_path / "a.duckdb", {"with": (ACTUAL, tame | {"wild": wild}), "without": (ACTUAL, tame)}
    )
    for view, columns in {
        "scott_knott_esd": "cluster",
        "sa_intervals": "low, high",
        "normality": "distance",
    }.items():
        raw = "and scale = 'raw'" * (view == "normality")
        found = [
            rows(
                db,
                columns,
                view,
                "e",
                f"where dataset = '{name}' and method <> 'wild' {raw} order by method",
            )
            for name in ("with", "without")
        ]
        assert found[0] == found[1], view
    [(low, high)] = rows(db, "low, high", "sa_intervals", "e", "where method = 'wild'")
    assert low < -1e190 and 0.4 < high < 0.9
