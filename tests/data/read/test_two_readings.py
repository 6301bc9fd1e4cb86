"""What could be read in two ways is read as the file declares, or refused by row and cause."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from histories import HEADER, ROWS, changed, column, read, save, text

from effortdb.data import DataError, Source, load, load_new


def with_column(name, cells):
    rows = [[*row, cells[i % len(cells)]] for i, row in enumerate(ROWS)]
    return text(rows, [*HEADER, name])


def feature(dataset, name):
    return next(one for one in dataset.features if one.name == name)


@pytest.mark.parametrize("word", ["Acme™", "Budget €", "½ × 2", "Ångström", "日本", "🙂", "Ã©"])
def test_valid_utf_8_is_utf_8_whatever_else_it_could_be(tmp_path, word):
    path = save(tmp_path, text(changed(2, "Project", word)))
    for encoding in (None, "cp1250"):
        assert read(path, encoding=encoding).labels[:2] == (word, "Café 2")


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-le", "utf-16-be", "gb18030"])
def test_other_encodings_are_read_when_named(tmp_path, encoding):
    path = save(tmp_path, text(changed(2, "Project", "Łódź, Ťuk")).encode(encoding))
    assert read(path, encoding=encoding).labels[0] == "Łódź, Ťuk"


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-le"])
def test_what_is_in_no_usual_encoding_is_refused(tmp_path, encoding):
    path = save(tmp_path, text(changed(2, "Project", "Ťuk")).encode(encoding))
    with pytest.raises(DataError, match=r"is not text in UTF-8.*`encoding`"):
        read(path)


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_named(tmp_path, encoding):
    with pytest.raises(DataError, match=f'no encoding "{encoding}"'):
        read(save(tmp_path, text()), encoding=encoding)


@pytest.mark.parametrize(
    "content",
    [
        "Size,Effort\n50,400\n150,1.200\n120,1010\n",
        "Size,Effort\n5,4\n150,1.200\n12,10\n",
        "Size,Share,Effort\n5,0.5,40\n150,0.25,1.200\n9,1.5,80\n",
        "Size;Release;Effort\n5;2.1;40\n150;4.0;1.200\n9;2.2;80\n",
        "Size;Release;Effort\n5;2.1;\n150;4.0;1.200\n9;2.2;2.350\n",
    ],
)
def test_a_point_that_may_group_thousands_is_refused(tmp_path, content):
    path = save(tmp_path, content)
    with pytest.raises(DataError, match=r'row 3, column "Effort": "1.200" could be 1.2 or 1200'):
        read(path)
    assert 1200 in read(path, decimal=",", features=("Size",)).effort


def test_a_column_written_to_three_decimals_is_read(tmp_path):
    path = save(tmp_path, "Size,Effort\n5,1.200\n9,12.350\n7,3.000\n")
    assert read(path).effort.tolist() == [1.2, 12.35, 3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("610,7,2732,2015\n39,307,2017\n", "row 3 has 3 cells, but the header has 4"),
        ("610,7,2732,\n39,2,2,280,\n", "row 3 has 5 cells, but the header has 4"),
        ("610,7,2732\n39,2,2,280\n", "row 2 has 3 cells, but the header has 4"),
        ("610,7,2732,2015\n307\n", "row 3 has 1 cell, but"),
        ("610,7,2732,,\n39,2,2,280,,\n5,1,40,,\n", "row 3 has 6 cells, but the other rows have 5"),
    ],
)
def test_a_row_whose_cells_may_have_slipped_is_refused(tmp_path, rows, message):
    with pytest.raises(DataError, match=message):
        read(save(tmp_path, "Size,Team,Effort,Year\n" + rows))


def test_a_slip_cannot_hide_under_a_headers_trailing_separator(tmp_path):
    with pytest.raises(DataError, match="row 3 has 3 cells, but the other rows have 2"):
        read(save(tmp_path, "Size,Effort,\n5,400\n9,2,280\n7,600\n"))


@pytest.mark.parametrize("level", ["NA", "Nan", "Nat", "None"])
def test_a_word_that_looks_missing_is_a_level(tmp_path, level):
    path = save(tmp_path, with_column("Region", [level, "EU", "APAC"]))
    dataset = read(path, where="Region <> 'EU'")
    assert len(dataset.effort) == 8
    assert feature(dataset, "Region").levels == ("APAC", level)
    new = save(tmp_path, "".join(path.read_text("utf-8").splitlines(True)[:2]), "new.csv")
    assert load_new(dataset, Source(name="new", path=new)).x[0, -1] == 1


@pytest.mark.parametrize("levels", [("1", "2", "NA"), ("EU", "N/A", "null"), ("NA", "no", "yes")])
def test_a_declared_level_is_never_missing(tmp_path, levels):
    cells = [*levels, *levels, "?"]
    header = f"@attribute Kind {{{','.join(levels)}}}\n@attribute Effort real\n@data\n"
    path = save(tmp_path, header + "".join(f"{cell},{i + 5}\n" for i, cell in enumerate(cells)))
    kinds = pd.Categorical([*cells[:-1], None])
    frame = pd.DataFrame({"Kind": kinds, "Effort": range(5, 12)})
    for dataset in (read(path), load(Source(name="a", frame=frame, target="Effort"))):
        assert dataset.features[0].levels == levels
        np.testing.assert_array_equal(dataset.x[:, 0], [0, 1, 2, 0, 1, 2, np.nan])


@pytest.mark.parametrize(
    "sizes",
    [["M", "L"], ["XS", "S", "M", "L", "XL", "XXL"], ["Small", "Medium", "Large", "Extra Large"]],
)
def test_t_shirt_sizes_are_in_their_order(tmp_path, sizes):
    dataset = read(save(tmp_path, with_column("Shirt", sizes)))
    assert feature(dataset, "Shirt").kind == "ordinal"
    assert (np.diff(column(dataset, "Shirt")[: len(sizes)]) == 1).all()


@pytest.mark.parametrize(("name", "ratings"), [("Risk", ["L", "M", "H"]), ("rely", ["L", "M"])])
def test_low_and_medium_stay_ratings_where_something_says_so(tmp_path, name, ratings):
    values = column(read(save(tmp_path, with_column(name, ratings))), name)
    assert values[0] < values[1]


def test_where_orders_sizes_by_their_numbers_and_never_alphabetically(tmp_path):
    path = save(tmp_path, with_column("Shirt", ["S", "M", "L", "XL"]))
    assert set(column(read(path, where="Shirt >= 4"), "Shirt")) == {4, 5}
    assert set(column(read(path, where="Shirt <> 'large'"), "Shirt")) == {2, 3, 5}
    with pytest.raises(DataError, match=r'compare "Shirt" with its numbers: .* l = 4'):
        read(path, where="Shirt >= 'L'")


def test_times_in_different_zones_keep_their_order(tmp_path):
    times = ["2024-03-01T12:00:00+05:30", "2024-03-01T07:00:00Z", "2024-03-01 00:30 -0700"]
    started = read(save(tmp_path, with_column("Begun", times)), started="Begun").started
    assert (started[:3] % 1 * 24).tolist() == pytest.approx([6.5, 7, 7.5])


def arff(declaration, cells):
    header = (
        f"@attribute Size real\n@attribute Other {declaration}\n@attribute Effort real\n@data\n"
    )
    return header + "".join(f"{3 + i * i},'{cell}',{70 - 9 * i}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("declared", "written"),
    [
        ('"MM.dd.yyyy"', "%m.%d.%Y"),
        ("yy-MM-dd % a remark", "%y-%m-%d"),
        ("yyyy-dd-MM", "%Y-%d-%m"),
        ("ddMMyyyy", "%d%m%Y"),
        ("\"dd/MM/yyyy 'at' HH:mm\"", "%d/%m/%Y at %H:%M"),
    ],
)
def test_arff_dates_are_read_as_declared(tmp_path, declared, written):
    days = [dt.date(2020, 1, 2), dt.date(2021, 3, 4)]
    path = save(tmp_path, arff(f"date {declared}", [f"{day:{written}}" for day in days]))
    expected = [(day - dt.date(1970, 1, 1)).days for day in days]
    assert read(path, started="Other").started.tolist() == expected


def test_an_arff_date_that_is_not_as_declared_is_refused(tmp_path):
    with pytest.raises(DataError, match=r'row 6, column "Other": "13\.01\.2020" is not a date as'):
        read(save(tmp_path, arff("date MM.dd.yyyy", ["01.02.2020", "13.01.2020"])))


@pytest.mark.parametrize("levels", ["{\n a, % the first\n b\n}", "\n{a,\nb}", "{'a',\n'b'}"])
def test_arff_levels_may_run_over_several_lines(tmp_path, levels):
    content = arff(levels, "bbb") + "{0 7, 2 40}\n{0 9, 2 45}\n"  # a sparse row has the first level
    assert column(read(save(tmp_path, content)), "Other").tolist() == [1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$10", "€12"], r'row 3, .*"€12" is not in \$'),
        (["15%", "20"], 'row 3, .*"20" is not in %'),
        (["3 months", "2 weeks"], "row 2, .* one unit"),
        (["3 days", "2 weeks"], "row 2, .* one unit"),
        (["3m", "2w"], "row 2, .* one unit"),
    ],
)
def test_a_column_in_two_units_is_refused(tmp_path, cells, message):
    with pytest.raises(DataError, match=message):
        read(save(tmp_path, with_column("Budgeted", cells)))
