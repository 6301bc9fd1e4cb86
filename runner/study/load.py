"""Reading a study: from a file, a bundled name or a Python mapping, with `extends` resolved."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...data import DataError, decode
from ...messages import suggestion
from . import limits
from .errors import StudyError, located
from .mistakes import checked
from .model import Study
from .steps import PYTHON_OBJECT, object_name, spelled

BUNDLED = Path(__file__).parents[1] / "studies"
StudyLike = str | os.PathLike[str] | Mapping[str, Any]
_TUPLE = "a tuple of"


@dataclass(frozen=True)
class StudyFile:
    study: Study
    text: str
    place: str  # what messages call it
    origin: Path | str  # its file, "bundled:NAME" or "python"
    folders: tuple[Path, ...]  # where users' estimators are looked for

    def keys(self) -> dict[str, Any]:
        """The resolved study as plain values, with no machine's paths in it."""
        keys = self.study.model_dump(exclude_unset=True, exclude={"datasets", "extends"})
        return _written(keys)


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.toml"))}


def read_study(given: StudyLike, defaults: Mapping[str, Any] | None = None) -> StudyFile:
    if isinstance(given, Mapping):
        keys, text, folders = _extended(_plain(given), "", Path.cwd(), "study", ())
        study = validated({**(defaults or {}), **keys}, "study")
        own = study.model_dump(exclude_unset=True, exclude={"datasets": {"__all__": {"path"}}})
        text = json.dumps(_written(own), indent=2)
        return StudyFile(study, text, "study", "python", folders)
    path = _located(os.fspath(given), Path(), "")
    keys, text, folders = _read(path, ())
    origin = f"bundled:{path.stem}" if path.parent == BUNDLED else path.resolve()
    study = validated({**(defaults or {}), "name": path.stem, **keys}, path.name)
    return StudyFile(study, text, path.name, origin, folders)


def validated(keys: dict[str, Any], place: str) -> Study:
    with located(place):
        return checked(Study, keys)


def _plain(value: Any) -> Any:
    """Python's and NumPy's ways to write numbers and lists of them, as TOML would give them."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | range):
        return [_plain(item) for item in value]
    return value


def _written(value: Any, key: Any = None) -> Any:
    """As JSON can hold it. A tuple is marked, since in a grid a list would be an axis."""
    if isinstance(value, dict):
        return {str(name): _written(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_written(item) for item in value]
    if isinstance(value, tuple):
        return {_TUPLE: _written(list(value))}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return object_name(value) if key in ("use", "frame") else PYTHON_OBJECT + spelled(value)


def restored(keys: dict[str, Any]) -> dict[str, Any]:
    """The keys of a stored study."""
    return json.loads(
        json.dumps(keys), object_hook=lambda it: tuple(it[_TUPLE]) if _TUPLE in it else it
    )


def _located(name: str, folder: Path, asker: str) -> Path:
    if os.path.isfile(folder / name):  # noqa: PTH113  unlike Path's, it never raises
        return folder / name
    bundled = bundled_studies()
    if name not in bundled:
        known = [*bundled, *(path.name for path in folder.glob("*.toml"))]
        raise StudyError(
            f'{asker}"{name}" is neither a file nor a bundled study. {suggestion(name, known)}'
        )
    return bundled[name]


def _read(path: Path, chain: tuple[Path, ...]) -> tuple[dict[str, Any], str, tuple[Path, ...]]:
    if path.resolve() in chain:
        raise StudyError(f"{path.name}: it extends itself. Remove one of the extends keys.")
    size = path.stat().st_size
    limits.check(size, limits.STUDY_BYTES, "The study file has {} bytes", "Is it really a study?")
    try:
        text, _ = decode(path.read_bytes(), path.name)
    except DataError:
        raise StudyError(f"{path.name}: this is not a text file. Save it in UTF-8.") from None
    try:
        keys = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "Text needs quotes, and a Windows path single ones."
        if path.suffix != ".toml":
            hint = f"For a data file, `effortdb init {path.name}` writes a study."
        raise StudyError(f"{path.name}: this is not valid TOML: {error}. {hint}") from None
    return _extended(keys, text, path.parent, path.name, (*chain, path.resolve()))


def _extended(
    keys: dict[str, Any], text: str, folder: Path, place: str, chain: tuple[Path, ...]
) -> tuple[dict[str, Any], str, tuple[Path, ...]]:
    if isinstance(keys.get("datasets"), list | tuple):
        keys["datasets"] = [_anchored(entry, folder) for entry in keys["datasets"]]
    elif "datasets" in keys:
        keys["datasets"] = _anchored(keys["datasets"], folder)
    folders = () if folder == BUNDLED else (folder.resolve(),)
    name = keys.get("extends")
    if not isinstance(name, str | os.PathLike):
        return keys, text, folders
    keys["extends"] = name = os.fspath(name)
    parent = _located(name, folder, f"{place}: extends ")
    base, base_text, base_folders = _read(parent, chain)
    for own in ("name", "description"):
        base.pop(own, None)
    quoted = "".join(f"# | {line}\n" for line in base_text.splitlines())
    text = f"{text.rstrip()}\n\n# It extends {parent.name}:\n{quoted}"
    return {**base, **keys}, text, tuple(dict.fromkeys(folders + base_folders))


def _anchored(entry: Any, folder: Path) -> Any:
    """A dataset entry whose path no longer depends on the file that it was written in."""
    if isinstance(entry, dict) and isinstance(entry.get("path"), str | os.PathLike):
        return {**entry, "path": folder / os.path.expanduser(entry["path"])}  # noqa: PTH111
    return entry
