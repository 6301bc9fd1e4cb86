"""A figure as plain values, which any process can draw."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Chart:
    stem: str  # of its file
    plot: str  # the function of plots.py that draws it
    arguments: tuple[Any, ...]
    caption: str
    label: str
    dataset: str | None
    is_optimistic: bool
