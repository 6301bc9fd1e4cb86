"""What computing a cell gives."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...estimators.folds import Floats, Ints
from ..plan.fingerprint import digest


def now() -> str:
    return datetime.now(UTC).replace(tzinfo=None).isoformat()


class Choice(NamedTuple):
    repeat: int | None  # None, like `fold`, for a choice made on the whole dataset
    fold: int | None
    kind: str
    value: str
    weight: float | None = None
    note: str | None = None


def _nothing() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Result:
    """All of a cell's predictions, or its error. A worker may also return some folds' share."""

    fingerprint: str
    keys: Ints = field(default_factory=lambda: np.empty((3, 0), np.int64))  # as in `Splits`
    predicted: Floats = field(default_factory=_nothing)
    # The inner predictions of each fold's training rows, end to end. Empty although `has_inner`
    # means that the inner fits failed, which fails only the ensembles that need them.
    inner: Floats = field(default_factory=_nothing)
    inner_sizes: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    has_inner: bool = False
    choices: list[Choice] = field(default_factory=list)
    error: str | None = None
    traceback: str | None = None
    needs: dict[str, str | None] = field(default_factory=dict)  # members' fingerprints: digests
    seconds: float = 0.0
    computed_at: str = field(default_factory=now)
    run_id: str = ""
    replaces: bool = False  # whether it takes the place of a result that is already stored

    @cached_property
    def digest(self) -> str | None:
        return None if self.error else digest(self.keys, self.predicted)


def joined(parts: list[Result]) -> Result:
    """A whole cell from its folds' shares, given in order."""
    first, seconds = parts[0], sum(part.seconds for part in parts)
    if len(parts) == 1:
        return first
    for part in parts:
        if part.error:
            return Result(
                first.fingerprint, error=part.error, traceback=part.traceback, seconds=seconds
            )
    with_inner = parts if all(part.inner.size for part in parts) else [Result("")]
    return Result(
        first.fingerprint,
        np.concatenate([part.keys for part in parts], axis=1),
        np.concatenate([part.predicted for part in parts]),
        np.concatenate([part.inner for part in with_inner]),
        np.concatenate([part.inner_sizes for part in with_inner]),
        first.has_inner,
        list(dict.fromkeys(choice for part in parts for choice in part.choices)),
        traceback=next((part.traceback for part in parts if part.traceback), None),
        seconds=seconds,
    )
