"""Random forests and extra trees, as scikit-learn's RandomForestRegressor and ExtraTreesRegressor.

Each tree has a random stream of its own, so a small forest is the first trees of a larger one.
"""

from collections.abc import Sequence

import numpy as np

from ..folds import Floats, Folds, Ints
from ..kernels.draws import below, substream
from ..kernels.grower import CHILD, FIRST, MEAN, STOP, UNLIMITED, Rules, grow, grower_for
from ..kernels.jit import kernel, unsigned
from ..kernels.splits import ANY_GAIN
from ..spec import Learner, Parameter, Settings
from .cart import MIN_LEAF, tree_cost
from .stages import by_stages


def predict(folds: Folds, settings: Sequence[Settings], seed: int) -> Floats:
    # Shares that come to the same number of features in every table are one model.
    first: dict[bytes, float] = {}
    models = []
    for setting in settings:
        counts = np.maximum((setting["features"] * folds.width).astype(np.int64), 1)
        share = first.setdefault(counts.tobytes(), setting["features"])
        models.append((share, setting["min_leaf"], setting["extra"], seed))
    return by_stages(_predict, folds, models, [setting["trees"] for setting in settings])


@kernel
def _predict(
    folds: Folds,
    order: Ints,
    sizes: Ints,
    out: Floats,
    share: float,
    min_leaf: int,
    extra: bool,
    seed: int,
) -> None:
    for fold in range(len(folds.table)):
        grower, start = grower_for(folds, order, fold), folds.test_start[fold]
        nodes, weights = grower.nodes, grower.search.weights
        count, tests = len(weights), folds.test_start[fold + 1] - start
        features = max(int(share * folds.width[folds.table[fold]]), 1)
        rules = Rules(UNLIMITED, min_leaf, min_leaf, features, extra, True, ANY_GAIN, 0.0)
        totals, stage = np.zeros(count + tests), 0
        for tree in range(sizes[-1]):
            key = substream(substream(seed, 0), tree)
            if not extra:
                for row in range(count):
                    weights[row] = 0
                for draw in range(count):
                    weights[unsigned(below(key, draw, count))] += 1
            for node in range(grow(grower, rules, tests, substream(key, -1))):
                if nodes[node, CHILD] == 0:
                    for at in range(nodes[node, FIRST], nodes[node, STOP]):
                        totals[grower.queries[at]] += grower.stats[node, MEAN]
            if tree + 1 == sizes[stage]:
                for test in range(tests):
                    out[stage, start + test] = totals[count + test] / (tree + 1)
                stage += 1


def _cost(rows: int, columns: int, settings: Settings) -> float:
    sampled = rows if settings["extra"] else 0.63 * rows
    # Every feature's list is dealt out at a split, whether it was searched or not.
    searched = columns * (0.4 + 0.6 * settings["features"])
    return settings["trees"] * tree_cost(sampled, searched, None, settings["min_leaf"])


LEARNER = Learner(
    summary="The mean of many randomised trees: a random forest, or extra trees.",
    revision=2,
    parameters={
        "trees": Parameter(int, 100, "How many trees.", low=1),
        "features": Parameter(
            float, 1.0, "The share of the features that a split may use.", 0, 1, exclusive=True
        ),
        "min_leaf": MIN_LEAF,
        "extra": Parameter(bool, False, "Extra trees: random thresholds, and no bootstrap."),
    },
    cost=_cost,
    predict=predict,
    is_random=lambda settings: True,
)
