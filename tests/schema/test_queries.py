"""Users' own SQL, and the functions that it may call."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filled import filled, made_up
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from effortdb import schema
from effortdb.schema.udfs import pairwise


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("db") / "a.duckdb"
    return filled(path, {"d": made_up(), "e": made_up(20)}).read_bytes()


@pytest.fixture(autouse=True)
def db(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("effort.duckdb").write_bytes(original)
    return tmp_path / "effort.duckdb"


def value(text):
    return schema.query(f"select {text}").rows[0][0]


def test_rows_and_frames():
    text = "select method, wins, [0.5::double] as x from leaderboard where position = $p"
    rows = schema.query(text, params={"p": 1})
    assert (rows.columns, rows.types) == (
        ["method", "wins", "x"],
        ["VARCHAR", "BIGINT", "DOUBLE[]"],
    )
    assert rows.rows == [("m1", 42, [0.5])]
    assert schema.sql(text, params={"p": 1})["wins"].tolist() == [42]


def test_a_plain_query_imports_no_numerical_library():
    code = "import sys, effortdb.schema as s; s.query('from measures'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "duckdb" in loaded
    assert not {"numpy", "pandas", "scipy"} & set(loaded)


@pytest.mark.parametrize(
    "text",
    [
        "delete from predictions",
        "drop view measures",
        "create table mine as select 1",
        "explain analyze delete from predictions",
        "use memory; detach effortdb; attach 'effort.duckdb' as x; delete from x.predictions",
        "attach 'effort.duckdb' as x; delete from x.predictions",
        "attach 'hard.duckdb' as x; delete from x.predictions",
        "use memory; attach or replace ':memory:' as effortdb; attach 'effort.duckdb' as x",
        "copy (select 1) to 'effort.duckdb'",
        "COPY measures TO './effort.duckdb' (format csv, use_tmp_file false)",
        'copy measures to "effort.duckdb"',
        "copy measures to effort.duckdb",
        "copy measures to 'effort.duckdb.wal'",
        "copy measures to 'link.csv' (use_tmp_file false)",
        "copy measures to ('effort' || '.duckdb')",
        "explain analyze copy measures to 'effort.duckdb'",
        "explain (analyze) copy measures to 'effort.duckdb'",
        "copy measures to '.' (partition_by dataset, overwrite)",
        "export database 'effort.duckdb'",
        "set profiling_output = 'effort.duckdb'; pragma enable_profiling; select 1",
    ],
)
def test_nothing_alters_the_file_without_write(db, original, text):
    Path("link.csv").symlink_to(db)
    Path("hard.duckdb").hardlink_to(db)
    with pytest.raises(schema.DatabaseError):
        schema.query(text)
    assert db.read_bytes() == original
    assert len(list(db.parent.iterdir())) == 3


def test_a_query_may_use_the_files_that_it_names(db, original):
    schema.query("copy (select method from leaderboard where position = 1) to 'best''s.csv'")
    assert schema.query("from read_csv('best''s.csv', header = true)").rows == [("m1",)]
    assert schema.query("from read_csv(?, header = true)", params=["best's.csv"]).rows == [("m1",)]
    schema.query("copy measures to 'm.parquet'")
    assert (
        value("count(*) from 'm.parquet'") == value("count(*) from read_parquet('*.parquet')") == 8
    )
    schema.query("export database 'dump'")
    assert Path("dump/predictions.csv").exists()
    Path("other.duckdb").write_bytes(original)
    both = schema.query("attach 'other.duckdb' as o (read_only); select count(*) from o.measures")
    assert both.rows == [(8,)]
    assert db.read_bytes() == original


def test_temporary_objects_and_pivots_work_read_only():
    assert schema.query("create temp table t as select 1; from t").rows == [(1,)]
    wide = schema.query("pivot measures on dataset using first(sa) group by method")
    assert wide.columns == ["method", "d", "e"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from mesures", 'Did you mean "measures"'),
        ("from zzz", "Choose from .*leaderboard"),
        ("select mmer2 from measures", "mmer2.*mmer"),
        ("selec 1", "syntax error"),
        (" -- nothing", "empty"),
        ("update cells set method = 'x'", "--write"),
        ("select ?", "parameter"),
        ("from 'absent.csv'", "absent.csv"),
        ("select wilcoxon([1, 2], [1])", "^wilcoxon.. pairs its lists.*2 and 1"),
        ("select wilcoxon(ae, mre) from errors", "wilcoxon.. takes lists"),
        ("select scott_knott([[1, 2], [1]])", "^scott_knott.. needs lists of one length"),
        ("select scott_knott([[1, 2], null])", "one length"),
        ("select scott_knott([[1, 2], [1, null]])", "finite"),
        ("select scott_knott([[1, 2], [1, 3]], design := 'x')", "'blocked' or 'oneway'"),
    ],
)
def test_mistakes_get_a_short_message(text, message):
    with pytest.raises(schema.DatabaseError, match=re.compile(message, re.S)) as caught:
        schema.query(text)
    assert len(str(caught.value)) < 500
    assert ".py" not in str(caught.value)


def test_a_write_is_whole_or_absent():
    with pytest.raises(schema.DatabaseError, match="nowhere"):
        schema.query("update experiments set alpha = 0.5; from nowhere", write=True)
    assert value("max(alpha) from experiments") == 0.05


def test_statistics_follow_a_write():
    schema.query("update experiments set alpha = 1e-30", write=True)
    assert value("sum(wins) from leaderboard") == 0


def test_a_users_view_may_call_the_functions():
    schema.query("create view mine as select wilcoxon([1, 2, 3], [0, 0, 0]) as p", write=True)
    assert value("p from mine") == 0.25


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("wilcoxon(null, [1])", None),
        ("wilcoxon([], [])", None),
        ("wilcoxon([1, 1], [1, 1])", 1),
        ("wilcoxon([1, 2, null, 3], [0, 0, 5, 0])", 0.25),
        ("wilcoxon(['inf'::double], ['inf'::double])", 1),
        ("scott_knott(null)", None),
        ("scott_knott([])", []),
        ("scott_knott([[1, 2]])", [1]),
        ("scott_knott([[1], [9]])", [1, 1]),
        ("scott_knott([[0, 0], [0, 0]], box_cox := true)", [1, 1]),
        ("scott_knott([[9, 9.1, 9.3], [-1, -1.2, -1], [9.1, 9, 9.3]])", [2, 1, 2]),
        ("scott_knott([[9e200, 9.1e200, 9.3e200], [1e200, 1.2e200, 1e200]])", [2, 1]),
    ],
)
def test_the_functions_take_odd_input(call, expected):
    assert value(call) == expected


@given(st.integers(0, 10**6), st.integers(2, 70), st.sampled_from([3, 40, 10**9]))
def test_both_tests_agree_with_scipy_when_it_is_told_rs_method(seed, n, spread):
    x, y = rows = np.random.default_rng(seed).integers(spread, size=(2, n)).astype(float)
    if (x != y).any():
        exact = n < 50 and len({0, *np.abs(x - y)}) == n + 1
        theirs = stats.wilcoxon(x, y, correction=True, method="exact" if exact else "asymptotic")
        # Dividing by ten leaves noise in the differences, which must not break their ties.
        assert pairwise.signed_rank(rows / 10)[0][0] == pytest.approx(theirs.pvalue, rel=1e-9)
        exact = n < 50 and len(np.unique(rows)) == 2 * n
        theirs = stats.mannwhitneyu(x, y, method="exact" if exact else "asymptotic")
        assert pairwise.rank_sum(rows)[0] == pytest.approx(theirs.pvalue, rel=1e-9)
    assert pairwise.dominance(rows)[0, 1] == np.sign(x[:, None] - y).sum()
