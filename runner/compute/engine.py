"""The one call that fits any method on given folds. Studies and estimates both go through it."""

from collections.abc import Sequence
from dataclasses import replace

from ..plan.cells import Cell
from ..study.methods import Tuned
from .ensemble import combine_members
from .fit import explained, fit
from .pipeline import Predictor, batches
from .result import Prediction, joined
from .tune import tune


def predict(
    predictor: Predictor,
    cells: Sequence[Cell],
    folds: range | None = None,
    members: Sequence[Prediction] = (),
) -> list[Prediction]:
    """Each cell's prediction for these folds of the predictor's problem, or for all of them.

    Plain methods may come together, and then share their preprocessing; so may methods that have
    the same members. Those members are fitted first unless their predictions are given. A method
    that fails raises nothing: its prediction has an error.
    """
    if cells[0].method.is_fitted:
        return _fitted(predictor, cells, folds or range(predictor.problem.splits.size))
    members = members or [predict(predictor, [member])[0] for member in cells[0].members]
    return combine_members(cells, members)


def _fitted(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Prediction]:
    """Cells are fitted together, and one by one only if that fails."""
    is_tuned = isinstance(cells[0].method, Tuned)
    pipelines = sum(len(cell.method.pipelines) for cell in cells)
    has_inner = is_tuned or any(cell.inner != "no" for cell in cells)
    values_each = len(predictor.problem.dataset.effort) * (pipelines if has_inner else 1)
    try:
        parts = [
            (tune if is_tuned else fit)(predictor, cells, folds[batch])
            for batch in batches(len(folds), values_each)
        ]
        predictions = [joined(own) for own in zip(*parts, strict=True)]
    except (Exception, SystemExit) as error:
        if len(cells) > 1:
            return [_fitted(predictor, [cell], folds)[0] for cell in cells]
        message, traceback = explained(error, predictor.problem)
        predictions = [Prediction(error=message, traceback=traceback)]
    return [
        replace(prediction, seconds=sum(predictor.seconds[one] for one in cell.method.pipelines))
        for cell, prediction in zip(cells, predictions, strict=True)
    ]
