"""The one call that fits any method on given folds. Studies and estimates both go through it."""

from collections.abc import Sequence
from dataclasses import replace

from ..plan.cells import Cell
from ..study.methods import Tuned
from .ensemble import combine_members
from .fit import explained, fit
from .intervals import with_intervals
from .pipeline import Predictor, batches
from .result import Part, Prediction, joined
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
    folds = folds or range(cells[0].folds)
    if cells[0].method.is_fitted:
        predictions = _fitted(predictor, cells, folds)
    else:
        members = members or [whole(one, predict(predictor, [one])) for one in cells[0].members]
        predictions = combine_members(cells, members)
    return [_finished(cell, folds, one) for cell, one in zip(cells, predictions, strict=True)]


def whole(cell: Cell, parts: Sequence[Part]) -> Part:
    """A cell's prediction from those of all its fitted folds, in order."""
    first, splits = joined(parts), cell.problem.splits
    if first.error or cell.folds == splits.size:
        return first
    copies = [first.in_repeat(repeat) for repeat in range(2, splits.repeats + 1)]
    return joined([first, *copies])


def _fitted(predictor: Predictor, cells: Sequence[Cell], folds: range) -> list[Prediction]:
    """Cells are fitted together, and one by one only if that fails."""
    problem, is_tuned = predictor.problem, isinstance(cells[0].method, Tuned)
    has_inner = is_tuned or any(cell.needs_inner for cell in cells)
    fits = sum(cell.method.fits for cell in cells) if has_inner else 1
    runs = problem.splits.by_repeat(folds) if any(cell.is_random for cell in cells) else [folds]
    predictor.seconds.clear()
    try:
        parts = [
            (tune if is_tuned else fit)(seeded, cells, run[batch])
            for run in runs
            for seeded in [predictor.in_repeat(problem.splits.label(run.start)[0])]
            for batch in batches(len(run), len(problem.projects.effort) * fits)
        ]
        predictions = [joined(own) for own in zip(*parts, strict=True)]
    except (Exception, SystemExit) as error:
        if len(cells) > 1:
            return [_fitted(predictor, [cell], folds)[0] for cell in cells]
        message, traceback = explained(error, problem)
        predictions = [Prediction(error=message, traceback=traceback)]
    spent = predictor.seconds
    return [
        replace(one, seconds=sum(spent.values()) if is_tuned else spent[cell.method.pipelines[0]])
        for cell, one in zip(cells, predictions, strict=True)
    ]


def _finished(cell: Cell, folds: range, prediction: Prediction) -> Prediction:
    """With its intervals, and with inner predictions only if they are to be stored."""
    if prediction.error or not cell.problem.levels:
        return prediction
    prediction = with_intervals(prediction, cell.problem, folds)
    return prediction.without_inner() if cell.inner == "no" else prediction
