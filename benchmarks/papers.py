"""The papers' studies as whole commands, beside Weka on the same tables and grids.

Ours is measured in full, with start-up, statistics and storage. Weka's time is its working
thread's alone, on a warm JVM, and is scaled up from a sample of each dataset's folds.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from effortdb.runner.parallel.workers import Workers
from effortdb.runner.plan.build import plan
from effortdb.runner.study.load import read_study
from effortdb.schema import query

from .estimators import WEKA_LEARNERS
from .harness import Case, Cost, effortdb, scratch, weka

COMBA_FOLDS, HOSNI_FOLDS = 10, 2
SVR = "weka.classifiers.functions.supportVector"
HOSNI_LEARNERS = {
    "knn": "lazy.IBk -K {k}",
    "svr": f'functions.SMOreg -C {{c}} -K "{SVR}.RBFKernel -G {{gamma}}"'
    f' -I "{SVR}.RegSMOImproved -V -L {{epsilon}}"',
    "mlp": "functions.MultilayerPerceptron -L {learning_rate} -M {momentum} -H {hidden}",
    "tree": "trees.REPTree -M {min_leaf} -V {min_variance} -L {max_depth}",
}


def whole_run(study: str, *options: str) -> Cost:
    folder = scratch("papers")
    # Compilation happens once for an installation, and has its own line in the table.
    (folder / "warm.toml").write_text(f'extends = "{study}"\ndatasets = ["demo_organic"]')
    for name in ("warm", study):
        (folder / f"{name}.duckdb").unlink(missing_ok=True)
    effortdb("run", "warm.toml", "--db", "warm.duckdb", cwd=folder)
    return effortdb("run", study, "--db", f"{study}.duckdb", *options, cwd=folder)


def planned(study: str) -> Any:
    with Workers() as workers:
        return plan(read_study(study), workers.call)


def filled(x: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(x), np.nanmedian(x, axis=0), x)


def summed(costs: list[Cost], note: str) -> Cost:
    return Cost(sum(c.cpu for c in costs), max(c.megabytes or 0 for c in costs), note=note)


def comba_in_weka(study: str) -> Cost:
    comba = planned(study)
    pairs = [name.split("+") for name in comba.methods if "bamboo" not in name]
    specs = [f"{preprocessor} | {WEKA_LEARNERS[learner]}" for preprocessor, learner in pairs]
    costs = [
        weka(filled(one.dataset.x), one.dataset.effort, specs, COMBA_FOLDS, warm_up=specs[:8])
        for one in comba.problems
    ]
    return summed(
        costs, f"{COMBA_FOLDS} folds a dataset; {len(specs)} methods, as it has no BAMBOO"
    )


def hosni_in_weka() -> Cost:
    """Weka is handed each filter's columns, and is not charged for selecting them."""
    hosni, db = planned("hosni-published"), scratch("papers") / "hosni-published.duckdb"
    tuned = [hosni.methods[name] for name in ("Knn", "SVR", "MLP", "DT")]
    grids = [
        [
            f"none | {HOSNI_LEARNERS[one.learner.use].format(**one.learner.settings)}"
            for one in method.pipelines
        ]
        for method in tuned
    ]
    specs, warm_up = (
        [line for grid in grids for line in grid],
        [line for grid in grids for line in grid[:5]],
    )
    kept = "select value from selections where kind = 'feature' and dataset = ? and method = ?"
    costs = []
    for problem, method in product(hosni.problems, ("Knn", "CFSKnn", "LCKnn", "RKnn")):
        dataset = problem.dataset
        names = {name for (name,) in query(kept, db, params=[dataset.name, method])}
        columns = [not names or feature.name in names for feature in dataset.features]
        costs.append(
            weka(dataset.x[:, columns], dataset.effort, specs, HOSNI_FOLDS, warm_up=warm_up)
        )
    return summed(costs, f"{HOSNI_FOLDS} folds a dataset")


def cases() -> Iterator[Case]:
    for study in ("comba", "comba-published"):
        yield Case(
            f"run {study}", partial(whole_run, study), {"Weka": partial(comba_in_weka, study)}
        )
    yield Case(
        "run hosni-published", partial(whole_run, "hosni-published"), {"Weka": hosni_in_weka}
    )
    yield Case("run hosni", partial(whole_run, "hosni"))
