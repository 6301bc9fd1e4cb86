"""Reading datasets. The peer only parses: it neither cleans nor looks for leaks."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from effortdb.data import Source, load, load_with_new, read_columns

from .harness import Case, Cost, call, history

PREDICTIONS = ["dataset", "method", "project", "actual", "predicted"]
FORMS = {
    "CSV": ("csv", {}),
    "CSV with decimal commas": ("csv", {"sep": ";", "decimal": ","}),
    "workbook": ("excel", {}),
}


def projects(rows: int, columns: int) -> pd.DataFrame:
    x, effort = history(rows, columns)
    frame = pd.DataFrame(x).add_prefix("c")
    return frame.assign(rate=np.round(effort / np.maximum(x[:, 0], 1), 2), Effort=effort)


def predictions(rows: int) -> pd.DataFrame:
    row, random = np.arange(rows), np.random.default_rng(0)
    values = ["china", [f"m{i}" for i in row // 500], row % 500 + 1, row % 500 + 9.5]
    return pd.DataFrame(
        dict(zip(PREDICTIONS, [*values, random.lognormal(7, 1, rows)], strict=True))
    )


def issues(rows: int) -> pd.DataFrame:
    """Most of an export's columns are the repeated headings of comments. The last 1% are open."""
    row, random = np.arange(rows), np.random.default_rng(0)
    is_open, estimate = row >= 0.99 * rows, random.choice([1, 2, 4, 8], rows) * 3600
    created = pd.Series(pd.date_range("2015-01-01", periods=rows, freq="47min"))
    form = "%d/%b/%y %I:%M %p"
    columns = [
        ("Issue key", [f"K-{i}" for i in row]),
        ("Summary", [f"Change page {i % 700} for case {i}" for i in row]),
        ("Status", np.where(is_open, "Open", "Done")),
        ("Assignee", [f"person {i}" for i in random.integers(40, size=rows)]),
        ("Created", created.dt.strftime(form)),
        ("Resolved", (created + pd.Timedelta(days=9)).dt.strftime(form).mask(is_open)),
        ("Original Estimate", estimate),
        ("Time Spent", np.ceil(estimate * random.lognormal(0, 0.6, rows) / 60) * 60 * ~is_open),
        *(("Labels", random.choice(["", "ui", "api", "debt"], rows)) for _ in range(2)),
        *(("Comment", np.where(row % (3 * i + 1), "", "A remark")) for i in range(90)),
    ]
    return pd.concat([pd.Series(cells, name=name) for name, cells in columns], axis=1)


def timed(make: Callable[[], pd.DataFrame], form: str, read: Callable[[Path], object]) -> Cost:
    kind, options = FORMS[form]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv" if kind == "csv" else "table.xlsx")
        getattr(make(), f"to_{kind}")(path, index=False, **options)
        return call(lambda: read(path))


def case(name: str, make: Callable[[], pd.DataFrame], form: str, ours: Callable) -> Case:
    kind, options = FORMS[form]
    peer = partial(getattr(pd, f"read_{kind}"), **options)
    return Case(
        name, partial(timed, make, form, ours), {"pandas": partial(timed, make, form, peer)}
    )


def cases() -> Iterator[Case]:
    def ours(path: Path) -> object:
        return load(Source(name="ours", path=path, target="Effort"))

    for rows, columns, form in (
        (100, 10, "CSV"),
        (10_000, 100, "CSV"),
        (100_000, 20, "CSV"),
        (500, 1_000, "CSV"),
        (10_000, 20, "CSV with decimal commas"),
        (1_000, 20, "workbook"),
    ):
        name = f"load and guard a {form}, {rows:,} x {columns}"
        yield case(name, partial(projects, rows, columns), form, ours)
    name = "read a Jira export, 20,000 x 100"
    yield case(
        name, partial(issues, 20_000), "CSV", lambda p: load_with_new(Source(name="a", path=p))
    )
    read = partial(read_columns, required=PREDICTIONS, numeric=PREDICTIONS[3:])
    yield case("read 200,000 predictions", partial(predictions, 200_000), "CSV", read)
