"""Query results, tables and reports, beside what pandas does for the same rows."""

import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from effortdb import reports, schema

from .harness import Case, Cost, call, command
from .views import COMBA, filled, made_up

# The projects of each dataset, and the number of methods.
SHAPES = {
    "demo's shape": ((30, 24, 40), 81),
    "COMBA's shape": (COMBA, 81),
    "500 methods": ((60,), 500),
    "10,000 projects": ((10_000,), 10),
    "200 datasets": ((40,) * 200, 7),
}
PANDAS = {
    "csv": "to_csv",
    "json": "to_json",
    "table": "to_string",
    "latex": "to_latex",
    "html": "to_html",
}
ROWS = "from estimates order by all limit 5000"
NEED_TWO_EXPERIMENTS = {"optimism", "optimism_overall", "side_by_side"}
FOLDER = tempfile.TemporaryDirectory()


@cache
def database(shape: str) -> Path:
    sizes, methods = SHAPES[shape]
    data = {f"d{seed}": made_up(size, methods, seed) for seed, size in enumerate(sizes)}
    return filled(Path(FOLDER.name) / f"{len(sizes)}-{methods}.duckdb", data)


def rendered(format: str) -> Cost:
    return call(partial(reports.render_rows, schema.query(ROWS, database("demo's shape")), format))


def by_pandas(format: str) -> Cost:
    return call(getattr(schema.sql(ROWS, database("demo's shape")), PANDAS[format]))


def table(name: str) -> Cost:
    return call(partial(reports.table, name, database("COMBA's shape")))


def report(shape: str) -> Cost:
    code = "import sys; from effortdb.reports import report; report(*sys.argv[1:])"
    return command([sys.executable, "-c", code, Path(FOLDER.name) / "report", database(shape)])


def cases() -> Iterator[Case]:
    for format in PANDAS:
        peers = {"pandas": partial(by_pandas, format)}
        yield Case(f"5,000 rows as {format}", partial(rendered, format), peers)
    for name in sorted(reports.table_names().keys() - NEED_TWO_EXPERIMENTS):
        yield Case(f"table {name}, COMBA's shape", partial(table, name))
    for shape in SHAPES:
        yield Case(f"report, {shape}", partial(report, shape))
