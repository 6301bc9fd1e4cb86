"""Print one table of CPU time and peak memory, each peer measured in the same run."""

import argparse
import os
import pkgutil
import re
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

from .harness import Case, Cost  # noqa: E402  NumPy reads the variables above on import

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


def measured(case: Case) -> str:
    ours = case.ours()
    peers = {name: measure() for name, measure in case.peers.items()}
    beside = "; ".join(
        f"{name} {shown(cost)} **{cost.cpu / ours.cpu:,.2f}x**" for name, cost in peers.items()
    )
    return f"{shown(ours)} | {beside}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"any of {', '.join(SUBJECTS)}; default all")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--full", action="store_true", help="also measure the slowest cases")
    arguments = parser.parse_args()
    print(
        "| Work | effortdb, CPU time | Peers, CPU time, and as a multiple of ours |\n|---|---|---|"
    )
    minutes, left_out, failed = {}, 0, 0
    for subject in arguments.subjects or SUBJECTS:
        start = time.perf_counter()
        for case in import_module(f"{__package__}.{subject}").cases():
            if not re.search(arguments.only, case.name):
                continue
            if case.slow and not arguments.full:
                left_out += 1
                continue
            try:
                line = measured(case)
            except (
                Exception
            ) as error:  # such as a missing peer, which need not cost the other lines
                traceback.print_exc()
                line, failed = f"failed: {type(error).__name__} |", failed + 1
            print(f"| {case.name} | {line} |", flush=True)
        minutes[subject] = (time.perf_counter() - start) / 60
    each = ", ".join(f"{subject} {spent:.1f}" for subject, spent in minutes.items())
    print(f"\n{sum(minutes.values()):.1f} minutes: {each}.")
    if left_out:
        print(f"{left_out} slow cases were left out; --full measures them too.")
    return 1 if failed else 0


sys.exit(main())
