"""A replication package: one experiment as a folder of Parquet files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import duckdb

from ... import data
from ...schema import FORMAT_VERSION, invalidate
from ...schema.database import migrate, private_instance
from ...schema.sources import literal
from ..compute.result import Result
from ..plan.fingerprint import digest
from ..study.errors import StudyError
from ..user_code.files import contents_digest
from ..versions import versions
from . import plans
from . import results as result_store
from .datasets import read_dataset
from .plans import PLAN_TABLES, Document
from .result_rows import RESULT_TABLES, load_results
from .results import renamed
from .rows import Connection, Row, insert, select

MANIFEST = "package.json"
# For readers without effortdb. The others are aggregates, which restricted data may show.
PROJECT_VIEWS = ("estimates", "intervals")
VIEWS = (
    *PROJECT_VIEWS,
    "interval_measures",
    "dataset_summary",
    "measures",
    "win_tie_loss",
    "scott_knott",
    "leaderboard",
)


class Package(NamedTuple):
    manifest: Row
    plan: Document
    runs: list[Row]
    results: list[Result]


def write(con: Connection, name: str, folder: Path) -> Row:
    """Write the tables and the study, and return what the manifest is to say of them."""
    own = f"experiment = {literal(name)}"
    restricted = f"select dataset from datasets where {own} and restricted"
    open_data = f"{own} and dataset not in ({restricted})"
    results = f"from results where fingerprint in (select fingerprint from cells where {open_data})"
    queries = {
        **{
            table: f"from {table} where {open_data}"
            for table in ("datasets", "projects", "splits", "cells")
        },
        **{
            table: f"from {table} where {own}"
            for table in ("experiments", "custom_measures", "methods")
        },
        **{
            t: f"from {t} where result_id in (select result_id from ({results}))"
            for t in RESULT_TABLES
        },
        # A shared result may come from another experiment's run, whose study is not ours to send.
        "runs": f"select * replace (if({own}, study, null) as study, {literal(name)} as experiment)"
        f" from runs where run_id in (select run_id from cell_status where {own})",
    }
    queries = {f"tables/{table}": text for table, text in queries.items()}
    for view in VIEWS:
        queries[view] = f"from {view} where {open_data if view in PROJECT_VIEWS else own}"
    # The least and the greatest effort are single projects' values.
    hidden = ", ".join(
        f"if(restricted, null, {end}_effort) as {end}_effort" for end in ("min", "max")
    )
    queries["dataset_summary"] = f"select * replace ({hidden}) {queries['dataset_summary']}"
    (folder / "tables").mkdir()
    for file, text in queries.items():
        path = literal(str(folder / f"{file}.parquet"))
        con.execute(f"copy ({text} order by all) to {path} (format parquet, compression zstd)")
    row = plans.experiment_row(con, name) or {}
    if row["study"] and not row["study"].startswith("{"):
        (folder / "study.toml").write_bytes(row["study"].encode())
    runs = select(
        con, f"select distinct versions, platform from ({queries['tables/runs']}) order by all"
    )
    return {
        "format": FORMAT_VERSION,
        "experiment": name,
        "restricted": [row["dataset"] for row in select(con, f"{restricted} order by all")],
        "computed_with": runs,
        "exported_with": versions(),
    }


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[Row, Connection]]:
    """The manifest, and a database in memory with the package's tables in the present format."""
    if not (folder / MANIFEST).is_file():
        raise StudyError(f"{folder} is not a replication package: it has no {MANIFEST}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise StudyError(f"{folder} was written by a newer effortdb. Upgrade to read it.")
        files = [f"tables/{table}.parquet" for table in (*PLAN_TABLES, *RESULT_TABLES, "runs")]
        with private_instance() as con:
            for file in files:
                if (path := (folder / file).absolute()).exists():
                    rows = f"read_parquet({literal(str(path))})"
                    con.execute(f"create table {path.stem} as from {rows}")
            migrate(con, manifest["format"])
            yield manifest, con
        for file, expected in manifest.get("files", {}).items():  # format 1 lists none
            if file in files and contents_digest(folder / file) != expected:
                raise StudyError(f"The package {folder} is damaged: {file} has been altered.")
    except StudyError:
        raise
    except (duckdb.Error, ValueError, KeyError, TypeError) as error:
        raise StudyError(f"The package {folder} is damaged: {str(error).splitlines()[0]}") from None


def read(folder: Path) -> Package:
    with _opened(folder) as (manifest, con):
        rows = {t: select(con, f"select * exclude experiment from {t}") for t in PLAN_TABLES}
        digests = dict(con.execute("select fingerprint, digest from results").fetchall())
        results = list(load_results(con, digests).values())
        if any(result.digest != digests[result.fingerprint] for result in results):
            raise StudyError(f"The package {folder} is damaged: its predictions have been altered.")
        return Package(manifest, rows, select(con, "from runs"), results)


def load_dataset(study_folder: Path, source: data.Source) -> data.Dataset:
    """As `data.load`, but a package's study finds in its tables the data that has no file there."""
    if source.path and not source.path.exists() and (study_folder / MANIFEST).is_file():
        with _opened(study_folder) as (manifest, con):
            if select(con, "from datasets where dataset = ?", source.name):
                return read_dataset(con, manifest["experiment"], source.name)
    return data.load(source)


def merge(con: Connection, name: str, package: Package) -> None:
    _, rows, runs, results = package
    stored = result_store.states(con, [result.fingerprint for result in results])
    if any(r.fingerprint in stored and stored[r.fingerprint].digest != r.digest for r in results):
        # The same cells came out differently here, as on another kind of machine. Keep both.
        mark = digest(sorted(result.digest or "" for result in results))
        for cell in rows["cells"]:
            cell["fingerprint"] = digest(cell["fingerprint"], mark)
        results = [
            # Without its base, so that no study here takes it for its own.
            renamed(
                replace(result, base=None),
                {n: digest(n, mark) for n in (result.fingerprint, *result.needs)},
            )
            for result in results
        ]
    cells = {(row["dataset"], row["method"]): row["fingerprint"] for row in rows["cells"]}
    if plans.experiment_row(con, name) is None:
        # The sender's path would mean a file of ours.
        rows["experiments"][0]["origin"] = "a package"
        plans.insert_plan(con, name, rows)
    imported = plans.stored_cells(con, name, imported=True)
    names = {cells[key]: fingerprint for key, fingerprint in imported.items() if key in cells}
    results = [renamed(one, names) for one in results]
    here = plans.stored_cells(con, name) | imported
    stored = result_store.states(con, names.values())
    if any(here.get(key) != names.get(value, value) for key, value in cells.items()) or any(
        one.fingerprint in stored and stored[one.fingerprint].digest != one.digest
        for one in results
    ):
        raise StudyError(
            f'The database holds a different experiment named "{name}". '
            "Import the package under another name, with --experiment."
        )
    have = {row["run_id"] for row in select(con, "select run_id from runs")}
    insert(con, "runs", [{**run, "experiment": name} for run in runs if run["run_id"] not in have])
    result_store.store(con, results)
    invalidate(con, name)
