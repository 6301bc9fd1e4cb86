"""An unpruned regression tree, as scikit-learn's DecisionTreeRegressor."""

import math
from collections.abc import Sequence

from ..folds import Floats, Folds, Ints
from ..kernels.grower import (
    CHILD,
    DEPTH,
    FIRST,
    MEAN,
    STOP,
    UNLIMITED,
    Rules,
    grow,
    grower_for,
)
from ..kernels.jit import kernel
from ..kernels.splits import ANY_GAIN
from ..spec import Learner, Parameter, Settings
from .stages import by_stages

MIN_LEAF = Parameter(int, 1, "The fewest projects in a leaf.", low=1)


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    depths = [setting["depth"] or UNLIMITED for setting in settings]
    return by_stages(_predict, folds, [(setting["min_leaf"],) for setting in settings], depths)


@kernel
def _predict(folds: Folds, order: Ints, depths: Ints, out: Floats, min_leaf: int) -> None:
    rules = Rules(depths[-1], min_leaf, min_leaf, 0, False, True, ANY_GAIN, 0.0)
    for fold in range(len(folds.table)):
        grower, start = grower_for(folds, order, fold), folds.test_start[fold]
        nodes, shift = grower.nodes, start - len(grower.targets)
        for node in range(grow(grower, rules, folds.test_start[fold + 1] - start, 0)):
            for stage, depth in enumerate(depths):
                is_leaf = nodes[node, CHILD] == 0
                if nodes[node, DEPTH] == depth or (is_leaf and nodes[node, DEPTH] < depth):
                    for at in range(nodes[node, FIRST], nodes[node, STOP]):
                        out[stage, shift + grower.queries[at]] = grower.stats[node, MEAN]


def tree_cost(rows: float, columns: float, depth: int | None, min_leaf: int) -> float:
    """CPU seconds to grow one whole tree. A lone test row needs about a fifth of that."""
    levels = min(depth or math.inf, 1 + 1.3 * math.log2(max(rows / min_leaf, 1)))
    splits = min(rows / min_leaf, 2**levels)
    return 1.6e-9 * (columns + 3) * ((rows + 10) * levels + 10 * splits)


LEARNER = Learner(
    summary="An unpruned regression tree (CART).",
    revision=2,
    parameters={
        "depth": Parameter(int, None, "The most splits above a leaf; else unlimited.", low=1),
        "min_leaf": MIN_LEAF,
    },
    cost=lambda rows, columns, settings: tree_cost(
        rows, columns, settings["depth"], settings["min_leaf"]
    ),
    predict=predict,
)
