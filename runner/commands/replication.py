"""Replication packages: one experiment as a folder of Parquet files, and back again."""

import json
import tempfile
from pathlib import Path

import duckdb

from ...messages import listed, say
from ...schema import (
    DEFAULT_DB,
    check_measure,
    connect,
    transaction,
)
from ...schema.database import Location
from ...schema.sources import literal
from ..store import checksums, package_folder, packages, plans
from ..store.commit import update_statistics, writing
from ..store.plan_rows import relative
from ..study.errors import RunError, StudyError
from .import_predictions import Imported


def export(out: Location, db: Location = DEFAULT_DB, *, experiment: str | None = None) -> Path:
    """Write an experiment's tables, study, code and versions into the folder `out`.

    Of a restricted dataset the package holds only aggregates: no project, split or prediction.
    """
    out, db = Path(out).expanduser().resolve(), Path(db).expanduser()
    package_folder.check_target(out)
    with connect(db, external=True) as con:
        names = plans.experiment_names(con, experiment)
        if len(names) != 1:
            raise StudyError(
                f"Choose an experiment with --experiment: {listed(names) or 'there is none'}."
            )
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".effortdb-", dir=out.parent) as draft:
                con.execute(f"set allowed_directories = [{literal(draft)}]")
                con.execute("set enable_external_access = false")
                checksums.refuse_if_edited(con, names[0])
                manifest = packages.write(con, names[0], Path(draft))
                package_folder.add_users_files(con, names[0], db, Path(draft))
                package_folder.put_in_place(Path(draft), manifest, out)
        except (OSError, duckdb.IOException) as error:
            cause = str(error).splitlines()[0].rpartition('": ')[2]
            raise RunError(f"Cannot write the package {out}: {cause}") from None
    return out


def import_package(
    folder: Location,
    db: Location = DEFAULT_DB,
    *,
    experiment: str | None = None,
    wait: float = 60.0,
) -> Imported:
    """Merge a package into a database, under its own name unless `experiment` gives another."""
    folder, db = Path(folder).expanduser(), Path(db).expanduser()
    manifest, rows, _, results = package = packages.read(folder)
    name = experiment or manifest["experiment"]
    for measure in rows["custom_measures"]:
        check_measure(measure["measure"], measure["expression"])
    # A rerun finds the estimators' code in the package. Nothing else imports it.
    if definition := json.loads(rows["experiments"][0]["definition"] or "{}"):
        place = relative(folder.resolve(), db)
        modules = definition.get("modules", {}).items()
        definition["modules"] = {path: [f"{place}/{path}", state] for path, (_, state) in modules}
        rows["experiments"][0]["definition"] = json.dumps({**definition, "folders": [place]})
    with writing(db, wait=wait, create=True) as con, transaction(con):
        packages.merge(con, name, package)
    update_statistics(db, wait, name)
    if manifest["restricted"]:
        say(f"Not imported, since they are restricted: {listed(manifest['restricted'])}.")
    by_name = {result.fingerprint: len(result.predicted) for result in results}
    predictions = sum(by_name.get(cell["fingerprint"], 0) for cell in rows["cells"])
    return Imported(name, len(rows["cells"]), predictions)
