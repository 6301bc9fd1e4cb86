"""Methods that are built from other methods' predictions, with no fitting.

Both protocols choose by the same steps. They differ only in the evidence: each training fold's
inner predictions, or (as published) the very predictions that are then reported.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import cast

import numpy as np

from ...estimators import combine
from ...estimators.combiners import stacking_weights
from ...estimators.folds import Floats, Ints, end_to_end
from ...messages import listed
from ...schema import Shortlist, losses, shortlist
from ..plan.cells import Cell
from ..plan.problem import Problem
from ..study.methods import Choosing, Ensemble
from .result import Choice, Prediction
from .tune import tuning_losses


def combine_members(cells: Sequence[Cell], members: Sequence[Prediction]) -> list[Prediction]:
    """Cells that have the same members, in the same groups."""
    evidence, predictions = _Evidence(cells[0].problem, members), []
    for cell in cells:
        method = cell.method
        if not isinstance(method, Ensemble):
            _warm_up()
        elif method.scores_members:
            _warm_up(bool(method.groups), method.combiner == "stack")
        clock = time.perf_counter()
        if error := _unusable(cell, members):
            prediction = Prediction(error=error)
        elif isinstance(method, Ensemble):
            prediction = _ensemble(cell, method, evidence)
        else:
            prediction = _best_candidate(cast(Choosing, method), evidence)
        predictions.append(replace(prediction, seconds=time.perf_counter() - clock))
    return predictions


@cache
def _warm_up(selects: bool = False, stacks: bool = False) -> None:
    """Import and start what choosing needs, so that timing counts the choosing alone."""
    actual = np.arange(1.0, 9.0) ** 2
    contest = actual, np.stack([actual * 1.1, actual * 1.2]), np.array([0, len(actual)])
    losses(*contest)
    if selects:
        shortlist(*contest, [0, 0], ["a", "b"], seed=1, alpha=0.05, design="blocked")
    if stacks:
        stacking_weights(contest[1], actual)


def _unusable(cell: Cell, members: Sequence[Prediction]) -> str | None:
    method = cell.method
    word = "member" if isinstance(method, Ensemble) else "candidate"
    named = dict(zip(method.members, members, strict=True))
    if failed := [name for name, member in named.items() if member.error]:
        others = f" So did {listed(failed[1:])}." if len(failed) > 1 else ""
        return f'its {word} "{failed[0]}" failed: {named[failed[0]].error}{others}'
    if (
        isinstance(method, Ensemble)
        and (method.scores_members or cell.problem.levels)
        and not cell.problem.published
    ):
        for name, member in named.items():
            if not member.inner.size:
                cause = " ".join((member.traceback or "").splitlines()[-3:]).strip()
                return f'its member "{name}" failed on the inner folds that rank it. {cause}'
    return None


class _Evidence:
    """What choices are made on, in one part for each fold, or one for the whole dataset."""

    def __init__(self, problem: Problem, members: Sequence[Prediction]) -> None:
        self.problem, self.members = problem, members
        self._shortlist: Shortlist | None = None

    @cached_property
    def outer(self) -> Floats:
        return np.stack([member.predicted for member in self.members])

    @cached_property
    def inner(self) -> Floats:
        return np.stack([member.inner for member in self.members])

    @cached_property
    def contest(self) -> tuple[Floats, Floats, Ints]:
        effort, splits = self.problem.projects.effort, self.problem.splits
        if self.problem.published:
            return effort[splits.keys[2] - 1], self.outer, splits.starts[[0, -1]]
        inner = (splits.inner_folds(fold, self.problem.inner_folds) for fold in range(splits.size))
        rows, starts = end_to_end([folds.tested for folds in inner])
        return effort[rows], self.inner, starts

    @cached_property
    def errors(self) -> Floats:
        return losses(*self.contest)

    def weighing(self, combiner: str, part: int, chosen: Ints) -> Floats | None:
        """What a combiner weighs the chosen members by."""
        if combiner == "stack":
            actual, predicted, starts = self.contest
            rows = slice(starts[part], starts[part + 1])
            return stacking_weights(predicted[chosen, rows], actual[rows])
        return self.errors[part, chosen] if combiner == "irwm" else None

    def shortlist(self, method: Ensemble) -> Shortlist:
        options = {"seed": self.problem.seed, **self.problem.statistics}
        if self._shortlist is None:
            self._shortlist = shortlist(*self.contest, method.groups, method.members, **options)
        return self._shortlist


def _best_candidate(method: Choosing, evidence: _Evidence) -> Prediction:
    pick = int(tuning_losses(evidence.problem, method, *evidence.contest)[0].argmin())
    winner = evidence.members[pick]
    point = [Choice(None, None, "parameter", value) for value in method.pipelines[pick].point]
    return Prediction(keys=winner.keys, predicted=winner.predicted, choices=point + winner.choices)


def _ensemble(cell: Cell, method: Ensemble, evidence: _Evidence) -> Prediction:
    splits, members = cell.problem.splits, evidence.members
    per_fold = method.scores_members and not cell.problem.published
    labels = [splits.label(fold) for fold in range(splits.size)] if per_fold else [(None, None)]
    starts = splits.starts if per_fold else splits.starts[[0, -1]]
    with_inner = cell.needs_inner and all(member.inner.size for member in members)
    inner_starts = np.concatenate([[0], np.cumsum(members[0].inner_sizes)])
    inner_starts = inner_starts if per_fold else inner_starts[[0, -1]]
    predicted, inner, choices = [], [], []
    for index, label in enumerate(labels):
        chosen, reasonable = np.arange(len(members)), np.ones(len(members), bool)
        if method.groups:
            chosen, reasonable = (array[index] for array in evidence.shortlist(method))
        if method.best:
            keep = evidence.errors[index, chosen].argsort(kind="stable")[: method.best]
            chosen, reasonable = chosen[keep], reasonable[keep]
        weigh_by = evidence.weighing(method.combiner, index, chosen)
        part = evidence.outer[chosen, starts[index] : starts[index + 1]]
        estimate, weights = combine(method.combiner, part, weigh_by)
        predicted.append(estimate)
        if with_inner:
            part = evidence.inner[chosen, inner_starts[index] : inner_starts[index + 1]]
            inner.append(combine(method.combiner, part, weigh_by)[0])
        for place, member in enumerate(chosen):
            weight = None if weights is None else float(weights[place])
            note = None if reasonable[place] else "no candidate of its group beat guessing"
            choices.append(Choice(*label, "member", method.members[member], weight, note))
    result = Prediction(keys=splits.keys, predicted=np.concatenate(predicted), choices=choices)
    if not np.isfinite(result.predicted).all():
        return Prediction(error="its members' predictions are too large to combine")
    if with_inner:
        result = replace(result, inner=np.concatenate(inner), inner_sizes=members[0].inner_sizes)
    return replace(result, has_inner=with_inner or cell.inner == "needed")
