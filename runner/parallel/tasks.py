"""What a worker process is asked to do."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..compute.engine import predict
from ..compute.pipeline import Predictor
from ..compute.result import Result
from ..plan.cells import Cell
from ..user_code.files import FileUse
from ..user_code.watch import watching
from .workers import time_limit

if TYPE_CHECKING:
    from ..user_code.load import Code


def compute_cells(
    cells: Sequence[Cell], folds: range, codes: Mapping[str, "Code"], members: Sequence[Result] = ()
) -> tuple[list[Result], FileUse | None]:
    """Each cell's part for these folds, and what the user's code, if any, did with files."""
    with watching(codes.values()) as use:
        predictor = Predictor(cells[0].problem, codes)
        predictor.warm_up(step for cell in cells if not members for step in cell.method.steps)
        with time_limit(cells[0].method.timeout):
            predictions = predict(predictor, cells, folds, members)
    needs = {member.fingerprint: member.digest for member in members}
    place = {fingerprint: number for number, fingerprint in enumerate(needs, 1)}
    results = []
    for cell, prediction in zip(cells, predictions, strict=True):
        named = dict(zip(cell.method.members, members, strict=True))
        choices = [
            one._replace(member=place[named[one.value].fingerprint])
            if one.kind == "member"
            else one
            for one in prediction.choices
        ]
        results.append(
            Result.of(prediction, fingerprint=cell.fingerprint, needs=needs, choices=choices)
        )
    return results, use
