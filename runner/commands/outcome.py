"""What `run` returns, and how a notebook shows it."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...messages import counted
from ...schema import sql

if TYPE_CHECKING:
    import pandas as pd

SHOWN = 15  # methods and failures in a notebook


class Failure(NamedTuple):
    dataset: str
    method: str
    error: str


@dataclass(frozen=True)
class Outcome:
    experiment: str
    db: Path
    cells: int
    computed: int
    pending: dict[str, int]  # after a dry run: how many cells each dataset lacks
    failures: list[Failure]
    seconds: float

    def leaderboard(self) -> "pd.DataFrame":
        text = "from leaderboard where experiment = ? order by position, method"
        return sql(text, self.db, params=[self.experiment])

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        if self.pending:
            lacking = f"{sum(self.pending.values()):,} of {counted(self.cells, 'cell')}"
            return f"<p><b>{escape(self.experiment)}</b>: {lacking} would be computed.</p>"
        board = self.leaderboard()
        lines = [
            f"{self.experiment}: {counted(self.cells, 'cell')} ({self.computed:,} computed), "
            f"{len(self.failures) or 'none'} failed, in {self.seconds:.1f} s.",
            *(f"Failed: {m} on {dataset}: {error}" for dataset, m, error in self.failures[:SHOWN]),
        ]
        if board["optimistic"].to_numpy().any():
            lines.append("These results are optimistic; the report says why.")
        if len(board) > SHOWN:
            lines.append(f"The first {SHOWN} of {len(board):,} methods; leaderboard() has all.")
        columns = ["position", "method", "wins", "ties", "losses"]
        columns += ["missed"] if board["missed"].to_numpy().any() else []
        table = board.head(SHOWN).to_html(columns=columns, index=False, border=0)
        return "".join(f"<p>{escape(line)}</p>" for line in lines) + table
