"""Support vector regression with a radial kernel, on features and effort scaled to [0, 1]."""

from collections.abc import Sequence

import numpy as np

from ...folds import Floats, Folds, Ints, end_to_end
from ...spec import EstimatorError, Learner, Parameter, Settings
from .algebra import Factor, Gram
from .solver import Family, fit_family

MOST_FREE = 1000  # with more free points, the exact method gives way to pair steps
MOST_ABSENT = 2  # how many of its family's training rows a fold may lack
MOST_TRIED = 16  # how many families a fold tries to join, so that grouping takes linear time


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    grid = np.array([[s["gamma"], s["c"], s["epsilon"], s["tolerance"]] for s in settings])
    order = np.lexsort((grid[:, 1], grid[:, 2], grid[:, 0]))  # each starts from the one before
    sweeps = [order[grid[order, 0] == gamma] for gamma in np.unique(grid[:, 0])]
    out = np.empty((len(settings), len(folds.test)))
    coefficients = np.zeros((len(settings), len(folds.y)))
    before = np.zeros(0, dtype=np.int64)
    for members, rows in _families(folds):
        x, family, least, span = _scaled(folds, members, rows)
        factor = Factor.of(min(len(rows), MOST_FREE))
        resume = len(np.intersect1d(rows, before, assume_unique=True)) > 0.75 * len(rows)
        starts = coefficients[:, rows] if resume else np.zeros((len(settings), len(rows)))
        places = np.concatenate([np.arange(*folds.test_start[f : f + 2]) for f in members])
        for sweep in sweeps:
            guesses, found = starts[sweep].copy(), np.empty((len(sweep), len(places)))
            gram = Gram.of(x, len(rows), grid[sweep[0], 0])
            fit_family(gram, factor, family, grid[sweep, 1:].copy(), guesses, resume, found)
            del gram  # before the next is made
            starts[sweep], out[sweep[:, np.newaxis], places] = guesses, least + span * found
        coefficients[:, before], coefficients[:, rows], before = 0, starts, rows
    for setting, predicted in zip(settings, out, strict=True):
        if np.isnan(predicted).any():
            raise EstimatorError(
                f"svr cannot reach its tolerance on these projects with c = {setting['c']:g} and "
                f"gamma = {setting['gamma']:g}. Lower c, or raise tolerance."
            )
    return out


def _families(folds: Folds) -> list[tuple[list[int], Ints]]:
    """Groups of folds that scale alike and train on nearly the same rows, with all those rows."""
    groups: dict[tuple[int, bytes], list[_Group]] = {}
    table, columns = -1, np.empty(0)
    for fold in np.argsort(folds.table, kind="stable").tolist():
        if folds.table[fold] != table:
            table, columns = int(folds.table[fold]), _columns(folds, fold)
        rows = folds.train_rows(fold)
        seen = columns.take(rows, axis=1)
        ranges = seen.min(axis=1).tobytes() + seen.max(axis=1).tobytes()
        alike = groups.setdefault((table, ranges), [])
        if not any(group.admit(fold, rows) for group in reversed(alike[-MOST_TRIED:])):
            alike.append(_Group(fold, rows, len(folds.y)))
    return [(group.members, group.rows) for alike in groups.values() for group in alike]


class _Group:
    def __init__(self, fold: int, rows: Ints, projects: int) -> None:
        self.members, self.rows, self.fewest = [fold], rows, len(rows)
        self.has = np.zeros(projects, dtype=np.bool_)
        self.has[rows] = True

    def admit(self, fold: int, rows: Ints) -> bool:
        """Take the fold in, if every member then lacks only a few of the group's rows."""
        new = len(rows) - np.count_nonzero(self.has[rows])
        fewest = min(self.fewest, len(rows))
        if len(self.rows) + new - fewest > MOST_ABSENT:
            return False
        self.members.append(fold)
        self.fewest = fewest
        if new:
            self.has[rows] = True
            self.rows = np.flatnonzero(self.has)
        return True


def _columns(folds: Folds, fold: int) -> Floats:
    """A row for each feature, and last the efforts."""
    return np.ascontiguousarray(np.vstack([folds.features(fold).T, folds.y]))


def _scaled(folds: Folds, members: list[int], rows: Ints) -> tuple[Floats, Family, float, float]:
    """A family's points and folds for the solver, and the least effort and the effort range."""
    test, test_start = end_to_end([folds.test_rows(fold) for fold in members])
    point = np.full(len(folds.y), -1)
    point[rows] = np.arange(len(rows))
    others = np.unique(test[point[test] < 0])
    point[others] = len(rows) + np.arange(len(others))
    absent = []
    for fold in members:
        lacks = np.ones(len(rows), dtype=np.bool_)
        lacks[point[folds.train_rows(fold)]] = False
        absent.append(lacks.nonzero()[0])

    columns = _columns(folds, members[0]).take(np.concatenate([rows, others]), axis=1)
    least = columns[:, : len(rows)].min(axis=1, keepdims=True)
    span = columns[:, : len(rows)].max(axis=1, keepdims=True) - least
    scaled = np.divide(columns - least, span, out=np.zeros_like(columns), where=span > 0)
    family = Family(scaled[-1, : len(rows)], *end_to_end(absent), point[test], test_start)
    return scaled[:-1], family, least[-1, 0], span[-1, 0]


def _cost(rows: int, columns: int, settings: Settings) -> float:
    """For a fold with near neighbours in the batch, as in leave-one-out."""
    return 5e-6 + (4e-8 * rows + 2e-10 * rows**2) * (1 + (columns / 20) ** 2)


LEARNER = Learner(
    summary="Support vector regression with a radial kernel, as Weka's SMOreg.",
    revision=1,
    parameters={
        "c": Parameter(float, 1.0, "The price of an error beyond epsilon.", low=0, exclusive=True),
        "epsilon": Parameter(
            float, 0.001, "The error that costs nothing, as a share of the effort range.", low=0
        ),
        "gamma": Parameter(
            float, 0.01, "How fast similarity falls with distance.", low=0, exclusive=True
        ),
        "tolerance": Parameter(
            float,
            1e-6,
            "How far from optimal a fit may stop if it is too large to solve exactly.",
            low=0,
            exclusive=True,
        ),
    },
    cost=_cost,
    predict=predict,
)
