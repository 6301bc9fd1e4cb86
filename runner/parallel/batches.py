"""Dividing cells into units of work. How they are divided never changes a prediction."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from ..grouping import grouped
from ..plan.cells import Cell
from ..study.methods import Searched

UNIT_SECONDS = 2.0
TEXT_SECONDS = 2e-4  # for each training row of a fit that reads text
FEWEST_FOLDS = 64  # fewer would leave vector lanes empty, and repeat the work that folds share


@dataclass(frozen=True, eq=False)
class Unit:
    """Some folds of cells that share a dataset and their preprocessing."""

    cells: tuple[Cell, ...]
    folds: range

    @property
    def cost(self) -> float:
        return sum(map(cost, self.cells)) * len(self.folds) / self.cells[0].folds


def cost(cell: Cell) -> float:
    """A rough guess of CPU seconds."""
    problem, method = cell.problem, cell.method
    if not method.is_fitted:
        return 0.01 + 5e-6 * problem.inner_size * bool(method.groups and not problem.published)
    rows, columns = problem.inner_size // problem.splits.size, problem.width
    each = sum(
        5e-3 + 1e-6 * rows * columns
        if step.is_outside
        else step.spec.cost(rows, columns, step.settings)
        for step in method.steps
        if step.is_outside or step.role == "learner"
    )
    if problem.projects.texts and any(not s.is_outside and s.spec.uses for s in method.steps):
        each += TEXT_SECONDS * rows * len(method.pipelines)
    passes = problem.inner_folds - 1.5 if method.kind == "tuned" or cell.needs_inner else 0
    return 1e-3 + each * method.fits / len(method.pipelines) * cell.folds * (
        passes + (method.kind != "tuned")
    )


def units(cells: Sequence[Cell], workers: int) -> Iterator[Unit]:
    # A few slow cells of the user's would otherwise leave cores idle.
    outside = sum(cell.method.is_outside for cell in cells)
    outside_parts = ceil(4 * workers / outside) if outside and workers > 1 else 1
    for on_dataset in grouped(cells, lambda cell: cell.problem):
        for alike in grouped(on_dataset, _sharing_key):
            cheap = sum(map(cost, alike)) < UNIT_SECONDS
            by_learner = grouped(alike, lambda cell: cell.method.pipelines[0].learner.module)
            for group in [alike] if cheap else by_learner:
                yield from _by_folds(group, outside_parts)


def _sharing_key(cell: Cell) -> Hashable:
    """Equal for cells that can share a unit."""
    method = cell.method
    alone = method.kind == "tuned" or method.is_outside or method.timeout
    return cell if alone else (method.pipelines[0].chain_key, cell.folds)


def _by_folds(cells: Sequence[Cell], outside_parts: int) -> Iterable[Unit]:
    method, folds = cells[0].method, cells[0].folds
    parts = ceil(sum(map(cost, cells)) / UNIT_SECONDS)
    if method.timeout:
        size = folds  # the limit is on the whole cell
    elif method.is_outside or isinstance(method, Searched):  # slow, even in a single fold
        size = ceil(folds / max(parts, outside_parts))
    else:
        size = ceil(folds / parts / FEWEST_FOLDS) * FEWEST_FOLDS
    starts = range(0, folds, size)
    return (Unit(tuple(cells), range(start, min(start + size, folds))) for start in starts)
