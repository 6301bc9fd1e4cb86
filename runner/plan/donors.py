"""Training on other datasets: their projects are stacked below a dataset's own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...data import Dataset, Feature
from ...data.public.catalogue import kloc_column
from ...estimators.folds import Floats
from ...messages import listed
from ..study.errors import StudyError

SHARED_PROJECTS = 0.1  # the share of a dataset above which equal rows in a donor are no accident


def stacked(own: Dataset, donors: Sequence[Dataset]) -> Dataset:
    """One dataset with the columns that all share. Its groups are the datasets' names."""
    parts = [own, *donors]
    if _units_differ(part.unit for part in parts):
        units = listed(f"{part.name} in {part.unit}" for part in parts if part.unit)
        raise StudyError(f"cross validation needs one unit of effort, but it has {units}.")
    shared = [found for feature in own.features if (found := _shared(feature, parts))]
    by_name = [{name.lower(): text for name, text in part.texts.items()} for part in parts]
    texts = {
        name: tuple(text for columns in by_name for text in columns[name.lower()])
        for name in own.texts
        if all(name.lower() in columns for columns in by_name)
    }
    if not (shared or texts):
        raise StudyError(
            f'no column of dataset "{own.name}" is in all of {listed(one.name for one in donors)}. '
            "Give their columns the same names, or choose the datasets with train = [...]."
        )
    effort = np.concatenate([part.effort for part in parts])
    used = {feature.name.lower() for feature, _ in shared} | {name.lower() for name in texts}
    whole = replace(
        own,
        features=tuple(feature for feature, _ in shared),
        x=np.column_stack([np.empty((len(effort), 0)), *(values for _, values in shared)]),
        effort=effort,
        texts=texts,
        groups=tuple(part.name for part in parts for _ in part.effort),
        accepted=tuple(name for part in parts for name in part.accepted if name.lower() in used),
        labels=None,
        ordered=False,
        started=None,
        finished=None,
        expert=_joined([part.expert for part in parts]),
    )
    _check_apart(whole, len(own.effort))
    return whole


def unshared(own: Dataset, whole: Dataset) -> list[str]:
    """The columns that a dataset lost by being stacked."""
    before, after = (
        [*(feature.member_of or feature.name for feature in one.features), *one.texts]
        for one in (own, whole)
    )
    return [name for name in dict.fromkeys(before) if name not in after]


def _joined(columns: Sequence[Floats | None]) -> Floats | None:
    known = [column for column in columns if column is not None]
    return np.concatenate(known) if len(known) == len(columns) else None


def _shared(feature: Feature, parts: Sequence[Dataset]) -> tuple[Feature, Floats] | None:
    """A column that every dataset has, by name and kind. Categories are matched by their words."""
    found, names = [], _names(feature, parts[0])
    for part in parts:
        alike = [
            (one, values)
            for one, values in zip(part.features, part.x.T, strict=True)
            if one.kind == feature.kind and names & _names(one, part)
        ]
        if not alike:
            return None
        found.append(min(alike, key=lambda column: column[0].name != feature.name))
    _check_scales(found, parts)
    words = {word.lower(): word for one, _ in reversed(found) for word in one.levels}
    code = {word: number for number, word in enumerate(sorted(words))}
    values = [
        np.array([*(code[word.lower()] for word in one.levels), np.nan])[
            np.nan_to_num(x, nan=-1).astype(int)
        ]
        if one.levels
        else x
        for one, x in found
    ]
    return replace(feature, levels=tuple(words[word] for word in code)), np.concatenate(values)


def _names(feature: Feature, dataset: Dataset) -> set[str]:
    name = feature.name.lower()
    return {name, "kloc"} if feature.name == kloc_column(dataset) else {name}


def _units_differ(units: Iterable[str]) -> bool:
    return len({unit.lower().removeprefix("person-").rstrip("s") for unit in units} - {""}) > 1


def _check_scales(columns: Sequence[tuple[Feature, Floats]], parts: Sequence[Dataset]) -> None:
    """One column of each dataset. Equal numbers in them must mean the same."""
    named = [(*column, part.name) for column, part in zip(columns, parts, strict=True)]
    scales = {one.words for one, _ in columns if one.words}
    # Ratings that are written as numbers are ranks if whole, and else multipliers.
    numbers = [np.unique(x[~np.isnan(x)]) for one, x in columns if not one.words]
    numbers += [np.array([value for _, value in words]) for words in scales]
    is_mixed = len({(values % 1 == 0).all() for values in numbers if len(values) > 1}) > 1
    if _units_differ(one.unit for one, _ in columns):
        found = [f"in {one.unit} in {name}" for one, _, name in named if one.unit]
    elif len(scales) > 1 or (scales and is_mixed):
        found = [f"{_scale(one, x)} in {name}" for one, x, name in named]
    else:
        return
    name = columns[0][0].name
    raise StudyError(
        f'cross validation needs "{name}" on one scale, but it is {listed(found)}. '
        f'Write it alike in each, or leave it out with drop = ["{name}"].'
    )


def _scale(feature: Feature, values: Floats) -> str:
    if feature.words:
        return "read as " + " ".join(f"{word}={value:g}" for word, value in feature.words)
    return f"numbers from {np.nanmin(values):g} to {np.nanmax(values):g}"


def _check_apart(whole: Dataset, size: int) -> None:
    """A donor that holds the test projects themselves gives their efforts away."""
    columns = [map(bytes, np.column_stack([whole.x, whole.effort])), *whole.texts.values()]
    rows = list(zip(*columns, strict=True))
    own = set(rows[:size])
    if len(own) < (1 - SHARED_PROJECTS) * size:  # equal rows are common here, as with small tickets
        return
    copies = {
        row: name
        for row, name in zip(rows[size:], (whole.groups or ())[size:], strict=True)
        if row in own
    }
    # A small donor may be a part of the dataset, and yet hold few of its projects.
    sizes = Counter(whole.groups)
    is_part = any(n > max(sizes[name] / 2, 2) for name, n in Counter(copies.values()).items())
    if is_part or len(copies) > max(SHARED_PROJECTS * size, 2):
        raise StudyError(
            f'{len(copies):,} projects of dataset "{whole.name}" are also in '
            f"{listed(sorted(set(copies.values())))}, so training there would give their efforts "
            "away. Leave one of them out, or choose the datasets with train = [...]."
        )
