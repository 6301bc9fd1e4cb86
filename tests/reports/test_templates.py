import re

import pytest
from reported import ODD, Cells, records

from effortdb.reports import ReportError, render_file, report, table, table_names

from support import ROOT

MAE = "sql('select mae from measures where dataset = ? and method = ?', 'd', 'fair')"


@pytest.fixture
def render(tmp_path, by_hand):
    def render(text, name="results.tex.jinja", db=by_hand, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return render_file(tmp_path / name, db, **options)

    return render


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (f"{MAE} | num(2)", "50.00"),
        (f"({MAE}.value / 200) | percent", r"25\%"),
        ("-0.12345 | num", "$-$0.123"),
        ("1234.56 | sig(2)", "1235"),
        ("1234567.8 | thousands", "1,234,568"),
        ("0.00002 | pvalue", r"\textless{}0.001"),
        ("sql('select null') | num", "--"),
        ("sql('select count(*) from datasets where experiment = $experiment')", "2"),
        ("sql('select wilcoxon([1, 2, 3], [1, 2, 3])') | num(0)", "1"),
        (
            "sql('from datasets order by position') | map(attribute='dataset') | series",
            "d and other",
        ),
        ("'a & b'", r"a \& b"),
    ],
)
def test_values_and_number_filters(render, expression, expected):
    assert render("{{ " + expression + " }}") == expected


def test_latexs_own_braces_and_comments_are_left_alone(render):
    latex = (
        "\\graphicspath{{figures/}}\\newcommand{\\x}[1]{%\n  {#1}{{\\bf a}}} 50\\% % a note\n"
        "\\mbox{% if this is a comment\n}\\y{#1}{#2}\n"
    )
    tags = "{% set n = 3 %}{# gone #}\\textbf{{{ n }}} {{n}} {{sql('select 4')}}"
    assert render(latex + tags) == latex + r"\textbf{3} 3 4"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.tex", r"\textless{}a\_b\textgreater{}{*}"),
        ("a.html.j2", "&lt;a_b&gt;*"),
        ("a.md.jinja", r"&lt;a_b&gt;\*"),
        ("a.txt", "<a_b>*"),
    ],
)
def test_text_is_escaped_once_by_the_files_extension(render, name, expected):
    text = "{% macro m(x) %}{{ x }}{% endmacro %}{{ m(sql(\"select '<a_b>*'\")) }}"
    assert render(text, name) == expected


def test_tables_come_in_the_files_format(render, by_hand):
    assert render("{{ table('borda', top=1) }}") == table("borda", by_hand, top=1)
    assert Cells(render("{{ sql('select 1 as n').table() }}", "a.html")).rows == [["n"], ["1"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n{{ nothing }}", "line 2: 'nothing' is undefined"),
        ("\n\n{% if %}", "line 3"),
        ("{{ sql('from measure') }}", 'line 1: .*Did you mean "measures"'),
        ("{{ sql('select mae from measures') | num }}", "one value is needed.*10 rows"),
        ("{{ sql('select 1 where false') }}", "one value is needed.*0 rows"),
        ("{{ 'text' | num }}", "not a number"),
        ("{{ sql('delete from predictions') }}", "read-only"),
        ("{{ sql.__globals__ }}", "unsafe"),
    ],
)
def test_mistakes_name_the_line(render, text, message):
    with pytest.raises(ReportError, match=message):
        render(text)


@pytest.mark.parametrize(
    "text",
    [
        """{{ sql("copy (select 1) to 'FILE'") }}""",
        """{{ sql("select content from read_text('FILE')") }}""",
        """{{ sql("select content from read_text(?)", "FILE") }}""",
        """{{ sql("attach 'FILE.duckdb' as other") }}""",
        """{% include "keep.txt" %}""",
    ],
)
def test_a_template_reaches_no_file(render, tmp_path, text):
    (tmp_path / "keep.txt").write_text("mine")
    with pytest.raises(ReportError, match=r"may not read or write a file|only templates"):
        render(text.replace("FILE", str(tmp_path / "keep.txt")))
    assert [file.read_text() for file in tmp_path.glob("keep*")] == ["mine"]


def test_the_reports_templates_reach_no_file(tmp_path, by_hand):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/x.jinja").write_text(f"""{{% set query = "copy runs to '{by_hand}'" %}}""")
    with pytest.raises(ReportError, match="may only read"):
        table("x", by_hand, templates=tmp_path)
    (tmp_path / "tables/x.jinja").unlink()
    (tmp_path / "report.tex.jinja").write_text("{{ contents.templates.own.exists() }}")
    with pytest.raises(ReportError, match="unsafe"):
        report(tmp_path / "out", by_hand, templates=tmp_path)


def test_a_file_of_unknown_kind_is_refused(render):
    with pytest.raises(ReportError, match="how to escape"):
        render("x", "results.jinja")


def test_the_experiment_is_needed_only_where_it_is_used(render, awkward):
    assert render("{{ sql('select 1') }}", db=awkward) == "1"
    assert render("{{ experiment }}", "a.txt", db=awkward, experiment=ODD) == ODD
    with pytest.raises(ReportError, match="several experiments"):
        render("{{ sql('select $experiment') }}", db=awkward)


def test_templates_are_overridden_for_all_tables_or_for_one(tmp_path, by_hand):
    (tmp_path / "tables").mkdir()
    (tmp_path / "table.tex.jinja").write_text("all {{ table.name }}")
    (tmp_path / "tables/leaderboard.tex.jinja").write_text("{{ table.rows[0].cells[1].text }}")
    assert table("win_tie_loss", by_hand, templates=tmp_path) == r"all win\_tie\_loss"
    assert table("leaderboard", by_hand, templates=tmp_path) == "twin"


def test_one_new_file_adds_a_table_everywhere(tmp_path, by_hand):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/worst.jinja").write_text(example("jinja", 0))
    assert table_names(tmp_path)["worst"] == "Each method's largest error."
    rows = records(table("worst", by_hand, format="csv", templates=tmp_path))
    assert [row["worst"] for row in rows[2:6]] == ["50.0", "150.0", "failed", "pending"]
    page = report(tmp_path / "out", by_hand, templates=tmp_path)
    assert "Largest absolute error on other" in page.read_text("utf-8")
    assert r"\textbf{1.00}" in (page.parent / "tables/worst-other.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("per_dataset", "per_datset", 'sets "per_datset".*Did you mean "per_dataset"'),
        ('"title"', '"titel"', 'column "worst" sets "titel".*Did you mean "title"'),
        ('"lower"', '"lowest"', 'better = "lowest". Did you mean "lower"'),
        ('{"worst"', '{"wrst"', 'column "wrst".*Did you mean "worst"'),
        ("list_unfinished = true", 'pivot = {"acros": "method"}', 'Did you mean "across"'),
        ("set query", "set querry", 'Did you mean "query"'),
    ],
)
def test_a_misspelt_key_of_a_table_file_is_an_error(tmp_path, by_hand, right, wrong, message):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/worst.jinja").write_text(example("jinja", 0).replace(right, wrong))
    with pytest.raises(ReportError, match=f"tables/worst.jinja.*{message}"):
        table("worst", by_hand, templates=tmp_path)


def test_a_table_file_may_have_variables_of_its_own(tmp_path, by_hand):
    (tmp_path / "tables").mkdir()
    text = '{% set heading = "Mine" %}' + example("jinja", 0).replace('"Largest error"', "heading")
    (tmp_path / "tables/worst.jinja").write_text(text)
    assert "Mine" in table("worst", by_hand, templates=tmp_path)


def example(language, number):
    manual = (ROOT / "docs/reports.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", manual, re.S)[number]


def test_the_manuals_results_section_renders(render):
    text = render(example("latex", 1))
    assert r"The best method, \emph{twin}, lost" in text
    assert r"\label{tab:board}" in text


def test_the_manual_lists_every_table():
    manual = (ROOT / "docs/reports.md").read_text("utf-8")
    assert [name for name in table_names() if f"| `{name}`" not in manual] == []
