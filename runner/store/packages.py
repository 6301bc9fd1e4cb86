"""A replication package: one experiment as a folder of Parquet files."""

import json
from pathlib import Path
from typing import NamedTuple

import duckdb

from ...schema import FORMAT_VERSION, invalidate
from ...schema.database import migrate, private_instance
from ...schema.sources import literal
from ..compute.result import Result
from ..plan.fingerprint import digest
from ..study.errors import StudyError
from ..versions import versions
from . import plans
from . import results as result_store
from .plans import PLAN_TABLES, Document
from .result_rows import RESULT_TABLES, load_results
from .results import renamed
from .rows import Connection, Row, insert, select

MANIFEST = "package.json"
# For readers without effortdb. All but `estimates` are aggregates, which restricted data may show.
VIEWS = ("estimates", "dataset_summary", "measures", "win_tie_loss", "scott_knott", "leaderboard")


class Package(NamedTuple):
    manifest: Row
    plan: Document
    runs: list[Row]
    results: list[Result]


def write(con: Connection, name: str, folder: Path) -> None:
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
        queries[view] = f"from {view} where {open_data if view == 'estimates' else own}"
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
        (folder / "study.toml").write_text(row["study"], "utf-8")
    runs = select(
        con, f"select distinct versions, platform from ({queries['tables/runs']}) order by all"
    )
    manifest = {
        "format": FORMAT_VERSION,
        "experiment": name,
        "restricted": [row["dataset"] for row in select(con, f"{restricted} order by all")],
        "computed_with": runs,
        "exported_with": versions(),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def read(folder: Path) -> Package:
    if not (folder / MANIFEST).is_file():
        raise StudyError(f"{folder} is not a replication package: it has no {MANIFEST}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise StudyError(f"{folder} was written by a newer effortdb. Upgrade to read it.")
        with private_instance() as con:
            for table in (*PLAN_TABLES, *RESULT_TABLES, "runs"):
                if (data := (folder / "tables" / f"{table}.parquet").absolute()).exists():
                    con.execute(f"create table {table} as from read_parquet({literal(str(data))})")
            migrate(con, manifest["format"])
            rows = {
                table: select(con, f"select * exclude experiment from {table}")
                for table in PLAN_TABLES
            }
            digests = dict(con.execute("select fingerprint, digest from results").fetchall())
            results = list(load_results(con, digests).values())
            runs = select(con, "from runs")
    except StudyError:
        raise
    except (duckdb.Error, ValueError, KeyError, TypeError) as error:
        raise StudyError(f"The package {folder} is damaged: {str(error).splitlines()[0]}") from None
    if any(result.digest != digests[result.fingerprint] for result in results):
        raise StudyError(f"The package {folder} is damaged: its predictions have been altered.")
    return Package(manifest, rows, runs, results)


def merge(con: Connection, name: str, package: Package) -> None:
    _, rows, runs, results = package
    stored = result_store.states(con, [result.fingerprint for result in results])
    if any(r.fingerprint in stored and stored[r.fingerprint].digest != r.digest for r in results):
        # The same cells came out differently here, as on another kind of machine. Keep both.
        mark = digest(sorted(result.digest or "" for result in results))
        for cell in rows["cells"]:
            cell["fingerprint"] = digest(cell["fingerprint"], mark)
        results = [
            renamed(result, {n: digest(n, mark) for n in (result.fingerprint, *result.needs)})
            for result in results
        ]
    cells = {(row["dataset"], row["method"]): row["fingerprint"] for row in rows["cells"]}
    if plans.experiment_row(con, name) is None:
        # The sender's path would mean a file of ours.
        rows["experiments"][0]["origin"] = "a package"
        for table in PLAN_TABLES:
            insert(con, table, [{**row, "experiment": name} for row in rows[table]])
        plans.bind_imported(con, name)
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
