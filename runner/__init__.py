"""Running studies: from a study file to prediction rows. Each part is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .study.errors import RunError, StudyError

if TYPE_CHECKING:
    from .commands.drop import drop
    from .commands.estimate import Estimates, estimate
    from .commands.import_predictions import import_predictions
    from .commands.replication import export, import_package
    from .commands.rerun import rerun
    from .commands.run import Outcome, run
    from .commands.status import datasets, failures, methods, status
    from .study.load import bundled_studies

__all__ = [
    "Estimates",
    "Outcome",
    "RunError",
    "StudyError",
    "bundled_studies",
    "datasets",
    "drop",
    "estimate",
    "export",
    "failures",
    "import_package",
    "import_predictions",
    "methods",
    "rerun",
    "run",
    "status",
]

_HOMES = {
    "commands.drop": ("drop",),
    "commands.estimate": ("Estimates", "estimate"),
    "commands.import_predictions": ("import_predictions",),
    "commands.status": ("datasets", "failures", "methods", "status"),
    "commands.replication": ("export", "import_package"),
    "commands.rerun": ("rerun",),
    "commands.run": ("Outcome", "run"),
    "study.load": ("bundled_studies",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
