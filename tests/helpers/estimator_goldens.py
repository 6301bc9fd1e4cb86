"""Recorded results of every estimator. After raising a revision, record them again with:

python tests/helpers/estimator_goldens.py
"""

import json
import sys
from pathlib import Path

import numpy as np
from estimator_cases import mixed_folds, predict, seen_by, transform, untidy_projects

from effortdb import estimators

FILE = Path(__file__).parents[1] / "estimators" / "goldens.json"
KEYS = [
    "encode",
    *(f"combiner {name}" for name in estimators.COMBINERS),
    *(f"preprocessor {name}" for name in estimators.PREPROCESSORS),
    *(f"learner {name}" for name in estimators.LEARNERS),
]


def current(key):
    """An estimator's revision, and its results on fixed folds."""
    role, _, name = key.partition(" ")
    folds = mixed_folds(*untidy_projects()).take([0, 1, 3, 7, 9, 15, 16])
    if role == "learner":
        return estimators.learner(name).revision, predict(name, folds)
    if role == "combiner":
        members = folds.y[:24].reshape(4, 6)
        return estimators.COMBINER_REVISION, estimators.combine(name, members, [3, 1, 3, 7])[0]
    if role == "encode":
        return estimators.ENCODE_REVISION, _digest(estimators.encode(folds))
    return estimators.preprocessor(name).revision, _digest(transform(name, folds))


def _digest(folds):
    """One number for each fold, in which every value counts with a weight of its own."""
    flat = [np.concatenate(seen_by(folds, fold), axis=None) for fold in range(folds.size)]
    return np.array([values @ (2 + np.sin(np.arange(len(values)))) for values in flat])


def agree(key, values, recorded):
    # Processors differ in the last bits, and the perceptron trains in single precision.
    tolerance = 1e-3 if key in ("learner nnet", "learner mlp") else 1e-6
    return len(values) == len(recorded) and np.allclose(values, recorded, tolerance, 0)


def record():
    old, lines = json.loads(FILE.read_text()), []
    for key in KEYS:
        revision, values = current(key)
        entry = old.get(key)
        if entry is None or entry["revision"] < revision:
            entry = {"revision": revision, "values": [float(f"{v:.9g}") for v in values]}
        elif not agree(key, values, entry["values"]):
            sys.exit(f"The results of {key} changed. Raise its revision first.")
        lines.append(f'"{key}": {json.dumps(entry)}')
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
