"""Reading datasets. The peer only parses: it neither cleans nor looks for leaks."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from effortdb.data import Source, load, read_columns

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
        (10_000, 20, "CSV with decimal commas"),
        (1_000, 20, "workbook"),
    ):
        name = f"load and guard a {form}, {rows:,} x {columns}"
        yield case(name, partial(projects, rows, columns), form, ours)
    read = partial(read_columns, required=PREDICTIONS, numeric=PREDICTIONS[3:])
    yield case("read 200,000 predictions", partial(predictions, 200_000), "CSV", read)
