"""Properties, limits and a bounded fuzz: any input ends in a result or a DataError."""

import datetime as dt
import io
import zipfile
from contextlib import suppress
from random import Random

import duckdb
import numpy as np
import pandas as pd
import pytest
from histories import HEADER, ROWS, changed, read, save, text, workbook
from hypothesis import given
from hypothesis import strategies as st

from effortdb.data import DataError, Source, load_new, read_columns, starter_study
from effortdb.data.clean.dates import Dates
from effortdb.data.clean.numerals import parse
from effortdb.data.read.arff import read_arff
from effortdb.data.read.limits import HISTORY, Limits

pytestmark = pytest.mark.filterwarnings("error")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_double_is_read_back_exactly(value):
    assert parse(repr(value), ".") == parse(repr(value).replace(".", ","), ",") == value


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "\xa0,", "'."]))
def test_grouping_changes_no_number(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse(written, marks[1]) == cents / 100


@given(st.dates(dt.date(1970, 1, 1), dt.date(2060, 1, 1)))
def test_every_spelling_gives_the_same_day(day):
    forms = {"%Y/%m/%d": "mdy", "%d.%m.%y": "dmy", "%m/%d/%Y 12:00 AM": "mdy", "%d %B %Y": "mdy"}
    days = {
        Dates([day.strftime(form)]).columns({order}, is_order_given=True)[0].values[0]
        for form, order in forms.items()
    }
    assert days == {(day - dt.date(1970, 1, 1)).days}


@given(st.lists(st.text("ab ,%'\"\\{}?é", max_size=8), min_size=2, max_size=2))
def test_quoted_arff_values_survive(values):
    line = ",".join("'" + v.replace("\\", "\\\\").replace("'", "\\'") + "'" for v in values)
    table = read_arff(f"@attribute a string\n@attribute b string\n@data\n{line} % end", "a")
    assert [cells[0] for cells in table.columns] == values


@given(
    st.text("aZéüßñÅøç€", min_size=3, max_size=9), st.sampled_from(["utf-8", "cp1252", "utf-16"])
)
def test_accents_survive_every_encoding(tmp_path_factory, word, encoding):
    content = text(changed(2, "Project", word)).encode(encoding)
    assert read(save(tmp_path_factory.getbasetemp(), content)).labels[:2] == (word, "Café 2")


PIECES = [
    *(bytes([byte]) for byte in b",;\t\r\n\"'%{}?-.=#\\ 0\0\xff"),
    *(b"1e308", b"1e-320", b"9" * 400, b"inf", b"Total", b"Effort", b"1.200", b"31/02/2020"),
    *(b"@data", b"@attribute x", "²".encode(), "٣".encode(), b"\xef\xbb\xbf", b"0000-00-00"),
]


def damaged(content, random):
    content = bytearray(content)
    for _ in range(random.choice([1, 1, 2, 6])):
        at = random.randrange(len(content) + 1)
        content[at : at + random.choice([0, 0, 1, 3, 9, 60, 600])] = random.choice([b"", *PIECES])
    return bytes(content)


def damaged_inside(content, random):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, damaged(part, random) if name.endswith("sheet1.xml") else part)
    return out.getvalue()


def sample(kind, folder):
    if kind == "workbook":
        return workbook(folder).read_bytes()
    if kind == "parquet":
        with duckdb.connect() as connection:
            frame = pd.DataFrame(ROWS, columns=HEADER)
            connection.from_df(frame).write_parquet(str(folder / "sample"))
        return (folder / "sample").read_bytes()
    if kind == "arff":
        header = "".join(f"@attribute {name} string\n" for name in HEADER)
        return (
            (header + text(header=["@data"], quotechar="'", quoting=2))
            .replace("'@data'", "@data")
            .encode()
        )
    return text(delimiter=kind).encode()


@pytest.mark.parametrize(
    ("kind", "damage", "runs"),
    [
        (",", damaged, 100),
        (";", damaged, 60),
        ("arff", damaged, 100),
        ("workbook", damaged, 20),
        ("workbook", damaged_inside, 30),
        ("parquet", damaged, 15),
    ],
)
def test_damaged_files_end_in_a_result_or_our_error(tmp_path, kind, damage, runs):
    content = sample(kind, tmp_path)
    history = read(save(tmp_path, content))
    for seed in range(runs):
        path = save(tmp_path, damage(content, Random(seed)))
        with suppress(DataError):
            dataset = read(path, started="Start" if seed % 2 else None)
            assert dataset.x.shape == (len(dataset.effort), len(dataset.features))
            assert not np.isinf(dataset.x).any()
            assert (np.isfinite(dataset.effort) & (dataset.effort > 0)).all()
        with suppress(DataError):
            load_new(history, Source(name="new", path=path))
        with suppress(DataError):
            starter_study(path) if seed % 4 == 0 else read_columns(path, HEADER, ["Size"])


def test_a_file_that_is_too_large_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(HISTORY.size + 2**20)
    with pytest.raises(DataError, match="holds 257 MB; the limit is 256 MB"):
        read(tmp_path / "huge.csv")


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path):
    path = workbook(tmp_path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(HISTORY.size))
    with pytest.raises(DataError, match="unpacks to 256 MB"):
        read(path)


def test_too_many_rows_or_columns_are_refused(tmp_path):
    with pytest.raises(DataError, match="more than 2,000 columns"):
        read(save(tmp_path, "Effort" + ",a" * HISTORY.columns + "\n1\n"))
    with pytest.raises(DataError, match="more than 1,000,000 rows"):
        read(save(tmp_path, "Size,Effort\n" + "1,2\n" * (HISTORY.rows + 1)))
    with duckdb.connect() as connection:
        rows = connection.sql(f"select 1 as Effort from range({HISTORY.rows + 1})")
        rows.write_parquet(str(tmp_path / "long.parquet"))
    with pytest.raises(DataError, match="more than 1,000,000 rows"):
        read(tmp_path / "long.parquet")


def test_a_large_text_is_refused_before_it_is_parsed(tmp_path):
    small = Limits(rows=1000, cells=2000, size=2**24)
    row = b'1,"a\n\nb,c,d",2\n' + b",,\n" * 9
    small.check_text("a.csv", io.BytesIO(b"Size,Note,Effort\n" + row * 666))
    with pytest.raises(DataError, match="more than 2,000 cells"):
        small.check_text("a.csv", io.BytesIO(b"Size,Note,Effort\n" + row * 667))
    path = save(tmp_path, b"Size,Effort\n1,2,3,4\n" + b"1,2\n" * HISTORY.rows)
    with pytest.raises(DataError, match="more than 1,000,000 rows"):  # and not for its second row
        read(path)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(DataError, match="There is no file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="is a folder"):
        read(tmp_path)
