"""A worker's job for methods that are built from other cells' predictions, with no fitting.

Both protocols choose by the same steps. They differ only in the evidence: each training fold's
inner predictions, or (as published) the very predictions that are then reported.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...estimators import combine
from ...estimators.folds import Floats, Ints, end_to_end
from ...messages import listed
from ...schema import mean_absolute_errors, shortlist
from ..plan.cells import Cell
from .result import Choice, Result


def derive(cells: Sequence[Cell], members: Sequence[Result]) -> list[Result]:
    """Cells that have the same members, in the same groups."""
    evidence = _Evidence(cells[0], members)
    needs = {member.fingerprint: member.digest for member in members}
    results = []
    for cell in cells:
        clock = time.perf_counter()
        if error := _unusable(cell, members):
            result = Result(cell.fingerprint, error=error)
        elif cell.method.combiner:
            result = _ensemble(cell, evidence)
        else:
            result = _pick(cell, evidence)
        results.append(replace(result, needs=needs, seconds=time.perf_counter() - clock))
    return results


def _unusable(cell: Cell, members: Sequence[Result]) -> str | None:
    word = "member" if cell.method.combiner else "candidate"
    named = dict(zip(cell.method.members, members, strict=True))
    if failed := [name for name, member in named.items() if member.error]:
        others = f" So did {listed(failed[1:])}." if len(failed) > 1 else ""
        return f'its {word} "{failed[0]}" failed: {named[failed[0]].error}{others}'
    if cell.method.judges_members and not cell.problem.published:
        for name, member in named.items():
            if not member.inner.size:
                cause = " ".join((member.traceback or "").splitlines()[-3:]).strip()
                return f'its member "{name}" failed on the inner folds that rank it. {cause}'
    return None


class _Evidence:
    """What choices are made on, as one problem per fold or a single one for the whole dataset."""

    def __init__(self, cell: Cell, members: Sequence[Result]) -> None:
        self.problem, self.method, self.members = cell.problem, cell.method, members

    @cached_property
    def outer(self) -> Floats:
        return np.stack([member.predicted for member in self.members])

    @cached_property
    def inner(self) -> Floats:
        return np.stack([member.inner for member in self.members])

    @cached_property
    def contest(self) -> tuple[Floats, Floats, Ints]:
        effort, splits = self.problem.dataset.effort, self.problem.splits
        if self.problem.published:
            return effort[splits.keys[2] - 1], self.outer, splits.starts[[0, -1]]
        rows, starts = end_to_end([splits.train_rows(fold) for fold in range(splits.size)])
        return effort[rows], self.inner, starts

    @cached_property
    def errors(self) -> Floats:
        return mean_absolute_errors(*self.contest)

    @cached_property
    def shortlisted(self) -> tuple[Ints, np.ndarray]:
        groups, names = self.method.groups, self.method.members
        found = shortlist(
            *self.contest, groups, names, seed=self.problem.seed, **self.problem.judging
        )
        return found.winner, found.reasonable


def _pick(cell: Cell, evidence: _Evidence) -> Result:
    pick = int(evidence.errors[0].argmin())  # a tie goes to the first in grid order
    winner = evidence.members[pick]
    point = [Choice(None, None, "parameter", value) for value in cell.method.pipelines[pick].point]
    return Result(cell.fingerprint, winner.keys, winner.predicted, choices=point + winner.choices)


def _ensemble(cell: Cell, evidence: _Evidence) -> Result:
    method, splits, members = cell.method, cell.problem.splits, evidence.members
    per_fold = method.judges_members and not cell.problem.published
    labels = [splits.label(fold) for fold in range(splits.size)] if per_fold else [(None, None)]
    starts = splits.starts if per_fold else splits.starts[[0, -1]]
    with_inner = cell.inner != "no" and all(member.inner.size for member in members)
    inner_starts = np.concatenate([[0], np.cumsum(members[0].inner_sizes)])
    inner_starts = inner_starts if per_fold else inner_starts[[0, -1]]
    predicted, inner, choices = [], [], []
    for index, label in enumerate(labels):
        chosen, reasonable = np.arange(len(members)), np.ones(len(members), bool)
        if method.groups:
            chosen, reasonable = (array[index] for array in evidence.shortlisted)
        if method.best:
            keep = evidence.errors[index, chosen].argsort(kind="stable")[: method.best]
            chosen, reasonable = chosen[keep], reasonable[keep]
        errors = evidence.errors[index, chosen] if method.combiner == "irwm" else None
        combiner = method.combiner or ""
        part = evidence.outer[chosen, starts[index] : starts[index + 1]]
        estimate, weights = combine(combiner, part, errors)
        predicted.append(estimate)
        if with_inner:
            part = evidence.inner[chosen, inner_starts[index] : inner_starts[index + 1]]
            inner.append(combine(combiner, part, errors)[0])
        for place, member in enumerate(chosen):
            weight = None if weights is None else float(weights[place])
            note = None if reasonable[place] else "no candidate of its group beat guessing"
            choices.append(Choice(*label, "member", method.members[member], weight, note))
    result = Result(cell.fingerprint, splits.keys, np.concatenate(predicted), choices=choices)
    if not np.isfinite(result.predicted).all():
        return Result(cell.fingerprint, error="its members' predictions are too large to combine")
    if with_inner:
        result = replace(result, inner=np.concatenate(inner), inner_sizes=members[0].inner_sizes)
    return replace(result, has_inner=with_inner or cell.inner == "needed")
