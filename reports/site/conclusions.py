"""Decides what a report may claim. prose.jinja only puts it into words."""

from collections import Counter
from operator import itemgetter
from typing import Literal

from ..experiment import Experiment, Record, by_dataset
from .data import ReportData

ENOUGH_DATASETS = 9  # on fewer, a test across them misses even a method that always loses

Cause = Literal["protocol", "columns", "assumption", "imported"]
Verdict = Literal["no results", "unranked", "one method", "one finished", "tie", "shared", "leader"]


class DatasetConclusion:
    """What one dataset's rows of queries/cells.sql show."""

    def __init__(self, dataset: Record, cells: list[Record]) -> None:
        self.untested: int = dataset["projects"] - cells[0]["n"] if cells else 0
        self.lowest_mae = [cell for cell in cells if cell["is_best"]]
        self.finished = len(cells)
        self.in_best_group = sum(cell["cluster"] == 1 for cell in cells)
        self.is_undivided = self.in_best_group == len(cells) > 1
        self.reasonable = sum(bool(cell["reasonable"]) for cell in cells)
        self.nonpositive = sum(bool(cell["nonpositive"]) for cell in cells)


class Leader:
    """The leaderboard's first method, and how far it can be told from the others."""

    def __init__(self, board: list[Record], cells: list[Record], rivals: list[Record]) -> None:
        self.row = first = board[0]
        self.level: list[str] = [r["method"] for r in board if r["position"] == first["position"]]
        self.followers: list[str] = [row["method"] for row in board[len(self.level) :][:3]]
        most = max(row["wins"] for row in board)
        self.most_wins = [row for row in board if row["wins"] == most > first["wins"]]
        own = [cell for cell in cells if cell["method"] == first["method"]]
        self.datasets = len(own)
        self.in_best_group: list[str] = [c["dataset"] for c in own if c["cluster"] == 1]
        self.unreasonable_on: list[str] = [c["dataset"] for c in own if not c["reasonable"]]
        # With too few datasets for a test across them, a majority of their own tests decides.
        self.is_tested_across = self.datasets >= ENOUGH_DATASETS and any(
            r["across"] for r in rivals
        )
        judge = itemgetter("across") if self.is_tested_across else _by_majority
        outcomes = {row["rival"]: judge(row) for row in rivals}
        self.beaten, self.indistinct, self.ahead = (
            [row["method"] for row in board if outcomes.get(row["method"]) == outcome]
            for outcome in ("win", "tie", "loss")
        )
        self.rivals = len(self.beaten) + len(self.indistinct) + len(self.ahead)


def _by_majority(rival: Record) -> str:
    half = rival["datasets"] / 2
    return "win" if rival["wins"] > half else "loss" if rival["losses"] > half else "tie"


class Gap:
    """By how much an experiment's optimistic results exceed the honest ones of another."""

    def __init__(self, table: str, against: str | None, rows: list[Record]) -> None:
        self.table, self.against = table, against
        self.results: int = sum(row["methods"] for row in rows)
        self.sa: float = sum(row["gap"] * row["methods"] for row in rows) / self.results
        self.same_validation = all(row["_same_validation"] for row in rows)


class Conclusion:
    """What the leaderboard and the finished cells show, over all datasets."""

    def __init__(self, data: ReportData) -> None:
        experiment, board = data.experiment, data.tables["leaderboard"].records
        cells, unfinished = data.rows["cells"], experiment.unfinished
        own = by_dataset(cells)
        self.datasets = {n: DatasetConclusion(d, own[n]) for n, d in experiment.datasets.items()}
        self.finished: list[str] = list(dict.fromkeys(cell["method"] for cell in cells))
        # Without a single win, the leaderboard's order means nothing.
        ordered = board and (len(self.finished) == 1 or any(row["wins"] for row in board))
        self.leader = Leader(board, cells, data.rows["rivals"]) if cells and ordered else None
        self.verdict = self._verdict(experiment, ranked=bool(board))
        self.undivided = [name for name, one in self.datasets.items() if one.is_undivided]
        self.control = Counter(row["control_is"] for row in data.tables["control"].records)
        self.results = len(cells)
        self.reasonable = sum(one.reasonable for one in self.datasets.values())
        self.none_reasonable = [n for n, d in self.datasets.items() if own[n] and not d.reasonable]
        self.untested = sum(one.untested for one in self.datasets.values())
        self.failed: list[str] = [c["method"] for c in unfinished if c["status"] == "failed"]
        self.pending = len(unfinished) - len(self.failed)
        self.datasets_pending: int = board[0]["_datasets_pending"] if board else 0
        self.missed = any(row["missed"] for row in board)
        # An imported experiment need not have every method on every dataset.
        planned = len(cells) + sum(cell["contestant"] for cell in unfinished)
        self.unplanned = planned < len(experiment.methods) * len(experiment.datasets)
        self.optimism = _causes_of_optimism(experiment)
        self.gaps = [
            Gap(stem, table.options.against, rows)
            for stem, table in data.tables.items()
            if table.name == "optimism_overall"
            if (rows := [r for r in table.records if r["_optimistic"] > r["_reference_optimistic"]])
        ]

    def _verdict(self, experiment: Experiment, ranked: bool) -> Verdict:
        if not (self.finished and ranked):
            return "unranked" if self.finished else "no results"
        if len(self.finished) == 1:
            return "one method" if len(experiment.methods) == 1 else "one finished"
        if self.leader is None:
            return "tie"
        return "shared" if len(self.leader.level) > 1 else "leader"


def _causes_of_optimism(experiment: Experiment) -> dict[Cause, list[Record]]:
    """The optimistic datasets under each cause that applies."""
    causes: dict[Cause, list[Record]] = {}
    for dataset in filter(itemgetter("optimistic"), experiment.datasets.values()):
        own: list[Cause] = ["protocol"] if experiment.settings["protocol"] == "published" else []
        if dataset["accepted"]:
            own.append("columns")
        if not own and experiment.settings["scheme"] == "imported":
            own.append("imported")
        for cause in own or ["assumption" if dataset["assumption"] else "columns"]:
            causes.setdefault(cause, []).append(dataset)
    return causes
