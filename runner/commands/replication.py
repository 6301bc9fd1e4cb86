"""Replication packages: one experiment as a folder of Parquet files, and back again."""

import shutil
import tempfile
from pathlib import Path

from ...messages import listed, say
from ...schema import (
    DEFAULT_DB,
    check_measure,
    connect,
    refresh,
    transaction,
)
from ...schema.database import Location
from ...schema.sources import literal
from ..store import packages, plans
from ..store.commit import writing
from ..store.packages import MANIFEST
from ..study.errors import StudyError
from .import_predictions import Imported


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
            packages.write(con, names[0], Path(draft))
            (out / MANIFEST).unlink(missing_ok=True)  # written last, so a torn package is refused
            (out / "study.toml").unlink(missing_ok=True)
            for path in sorted(Path(draft).rglob("*.*"), key=lambda path: path.name == MANIFEST):
                (target := out / path.relative_to(draft)).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, target)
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
    with writing(db, wait=wait, create=True, udfs=True) as con:
        with transaction(con):
            packages.merge(con, name, package)
        refresh(con, name)
    if manifest["restricted"]:
        say(f"Not imported, since they are restricted: {listed(manifest['restricted'])}.")
    by_name = {result.fingerprint: len(result.predicted) for result in results}
    predictions = sum(by_name.get(cell["fingerprint"], 0) for cell in rows["cells"])
    return Imported(name, len(rows["cells"]), predictions)
