"""Steps and pipelines: the preprocessors and learners that a method fits."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ...estimators import registry
from ...estimators.spec import Estimator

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

    @cached_property
    def key(self) -> str:
        """Equal for equal steps within one process."""
        objects = [self.role, self.use, self.settings, self.prototype]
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
