"""Replication packages: one experiment as a folder of Parquet files, and back again."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import duckdb

from ...messages import listed, say
from ...schema import (
    DEFAULT_DB,
    FORMAT_VERSION,
    check_measure,
    connect,
    invalidate,
    refresh,
    transaction,
)
from ...schema.database import Location, migrate, private_instance
from ...schema.sources import literal
from ..compute.result import Result
from ..plan.fingerprint import digest
from ..store import journal, plans
from ..store import results as result_store
from ..store.plans import PLAN_TABLES, Document
from ..store.provenance import versions
from ..store.results import RESULT_TABLES
from ..store.rows import Connection, Row, insert, select
from ..study.errors import StudyError
from .import_predictions import Imported

MANIFEST = "package.json"
# For readers without effortdb. All but `estimates` are aggregates, which restricted data may show.
VIEWS = ("estimates", "dataset_summary", "measures", "win_tie_loss", "scott_knott", "leaderboard")


def export(out: Location, db: Location = DEFAULT_DB, *, experiment: str | None = None) -> Path:
    """Write an experiment's tables, study and versions into the folder `out`.

    Of a restricted dataset the package holds only aggregates: no project, split or prediction.
    """
    out = Path(out).expanduser().resolve()
    if out.exists() and not (
        out.is_dir() and (not any(out.iterdir()) or (out / MANIFEST).exists())
    ):
        raise StudyError(f"{out} exists and is not a replication package. Name a new folder.")
    with connect(db, external=True) as con:
        names = plans.experiment_names(con, experiment)
        if len(names) != 1:
            raise StudyError(
                f"Choose an experiment with --experiment: {listed(names) or 'there is none'}."
            )
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent) as draft:
            con.execute(
                f"set allowed_directories = [{literal(draft)}]; set enable_external_access = false"
            )
            _write(con, names[0], Path(draft))
            (out / MANIFEST).unlink(missing_ok=True)  # written last, so a torn package is refused
            (out / "study.toml").unlink(missing_ok=True)
            for path in sorted(Path(draft).rglob("*.*"), key=lambda path: path.name == MANIFEST):
                (target := out / path.relative_to(draft)).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, target)
    return out


def _write(con: Connection, name: str, folder: Path) -> None:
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


def import_package(
    folder: Location,
    db: Location = DEFAULT_DB,
    *,
    experiment: str | None = None,
    wait: float = 60.0,
) -> Imported:
    """Merge a package into a database, under its own name unless `experiment` gives another."""
    folder, db = Path(folder).expanduser(), Path(db).expanduser()
    manifest, rows, runs, results = _read(folder)
    name = experiment or manifest["experiment"]
    for measure in rows["custom_measures"]:
        check_measure(measure["measure"], measure["expression"])
    with journal.writing(db, wait=wait, create=True, udfs=True) as con:
        with transaction(con):
            _merge(con, name, rows, runs, results)
        refresh(con, name)
    if manifest["restricted"]:
        say(f"Not imported, since they are restricted: {listed(manifest['restricted'])}.")
    by_name = {result.fingerprint: len(result.predicted) for result in results}
    predictions = sum(by_name.get(cell["fingerprint"], 0) for cell in rows["cells"])
    return Imported(name, len(rows["cells"]), predictions)


def _read(folder: Path) -> tuple[Row, Document, list[Row], list[Result]]:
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
            results = list(result_store.load(con, digests).values())
            runs = select(con, "from runs")
    except StudyError:
        raise
    except (duckdb.Error, ValueError, KeyError, TypeError) as error:
        raise StudyError(f"The package {folder} is damaged: {str(error).splitlines()[0]}") from None
    if any(result.digest != digests[result.fingerprint] for result in results):
        raise StudyError(f"The package {folder} is damaged: its predictions have been altered.")
    return manifest, rows, runs, results


def _merge(
    con: Connection, name: str, rows: Document, runs: list[Row], results: list[Result]
) -> None:
    stored = result_store.states(con, [result.fingerprint for result in results])
    if any(r.fingerprint in stored and stored[r.fingerprint].digest != r.digest for r in results):
        # The same cells came out differently here, as on another kind of machine. Keep both.
        mark = digest(sorted(result.digest or "" for result in results))
        for cell in rows["cells"]:
            cell["fingerprint"] = digest(cell["fingerprint"], mark)
        results = [
            _renamed(result, {n: digest(n, mark) for n in (result.fingerprint, *result.needs)})
            for result in results
        ]
    cells = {(row["dataset"], row["method"]): row["fingerprint"] for row in rows["cells"]}
    if plans.experiment_row(con, name) is None:
        rows["experiments"][0]["origin"] = (
            "a package"  # the sender's path would mean a file of ours
        )
        for table in PLAN_TABLES:
            insert(con, table, [{**row, "experiment": name} for row in rows[table]])
        plans.bind_imported(con, name)
    imported = plans.stored_cells(con, name, imported=True)
    names = {cells[key]: fingerprint for key, fingerprint in imported.items() if key in cells}
    results = [_renamed(one, names) if one.fingerprint in names else one for one in results]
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


def _renamed(result: Result, names: dict[str, str]) -> Result:
    needs = {names[name]: value for name, value in result.needs.items()}
    return replace(result, fingerprint=names[result.fingerprint], needs=needs)
