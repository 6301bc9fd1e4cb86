"""A commented first study for a user's file."""

import json
import os
import re
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ...messages import counted, listed
from ..dataset import Dataset, Source
from .load import read_history
from .periods import dates_by_name
from .roles import DATE
from .together import read_alone


def starter_study(
    path: Path, target: str | None = None, relative_to: Path | None = None, **source_options: Any
) -> str:
    """A study file's text. `relative_to` is the folder that it will be saved in."""
    path = Path(path)
    options = {key: value for key, value in source_options.items() if value not in (None, ())}
    name = options.pop("name", re.sub(r"\W+", "_", path.stem).strip("_").lower() or "history")
    source = Source(name=name, path=path, target=target, **options)
    dataset = read_alone(read_history(source, find_target=True))

    unit = f" {dataset.unit}" if dataset.unit else ""
    lines = [
        _comment(f"{path.name}: {counted(len(dataset.effort), 'finished project')}."),
        f"name = {_toml(name)}",
        'extends = "baselines"  # the methods to compare; `effortdb methods` lists more',
        "",
        "[statistics]",
        'measures = ["mae"]  # what the leaderboard counts; ratio measures favour underestimates',
        "",
        "[[datasets]]",
        f"name = {_toml(name)}",
        f"path = {_toml(_seen_from(path, relative_to))}",
        f"target = {_toml(dataset.target)}"
        + ("" if target else "  # chosen by its name: check that this is the actual effort"),
    ]
    changed = (f.name for f in fields(Source) if options.get(f.name, f.default) != f.default)
    lines += [f"{key} = {_toml(options[key])}" for key in changed]
    lines += ["", "# The columns, and their roles:"]
    roles = {dataset.target: f"target, {_range(dataset.effort)}{unit}"} | _roles(dataset)
    width = min(max(map(len, roles)), 40)
    lines += [_comment(f"  {column:{width}}  {role}") for column, role in roles.items()]
    if dataset.notes:
        lines += ["#", *map(_comment, dataset.notes)]
    lines += ["", "# To change a role, take away the # and edit:"]
    lines += [line for key, line in _suggestions(dataset).items() if key not in options]
    return "\n".join(lines) + "\n"


def _roles(dataset: Dataset) -> dict[str, str]:
    roles = {}
    for feature, values in zip(dataset.features, dataset.x.T, strict=True):
        if feature.kind == "category":
            role = f"category: {listed(feature.levels, 6)}"
        elif feature.words:
            role = f"{feature.kind}: " + ", ".join(f"{w} = {v:g}" for w, v in feature.words)
        else:
            role = f"{feature.kind}, {_range(values)}"
        if feature.name == dataset.expert_column:
            role += ", the team's own estimate"
        missing = int(np.isnan(values).sum())
        roles[feature.name] = f"feature, {role}" + (f"; {missing:,} missing" if missing else "")
    roles |= dict.fromkeys(dataset.texts, "free text")
    return roles | {name: f"left out: {reason}" for name, reason in dataset.left_out.items()}


def _suggestions(dataset: Dataset) -> dict[str, str]:
    features = [*dict.fromkeys(f.member_of or f.name for f in dataset.features), *dataset.texts]
    dates = [name for name, reason in dataset.left_out.items() if reason == DATE]
    entries: dict[str, tuple[Any, str]] = {
        "features": (features, "use only these"),
        "drop": ([], "leave out what is not known when a project starts"),
        "categorical": ([], "numbers that are really codes"),
        "text": (list(dataset.texts), "free text, such as titles and descriptions"),
        "known": ([], "keep a suspected column that is known before the work after all"),
        "accept": ([], "keep a leaking column; the results are then marked optimistic"),
    }
    if dataset.expert_column:
        entries["expert"] = (dataset.expert_column, "the team's own estimate, in effort's unit")
    if dataset.id:
        entries["id"] = (dataset.id, "must differ in every row")
    for key, name in dates_by_name(dates).items():
        entries[key] = (name, 'for validation = { scheme = "chronological" }')
    if dataset.started is None and dataset.finished is None and not dates:
        entries["ordered"] = (True, "if the rows are in the order of the work")
    entries["restricted"] = (True, "keep the rows out of reports and exports")
    return {key: f"# {key} = {_toml(value)}  # {why}" for key, (value, why) in entries.items()}


def _range(values: np.ndarray) -> str:
    known = values[~np.isnan(values)]
    return f"{known.min():,.6g} to {known.max():,.6g}" if len(known) else "no values"


def _seen_from(path: Path, folder: Path | None) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), Path(folder or ".").resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()


def _toml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _comment(text: str) -> str:
    return "# " + "".join(c if c.isprintable() else " " for c in text)
