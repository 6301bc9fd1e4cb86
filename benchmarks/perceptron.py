"""The perceptron on the work of both studies, and its kernel against the arithmetic limit."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from effortdb.estimators import registry
from effortdb.estimators.folds import Folds
from effortdb.estimators.kernels import simd

from .harness import Case, Cost, call, history, leave_one_out, weka

MLP = registry.learner("mlp")
HIDDEN = [3, 5, 9, 16]
GRID = [
    {"learning_rate": rate / 100, "momentum": momentum / 10, "hidden": hidden}
    for rate, momentum, hidden in product(range(1, 6), range(1, 6), HIDDEN)
]
SPEC = "none | functions.MultilayerPerceptron"
# Enough independent sums to keep the multiply-add units busy.
CHAINS = 12


def ours(given: list[dict[str, Any]], rows: int, columns: int, folds: int, total: int) -> Cost:
    batch = Folds.of(*history(rows, columns), *leave_one_out(rows, folds))
    settings = [MLP.settings(setting) for setting in given]
    return call(lambda: MLP.predict(batch, settings, 1)).scaled(folds, total)


def defaults_in_weka(rows: int, columns: int, folds: int, total: int) -> Cost:
    """A warm JVM. The longest fits warm it up by themselves."""
    cost = weka(*history(rows, columns), [SPEC], folds, passes=2 if rows * columns < 10_000 else 1)
    return Cost(cost.cpu * total / rows, cost.megabytes, note=cost.note)


def grid_in_weka(rows: int, columns: int) -> Cost:
    """Neither the learning rate nor the momentum changes how long a fit takes."""
    specs = [f"{SPEC} -L 0.03 -M 0.3 -H {hidden}" for hidden in HIDDEN]
    cost = weka(*history(rows, columns), specs, folds=1, passes=2)
    return cost.scaled(len(specs), len(GRID), f"settings, 1 of {rows} folds")


@intrinsic
def _chains(typing: Any, sums: Any, turns: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        memory, _ = simd.unpack(context, builder, sums, arguments[0])
        chains = [simd.Variable(memory[chain]) for chain in range(CHAINS)]
        factor = memory[CHAINS]
        with simd.loop(0, simd.Value(builder, arguments[1])):
            for chain in chains:
                chain.set(factor.times_plus(factor, chain.get()))
        for place, chain in enumerate(chains):
            memory[place] = chain.get()

    return numba.void(sums, numba.int64), emit


def limit(given: list[dict[str, Any]], rows: int, columns: int, total: int) -> Cost:
    """The time that the kernel's multiplications alone take at this processor's measured peak.

    A hidden unit needs three for each input, six for its bias, output weight and gradient, and
    five for its level and share of the output.
    """
    turns, sums = 2_000_000, simd.vectors((CHAINS + 1,), np.float32)
    run = numba.njit(lambda sums, turns: _chains(sums, turns))
    each = call(lambda: run(sums, turns)).cpu / (turns * CHAINS * simd.lanes(np.float32))
    units = sum(setting.get("hidden", (columns + 1) // 2) for setting in given)
    return Cost(each * total * 500 * (rows - 1) * units * (3 * columns + 11))


def cases() -> Iterator[Case]:
    # rows, columns, our sample of folds, Weka's
    for rows, columns, folds, sample in [
        (60, 16, 60, 5),
        (499, 11, 128, 3),
        (499, 17, 128, 2),
    ]:
        yield Case(
            f"nnet, leave-one-out, {rows} x {columns}",
            partial(ours, [{}], rows, columns, folds, rows),
            {
                "Weka": partial(defaults_in_weka, rows, columns, sample, rows),
                "arithmetic limit": partial(limit, [{}], rows, columns, rows),
            },
        )
    for columns in (4, 11):
        yield Case(
            f"mlp, {len(GRID)} settings, leave-one-out, 499 x {columns}",
            partial(ours, GRID, 499, columns, 4, 499),
            {
                "Weka": partial(grid_in_weka, 499, columns),
                "arithmetic limit": partial(limit, GRID, 499, columns, 499),
            },
        )
    for rows, columns in [(60, 100), (10_000, 8)]:
        yield Case(
            f"nnet, one fit, {rows} x {columns}",
            partial(ours, [{}], rows, columns, 1, 1),
            {"Weka": partial(defaults_in_weka, rows, columns, 1, 1)},
        )
