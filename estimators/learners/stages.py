"""For learners whose smaller models are stages on the way to a larger one."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ..folds import Floats, Folds
from ..kernels.columns import value_order


def by_stages(
    kernel: Callable[..., None], folds: Folds, models: Sequence[tuple], stages: Sequence[int]
) -> Floats:
    """Each setting's estimates, from one fit of each distinct model.

    `kernel(folds, value order, stages, out, *model)` fills a row of `out` for each rising stage.
    """
    alike: dict[tuple, list[int]] = defaultdict(list)
    for setting, model in enumerate(models):
        alike[model].append(setting)
    order, predicted = value_order(folds), np.empty((len(models), len(folds.test)))
    for model, settings in alike.items():
        wanted, rows = np.unique([stages[setting] for setting in settings], return_inverse=True)
        out = np.empty((len(wanted), len(folds.test)))
        kernel(folds, order, wanted, out, *model)
        predicted[settings] = out[rows]
    return predicted
