"""The papers' studies as whole commands, beside Weka on the same tables and grids.

Ours is measured in full, with start-up, statistics and storage. Weka's time is its working
thread's alone, on a warm JVM, and is scaled up from a sample of each dataset's folds.
"""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from effortdb.runner.parallel.workers import Workers
from effortdb.runner.plan.build import plan
from effortdb.runner.study.load import read_study
from effortdb.schema import query

from .estimators import WEKA_LEARNERS
from .harness import Case, Cost, effortdb, scratch, weka

COMBA_FOLDS, HOSNI_FOLDS = 5, 2
HOSNI_SAMPLE = ("albrecht", "miyazaki94")  # China alone takes minutes
SVR = "weka.classifiers.functions.supportVector"
HOSNI_LEARNERS = {
    "knn": "lazy.IBk -K {k}",
    "svr": f'functions.SMOreg -C {{c}} -K "{SVR}.RBFKernel -G {{gamma}}"'
    f' -I "{SVR}.RegSMOImproved -V -L {{epsilon}}"',
    "mlp": "functions.MultilayerPerceptron -L {learning_rate} -M {momentum} -H {hidden}",
    "tree": "trees.REPTree -M {min_leaf} -V {min_variance} -L {max_depth}",
}


def study_file(study: str, datasets: Sequence[str] = ()) -> str:
    """A bundled study, or a file that takes only some datasets."""
    if not datasets:
        return study
    path = scratch("papers") / f"{study}-{'-'.join(datasets)}.toml"
    path.write_text(f'extends = "{study}"\ndatasets = {json.dumps(datasets)}')
    return str(path)


def database(file: str) -> Path:
    return scratch("papers") / f"{Path(file).stem}.duckdb"


def whole_run(study: str, datasets: Sequence[str] = ()) -> Cost:
    # Compilation happens once for an installation, and has its own line in the table.
    costs = []
    for file in (study_file(study, ["demo_organic"]), study_file(study, datasets)):
        database(file).unlink(missing_ok=True)
        costs.append(effortdb("run", file, "--db", database(file), cwd=scratch("papers")))
    return costs[-1]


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


def hosni_in_weka(datasets: Sequence[str]) -> Cost:
    """Weka is handed each filter's columns, and is not charged for selecting them."""
    file = study_file("hosni-published", datasets)
    hosni, db = planned(file), database(file)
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
        peers = {"Weka": partial(comba_in_weka, study)}
        yield Case(f"run {study}", partial(whole_run, study), peers, slow=study != "comba")
    for datasets in (HOSNI_SAMPLE, ()):
        which = f", on {' and '.join(datasets)} only" if datasets else ""
        for study in ("hosni-published", "hosni"):
            peers = {} if study == "hosni" else {"Weka": partial(hosni_in_weka, datasets)}
            ours = partial(whole_run, study, datasets)
            yield Case(f"run {study}{which}", ours, peers, slow=not datasets)
