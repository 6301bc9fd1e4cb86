"""A small history, and ways to save and load it, for the tests of the readers."""

import csv
import datetime as dt
import io
from random import Random

import numpy as np
import openpyxl

from effortdb.data import Source, load

HEADER = ["Project", "Size", "Team", "Language", "Reuse", "cplx", "Start", "Effort"]


def _project(number):
    draw = Random(number)
    size = round(150 + 3000 * draw.random(), 1)
    return [
        f"Café {number}",
        size,
        2 + number * 5 % 7,
        ["Java", "Cobol", "None"][number % 3],
        ["yes", "no"][number % 2],
        ["Low", "Nominal", "High", "Very High"][number % 4],
        dt.date(2020, 1, 20) + dt.timedelta(37 * number),
        round(size * (4 + 12 * draw.random())),
    ]


ROWS = [_project(number) for number in range(1, 13)]


def text(rows=ROWS, header=HEADER, spell=str, **dialect):
    out = io.StringIO()
    lines = [[spell(cell) for cell in row] for row in rows]
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header, *lines])
    return out.getvalue()


def changed(row, column, value):
    """The rows with one cell replaced. `row` is the number that an editor would show."""
    rows = [list(cells) for cells in ROWS]
    rows[row - 2][HEADER.index(column)] = value
    return rows


def save(folder, content, name="history.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(folder, edit=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in (sheets or {"Projects": [HEADER, *ROWS]}).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(book.worksheets[-1])
    book.save(folder / "history.xlsx")
    return folder / "history.xlsx"


def read(path, **options):
    return load(Source(name="ours", path=path, **{"target": "Effort", **options}))


def names(dataset):
    return [feature.name for feature in dataset.features]


def column(dataset, name):
    return dataset.x[:, names(dataset).index(name)]


def assert_is_the_history(dataset):
    """Every value is as in ROWS, worked out here without the readers."""
    cplx = {"Low": 0.85, "Nominal": 1, "High": 1.15, "Very High": 1.3}
    languages = ("Cobol", "Java", "None")
    expected = [[r[1], r[2], languages.index(r[3]), r[4] == "yes", cplx[r[5]]] for r in ROWS]
    assert [name.lower() for name in names(dataset)] == [name.lower() for name in HEADER[1:6]]
    kinds = [feature.kind for feature in dataset.features]
    assert kinds == ["numeric", "numeric", "category", "numeric", "ordinal"]
    assert dataset.features[2].levels == languages
    np.testing.assert_array_equal(dataset.x, expected)
    assert dataset.effort.tolist() == [row[7] for row in ROWS]
    assert dataset.labels == tuple(row[0] for row in ROWS)
    assert dataset.started.tolist() == [(row[6] - dt.date(1970, 1, 1)).days for row in ROWS]
