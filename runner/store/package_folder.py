"""A package's files: the user's own among them, and putting all in place without harm."""

import json
import re
import shutil
from pathlib import Path, PurePosixPath

from ...messages import listed, say
from ..plan.fingerprint import digest
from ..study.errors import StudyError
from ..study.steps import PYTHON_OBJECT
from ..user_code.files import IN_STUDY, contents_digest, located
from .packages import MANIFEST
from .rows import Connection, Row, select

# A package is for publishing, and an estimator that calls a service reads its key from some file.
_SECRET = re.compile(
    r"(^|/)\.|secret|credential|passw|(^|[\W_])(api|access)?(token|keys?)($|[\W_])|\.pem$", re.I
)


def add_users_files(con: Connection, name: str, db: Path, draft: Path) -> None:
    """Copy the modules and files that the user's estimators used, as they were in the run."""
    [row] = select(con, "select definition from experiments where experiment = ?", name)
    definition, home = json.loads(row["definition"] or "{}"), db.resolve().parent
    folder = home / next(iter(definition.get("folders", ())), ".")
    files = {p: (home / file, state) for p, (file, state) in definition.get("modules", {}).items()}
    text = """
        select distinct file.path, file.state from (
            select unnest(files) as file from results natural join cells where experiment = ?
        ) where file.is_read and file.state is not null order by all
    """
    is_restricted = select(con, "from datasets where experiment = ? and restricted", name)
    left_out = (
        {"the estimators given as Python objects"} if PYTHON_OBJECT in str(definition) else set()
    )
    outside = "from methods where experiment = ? and (definition ->> 'steps') like '%:%'"
    if "modules" not in definition and select(con, outside, name):
        left_out.add("your estimators' modules, unless you run the study once more")  # format 1
    for path, state in con.execute(text, [name]).fetchall():
        place, source = path.removeprefix(f"{IN_STUDY}/"), located(path, folder)
        if Path(place).is_absolute() and Path(place).is_relative_to(folder.resolve()):
            continue  # it is there under its other name too
        if is_restricted and not place.endswith(".py"):  # it may hold the restricted rows
            left_out.add(place)
        elif not source.is_dir():
            files[place] = (source if source.exists() else folder / place, state)
    copied = []
    for place, (source, state) in files.items():
        if (
            _SECRET.search(place)
            or not _is_inside(place)
            or (draft / place).exists()
            or not source.is_file()
        ):
            left_out.add(place)
        elif contents_digest(source) != state:
            raise StudyError(
                f'{source.resolve()} has changed since "{name}" was run. Run it again.'
            )
        else:
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, draft / place)
            copied.append(place)
    if copied:
        say(f"The package holds these files of yours: {listed(sorted(copied), 20)}.")
    if left_out:
        say(f"To rerun the package, a reader also needs {listed(sorted(left_out), 20)}.")


def check_target(out: Path) -> None:
    if out.exists() and not (
        out.is_dir() and (not any(out.iterdir()) or (out / MANIFEST).exists())
    ):
        raise StudyError(f"{out} exists and is not a replication package. Name a new folder.")


def put_in_place(draft: Path, manifest: Row, out: Path) -> None:
    """Move a whole draft over an earlier package. That takes no space, so a full disk is safe."""
    paths = sorted(path for path in draft.rglob("*") if path.is_file())
    new = {path.relative_to(draft).as_posix(): contents_digest(path) for path in paths}
    manifest = {**manifest, "files": new}
    text = json.dumps({**manifest, "digest": digest(manifest)}, indent=2)
    (draft / MANIFEST).write_text(f"{text}\n", "utf-8")
    old = _as_exported(out, new)
    present = {name: contents_digest(out / name) for name in (*new, MANIFEST)}
    if edited := [
        name for name, it in present.items() if it not in (None, old.get(name), new.get(name))
    ]:
        raise StudyError(
            f"{out} holds edits of yours, in {listed(edited)}. Name another folder, or remove them."
        )
    # The manifest comes last: until then `import` refuses the files that differ from the old one.
    for name in (*new, MANIFEST):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(out / name)
    for name in filter(_is_inside, old.keys() - present.keys()):
        if contents_digest(out / name) == old[name]:
            (out / name).unlink(missing_ok=True)


def _as_exported(out: Path, new: dict[str, str | None]) -> dict[str, str | None]:
    """The digest that each file of an earlier package had when it was written."""
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        is_unedited = manifest.pop("digest", None) == digest(manifest) or manifest["format"] == 1
        # Format 1 lists no digests. Its tables are taken as they are, and its study never.
        tables = {name: contents_digest(out / name) for name in new if name.endswith(".parquet")}
        files = dict(manifest.get("files", tables))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
    return files | {MANIFEST: contents_digest(out / MANIFEST) if is_unedited else None}


def _is_inside(place: str) -> bool:
    return not (Path(place).anchor or ".." in PurePosixPath(place.replace("\\", "/")).parts)
