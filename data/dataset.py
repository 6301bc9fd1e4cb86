"""What a study asks for, and the clean table of projects that it gets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


class DataError(ValueError):
    """A dataset cannot be fetched or read as asked. The message names the place and the fix."""


@dataclass(frozen=True, kw_only=True)
class Source:
    """A catalogue dataset (only `name`), a user's file (`path`) or a pandas frame (`frame`)."""

    name: str
    path: Path | None = None
    frame: Any = None
    target: str | None = None
    unit: str | None = None
    features: tuple[str, ...] | None = None  # None: every usable column
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()  # columns of numbers that are really codes
    text: tuple[str, ...] | None = None  # free text; None: found by itself
    known: tuple[str, ...] = ()  # suspected columns that are known before the work after all
    accept: tuple[str, ...] = ()  # leaking or late columns to keep anyway
    expert: str | None = None  # the team's own estimate; None: found by its name; "": there is none
    group: str | None = None  # the column that validation goes by, which is then no feature
    id: str | None = None
    started: str | None = None
    finished: str | None = None
    ordered: bool = False  # whether the rows are in the order of the work
    # Whether the target is fixed when the work starts. None: if it is named as story points.
    set_at_start: bool | None = None
    where: str | None = None  # a SQL condition on the file's columns
    one_row_per: str | None = None  # keep the first row of each value of this column
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: str | None = None  # of a text file that is not UTF-8, UTF-16 or Windows-1252
    hours_per_day: float = 8  # in working time such as 1d 2h
    done: tuple[str, ...] = ()  # the statuses that mean finished; (): the usual words
    restricted: bool = False
    # "published" accepts every column that the catalogue marks as leaking or late.
    columns: Literal["honest", "published"] = "honest"
    # "codes" does as the papers did: categories in words are left out, numbered ones are numbers.
    categories: Literal["indicators", "codes"] = "indicators"

    @property
    def is_public(self) -> bool:
        return self.path is None and self.frame is None


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["numeric", "ordinal", "category"]
    levels: tuple[str, ...] = ()  # a category's words, sorted; `x` holds their positions
    words: tuple[tuple[str, float], ...] = ()  # the numbers given to ratings or to yes and no
    is_date: bool = False  # `x` holds days since 1970
    is_estimate: bool = False  # of effort, so that zero means that none was made
    unit: str = ""  # where the file states one
    member_of: str = ""  # the column of several values, if this says whether it has one of them


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """Finished projects, in file order, each with an effort above zero."""

    name: str
    target: str
    features: tuple[Feature, ...]
    x: NDArray[np.float64]  # [projects, features]; NaN where missing
    effort: NDArray[np.float64]
    labels: tuple[str, ...] | None = None  # the id column, if there is one
    # Days since 1970, or the column's own numbers where it holds years; NaN where missing.
    # A start is the earliest moment that its cell can mean, and a finish the latest.
    started: NDArray[np.float64] | None = None
    finished: NDArray[np.float64] | None = None
    unit: str = ""
    credit: str = ""
    origin: str = ""  # a URL, or a file's name without its folder
    left_out: dict[str, str] = field(default_factory=dict)  # column: reason
    accepted: tuple[str, ...] = ()  # leaking or late features, which make results optimistic
    notes: tuple[str, ...] = ()  # what the user should be told about the reading
    synthetic: bool = False
    restricted: bool = False
    id: str | None = None  # the column that `labels` came from
    texts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # free text, by column
    expert: NDArray[np.float64] | None = None  # the team's own estimate; NaN where it made none
    expert_column: str | None = None
    groups: tuple[str, ...] | None = None  # the values of the column that validation goes by
    group_column: str | None = None
    ordered: bool = False  # whether the rows are in the order of the work
    set_at_start: bool = False  # whether the target is known from the start, as story points are
    started_column: str | None = None


@dataclass(frozen=True, eq=False)
class NewProjects:
    """Projects to estimate, with the columns and codes of a history."""

    labels: tuple[str, ...]
    x: NDArray[np.float64]  # [projects, the history's features]; NaN where missing
    notes: tuple[str, ...] = ()
    texts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as the history's
    expert: NDArray[np.float64] | None = None
    started: NDArray[np.float64] | None = None  # NaN where a project has no date yet
    new_levels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # that the history lacks
    spent: NDArray[np.float64] | None = None  # the effort logged so far, or 0
    # Any column's words, feature or not, with "" for a blank. Of several values, the last.
    column: Callable[[str], tuple[str, ...]] | None = None
