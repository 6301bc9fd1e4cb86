"""Progress: a bar in a terminal or a notebook, and a line now and then in a log."""

import sys
import time
from collections.abc import Collection
from datetime import timedelta
from html import escape
from typing import Any

from ...messages import say
from ..plan.cells import Cell
from . import batches

LOG_SECONDS = 5.0


class Progress:
    """Time left is judged by the cells' estimated cost, since cells differ a thousandfold."""

    def __init__(self, name: str, cells: Collection[Cell], shown: bool) -> None:
        self._name, self._shown = name, shown
        self._cells, self._cost = len(cells), sum(map(batches.cost, cells))
        self._start = self._logged_at = time.monotonic()
        self._bar: Any = None
        self._display: Any = None

    def __enter__(self) -> "Progress":
        ipython = sys.modules.get("IPython")  # a notebook has imported it
        if self._shown and ipython and hasattr(ipython.get_ipython(), "kernel"):
            self._display = ipython.display.display({"text/plain": ""}, raw=True, display_id=True)
        elif self._shown and sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.TextColumn("{task.description}", markup=False),
                console=Console(stderr=True),
                transient=True,
                refresh_per_second=4,
            )
            self._bar.add_task("", total=self._cost)
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        if self._display:
            self._display.update({"text/plain": ""}, raw=True)

    def show(self, cells_left: int, cost: float) -> None:
        moment = time.monotonic()
        text = f"{self._name}: {self._cells - cells_left:,} of {self._cells:,} cells done"
        if cost > 0.01 * self._cost:
            left = (moment - self._start) * max(self._cost - cost, 0) / cost
            text += f", about {timedelta(seconds=round(left))} left"
        if self._bar:
            self._bar.update(0, completed=cost, description=text)
        elif self._display:
            if moment - self._logged_at > 0.25:
                self._logged_at = moment
                bar = f'<progress value="{cost}" max="{self._cost}"></progress> {escape(text)}'
                self._display.update({"text/html": bar, "text/plain": text}, raw=True)
        elif self._shown and moment - self._logged_at > max(
            LOG_SECONDS, (moment - self._start) / 10
        ):
            self._logged_at = moment
            say(text)
