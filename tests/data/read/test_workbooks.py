"""Spreadsheets in each format, and what they hold besides their cells."""

import datetime as dt
import re
import zipfile
from pathlib import Path

import pytest
from histories import HEADER, ROWS, assert_is_the_history, changed, column, read, workbook

from effortdb.data import DataError

STRICT = {
    "schemas.openxmlformats.org/spreadsheetml/2006/main": "purl.oclc.org/ooxml/spreadsheetml/main",
    "schemas.openxmlformats.org/officeDocument/2006/relationships": (
        "purl.oclc.org/ooxml/officeDocument/relationships"
    ),
}
ODS = "application/vnd.oasis.opendocument.spreadsheet"


def strict(path):
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, xml in parts.items():
            new.writestr(name, re.sub("|".join(STRICT), lambda match: STRICT[match[0]], xml))
    return path


def ods(folder, edit=lambda xml: xml):
    def cell(value):
        kind, key = "float", "value"
        if isinstance(value, str | dt.date):
            kind = "string" if isinstance(value, str) else "date"
            key = f"{kind}-value"
        return f'<table:table-cell office:value-type="{kind}" office:{key}="{value}"/>'

    rows = (
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [HEADER, *ROWS]
    )
    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<office:document-content xmlns:office="{space}:office:1.0"'
        f' xmlns:table="{space}:table:1.0"'
        ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0">'
        f'<office:body><office:spreadsheet><table:table table:name="Projects">{"".join(rows)}'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(folder / "history.ods", "w") as archive:
        archive.writestr("mimetype", ODS)
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", edit(content))
    return folder / "history.ods"


def test_every_format_gives_the_same_history(tmp_path):
    for path in (
        strict(workbook(tmp_path)),
        ods(tmp_path),
        Path(__file__).with_name("history.xls"),
    ):
        assert_is_the_history(read(path, started="Start"))


def test_a_strict_workbooks_formula_without_a_result_is_no_blank(tmp_path):
    path = strict(workbook(tmp_path, Data=[HEADER, *changed(3, "Effort", "=B3*2")]))
    with pytest.raises(DataError, match='row 3, column "Effort": the formula gives no value'):
        read(path)


def test_an_escaped_line_break_makes_no_new_level(tmp_path):
    rows = changed(4, "Language", "Java_x000D_\n")
    assert_is_the_history(read(workbook(tmp_path, Data=[HEADER, *rows]), started="Start"))


def test_hidden_rows_are_read_and_named(tmp_path):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.row_dimensions[40].hidden = True

    def collapse(xml):
        before, row, after = xml.replace("<table:table-row>", "<ROW>", 3).rpartition("<ROW>")
        return f'{before}<table:table-row table:visibility="filter">{after}'.replace(
            row, "<table:table-row>"
        )

    for path in (workbook(tmp_path, hide), ods(tmp_path, collapse)):
        dataset = read(path)
        assert len(dataset.effort) == 12
        assert "Read 1 hidden row like any other: row 3." in " ".join(dataset.notes)


def test_an_ods_cell_that_is_merged_counts_in_each_of_its_rows(tmp_path):
    def merge(xml):
        cell = '<table:table-cell office:value-type="string" office:string-value="{}"'.format
        xml = xml.replace(cell("Cobol"), cell("Cobol") + ' table:number-rows-spanned="2"', 1)
        return xml.replace(cell("None"), "<table:covered-table-cell", 1)

    assert column(read(ods(tmp_path, merge)), "Language")[:3].tolist() == [0, 0, 1]


def test_an_ods_formula_that_failed_is_no_blank(tmp_path):
    failed = 'table:formula="of:=1/0" calcext:value-type="error" office:value-type="string"'
    effort = f'office:value-type="float" office:value="{ROWS[1][7]}"'
    path = ods(tmp_path, lambda xml: xml.replace(effort, f'{failed} office:string-value=""'))
    with pytest.raises(DataError, match='row 3, column "Effort": the formula gives no value'):
        read(path)


@pytest.mark.parametrize(
    "remarks", [{3: ["effort", "in hours"]}, {3: ["Effort", "Who"], 4: [12, "a"], 5: [15, "b"]}]
)
def test_a_remark_in_the_margin_is_not_the_header(tmp_path, remarks):
    efforts = [500, 1900, 420, 3100, 1200, 880, 3600, 300]
    screens = [12, 30, 8, 44, 21, 17, 55, 6]
    rows = [
        [f"P{i}", size, effort, None, *remarks.get(i, ())]
        for i, (size, effort) in enumerate(zip(screens, efforts, strict=True), 1)
    ]
    header, scratch = ["Project", "Screens", "Effort"], [["weeks", "effort"], [3, 10], [5, 25]]
    dataset = read(workbook(tmp_path, Projects=[header, *rows], Scratch=scratch))
    assert dataset.effort.tolist() == efforts


def test_a_table_away_from_the_corner_keeps_its_row_numbers(tmp_path):
    rows = [[None, None, *row] for row in [HEADER, *changed(4, "Size", "=1+1")]]
    with pytest.raises(DataError, match='row 6, column "Size"'):
        read(workbook(tmp_path, Data=[[], [], *rows]))
