"""Steps and pipelines: the preprocessors and learners that a method fits."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from ...estimators import registry
from ...estimators.spec import Estimator, EstimatorError, Learner
from ...estimators.target_transforms import TARGET_TRANSFORMS
from ...messages import suggestion

PYTHON_OBJECT = "object:"  # how a stored study marks a value that it could not write down
Role = Literal["preprocessor", "learner"]


@dataclass(frozen=True, eq=False)
class Step:
    """One preprocessor or learner with its settings."""

    role: Role
    use: str
    settings: dict[str, Any]  # every parameter for ours; those given for an outside estimator
    title: str  # as it appears in a method's name
    prototype: Any = None  # an estimator given as a Python object
    target_transform: str | None = None
    base: "Step | None" = None  # an outside estimator that a search sets `settings` on

    @property
    def origin(self) -> "Step":
        """The step whose packed code this one runs."""
        return self.base or self

    @cached_property
    def is_random(self) -> bool:
        """Whether one of ours uses the seed."""
        return isinstance(self.spec, Learner) and self.spec.is_random(self.settings)

    def with_settings(self, changes: dict[str, Any]) -> "Step":
        """Raises EstimatorError for a value that ours can tell is wrong."""
        changes, step = dict(changes), self
        if self.role == "learner" and "target_transform" in changes:
            step = replace(
                step, target_transform=checked_transform(changes.pop("target_transform"))
            )
        if not self.is_outside:
            return replace(step, settings=self.spec.settings({**self.settings, **changes}))
        return replace(step, settings=changes, prototype=None, base=self)

    @property
    def is_outside(self) -> bool:
        return ":" in self.use

    @property
    def spec(self) -> Estimator:
        return (registry.learner if self.role == "learner" else registry.preprocessor)(self.use)

    @property
    def is_filter(self) -> bool:
        return not self.is_outside and getattr(self.spec, "is_filter", False)

    @cached_property
    def module(self) -> str:
        """What implements it. Presets of one module can share a call."""
        names = registry.LEARNERS if self.role == "learner" else registry.PREPROCESSORS
        return self.key if self.is_outside else names[self.use][0]

    @property
    def call_key(self) -> tuple[str, str | None]:
        """Equal for learners whose settings can be fitted in one call."""
        return self.module, self.target_transform

    @cached_property
    def key(self) -> str:
        """Equal for equal steps within one process."""
        objects = [self.role, self.use, self.settings, self.prototype, self.target_transform]
        objects += [self.base.key] if self.base else []
        return json.dumps(objects, sort_keys=True, default=id)

    def __getstate__(self) -> dict[str, Any]:
        """Python objects reach a worker as packed code, which it finds by this step's key."""
        state = {**vars(self), "key": self.key, "prototype": None}
        return {**state, "settings": {}} if self.holds_objects else state

    @property
    def holds_objects(self) -> bool:
        objects: list[Any] = []
        json.dumps(self.settings, default=lambda value: objects.append(value))
        return self.prototype is not None or bool(objects)


@dataclass(frozen=True, eq=False)
class Pipeline:
    chain: tuple[Step, ...]
    learner: Step
    point: tuple[str, ...] = ()  # its place on a tuning grid, such as ("k=4",)
    filters_see_all: bool = False  # the published protocol: filters are fitted on every project

    @property
    def steps(self) -> tuple[Step, ...]:
        return (*self.chain, self.learner)

    @cached_property
    def chain_key(self) -> tuple[str, ...]:
        return tuple(step.key for step in self.chain if step.use != "none")


def checked_transform(name: Any) -> str | None:
    if name != "none" and name not in [*TARGET_TRANSFORMS]:
        hint = suggestion(str(name), [*TARGET_TRANSFORMS, "none"])
        raise EstimatorError(f"has the unknown target_transform {name!r}. {hint}")
    return None if name == "none" else name


def spelled(value: Any) -> str:
    """A parameter's value as a study file would have it, less the quotes."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return f"[{','.join(map(spelled, value))}]"
    if isinstance(value, dict):
        return f"({spelled_settings(value)})"
    text = " ".join(str(getattr(value, "__name__", value)).removeprefix(PYTHON_OBJECT).split())
    return type(value).__name__ if " at 0x" in text else text


def object_name(value: Any) -> str:
    """What stands for an estimator that was given as a Python object."""
    return PYTHON_OBJECT + getattr(value, "__name__", type(value).__name__)


def spelled_settings(settings: dict[str, Any]) -> str:
    return ",".join(f"{name}={spelled(settings[name])}" for name in sorted(settings))
