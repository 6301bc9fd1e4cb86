"""ln(1 + x) of each feature."""

import numpy as np

from ..spec import Preprocessor
from . import log

PREPROCESSOR = Preprocessor(
    summary="ln(1 + x) for each feature.",
    revision=1,
    cost=log.PREPROCESSOR.cost,
    transform=lambda folds, settings: log.logged(folds, np.log1p),
)
