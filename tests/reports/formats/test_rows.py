import csv
import io
import json
import math
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reported import ODD_NAMES, Cells

from effortdb.reports import FORMATS, ReportError, render_rows
from effortdb.schema import Rows

WORDS = st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1) | st.text(
    r"\`*_[]()<>&|~#!$^{}-+=:;a1", min_size=1
)


def rows(**columns):
    return Rows(list(columns), [""] * len(columns), list(zip(*columns.values(), strict=True)))


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def column(format, values, **options):
    html = render_rows(rows(x=values), format, **options)
    if format == "markdown":
        html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(html)
    return [row[0] for row in Cells(html).rows[1:]]


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(2**100), 2**100))
def test_csv_and_json_keep_every_digit(double, count):
    result = rows(x=[double], n=[count])
    [x, n] = read_csv(render_rows(result, "csv", precision=1))[1]
    assert (float(x), n) == (double, str(count))
    assert json.loads(render_rows(result, "json")) == [{"x": double, "n": count}]


def test_infinity_is_spelled_out_and_json_stays_valid():
    result = rows(x=[math.inf, -math.inf, math.nan, None], y=[[math.inf]] * 4)
    assert [row[0] for row in read_csv(render_rows(result, "csv"))] == [
        "x",
        "inf",
        "-inf",
        "nan",
        "",
    ]
    parsed = json.loads(render_rows(result, "json"), parse_constant=pytest.fail)
    assert [row["x"] for row in parsed] == ["inf", "-inf", "nan", None]


def test_equal_values_of_different_kinds_stay_apart():
    result = rows(a=[True, 1, False], b=[0.0, -0.0, 0], c=[True, None, False])
    assert render_rows(result, "csv") == "a,b,c\ntrue,0.0,true\n1,-0.0,\nfalse,0,false\n"


def test_lists_structs_decimals_and_dates():
    result = rows(
        a=[[1, None]],
        b=[{"on": date(2020, 1, 2)}],
        c=[Decimal("-12345678901234567890.10")],
        d=[datetime(2020, 1, 2, 3, 4)],
        e=[True],
    )
    assert read_csv(render_rows(result, "csv"))[1] == [
        "[1, null]",
        '{"on": "2020-01-02"}',
        "-12345678901234567890.10",
        "2020-01-02 03:04:00",
        "true",
    ]
    [parsed] = json.loads(render_rows(result, "json"), parse_float=Decimal)
    assert (parsed["b"], parsed["c"]) == ({"on": "2020-01-02"}, result.rows[0][2])
    assert "12345678901234567890.10" in render_rows(result, "latex")


def test_a_repeated_column_name_loses_no_value_in_json():
    result = Rows(["a", "a", "a_1"], [""] * 3, [(1, 2, 3)])
    assert json.loads(render_rows(result, "json")) == [{"a": 1, "a_2": 2, "a_1": 3}]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "-1+2"])
def test_csv_guards_formulas_but_not_negative_numbers(text):
    result = Rows([text, "n"], ["", ""], [(text, -1.5), ("-2", -3)])
    assert read_csv(render_rows(result, "csv")) == [
        ["'" + text, "n"],
        ["'" + text, "-1.5"],
        ["-2", "-3"],
    ]


@pytest.mark.parametrize("text", ["a\r=1", "a\n=1", 'a",=1', "a\r\nb"])
def test_csv_keeps_a_line_break_inside_its_field(text):
    assert read_csv(render_rows(rows(x=[text], y=[1]), "csv")) == [["x", "y"], [text, "1"]]


@pytest.mark.parametrize("format", ["html", "markdown"])
@given(st.lists(WORDS, max_size=5))
def test_text_comes_out_as_itself(format, words):
    assert column(format, ODD_NAMES + words) == ODD_NAMES + words


def test_a_column_shares_its_decimals_and_small_values_do_not_become_zero():
    assert column("html", [1.5, 20.25, -3.0]) == ["1.50", "20.25", "-3.00"]
    assert column("html", [1 / 3, 0.5, 2e-9]) == ["0.3333", "0.5000", "2.0e-9"]
    assert column("html", [1 / 3, -0.001, None, math.inf], precision=1) == ["0.3", "0.0", "–", "∞"]
    assert column("html", [2024, 7], precision=2) == ["2024", "7"]


def test_the_terminal_table_is_aligned_and_holds_no_control_character():
    text = render_rows(rows(name=["日本", "a\x1b[2J"], n=[1, None]), "table")
    assert text.splitlines() == ["name      n", "-----  ----", "日本      1", "a [2J  NULL"]


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_result_keeps_its_heading(format):
    assert ("[]" if format == "json" else "heading") in render_rows(rows(heading=[]), format)


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("latx", {}, 'Did you mean "latex"'),
        ("latex", {"precision": -1}, "from 0 to 15"),
        ("latex", {"label": "a}b"}, "only letters"),
        ("latex", {"templates": "nowhere"}, "does not exist"),
    ],
)
def test_bad_options_are_explained(format, options, message):
    with pytest.raises(ReportError, match=message):
        render_rows(rows(x=[1]), format, **options)


def test_plain_formats_import_nothing_heavy():
    code = """
import sys
from effortdb.reports import render_rows
from effortdb.schema import Rows
for format in ("table", "csv", "json"):
    render_rows(Rows(["x"], ["DOUBLE"], [(1.5,)]), format)
print(*sys.modules)"""
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"jinja2", "numpy", "pandas", "matplotlib"} & set(loaded.stdout.split())
