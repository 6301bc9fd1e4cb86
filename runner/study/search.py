"""The space that a search explores. A point of the unit cube stands for one pipeline."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .steps import Pipeline, spelled

DIGITS = 4  # a drawn number is rounded, so that `selections` shows exactly the value that was used


class Range(NamedTuple):
    low: float
    high: float
    log: bool
    whole: bool

    @property
    def size(self) -> float:
        return self.high - self.low + 1 if self.whole else math.inf

    def at(self, share: float) -> float:
        # Each whole number owns the stretch up to the next one.
        low, high = self.low, self.high + self.whole
        value = low * (high / low) ** share if self.log else low + (high - low) * share
        value = math.floor(value) if self.whole else float(f"{value:.{DIGITS}g}")
        return min(max(value, self.low), self.high)

    def values(self) -> Sequence[Any]:
        return range(int(self.low), int(self.high) + 1)


class Options(NamedTuple):
    listed: tuple[Any, ...]

    @property
    def size(self) -> float:
        return len(self.listed)

    def at(self, share: float) -> Any:
        return self.listed[min(int(share * len(self.listed)), len(self.listed) - 1)]

    def values(self) -> Sequence[Any]:
        return self.listed


class Axis(NamedTuple):
    step: int  # its place in the pipeline
    name: str
    label: str  # as `selections` shows it, such as "pca.variance"
    span: Range | Options


@dataclass(frozen=True)
class Space:
    base: Pipeline
    axes: tuple[Axis, ...]

    def at(self, shares: Sequence[float]) -> Pipeline:
        return self.pipeline(
            [axis.span.at(float(u)) for axis, u in zip(self.axes, shares, strict=True)]
        )

    def pipeline(self, values: Sequence[Any]) -> Pipeline:
        pairs, steps = list(zip(self.axes, values, strict=True)), list(self.base.steps)
        for place in {axis.step for axis in self.axes}:
            own = {axis.name: value for axis, value in pairs if axis.step == place}
            steps[place] = steps[place].with_settings(own)
        point = tuple(f"{axis.label}={spelled(value)}" for axis, value in pairs)
        return Pipeline(tuple(steps[:-1]), steps[-1], point, self.base.filters_see_all)

    def sample(self, count: int, seed: int) -> tuple[Pipeline, ...]:
        """`count` different points at random, or all if there are no more."""
        if math.prod(axis.span.size for axis in self.axes) <= count:
            return tuple(map(self.pipeline, product(*(axis.span.values() for axis in self.axes))))
        found: dict[tuple[str, ...], Pipeline] = {}
        for shares in self.shares(20 * count, seed):
            pipeline = self.at(shares)
            found.setdefault(pipeline.point, pipeline)
            if len(found) == count:
                break
        return tuple(found.values())

    def shares(self, count: int, seed: int) -> list[list[float]]:
        """Random points of the cube, from a hash, so that no library's upgrade can move them."""
        stream = hashlib.shake_128(f"search/{seed}".encode()).digest(4 * count * len(self.axes))
        return (np.frombuffer(stream, "<u4").reshape(count, -1) / 2**32).tolist()
