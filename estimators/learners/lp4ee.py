"""LP4EE (Sarro and Petrozziello 2018): minimise sum |y - Xw| with w >= 0 and Xw >= 0.

Each bound, project and constraint is a plane in the space of weights, and an optimum lies where as
many planes meet as there are weights. The solver walks downhill from corner to corner, passing
every project's plane that it pays to pass in one step, as Barrodale and Roberts do.
"""

import numpy as np

from ..folds import Floats, Ints
from ..kernels.jit import kernel
from ..spec import EstimatorError, Learner
from .one_fold import Fold, fold_by_fold, weighted_sums

# Planes are nudged apart by up to this share, so that no step has length zero and the walk cannot
# circle. The last corner is then solved again with the planes in their true places.
NUDGE = 1e-9
# A tiny price on each weight, higher for later columns, picks one of several equally good corners.
PRICE = 1e-8
NOISE = 1e-12


def estimate(fold: Fold) -> Floats:
    return weighted_sums(fold.new, fit(fold.x, fold.y))


def fit(x: Floats, y: Floats) -> Floats:
    """The optimal weights."""
    scale = np.abs(x).mean(axis=0)
    used = np.flatnonzero(scale)
    width, projects = len(used), len(y)
    scaled = x[:, used] / scale[used]
    # A row without negative values cannot get a negative estimate, so it needs no constraint.
    planes = np.concatenate([scaled, np.eye(width), scaled[(scaled < 0).any(axis=1)]])
    heights = np.zeros(len(planes))
    heights[:projects] = y
    nudges = NUDGE * (1.5 + np.sin(np.arange(len(planes)) ** 2.0) / 2)
    nudged = heights - nudges * np.where(heights > 0, heights, y.mean())
    nudged[projects : projects + width] = 0

    rows, columns = np.divmod(np.flatnonzero(planes), max(width, 1))
    starts = np.searchsorted(rows, np.arange(len(planes) + 1))
    slope = PRICE * projects * np.sqrt(np.arange(2.0, width + 2)) - scaled.sum(axis=0)
    corner = np.arange(projects, projects + width)
    values = planes[rows, columns]
    if not _walk(starts, columns, values, -nudged, projects, slope, np.eye(width), corner):
        raise EstimatorError("lp4ee found no optimum; look for columns that are nearly copies.")

    bounds = corner[(corner >= projects) & (corner < projects + width)]
    solved = np.linalg.solve(planes[corner], heights[corner])
    solved[bounds - projects] = 0
    weights = np.zeros(x.shape[1])
    weights[used] = np.maximum(solved, 0) / scale[used]
    return weights


@kernel
def _walk(
    starts: Ints,
    columns: Ints,
    values: Floats,
    gap: Floats,
    projects: int,
    slope: Floats,
    edges: Floats,
    corner: Ints,
) -> bool:
    """Move `corner` from w = 0 to the optimum; false if it never gets there.

    The planes' normals are sparse rows, the projects' first. `gap` is how far w lies above each
    plane, `slope` is the objective's gradient without the corner's own planes, and moving along
    `edges[k]` rises one unit above plane `corner[k]` while staying on the others.
    """
    count, width = len(gap), len(corner)
    side, rate, distance = np.empty(count), np.empty(count), np.empty(count)
    heap = np.empty(count, np.int64)
    for plane in range(count):
        side[plane] = -1.0 if plane < projects else 0.0 if plane < projects + width else 1.0

    for _ in range(1000 + 50 * count):
        leaving, way, descent, steepest, length = -1, 0.0, 0.0, 0.0, 0.0
        for k in range(width):
            along, size = 0.0, 0.0
            for j in range(width):
                along += slope[j] * edges[k, j]
                size += abs(edges[k, j])
            change = 1 - abs(along) if corner[k] < projects else along
            if change < -NOISE * projects * size and change < steepest * size:
                leaving, descent, steepest, length = k, change, change / size, size
                way = 1.0 if along < 0 else -1.0
        if leaving < 0:
            return True

        ahead = 0
        for plane in range(count):
            total = 0.0
            for at in range(starts[plane], starts[plane + 1]):
                total += values[at] * edges[leaving, columns[at]]
            rate[plane] = way * total
            if side[plane] * rate[plane] < -10 * NOISE * length:
                distance[plane] = -gap[plane] / rate[plane]
                heap[ahead] = plane
                ahead += 1
        if ahead == 0:
            return False
        for at in range(ahead // 2, -1, -1):
            _sink(heap, distance, at, ahead)

        plane, new_side, entering = corner[leaving], way, -1
        while True:
            if plane < projects:
                for at in range(starts[plane], starts[plane + 1]):
                    slope[columns[at]] += (new_side - side[plane]) * values[at]
            side[plane] = new_side
            if entering >= 0:
                break
            plane = heap[0]
            ahead -= 1
            heap[0] = heap[ahead]
            _sink(heap, distance, 0, ahead)
            descent += 2 * abs(rate[plane])
            new_side = -side[plane]
            if plane >= projects or descent >= 0 or ahead == 0:
                new_side, entering = 0.0, plane

        step = distance[entering] if distance[entering] > 0 else 0.0
        for plane in range(count):
            gap[plane] += step * rate[plane]
        gap[entering], corner[leaving] = 0.0, entering
        for j in range(width):
            edges[leaving, j] /= way * rate[entering]
        for k in range(width):
            total = 0.0
            for at in range(starts[entering], starts[entering + 1]):
                total += values[at] * edges[k, columns[at]]
            if k != leaving and total != 0:
                for j in range(width):
                    edges[k, j] -= total * edges[leaving, j]
    return False


@kernel
def _sink(heap: Ints, key: Floats, at: int, size: int) -> None:
    """Restore a heap, least key first, below position `at`."""
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and key[heap[child + 1]] < key[heap[child]]:
            child += 1
        if key[heap[at]] <= key[heap[child]]:
            return
        heap[at], heap[child] = heap[child], heap[at]
        at = child


LEARNER = Learner(
    summary="Non-negative weights with the least absolute error, by linear programming (LP4EE).",
    revision=1,
    predict=fold_by_fold(estimate),
    needs_positive_effort=True,
    cost=lambda rows, columns, settings: 1e-4 + 3e-9 * rows * columns * (columns + 20),
)
