"""One history, saved in the ways that people save it."""

import datetime as dt
import unicodedata

import duckdb
import numpy as np
import pandas as pd
import pytest
from histories import (
    HEADER,
    ROWS,
    assert_is_the_history,
    changed,
    column,
    names,
    read,
    save,
    text,
    workbook,
)

from effortdb.data import DataError, Source, load


def numbers(group, decimal, dress="{}"):
    marks = str.maketrans({",": group, ".": decimal})
    return lambda c: dress.format(f"{c:,}".translate(marks)) if isinstance(c, int | float) else c


def dates(form):
    return lambda cell: cell.strftime(form) if isinstance(cell, dt.date) else cell


def words(**spellings):
    return lambda cell: spellings.get(str(cell).replace(" ", "_"), cell)


ARFF = (
    "% a history\n@RELATION ours\n@attribute Project string\n@attribute\tSize\tnumeric % FP\n"
    "@attribute 'Team ' integer\n@attribute Language {Java,\n Cobol, None}\n"
    "@attribute Reuse{yes,no}\n@attribute cplx discrete\n@attribute Start date 'yyyy-MM-dd'\n"
    "@attribute Effort real\n\n@DATA\n"
)
QUOTED = [[f"'{cell}'" if isinstance(cell, str) else str(cell) for cell in row] for row in ROWS]
SAVED = {
    "plain": text(),
    "semicolons": text(delimiter=";"),
    "tabs": text(delimiter="\t"),
    "bars": text(delimiter="|"),
    "spaces": text(delimiter=" "),
    "all quoted": text(quoting=1),
    "windows": text(lineterminator="\r\n").encode("cp1252"),
    "old mac": text(lineterminator="\r"),
    "byte-order mark": text().encode("utf-8-sig"),
    "utf-16": text(delimiter="\t").encode("utf-16"),
    "split accents": unicodedata.normalize("NFD", text()),
    "decimal commas": text(spell=numbers("", ","), delimiter=";"),
    "quoted decimal commas": text(spell=numbers("", ",")),
    "thousands commas": text(spell=numbers(",", ".")),
    "thousands points": text(spell=numbers(".", ","), delimiter=";"),
    "thousands spaces": text(spell=numbers("\u202f", ","), delimiter=";"),
    "thousands apostrophes": text(spell=numbers("'", "."), delimiter=";"),
    "units in cells": text(spell=numbers(",", ".", "{} h")),
    "exponents": text(spell=lambda c: f"{c:.4E}" if isinstance(c, float) else c, delimiter="\t"),
    "titles": "Effort\nExported,2024-01-05\n\n" + text(),
    "group names": "About,,,,,,,Effort\n" + text(),
    "separator line": "sep=;\n" + text(delimiter=";"),
    "units row": text([["", "FP", "people", "", "", "", "", "hours"], *ROWS]),
    "blank rows": text().replace("\n", "\n\n,,,,\n \n"),
    "trailing separator": text().replace("\n", ",\n"),
    "repeated header": text(ROWS[:5]) + text(ROWS[5:]),
    "footnote": text() + "Source: our timesheets\n",
    "names in capitals": text(header=[f" {name.upper()} " for name in HEADER]),
    "stray spaces": text().replace(",", " , "),
    "true and false": text(spell=words(yes="TRUE", no="FALSE")),
    "one and zero": text(spell=words(yes=1, no=0)),
    "short ratings": text(spell=words(Low="l", Nominal="N", High="h", Very_High="VH")),
    "multipliers": text(spell=words(Low=0.85, Nominal=1, High=1.15, Very_High=1.3)),
    "one level in capitals": text(changed(4, "Language", "ＪＡＶＡ")),
    "a full stop after a level": text(changed(4, "Language", "Java.")),
    "day first": text(spell=dates("%d/%m/%Y")),
    "month first": text(spell=dates("%m/%d/%y")),
    "dotted dates": text(spell=dates("%d.%m.%Y")),
    "month names": text(spell=dates("%d-%b-%y")),
    "long dates": text(spell=dates("%A, %B %d, %Y")),
    "timestamps": text(spell=dates("%Y-%m-%dT00:00:00Z")),
    "packed dates": text(spell=dates("%Y%m%d")),
    "serial dates": text([[*r[:6], (r[6] - dt.date(1899, 12, 30)).days, r[7]] for r in ROWS]),
    "arff": ARFF + "".join(", ".join(row) + " % a row\n" for row in QUOTED),
    "arff with tabs": ARFF + "".join("\t".join(row) + "\n" for row in QUOTED),
    "sparse arff": ARFF
    + "".join("{" + ",".join(f"{i} {c}" for i, c in enumerate(row)) + "}\n" for row in QUOTED),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_history(tmp_path, way):
    assert_is_the_history(read(save(tmp_path, SAVED[way]), started="start"))


def test_frames_and_parquet_give_the_same_history(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER)
    frame = frame.assign(Start=pd.to_datetime(frame.Start), Reuse=frame.Reuse == "yes")
    typed = frame.astype({"Size": "float32", "Team": "Int64", "Language": "category"})
    for one in (frame, typed.set_index("Project")):
        assert_is_the_history(load(Source(name="a", frame=one, target="effort", started="Start")))
    with duckdb.connect() as connection:
        connection.from_df(typed).write_parquet(str(tmp_path / "a[1].parquet"))
    assert_is_the_history(read(tmp_path / "a[1].parquet", started="Start"))


def test_the_first_sheet_with_efforts_is_read_and_named(tmp_path):
    legend = [["Column", "Meaning"], ["Size", "function points"], ["Effort", "hours"]]
    path = workbook(
        tmp_path,
        Empty=[],
        Legend=legend,
        Past=[["Title"], [], HEADER, *ROWS],
        Few=[HEADER, *ROWS[:5]],
    )
    dataset = read(path, started="Start")
    assert_is_the_history(dataset)
    assert 'sheet "Past"' in dataset.notes[0]
    assert len(read(path, sheet="few").effort) == 5
    with pytest.raises(DataError, match=r'no sheet "Pest". Did you mean "Past"'):
        read(path, sheet="Pest")
    with pytest.raises(DataError, match=r'No sheet .* column "Efort". Did you mean "Effort"'):
        read(path, target="Efort")


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    dataset = read(workbook(tmp_path, lambda sheet: sheet.merge_cells("D2:D4")))
    assert column(dataset, "Language")[:4].tolist() == [0, 0, 0, 0]
    with pytest.raises(DataError, match='row 3, column "Effort": the effort is merged'):
        read(workbook(tmp_path, lambda sheet: sheet.merge_cells("H2:H3")))


@pytest.mark.parametrize("cell", ["#DIV/0!", "=C3*2"])
def test_a_formula_without_a_result_is_not_taken_for_a_blank(tmp_path, cell):
    with pytest.raises(DataError, match='row 3, column "Size": the formula gives no value'):
        read(workbook(tmp_path, Data=[HEADER, *changed(3, "Size", cell)]))


def test_a_workbooks_own_numbers_ignore_the_decimal_option(tmp_path):
    path = workbook(tmp_path, Data=[HEADER, *changed(2, "Size", 1.125)])
    assert read(path, decimal=",").x[0, 0] == 1.125


def test_hours_and_minutes_are_hours(tmp_path):
    path = workbook(tmp_path, Data=[HEADER, *changed(2, "Effort", dt.timedelta(hours=120.5))])
    assert read(path).effort[0] == 120.5
    assert read(save(tmp_path, text(changed(2, "Effort", "120:30")))).effort[0] == 120.5


@pytest.mark.parametrize("blank", ["", "?", "NA", "n/a", "NaN", "#N/A", "-", "null", "\\N"])
def test_missing_values_are_counted_and_unfinished_rows_set_aside(tmp_path, blank):
    rows = changed(3, "Size", blank)
    rows[2][3], rows[4][7] = "" if blank == "NA" else blank, blank  # among words, NA is one
    rows[4][2] = "about 5"
    dataset = read(save(tmp_path, text(rows)))
    assert np.argwhere(np.isnan(dataset.x)).tolist() == [[1, 0], [2, 2]]
    assert len(dataset.effort) == 11
    assert "Set aside 1 row with no effort yet: row 6." in dataset.notes
    assert 'Missing values: 1 in "Size", 1 in "Language".' in dataset.notes


def total(label, rows=ROWS, size=""):
    return [label, size, "", "", "", "", "", sum(row[7] for row in rows)]


REFUSED = {
    'row 14, column "Effort": this looks like a totals row': text([*ROWS, total("TOTAL:")]),
    "row 14, .* holds the sum of the other rows": text([*ROWS, total("")]),
    "row 2, .* holds the sum of the other rows": text([total("All projects"), *ROWS]),
    'row 6, .* labelled "2020 total"': text([*ROWS[:4], total("2020 total", ROWS[:4]), *ROWS[4:]]),
    'row 14, .* labelled "Average"': text([*ROWS, ["Average", 1500, 4, "", "", "", "", 9000]]),
    'row 5, column "Size": "about 300" is not a number': text(changed(5, "Size", "about 300")),
    'row 5, column "Size": "12,5" is not a number with': text(changed(5, "Size", "12,5")),
    'row 5, column "Size": "1e999"': text(changed(5, "Size", "1e999")),
    'row 5, column "Team": "1_0"': text(changed(5, "Team", "1_0")),
    'row 7, column "Effort": "9 days"': text(changed(7, "Effort", "9 days")),
    'row 7, column "Effort": the effort is 0': text(changed(7, "Effort", 0)),
    'row 7, column "Effort": the effort is -4': text(changed(7, "Effort", -4)),
    'row 4, column "Project": the id "café 1" is a duplicate of row 2': text(
        changed(4, "Project", "café 1")
    ),
    'row 3, column "Start": "2021-02-30" is not a date': text(changed(3, "Start", "2021-02-30")),
    "has no header: row 1": text().partition("\n")[2],
    "row 3 has 9 cells": text().replace("Café 2", "Café, 2"),
    "row 3: a quotation mark": text().replace("Café 2", '"Café 2'),
    'row 2, column "Size": .* several columns with this heading': text().replace("Team", "Size"),
    'Did you mean "Effort \\(h\\)"': text().replace("Effort", "Effort (h)"),
    "no projects under it": text([]),
    "is empty": "\n",
    "without a password": b"\xd0\xcf\x11\xe0 and so on",
    "not a readable workbook": b"PK\x03\x04 and so on",
    "damaged Parquet": b"PAR1 and so on",
    "row 14 has 2 values": ARFF + "1,2\n",
    "no @data line": ARFF.replace("@DATA", ""),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_faulty_file_is_refused_with_the_place_and_cause(tmp_path, message):
    with pytest.raises(DataError, match=message):
        read(save(tmp_path, REFUSED[message]), id="Project", started="Start")


def test_a_level_or_a_client_may_be_called_average_or_total(tmp_path):
    rows = [[["Total", "Average", "Simple"][i % 3], *row[1:]] for i, row in enumerate(ROWS)]
    assert len(read(save(tmp_path, text(rows, ["Kind", *HEADER[1:]]))).effort) == 12


@pytest.mark.parametrize(
    ("name", "effort"), [("Show the total", ROWS[8][7] + ROWS[9][7]), ("Max", 500)]
)
def test_a_project_may_have_a_name_like_a_totals_row(tmp_path, name, effort):
    rows = changed(12, "Project", name)
    rows[10][7] = effort
    assert read(save(tmp_path, text(rows))).labels[10] == name


def test_a_subtotal_is_found_wherever_its_label_stands(tmp_path):
    rows = [row[::-1] for row in [*ROWS[:4], total("Subtotal", ROWS[:4]), *ROWS[4:]]]
    with pytest.raises(DataError, match=r"row 6, .* totals row"):
        read(save(tmp_path, text(rows, HEADER[::-1])))


def test_an_exponent_leaves_no_doubt_about_the_decimal_mark(tmp_path):
    assert read(save(tmp_path, "Size;Effort\n3;1.200E+03\n8;9.500E+02\n")).effort[0] == 1200


@pytest.mark.parametrize("separator", ";\t,")
def test_a_mark_that_could_be_either_needs_the_decimal_option(tmp_path, separator):
    path = save(tmp_path, "Size;Effort\n10;1.200\n35;950\n20;2.450\n".replace(";", separator))
    with pytest.raises(DataError, match=r'row 2, column "Effort": "1.200" could be 1.2 or 1200'):
        read(path)
    assert read(path, decimal=",").effort.tolist() == [1200, 950, 2450]
    assert read(path, decimal=".").effort.tolist() == [1.2, 950, 2.45]


def test_a_comma_file_says_how_it_took_a_quoted_comma(tmp_path):
    dataset = read(save(tmp_path, 'Size,Effort\n10,"1,200"\n35,950\n'))
    assert dataset.effort.tolist() == [1200, 950]
    assert '"1,200" was read as a thousands mark' in dataset.notes[0]


def test_dates_that_could_be_either_need_the_order_only_when_used(tmp_path):
    path = save(tmp_path, "Size,Start,Effort\n10,01/02/1970,5\n35,03/04/1970,9\n")
    assert names(read(path)) == ["Size"]
    with pytest.raises(DataError, match=r'row 2, column "Start": .* date_order = "dmy"'):
        read(path, started="Start")
    assert read(path, started="Start", date_order="dmy").started[0] == 31
    assert read(path, started="Start", date_order="mdy").started[0] == 1


def test_a_project_cannot_finish_before_it_starts(tmp_path):
    path = save(tmp_path, "Size,Start,End,Effort\n10,2020,2021,5\n35,2021,2020,9\n")
    with pytest.raises(DataError, match='row 3, column "End": the project finishes before'):
        read(path, started="Start", finished="End")


def test_columns_of_no_use_are_left_out_aloud(tmp_path):
    remark = "A remark of many words about what went well in project {}".format
    rows = [[*row, remark(i % 6), "done", "", i + 7, 500 + i % 3] for i, row in enumerate(ROWS)]
    header = [*HEADER, "Remark", "Status", "Spare", "Lfd", "ClientID"]
    dataset = read(save(tmp_path, text(rows, header)))
    assert dataset.left_out == {
        "Project": "an id",
        "Start": "a date",
        "Status": "the same in every row",
        "Spare": "empty",
        "Lfd": "an id",
    }
    assert all(f'"{name}"' in " ".join(dataset.notes) for name in dataset.left_out)
    assert list(dataset.texts) == ["Remark"]
    assert dataset.features[-1].levels == ("500", "501", "502")


def test_a_mistyped_rating_is_pointed_out(tmp_path):
    notes = read(save(tmp_path, text(changed(4, "cplx", "Hihg")))).notes
    assert any('"cplx" is read as a category' in note and '"Hihg"' in note for note in notes)


def test_options_choose_the_columns(tmp_path):
    path = save(tmp_path, text(changed(5, "Size", "large")))
    dataset = read(path, features=("cplx", "team"), categorical=("Team",), restricted=True)
    assert [(f.name, f.kind) for f in dataset.features] == [
        ("Team", "category"),
        ("cplx", "ordinal"),
    ]
    assert (dataset.restricted, dataset.origin) == (True, "history.csv")
    assert "Size" not in names(read(path, drop=("Size",)))


@pytest.mark.parametrize(
    ("where", "keep"),
    [
        ("size > 1000.5 and Team < 7", lambda row: row[1] > 1000.5 and row[2] < 7),
        ("\"Language\" = 'java' -- a remark", lambda row: row[3] == "Java"),
        ("Reuse = 'yes'", lambda row: row[4] == "yes"),
        ("not Reuse", lambda row: row[4] == "no"),
        ("cplx > 1", lambda row: "High" in row[5]),
        ("cplx in ('vh', 'Low')", lambda row: row[5] in ("Very High", "Low")),
        (
            "Start >= '2020-07-01' and year(Start) = 2020",
            lambda r: r[6].year == 2020 and r[6].month > 6,
        ),
    ],
)
def test_where_sees_cleaned_values(tmp_path, where, keep):
    dataset = read(save(tmp_path, SAVED["thousands points"]), where=where)
    assert dataset.labels == tuple(row[0] for row in ROWS if keep(row))


def test_where_is_one_condition_that_reaches_no_file(tmp_path):
    path = save(tmp_path, text())
    for where, message in {
        f"Size in (from read_csv('{path}') select Size)": "disabled by configuration",
        f"true; copy (select 1) to '{tmp_path / 'out.csv'}'": "cannot apply",
        "Sise > 1": 'Did you mean "Size"',
    }.items():
        with pytest.raises(DataError, match=message):
            read(path, where=where)
    assert list(tmp_path.iterdir()) == [path]


def test_a_project_on_several_rows_counts_once(tmp_path):
    path = save(tmp_path, text([*ROWS, ROWS[2], ROWS[5]]))
    assert_is_the_history(dataset := read(path, started="Start"))
    assert 'Set aside 2 rows repeating an earlier "Project"' in dataset.notes[0]
    assert_is_the_history(read(path, started="Start", id="Project", one_row_per="Project"))
    assert len(read(path, drop=("Project",)).effort) == 14


@pytest.mark.parametrize(
    "summary",
    [
        "Web total,210,2800\nG,5,90\nH,7,80\nApp total,12,170",
        ",,2800\nG,5,90\nH,7,80\n,,170",
        "All,210,2800\nTypical,35,466.7",
        "Average per project,35,466.7",
        "Total hours,,2650",
    ],
)
def test_summary_rows_are_refused_whatever_they_are_called(tmp_path, summary):
    projects = "A,10,150\nB,20,310\nC,30,290\nD,40,720\nE,50,480\nF,60,850\n"
    with pytest.raises(DataError, match=r"row 8, .* totals row"):
        read(save(tmp_path, f"Name,Size,Effort\n{projects}{summary}\n"))


@pytest.mark.parametrize("mark", ".,")
def test_a_column_of_versions_does_not_settle_the_decimal_mark(tmp_path, mark):
    content = "Size;Release;Effort\n10;1.4;610\n35;2.1;2.280\n8;2.5;540\n".replace(".", mark)
    with pytest.raises(DataError, match=r'row 3, column "Effort": .* could be'):
        read(save(tmp_path, content))


def started(folder, form):
    days = [dt.date(2021, 1, 3) + dt.timedelta(47 * i) for i in range(14)]
    lines = [f"{i * i + 3},{day:{form}},{100 + i % 5 * 37}\n" for i, day in enumerate(days)]
    return read(save(folder, "Size,Start,Effort\n" + "".join(lines)), started="Start").started


@pytest.mark.parametrize("form", ["%m.%Y", "%d%b%Y", "%d-%m-%y", "%Y-%m-%d 09:00 CEST"])
def test_start_dates_keep_their_order(tmp_path, form):
    assert (np.diff(started(tmp_path, form)) > 27).all()


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%d%m%Y"])
def test_start_dates_that_would_lose_their_order_are_refused(tmp_path, form):
    with pytest.raises(DataError, match='row 2, column "Start"'):
        started(tmp_path, form)


def test_a_heading_over_two_columns_is_not_taken_for_the_first(tmp_path):
    path = save(tmp_path, "Size,Effort,\n,Planned,Actual\n10,100,130\n25,300,280\n40,450,610\n")
    with pytest.raises(DataError, match='over both "Planned" and "Actual"'):
        read(path)
    assert read(path, target="Actual").effort.tolist() == [130, 280, 610]


def test_a_size_is_not_taken_for_serial_dates(tmp_path):
    content = "Delivered LOC,Delivered,Effort\n31000,45010,700\n52000,45200,900\n24500,45100,410\n"
    assert names(read(save(tmp_path, content))) == ["Delivered LOC"]
