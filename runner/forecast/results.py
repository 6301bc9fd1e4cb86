"""What `estimate` returns. Amounts are in the file's own unit until they are shown."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

from ...messages.amounts import Unit
from .bias import Bias

if TYPE_CHECKING:
    import pandas as pd

AMOUNTS = ("estimate", "low", "high", "expected", "expert", "total")
SHOWN = ("project", "title", *AMOUNTS, "drivers", "similar", "note")
TITLE_WIDTH = 40


class Item(NamedTuple):
    project: str
    estimate: float  # as likely too low as too high
    low: float | None
    high: float | None
    similar: list[tuple[str, float]]  # past items, with their efforts
    outside: bool
    note: str
    expected: float  # the mean, which is what adds up
    drivers: str
    expert: float | None
    title: str


class Group(NamedTuple):
    group: str
    items: int
    total: float
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """All that is known about the new items, whichever rows were asked for."""

    name: str
    is_synthetic: bool
    is_restricted: bool  # whether the history's rows must stay off the page
    unit: Unit
    level: float
    items: list[Item]
    total: Group
    spent: float  # the part of the total that is logged already
    chances: list[tuple[float, float]]  # rising budgets, each with the chance of keeping within it
    by: str | None
    groups: list[Group]
    bias: Bias | None
    record: list[str]  # how the method did in the backtest
    cautions: list[str]
    notes: list[str]  # on reading the files


@dataclass(frozen=True)
class Estimates:
    """One row for each new item, or for each total, and what its reader should know.

    `low` and `high` are None where the history cannot support a range. `similar` names past items
    with their efforts, `note` says why an item is `outside` the history, and `drivers` what moved
    its estimate most.
    """

    columns: list[str]
    rows: list[tuple[Any, ...]]
    messages: list[str]
    forecast: Forecast = field(repr=False)

    @classmethod
    def of(cls, forecast: Forecast, total: bool, messages: list[str]) -> "Estimates":
        if total:
            return cls(
                [*Group._fields], [*(forecast.groups or [forecast.total])], messages, forecast
            )
        items = forecast.items
        table = {name: [getattr(item, name) for item in items] for name in Item._fields}
        table["similar"] = [_analogues(item, "{:.12g}".format) for item in items]
        for name in ("expert", "title"):  # only some histories have these
            if not any(table[name]):
                del table[name]
        return cls([*table], [*zip(*table.values(), strict=True)], messages, forecast)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=self.columns)
        return frame.astype({name: float for name in AMOUNTS if name in self.columns})

    def for_reading(self) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The columns that say anything, and the rows with amounts rounded and in their unit."""
        unit, items = self.forecast.unit, self.forecast.items
        shown = dict(zip(self.columns, map(list, zip(*self.rows, strict=True)), strict=True))
        for name in shown.keys() & AMOUNTS:
            texts = ["" if value is None else unit.amount(value) for value in shown[name]]
            width = max(map(len, [name, *texts]))
            shown[name] = [text and text.rjust(width) for text in texts]
        if "project" in shown:
            shown["similar"] = [_analogues(item, unit.amount) for item in items]
            shown["title"] = [
                "" if item.title == item.project else shortened(item.title) for item in items
            ]
            shown = {name: shown[name] for name in SHOWN if name in shown}
        shown = {name: values for name, values in shown.items() if any(values)}
        return [*shown], [*zip(*shown.values(), strict=True)]

    def _repr_html_(self) -> str:
        import pandas as pd

        columns, rows = self.for_reading()
        table = pd.DataFrame(rows, columns=columns).to_html(index=False, max_rows=60, border=0)
        return "".join(f"<p>{escape(message)}</p>" for message in self.messages) + table


def _analogues(item: Item, write: Callable[[float], str]) -> str:
    return "; ".join(f"{name} ({write(effort)})" for name, effort in item.similar)


def shortened(title: str, width: int = TITLE_WIDTH) -> str:
    return title if len(title) <= width else title[: width - 3] + "..."
