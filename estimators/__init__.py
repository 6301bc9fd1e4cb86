"""Preprocessors, filters, learners and combiners. Each works on all folds at once.

Each is also a scikit-learn estimator: import its class (KNN, Log, CFS, ...) from here, or call
`make_learner` or `make_preprocessor` with its name in a study. These load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .combiners import COMBINER_REVISION, COMBINERS, combine
from .context import Context
from .encode import ENCODE_REVISION, encode
from .folds import CATEGORY, INDICATOR, NUMBER, ORDINAL, Folds
from .registry import LEARNERS, PREPROCESSORS, learner, preprocessor
from .sklearn_api.class_names import classes as _classes
from .spec import ColumnError, Estimator, EstimatorError, Learner, Parameter, Preprocessor, Settings

__all__ = [
    "CATEGORY",
    "COMBINERS",
    "COMBINER_REVISION",
    "ENCODE_REVISION",
    "INDICATOR",
    "LEARNERS",
    "NUMBER",
    "ORDINAL",
    "PREPROCESSORS",
    "ColumnError",
    "Context",
    "Estimator",
    "EstimatorError",
    "Folds",
    "Learner",
    "Parameter",
    "Preprocessor",
    "Settings",
    "combine",
    "encode",
    "learner",
    "preprocessor",
]
if TYPE_CHECKING:
    from .sklearn_api.signatures import *  # noqa: F403  # pyright: ignore[reportMissingModuleSource]

_FACTORIES = ("make_learner", "make_preprocessor")


def __getattr__(name: str) -> Any:
    if name not in (*_FACTORIES, *_classes()):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    scikit = import_module(".sklearn_api.classes", __name__)
    return getattr(scikit, name) if name in _FACTORIES else scikit.class_named(name)


def __dir__() -> list[str]:
    return [*__all__, *_FACTORIES, *_classes()]
