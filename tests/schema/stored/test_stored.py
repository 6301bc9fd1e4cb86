"""Stored statistics are up to date or absent, and custom measures join them."""

import numpy as np
import pytest
from filled import fill, filled, made_up

from effortdb import schema
from effortdb.schema import catalog, database
from effortdb.schema.stored import refresh, steps

DATA = {"a": made_up(), "b": made_up(20), "c": made_up(12)}
PER_DATASET = "comparisons win_tie_loss scott_knott scott_knott_esd normality sa_intervals friedman"
OVERALL = "bayesian_comparisons overall_friedman overall_ranks overall_comparisons"
BIAS = ("bias", "abs(avg(predicted - actual))", "lower", "ae")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return filled(tmp_path_factory.mktemp("db") / "a.duckdb", DATA, measures=[BIAS]).read_bytes()


@pytest.fixture
def con(original, tmp_path):
    (tmp_path / "a.duckdb").write_bytes(original)
    with schema.connect(tmp_path / "a.duckdb", write=True, udfs=True) as con:
        yield con


def column(con, text):
    return [row[0] for row in con.execute(text).fetchall()]


def everything(con):
    tables = catalog.stored_tables()
    return {table: con.execute(f"from {table} order by all").fetchall() for table in tables}


def test_invalidating_a_dataset_removes_what_depends_on_it_and_no_more(con):
    before = everything(con)
    assert not schema.is_stale(con)
    schema.invalidate(con, "e", "a")
    assert schema.is_stale(con) and not schema.is_stale(con, "another")
    for view in PER_DATASET.split():
        assert column(con, f"select distinct dataset from {view} order by all") == ["b", "c"], view
    for view in OVERALL.split():
        assert column(con, f"from {view}") == [], view
    assert column(con, "select count(sa) from measures") == [12]
    assert column(con, "select distinct (datasets, datasets_pending) from leaderboard") == [(2, 1)]
    schema.refresh(con)
    assert everything(con) == before


def test_the_bits_do_not_depend_on_batches_row_order_or_threads(con, monkeypatch):
    before = everything(con), con.execute("from measures order by all").fetchall()
    con.execute("create or replace table predictions as from predictions order by hash(predicted)")
    con.execute("set threads = 3")
    monkeypatch.setattr(steps, "BATCH", 50)
    schema.invalidate(con, "e")
    schema.refresh(con)
    assert (everything(con), con.execute("from measures order by all").fetchall()) == before


def test_a_shared_result_invalidates_every_experiment_that_uses_it(con):
    fill(con, {"a": DATA["a"]}, "twin")
    con.execute("update cells set fingerprint = replace(fingerprint, 'twin/', 'e/')")
    schema.refresh(con)
    con.execute("update results set digest = 'moved' where fingerprint = 'e/a/m1'")
    schema.invalidate(con, "e", "a")
    assert column(con, "from win_tie_loss where experiment = 'twin'") == []


@pytest.mark.parametrize(
    "change",
    [
        "update experiments set test = 'rank_sum'",
        "update experiments set seed = 2",
        "update experiments set direction = 'measure'",
        "update experiments set measures = ['bias']",
        "update experiments set control = 'm2'",
        "update experiments set rope = 0.3",
        "update datasets set donors = ['b'] where dataset = 'a'",
        "update experiments set self_guess = true",
        "update methods set kind = 'candidate' where method = 'm1'",
        "delete from cells where method = 'm2' and dataset = 'b'",
        "update projects set actual = 2 * actual where project = 1",
        "update splits set train_to = 5",
        "update custom_measures set better = 'higher'",
    ],
)
def test_refresh_notices_a_change_that_nobody_announced(con, change):
    con.execute(change)
    assert schema.is_stale(con)
    schema.refresh(con)
    incremental = everything(con)
    for table in catalog.stored_tables():
        con.execute(f"delete from {table}")
    schema.refresh(con)
    assert everything(con) == incremental


@pytest.mark.parametrize(("batch", "rounds"), [(steps.BATCH, [1, 1, 1]), (10, [1, 1, 3, 3])])
def test_refreshing_apart_stores_the_same_and_lets_others_read(
    original, tmp_path, monkeypatch, batch, rounds
):
    monkeypatch.setattr(steps, "BATCH", batch)
    db = tmp_path / "a.duckdb"
    db.write_bytes(original)
    with schema.connect(db, write=True) as con:
        before = everything(con)
        con.execute("update stored_signatures set signature = 'old' where dataset <> 'b'")
        schema.invalidate(con, "e", "a")
    compute, seen = steps.compute, []

    def watched(*arguments):
        seen.append(len(schema.query("from guessing", db).rows))
        compute(*arguments)

    monkeypatch.setattr(steps, "compute", watched)
    schema.refresh_apart(db)
    assert seen == rounds
    with schema.connect(db) as con:
        assert everything(con) == before


def test_what_changes_while_statistics_are_computed_apart_is_computed_again(tmp_path, monkeypatch):
    db = filled(tmp_path / "a.duckdb", DATA, refresh=False)

    def with_a_write_between(con, path, *, write, wait):
        database.reopen(con, path, write=write, wait=wait)
        if write:
            con.execute("delete from cells where fingerprint = 'e/a/m1'")

    monkeypatch.setattr(refresh, "reopen", with_a_write_between)
    schema.refresh_apart(db)
    text = "select dataset, count(*) from scott_knott group by all order by all"
    assert schema.query(text, db).rows == [("a", 3), ("b", 4), ("c", 4)]
    assert schema.query("select distinct methods from overall_friedman", db).rows == [(3,)]


def test_during_a_run_the_leaderboard_covers_the_finished_datasets(tmp_path):
    actual, methods = DATA["c"]
    db = filled(
        tmp_path / "a.duckdb", DATA | {"c": (actual, methods | {"m1": None})}, refresh=False
    )
    schema.refresh_apart(db, settled_only=True)
    text = (
        "select distinct wins + ties + losses, missed, datasets, datasets_pending from leaderboard"
    )
    assert schema.query(text, db).rows == [(2 * 7 * 3, 0, 2, 1)]


def test_a_dropped_experiment_leaves_nothing(con):
    for table in ("experiments", "datasets", "cells", "custom_measures"):
        con.execute(f"delete from {table}")
    schema.invalidate(con, "e")
    assert not any(everything(con).values())
    schema.refresh(con)
    assert "bias" not in con.sql("from measures").columns


def test_a_failed_refresh_stores_nothing_and_says_why(con):
    con.execute("delete from predictions where result_id = 1 and project = 1")
    schema.invalidate(con, "e")
    with pytest.raises(schema.DatabaseError, match=r'"e".*projects'):
        schema.refresh(con)
    assert column(con, "from stored_pairs") == []


def test_an_interrupt_inside_a_function_stays_an_interrupt(con, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("effortdb.schema.udfs.pairwise.signed_rank", interrupt)
    schema.invalidate(con, "e")
    with pytest.raises(KeyboardInterrupt):
        schema.refresh(con)


def test_a_custom_measure_is_a_column_and_a_contest(con):
    actual, methods = DATA["a"]
    expected = [abs(np.mean(predicted - actual)) for predicted in methods.values()]
    found = column(con, "select bias from measures where dataset = 'a' order by method")
    assert found == pytest.approx(expected)
    assert column(con, "select distinct wins + ties + losses from leaderboard") == [3 * 8 * 3]
    assert column(con, "select count(*) from measure_values where measure = 'bias'") == [12]


def test_experiments_may_define_one_name_differently(con):
    fill(
        con,
        {"a": DATA["a"]},
        "f",
        measures=[
            ("bias", "-avg(ae)", "higher", "ae"),
            ("order", "max(ae) -- worst", "lower", "mre"),
        ],
    )
    schema.refresh(con)
    assert column(con, """select distinct "order" from measures where experiment = 'e'""") == [None]
    wins = "select wins from win_tie_loss where experiment = 'f' and measure = '{}' order by method"
    assert column(con, wins.format("bias")) == column(con, wins.format("mae")) != [0] * 4
    assert set(column(con, "select measure from measure_values where experiment = 'e'")) >= {"bias"}
    assert column(con, "from measure_values where experiment = 'e' and measure = 'order'") == []


@pytest.mark.parametrize(
    "expression",
    [
        "sqrt(avg(ae * ae))",
        "count(*) filter (mre < 0.3) / count(*)",
        "count_if(ae > 1)",
        "corr(actual, predicted)",
    ],
)
def test_aggregates_are_accepted(expression):
    assert schema.check_measure("mine", expression) is None


@pytest.mark.parametrize(
    ("name", "expression", "message"),
    [
        ("MAE", "avg(ae)", "lower-case"),
        ("a b", "avg(ae)", "lower-case"),
        ("mae", "avg(ae)", "built-in"),
        ("method", "avg(ae)", "built-in"),
        ("x", "ae", "must aggregate"),
        ("x", "1", "must aggregate"),
        ("x", "", "aggregate"),
        ("x", "avg(aee)", "aee"),
        ("x", "avg(ae) + mre", "mre"),
        ("x", "avg(ae), avg(mre)", "one aggregate"),
        ("x", "avg(ae) from errors", "syntax"),
        ("x", "avg(ae)); drop table cells; --", "syntax"),
        ("x", "avg(ae); select 1", "one aggregate"),
        ("x", "avg(ae) over ()", "window"),
        ("x", "avg(ae) + (select count(*) from 'a.csv')", "subquery"),
        ("x", "avg(ae * random())", "random"),
        ("x", "max(method)", "number"),
        ("x", "list(ae)", "number"),
        ("x", "unnest(list(ae))", "aggregate"),
    ],
)
def test_unusable_measures_are_refused(name, expression, message):
    with pytest.raises(schema.DatabaseError, match=message):
        schema.check_measure(name, expression)
