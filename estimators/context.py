"""What is known about each project besides its features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .folds import Floats
from .text.words import Text


@dataclass(frozen=True, eq=False)
class Context:
    """Aligned with `Folds.y`. As with features, a fold may fit on its training rows only."""

    texts: Mapping[str, Text] = field(default_factory=dict)  # by column; "" where there is none
    time: Floats | None = None  # the start in days, or else the row's place; NaN where unknown
    expert: Floats | None = None  # the team's own estimate; NaN where it made none

    @classmethod
    def of(
        cls,
        texts: Mapping[str, Sequence[str]] | None = None,
        time: Floats | None = None,
        expert: Floats | None = None,
    ) -> "Context":
        return cls({name: Text(strings) for name, strings in (texts or {}).items()}, time, expert)

    @cached_property
    def all_text(self) -> Text:
        """The text columns read as one. There must be at least one."""
        first, *others = self.texts.values()
        return Text(first.strings, *(text.strings for text in others)) if others else first


NO_CONTEXT = Context()
