"""Weka's leave-one-out predictions for the demo histories. With Java and Weka, record them by:

python tests/helpers/weka_demo.py /usr/share/java/weka.jar
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from effortdb.data import Source, load

FILE = Path(__file__).parents[1] / "estimators" / "weka_demo.txt"
DRIVER = Path(__file__).parents[2] / "benchmarks" / "LeaveOneOut.java"
DATASETS = ["demo_organic", "demo_semidetached", "demo_embedded"]
PLS = 'functions.PLSClassifier -filter "weka.filters.supervised.attribute.PLSFilter -C 2"'
LEARNERS = {
    "1nn": "lazy.IBk -K 1",
    "abe0": "lazy.IBk -K 5",
    "slreg": "functions.SimpleLinearRegression",
    "plsr": PLS,
    "stump": "trees.DecisionStump",
    "kstar": "lazy.KStar",
    "ols": "functions.LinearRegression -S 1 -C",
    "zeror": "rules.ZeroR",
}
SELECT = (
    "weka.filters.supervised.attribute.AttributeSelection"
    ' -E weka.attributeSelection.{} -S "weka.attributeSelection.{}"'
)
FILTERS = {
    "cfs": SELECT.format("CfsSubsetEval", "BestFirst"),
    "rrelieff": SELECT.format("ReliefFAttributeEval", "Ranker -N 4"),
}
COMBA = ["none", "log", "norm", "pca", "freq3bin", "freq5bin", "width3bin", "width5bin"]
METHODS = [
    ("none", "zeror"),
    *((first, second) for first in COMBA for second in LEARNERS if second != "zeror"),
    *((first, "ols") for first in ("log1p", *FILTERS)),
]


def recorded():
    """Each (dataset, preprocessor, learner) with its predictions."""
    lines = [line.split() for line in FILE.read_text().splitlines() if not line.startswith("#")]
    return {tuple(words[:3]): np.array(words[3:], dtype=float) for words in lines}


def run_weka(jar, x, y, methods):
    """[methods, rows]"""
    with tempfile.TemporaryDirectory() as name:
        folder, table = Path(name), np.column_stack([x, y])
        header = ",".join(f"c{column}" for column in range(table.shape[1]))
        np.savetxt(folder / "in.csv", table, "%.17g", ",", header=header, comments="")
        specs = [f"{FILTERS.get(first, first)} | {LEARNERS[second]}" for first, second in methods]
        (folder / "specs").write_text("\n".join(specs))
        words = ["java", "-cp", jar, DRIVER.resolve(), "in.csv", "out.csv", "--specs", "specs"]
        subprocess.run(words, cwd=folder, check=True, capture_output=True)
        rows = csv.DictReader((folder / "out.csv").read_text().splitlines())
        return np.array([float(row["predicted"]) for row in rows]).reshape(len(methods), -1)


def record(jar):
    lines = [
        "# Written by tests/helpers/weka_demo.py: dataset, preprocessor, learner, estimates by row."
    ]
    for name in DATASETS:
        dataset = load(Source(name=name))
        predicted = run_weka(jar, dataset.x, dataset.effort, METHODS)
        for method, values in zip(METHODS, predicted, strict=True):
            lines.append(" ".join([name, *method, *(f"{value:.8g}" for value in values)]))
    FILE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
