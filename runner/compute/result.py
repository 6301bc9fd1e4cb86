"""What fitting a method gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from ...estimators.folds import Floats, Ints
from ..plan.fingerprint import digest
from ..user_code.files import FileState


def now() -> str:
    return datetime.now(UTC).replace(tzinfo=None).isoformat()


class Choice(NamedTuple):
    repeat: int | None  # None, like `fold`, for a choice made on the whole dataset
    fold: int | None
    kind: str
    value: str
    weight: float | None = None
    note: str | None = None
    member: int | None = None  # a member's place in the result's `needs`, from 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """What a method makes of some folds. Every array's last axis runs over them in order."""

    keys: Ints = field(default_factory=lambda: np.empty((3, 0), np.int64))  # as in `Splits`
    predicted: Floats = field(default_factory=lambda: np.empty(0))
    levels: tuple[float, ...] = ()  # the share of efforts that each interval is meant to hold
    # [levels, predictions]; NaN where there is no interval
    low: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    high: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    # Each fold's inner predictions, end to end. Empty although `has_inner` means that the inner
    # fits failed, which fails only the ensembles that need them.
    inner: Floats = field(default_factory=lambda: np.empty(0))
    inner_sizes: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    has_inner: bool = False
    choices: list[Choice] = field(default_factory=list)
    error: str | None = None  # why there are no predictions
    traceback: str | None = None
    seconds: float = 0.0
    inner_seconds: float = 0.0  # of those, on inner predictions which only ensembles use

    @cached_property
    def digest(self) -> str | None:
        intervals = (self.low, self.high) if self.levels else ()
        return None if self.error else digest(self.keys, self.predicted, *intervals)

    def without_inner(self) -> Self:
        return replace(
            self, inner=self.inner[:0], inner_sizes=self.inner_sizes[:0], has_inner=False
        )

    def in_repeat(self, repeat: int) -> Self:
        """A copy of one repeat's prediction that stands for another, and so took no time."""
        keys = np.vstack([np.full(self.keys.shape[1], repeat), self.keys[1:]])
        choices = [one._replace(repeat=one.repeat and repeat) for one in self.choices]
        return replace(self, keys=keys, choices=choices, seconds=0.0, inner_seconds=0.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Prediction):
    """A cell's prediction, with what the database records about it."""

    fingerprint: str
    needs: dict[str, str | None] = field(default_factory=dict)  # members' fingerprints: digests
    computed_at: str = field(default_factory=now)
    run_id: str = ""
    # For the user's code: the fingerprint without its files, and the state that it found them in.
    base: str | None = None
    files: Sequence[FileState] = field(default_factory=list)
    replaces: bool = False  # whether it takes the place of a result that is already stored

    @classmethod
    def of(cls, prediction: Prediction, **facts: Any) -> "Result":
        return cls(
            **{one.name: getattr(prediction, one.name) for one in fields(Prediction)} | facts
        )


Part = TypeVar("Part", bound=Prediction)


def joined(parts: Sequence[Part]) -> Part:
    """One prediction from those of consecutive folds."""
    times = {
        "seconds": sum(part.seconds for part in parts),
        "inner_seconds": sum(part.inner_seconds for part in parts),
    }
    if failed := [part for part in parts if part.error]:
        return replace(failed[0], **times)
    traceback = next((part.traceback for part in parts if part.traceback), None)
    arrays = {
        name: np.concatenate([getattr(part, name) for part in parts], axis=-1)
        for name in ("keys", "predicted", "low", "high", "inner", "inner_sizes")
    }
    if not all(part.inner_sizes.size for part in parts):
        arrays |= {name: arrays[name][:0] for name in ("inner", "inner_sizes")}
    choices = list(dict.fromkeys(choice for part in parts for choice in part.choices))
    return replace(parts[0], **arrays, **times, choices=choices, traceback=traceback)
