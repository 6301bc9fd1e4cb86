"""Sharing between workers the compilation that the first run after an install has to do."""

from collections.abc import Sequence

from ..compute.pipeline import Predictor
from ..plan.problem import Problem
from ..study.steps import Step
from .batches import Unit
from .local import Pool


def compile_ahead(pool: Pool, units: Sequence[Unit]) -> None:
    """Have workers warm up on the steps in different orders, each finding the others' on disk.

    Left to their units, all of them would compile the same learners at the same time.
    """
    used = (step for unit in units for cell in unit.cells for step in cell.method.steps)
    steps = [*{(step.role, step.module): step for step in used if not step.is_outside}.values()]
    workers = min(pool.size(), len(units), len(steps))
    for worker in range(workers if workers > 1 else 0):
        # Pairs set out in opposite directions, from starts that are evenly spaced.
        start = worker // 2 * len(steps) // ((workers + 1) // 2)
        order = steps[start:] + steps[:start]
        pool.submit(_warm_up, units[0].cells[0].problem, order[::-1] if worker % 2 else order)


def _warm_up(problem: Problem, steps: list[Step]) -> None:
    Predictor(problem, {}).warm_up(steps)
