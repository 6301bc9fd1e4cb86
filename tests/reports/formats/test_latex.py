import re
import shutil
import unicodedata

import numpy as np
import pytest
from reported import ODD, ODD_NAMES, paper, pdflatex

from effortdb.reports import render_rows
from effortdb.schema import Rows


def squeezed(text):
    """As pdftotext may give it: with spaces anywhere."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def test_the_report_compiles_and_shows_what_failed(page, tmp_path):
    shutil.copytree(page.parent, tmp_path, dirs_exist_ok=True)
    text = pdflatex(tmp_path / "report.tex")
    assert squeezed(f"Boom {ODD}") in squeezed(text)
    assert "projects that started earlier had finished" in text


@pytest.mark.parametrize("kind", ["IEEEtran", "acmart"])
def test_every_table_fits_a_two_column_paper(page, tmp_path, kind):
    tables = [file.read_text("utf-8") for file in sorted(page.parent.glob("tables/*.tex"))]
    labels = re.findall(r"\\label\{(.*)\}", "".join(tables))
    assert len(set(labels)) == len(tables) > 25
    # Twice, for more floats than LaTeX can hold at once.
    text = paper(tmp_path, tables * 2, kind)
    assert len(set(re.findall(r"TABLE [IVXLC]+\b|Table \d+", text))) == 2 * len(tables)


def test_odd_text_is_typeset_as_itself(tmp_path):
    names = [name.replace("'", "’") for name in ODD_NAMES] + ['"q" ,, <<a>> `b', "$1 ?` !`"]
    rows = Rows([ODD], ["VARCHAR"], [(name,) for name in names])
    text = squeezed(paper(tmp_path, [render_rows(rows, "latex", caption=f"[Of] {ODD}")], "article"))
    assert squeezed(f"[Of] {ODD}{ODD}{''.join(names)}") in text


def test_no_character_stops_pdflatex(tmp_path):
    letters = "".join(map(chr, [*range(0x460), *range(0x2000, 0x2130), 0x221E, 0x4E2D, 0x1F600]))
    rows = Rows(["x"], [""], [(letters[at : at + 8],) for at in range(0, len(letters), 8)])
    assert "[U+4E2D]" in paper(tmp_path, [render_rows(rows, "latex", caption="中 α ≤ é")])


@pytest.mark.parametrize("kind", ["IEEEtran", "article"])
def test_a_long_and_wide_table_is_cut_without_losing_a_value(tmp_path, kind):
    values = np.arange(81 * 20).reshape(81, 20) + 10_000
    columns = ["method", *(f"nasa93_center_{at}" for at in range(20))]
    rows = Rows(columns, [], [(f"width5bin+m{at}", *row) for at, row in enumerate(values.tolist())])
    latex = render_rows(rows, "latex", caption="Wide", label="tab:wide")
    text = paper(tmp_path, [latex], kind)
    assert sorted(map(int, re.findall(r"\b1\d{4}\b", text))) == values.ravel().tolist()
    assert 2 <= latex.count(r"\begin{table*}") <= 4
    assert latex.count(r"\label") == 1
    assert len(set(re.findall(r"TABLE [IV]+|Table \d", text))) == 1


def test_long_text_wraps_instead_of_shrinking(tmp_path):
    rows = Rows(["n", "text"], [], [(at, "some words " * 40 + "x" * 300) for at in range(30)])
    latex = render_rows(rows, "latex")
    assert "p{" in latex
    assert paper(tmp_path, [latex]).count("words") == 30 * 40


def test_a_small_table_takes_one_column():
    latex = render_rows(Rows(["a", "b"], [], [("x", -1.5)]), "latex")
    assert r"\begin{table}" in latex
    assert r"x & $-$1.5 \\" in latex
