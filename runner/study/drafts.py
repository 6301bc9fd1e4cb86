"""A study's table for a preprocessor or learner, on its way to becoming a step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from ...estimators import registry
from ...estimators.spec import EstimatorError
from ...messages import suggestion
from .errors import StudyError
from .model import StepTable
from .steps import Role, Step, checked_transform, object_name, spelled_settings


@dataclass(frozen=True)
class Draft:
    """A step whose tuned parameters are still open."""

    role: Role
    use: str
    prototype: Any
    given: dict[str, Any]
    tune: dict[str, Any]  # a list of values, or a range, for each name
    label: str | None

    @classmethod
    def of(cls, table: StepTable, role: Role) -> "Draft":
        use, prototype = table.use, None
        if not isinstance(use, str):
            if not hasattr(use, "fit"):
                raise StudyError(f"{use!r:.60} is not a {role}. Give a name, or a table with use.")
            use, prototype = object_name(use), use
        return cls(role, use, prototype, dict(table.model_extra or {}), table.tune, table.label)

    @property
    def word(self) -> str:
        return self.use.rpartition(":")[2]

    @property
    def title(self) -> str:
        shown = {**self.given, **dict.fromkeys(self.tune, "tuned")}
        if self.label is not None:
            return self.label
        return f"{self.word}({spelled_settings(shown)})" if shown else self.word

    def is_real(self, name: str) -> bool:
        """Whether one of ours takes fractions for a parameter."""
        names = registry.LEARNERS if self.role == "learner" else registry.PREPROCESSORS
        known = Step(self.role, self.use, {}, "").spec.parameters if self.use in names else {}
        return name in known and known[name].kind is float

    def step(self, point: dict[str, Any]) -> Step:
        settings = {**self.given, **point}
        transform = settings.pop("target_transform", "none") if self.role == "learner" else "none"
        step = Step(
            self.role, self.use, settings, self.title, self.prototype, checked_transform(transform)
        )
        if step.is_outside:
            return step
        names = registry.LEARNERS if self.role == "learner" else registry.PREPROCESSORS
        if self.use not in names:
            hint = suggestion(self.use, names)
            if "." in self.use:
                hint = 'An outside estimator is written "module:Class", with a colon.'
            raise EstimatorError(f'uses the unknown {self.role} "{self.use}". {hint}')
        if name := next((key for key, one in settings.items() if isinstance(one, list)), None):
            raise EstimatorError(
                f"has a list for {name}. Write tune = {{ {name} = [...] }} to choose among "
                "the values, or put it in [[grids]] for one method each."
            )
        return replace(step, settings=step.spec.settings(step.settings))


def grid_points(grid: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    """Keys are sorted, so that grid order does not depend on the order they were written in."""
    names = sorted(grid)
    for values in product(*(grid[name] for name in names)):
        yield dict(zip(names, values, strict=True))


def default_name(drafts: Sequence[Draft]) -> str:
    return "+".join(draft.title for draft in drafts)
