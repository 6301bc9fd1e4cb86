"""Backlogs: the speed of `estimate`, and, run by itself, how its estimates held in the past.

At each point in time the next batch of items becomes the backlog, and `estimate` gets a file of
that batch and of the work that had been finished before the batch's first item was created.
"""

import argparse
import csv
import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from effortdb.data import Source, load
from effortdb.data.public.demo_backlog import HEADINGS, export
from effortdb.runner import Estimates, estimate

from .harness import Case, Cost, effortdb, history, scratch

JIRA_DATE = "%d/%b/%y %I:%M %p"
EMPTIED = ("Time Spent", "Σ Time Spent", "Resolved", "Resolution", "Work Ratio", "Log Work")
FIRST = 0.2  # the share of a history that comes before the first point in time


class Log(NamedTuple):
    """Finished items in order of creation."""

    created: np.ndarray
    resolved: np.ndarray
    actual: np.ndarray
    estimate: Callable[[np.ndarray, np.ndarray], Estimates]  # from the rows of a past and a batch


def sip() -> Log:
    dataset = load(Source(name="sip"))
    assert dataset.started is not None and dataset.finished is not None
    frame = pd.DataFrame({"Task": dataset.labels, **dataset.texts})
    for feature, x in zip(dataset.features, dataset.x.T, strict=True):
        frame[feature.name] = (
            pd.Series(x).map(dict(enumerate(feature.levels))) if feature.levels else x
        )
    frame["EstimateOn"] = pd.to_datetime(dataset.started, unit="D")
    frame["CompletedOn"] = pd.to_datetime(np.ceil(dataset.finished) - 1, unit="D")
    frame["HoursActual"] = dataset.effort
    order = np.argsort(dataset.started, kind="stable")
    frame = frame.iloc[order]

    def run(past: np.ndarray, batch: np.ndarray) -> Estimates:
        new = frame.iloc[batch].drop(columns=["HoursActual", "CompletedOn"])
        dates = {"started": "EstimateOn", "finished": "CompletedOn"}
        return estimate(frame.iloc[past], new, target="HoursActual", **dates)

    return Log(dataset.started[order], dataset.finished[order], dataset.effort[order], run)


def jira(paths: Sequence[Path]) -> Log:
    """Raw exports in which every issue is resolved, as one."""
    issues: dict[str, dict[tuple[str, int], str]] = {}
    for path in paths:
        header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True))
        columns = [(name, header[:at].count(name)) for at, name in enumerate(header)]
        issues |= {
            row[header.index("Issue key")]: dict(zip(columns, row, strict=True)) for row in rows
        }
    columns = [*dict.fromkeys(column for issue in issues.values() for column in issue)]

    def date(name: str, issue: dict[tuple[str, int], str]) -> datetime:
        return datetime.strptime(issue[name, 0], JIRA_DATE)

    logged = [issue for issue in issues.values() if float(issue["Time Spent", 0] or 0) > 0]
    logged.sort(key=partial(date, "Created"))

    def reopened(issue: dict[tuple[str, int], str]) -> dict[tuple[str, int], str]:
        kept = {column: cell for column, cell in issue.items() if column[0] not in EMPTIED}
        return kept | {
            ("Status", 0): "Open",
            ("Remaining Estimate", 0): issue["Original Estimate", 0],
        }

    def run(past: np.ndarray, batch: np.ndarray) -> Estimates:
        chosen = [*(logged[row] for row in past), *(reopened(logged[row]) for row in batch)]
        with tempfile.TemporaryDirectory() as folder:
            rows = ([issue.get(column, "") for column in columns] for issue in chosen)
            return estimate(_write(Path(folder, "jira.csv"), [name for name, _ in columns], rows))

    created, resolved = (
        np.array([date(name, one) for one in logged]) for name in ("Created", "Resolved")
    )
    return Log(created, resolved, np.array([float(one["Time Spent", 0]) for one in logged]), run)


def backtest(log: Log, size: int, points: int, hindsight: bool) -> Iterator[tuple[str, str]]:
    items, totals, count = [], [], len(log.actual)
    for start in np.linspace(FIRST * count, count - size, points).astype(int):
        past = np.flatnonzero(hindsight | (log.resolved[:start] < log.created[start]))
        batch = np.arange(start, start + size)
        found = log.estimate(past, batch).forecast
        items.append(pd.DataFrame(found.items).assign(actual=log.actual[batch]))
        totals.append((*found.total[2:], log.actual[batch].sum()))
    frame = pd.concat(items).astype({"expert": float, "low": float, "high": float})
    total, low, high, actual = np.array(totals, np.float64).T
    given, is_large = frame.expert.notna(), frame.estimate > frame.estimate.median()
    errors = frame[["estimate", "expert"]].sub(frame.actual, axis=0).abs()[given].mean()
    held = frame.actual.between(frame.low, frame.high)
    yield "Items, and those that the team estimated", f"{len(frame):,}, {given.sum():,}"
    yield "MAE over the team's", f"{errors['estimate'] / errors['expert']:.3f}"
    yield "Median of total over actual", f"{np.median(total / actual):.2f}"
    yield "The total's 80% range holds", f"{np.mean((low <= actual) & (actual <= high)):.0%}"
    yield "Its median high / low", f"{np.nanmedian(high / low):.2f}"
    kinds = {"estimated": given, "unestimated": ~given, "small": ~is_large, "large": is_large}
    for name, chosen in kinds.items():
        yield (
            f"Items' 80% ranges hold: {name}",
            f"{held[chosen].mean():.1%}" if chosen.any() else "none",
        )


def _write(path: Path, header: Sequence[str], rows: Iterator[Sequence[str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def whole_export(finished: int, unfinished: int) -> Cost:
    folder = scratch(f"backlog-{finished}")
    _write(folder / "jira.csv", HEADINGS, export(finished, unfinished))
    return effortdb("estimate", "jira.csv", "--report", "plan", cwd=folder)


def whole_table(rows: int, columns: int, new: int) -> Cost:
    folder, (x, y) = scratch(f"table-{rows}-{columns}"), history(rows + new, columns)
    frame = pd.DataFrame(x).add_prefix("c").assign(hours=np.append(y[:rows], np.full(new, np.nan)))
    frame.to_csv(folder / "all.csv", index=False, float_format="%g")
    return effortdb("estimate", "all.csv", "--target", "hours", cwd=folder)


def cases() -> Iterator[Case]:
    for finished, unfinished in ((1850, 150), (100_000, 1000)):
        name = f"estimate --report, a Jira export of {finished:,} finished and {unfinished:,} open"
        yield Case(name, partial(whole_export, finished, unfinished))
    for rows, columns, new in ((100_000, 10, 1000), (500, 1000, 20)):
        name = f"estimate, {rows:,} x {columns:,} and {new:,} new"
        yield Case(name, partial(whole_table, rows, columns, new))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.backlogs", description=__doc__)
    parser.add_argument("exports", nargs="*", type=Path, help="Jira's CSV files; default: sip")
    parser.add_argument("--batch", type=int, help="default: 100 for sip, and else 40")
    parser.add_argument("--points", type=int, default=30)
    parser.add_argument(
        "--hindsight",
        action="store_true",
        help="also learn from earlier items that were still open",
    )
    given = parser.parse_args()
    log, size = (jira(given.exports), 40) if given.exports else (sip(), 100)
    for name, figure in backtest(log, given.batch or size, given.points, given.hindsight):
        print(f"| {name} | {figure} |")


if __name__ == "__main__":
    main()
