"""Decides what a report may claim. prose.jinja only puts it into words."""

from typing import Literal

from ..experiment import Experiment, Record, by_dataset

Verdict = Literal["no results", "unranked", "one method", "one finished", "tie", "shared", "leader"]


class DatasetConclusion:
    """What one dataset's rows of queries/cells.sql show."""

    def __init__(self, dataset: Record, cells: list[Record]) -> None:
        self.untested: int = dataset["projects"] - cells[0]["n"] if cells else 0
        self.lowest_mae = [cell for cell in cells if cell["is_best"]]
        self.finished = len(cells)
        self.in_best_group = sum(cell["cluster"] == 1 for cell in cells)
        self.reasonable = sum(bool(cell["reasonable"]) for cell in cells)
        self.nonpositive = sum(bool(cell["nonpositive"]) for cell in cells)


class Leader:
    """The leaderboard's first method."""

    def __init__(self, board: list[Record], cells: list[Record]) -> None:
        self.row = first = board[0]
        level = [r for r in board if all(r[k] == first[k] for k in ("wins", "losses", "missed"))]
        self.level: list[str] = [row["method"] for row in level]
        self.followers: list[str] = [row["method"] for row in board[len(level) :][:3]]
        most = max(row["wins"] for row in board)
        self.most_wins = [row for row in board if row["wins"] == most > first["wins"]]
        own = [cell for cell in cells if cell["method"] == first["method"]]
        self.datasets = len(own)
        self.in_best_group = sum(cell["cluster"] == 1 for cell in own)
        self.unreasonable_on: list[str] = [c["dataset"] for c in own if not c["reasonable"]]


class Conclusion:
    """What the leaderboard and the finished cells show, over all datasets."""

    def __init__(self, experiment: Experiment, board: list[Record], cells: list[Record]) -> None:
        own, unfinished = by_dataset(cells), experiment.unfinished
        self.datasets = {n: DatasetConclusion(d, own[n]) for n, d in experiment.datasets.items()}
        self.finished: list[str] = list(dict.fromkeys(cell["method"] for cell in cells))
        # Without a single win, the leaderboard's order means nothing.
        ordered = len(self.finished) == 1 or any(row["wins"] for row in board)
        self.leader = Leader(board, cells) if board and cells and ordered else None
        self.verdict = self._verdict(experiment, ranked=bool(board))
        self.results = len(cells)
        self.reasonable = sum(one.reasonable for one in self.datasets.values())
        self.none_reasonable = [n for n, d in self.datasets.items() if own[n] and not d.reasonable]
        self.untested = sum(one.untested for one in self.datasets.values())
        self.repeated = any(cell["repeats"] > 1 for cell in cells)
        self.failed: list[str] = [c["method"] for c in unfinished if c["status"] == "failed"]
        self.pending = len(unfinished) - len(self.failed)
        self.missed = any(row["missed"] for row in board)
        # An imported experiment need not have every method on every dataset.
        planned = len(cells) + sum(cell["contestant"] for cell in unfinished)
        self.unplanned = planned < len(experiment.methods) * len(experiment.datasets)

    def _verdict(self, experiment: Experiment, ranked: bool) -> Verdict:
        if not (self.finished and ranked):
            return "unranked" if self.finished else "no results"
        if len(self.finished) == 1:
            return "one method" if len(experiment.methods) == 1 else "one finished"
        if self.leader is None:
            return "tie"
        return "shared" if len(self.leader.level) > 1 else "leader"
