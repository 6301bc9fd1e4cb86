"""Preprocessors, filters, learners and combiners. Each works on all folds at once."""

from .combiners import COMBINER_REVISION, COMBINERS, combine
from .encode import ENCODE_REVISION, encode
from .folds import CATEGORY, INDICATOR, NUMBER, ORDINAL, Folds
from .registry import LEARNERS, PREPROCESSORS, learner, preprocessor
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
