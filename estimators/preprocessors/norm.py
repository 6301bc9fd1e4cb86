"""Each feature scaled by its training range, as Weka's Normalize."""

from ..folds import Folds
from ..kernels.columns import extremes
from ..kernels.moments import ratio
from ..spec import Preprocessor, Settings
from .tables import copied, distinct


def transform(folds: Folds, settings: Settings) -> Folds:
    limits = extremes(folds)
    first, group = distinct(folds, limits)
    low, high = limits[first, :1], limits[first, 1:]
    result = copied(folds, first, group)
    return result._replace(x=ratio(result.x - low, high - low))


PREPROCESSOR = Preprocessor(
    summary="Each feature scaled so that its training values span 0 to 1.",
    revision=1,
    cost=lambda rows, columns, settings: 2e-9 * rows * columns,
    transform=transform,
)
