"""Print how accurate `recommended` and the baselines are, and how well the ranges hold."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from effortdb.data import Dataset, NewProjects, Source, load
from effortdb.estimators import Folds, encode, learner
from effortdb.estimators.folds import Floats
from effortdb.messages.amounts import Unit
from effortdb.runner.forecast.backtest import Setup
from effortdb.runner.forecast.build import forecast
from effortdb.runner.plan.schemes.leave_one_out import LeaveOneOut
from effortdb.schema import scores

from . import histories

NINE = "albrecht china cocomo81 desharnais finnish kemerer maxwell miyazaki94 nasa93"
OTHERS = "isbsg10 kitchenham nasa60 sdr telecom1 ucp"
METHODS = ("median", "abe0", "loglog", "atlm", "lp4ee", "recommended")
LENGTHS = (12, 20, 35, 60, 100, 250)


def accuracies(dataset: Dataset, methods: Sequence[str] = METHODS) -> list[float]:
    """Each method's SA under leave-one-out."""
    splits = LeaveOneOut().split(dataset, 1)
    predicted = [Setup.built_in(method).predict(dataset, splits) for method in methods]
    return [score["sa"] for score in scores(dataset.effort, predicted)]


def held_out_ranges(dataset: Dataset, parts: int = 10) -> Floats:
    """[projects, 2]: whether each project's 80% range holds it, and that range's high / low.

    Each part of the dataset is in turn the new projects, and the rest is their history.
    """
    part = np.random.default_rng(1).permutation(len(dataset.effort)) % parts
    found = np.empty((len(part), 2))
    for number in range(parts):
        new = part == number
        by_row = {
            name: getattr(dataset, name)
            for name in ("x", "effort", "started", "finished", "expert")
        }
        past = {name: values[~new] for name, values in by_row.items() if values is not None}
        labels = ("",) * np.count_nonzero(new)
        expert = None if dataset.expert is None else dataset.expert[new]
        items = forecast(
            replace(dataset, labels=None, texts={}, **past),
            NewProjects(labels, dataset.x[new], expert=expert),
            Setup.built_in("recommended"),
            Unit.of(""),
        ).items
        low, high = np.array([(item.low, item.high) for item in items]).T
        actual = dataset.effort[new]
        found[new] = np.column_stack([(low <= actual) & (actual <= high), high / low])
    return found


def public(names: str) -> Iterator[list[str]]:
    yield ["Dataset", "Projects", *METHODS, "Range holds", "High / low"]
    table, held = [], []
    for name in names.split():
        dataset = load(Source(name=name))
        table.append(accuracies(dataset))
        held.append(held_out_ranges(dataset))
        yield [name, str(len(dataset.effort)), *_marked(table[-1]), *_coverage(held[-1])]
    pooled = np.concatenate(held)
    yield ["Mean, or pooled", str(len(pooled)), *_marked(np.mean(table, 0)), *_coverage(pooled)]


def simulated(seeds: int = 24, new: int = 150) -> Iterator[list[str]]:
    """Median SA on fresh projects, since one runaway estimate would ruin a baseline's mean."""
    yield ["Kind of history", *METHODS]
    for kind in histories.KINDS:
        table = []
        for seed in range(1000, 1000 + seeds):  # none of the seeds that the priors were tried on
            rows = LENGTHS[seed // 2 % len(LENGTHS)]
            x, y, types = histories.simulated(kind, rows + new, seed)
            folds = Folds.of(x, y, [np.arange(rows)], [rows + np.arange(new)], types)
            predicted = [predictions(folds, method) for method in METHODS]
            table.append([score["sa"] for score in scores(y[rows:], predicted)])
        yield [kind, *_marked(np.median(table, axis=0))]


def predictions(folds: Folds, method: str) -> Floats:
    chosen = learner(method)
    return chosen.predict(folds if chosen.takes_raw else encode(folds), [chosen.settings({})], 1)[0]


def _marked(values: Sequence[float] | Floats) -> list[str]:
    shown = [f"{value:.3f}" if value > -10 else "< -10" for value in values]
    shown[np.argmax(values)] = f"**{shown[np.argmax(values)]}**"
    return shown


def _coverage(held: Floats) -> list[str]:
    return [f"{held[:, 0].mean():.1%}", f"{np.median(held[:, 1]):.1f}"]


def main() -> None:
    tables = {"nine": public(NINE), "others": public(OTHERS), "simulated": simulated()}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("table", nargs="?", choices=tables, help="default: all")
    chosen = parser.parse_args().table
    for name in [chosen] if chosen else tables:
        header = next(tables[name])
        print(f"| {' | '.join(header)} |\n|---|{'---:|' * (len(header) - 1)}")
        for row in tables[name]:
            print(f"| {' | '.join(row)} |", flush=True)
        print()


if __name__ == "__main__":
    main()
