"""Print one table of CPU time and peak memory, each peer measured in the same run."""

import argparse
import os
import pkgutil
import re
from importlib import import_module
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

from .harness import Cost  # noqa: E402  NumPy reads the variables above when it is imported

FOLDER = Path(__file__).parent
SUBJECTS = [
    module.name
    for module in pkgutil.iter_modules([str(FOLDER)])
    if "\ndef cases(" in (FOLDER / f"{module.name}.py").read_text()
]


def shown(cost: Cost) -> str:
    details = [f"{cost.wall:.3g} s wall"] if cost.wall else []
    details += [f"{cost.megabytes:.0f} MB"] if cost.megabytes is not None else []
    details += [cost.note] if cost.note else []
    seconds = f"{cost.cpu * 1000:.3g} ms" if cost.cpu < 0.9995 else f"{cost.cpu:,.2f} s"
    return f"{seconds} ({', '.join(details)})" if details else seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"any of {', '.join(SUBJECTS)}; default all")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    arguments = parser.parse_args()
    print(
        "| Work | effortdb, CPU time | Peers, CPU time, and as a multiple of ours |\n|---|---|---|"
    )
    for subject in arguments.subjects or SUBJECTS:
        for case in import_module(f"{__package__}.{subject}").cases():
            if re.search(arguments.only, case.name):
                ours = case.ours()
                peers = {name: measure() for name, measure in case.peers.items()}
                beside = "; ".join(
                    f"{name} {shown(cost)} **{cost.cpu / ours.cpu:,.2f}x**"
                    for name, cost in peers.items()
                )
                print(f"| {case.name} | {shown(ours)} | {beside} |", flush=True)


main()
