"""Running studies: from a study file to prediction rows. Each part is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .messages import RunError, StudyError

if TYPE_CHECKING:
    from .dropping import drop
    from .estimating import Estimates, estimate
    from .importing import import_predictions
    from .listings import datasets, failures, methods, status
    from .packages import export, import_package
    from .rerunning import rerun
    from .running import Outcome, run
    from .study_file import bundled_studies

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
    "dropping": ("drop",),
    "estimating": ("Estimates", "estimate"),
    "importing": ("import_predictions",),
    "listings": ("datasets", "failures", "methods", "status"),
    "packages": ("export", "import_package"),
    "rerunning": ("rerun",),
    "running": ("Outcome", "run"),
    "study_file": ("bundled_studies",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
