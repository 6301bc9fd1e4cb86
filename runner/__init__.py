"""Running studies: from a study file to prediction rows. Each part is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .study.errors import RunError, StudyError

if TYPE_CHECKING:
    from .commands.drop import drop
    from .commands.estimate import Estimates, estimate
    from .commands.import_predictions import import_predictions
    from .commands.outcome import Outcome
    from .commands.replication import export, import_package
    from .commands.rerun import Change, changes, rerun
    from .commands.run import run
    from .commands.status import (
        dataset_rows,
        datasets,
        failure_rows,
        failures,
        method_rows,
        methods,
        status,
        status_rows,
    )
    from .store.commit import commit_waiting
    from .study.load import bundled_studies

__all__ = [
    "Change",
    "Estimates",
    "Outcome",
    "RunError",
    "StudyError",
    "bundled_studies",
    "changes",
    "commit_waiting",
    "dataset_rows",
    "datasets",
    "drop",
    "estimate",
    "export",
    "failure_rows",
    "failures",
    "import_package",
    "import_predictions",
    "method_rows",
    "methods",
    "rerun",
    "run",
    "status",
    "status_rows",
]

_MODULES = {
    "commands.drop": "drop",
    "commands.estimate": "Estimates estimate",
    "commands.import_predictions": "import_predictions",
    "commands.outcome": "Outcome",
    "commands.replication": "export import_package",
    "commands.rerun": "Change changes rerun",
    "commands.run": "run",
    "store.commit": "commit_waiting",
    "study.load": "bundled_studies",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (module for module, names in _MODULES.items() if name in names.split())
    return getattr(import_module(f".{next(homes, 'commands.status')}", __name__), name)
