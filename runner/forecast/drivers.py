"""What moved each estimate most, for any method: estimate the item again with one thing taken away.

A category is taken away by a level that no past item has, a number by the history's median, and a
word by leaving it out. The altered copies are more test rows of the fit that makes the estimates.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...data import Dataset, Feature, NewProjects
from ...estimators.folds import Floats, Ints
from ...messages.amounts import Unit, change
from .analogies import shown_value, title_column

SHOWN = 3
LEAST_EFFECT = 0.03  # a log ratio
MOST_WORDS = 10  # of a title
MOST_VALUES = 3_000_000  # in all the copies' features
# The record of a named person is not for a page that managers read.
_PEOPLE = re.compile(
    r"(?i:assign|report|creator|author|owner|develop|person|user|lead|member|employee|engineer"
    r"|manager|worker|staff|analyst|tester|programmer|responsible|name|who|[ _]by)|By"
)
_WORD = re.compile(r"[^\W\d_]{3,}")


class Copy(NamedTuple):
    item: int
    label: str  # of what is taken away; empty for the copy that keeps only the team's estimate
    columns: list[int]
    texts: dict[str, str]


@dataclass(frozen=True)
class Probes:
    new: NewProjects
    copies: list[Copy]
    neutral: Floats  # for each feature

    @classmethod
    def of(cls, history: Dataset, new: NewProjects, columns: Ints, most: int) -> "Probes":
        """At most about `most` copies, for as many items as those suffice."""
        neutral = np.array(
            [
                len(feature.levels) if feature.kind == "category" else _median(values)
                for feature, values in zip(history.features, history.x.T, strict=True)
            ],
            np.float64,
        )
        columns = columns[[history.features[at].name != history.expert_column for at in columns]]
        title = title_column(history)
        most = min(most, MOST_VALUES // max(len(history.features), 1))
        copies: list[Copy] = []
        for item in range(len(new.x)):
            if len(copies) < most:
                copies += _copies(history, new, item, columns, neutral, title)
        return cls(new, copies, neutral)

    def rows(self) -> NewProjects:
        """The new items, and then their copies."""
        new, count = self.new, len(self.new.x)
        rows = np.array([*range(count), *(copy.item for copy in self.copies)], np.int64)
        x = new.x[rows]
        texts = {name: [strings[row] for row in rows] for name, strings in new.texts.items()}
        for row, copy in enumerate(self.copies, count):
            x[row, copy.columns] = self.neutral[copy.columns]
            for name, text in copy.texts.items():
                texts[name][row] = text
        return NewProjects(
            labels=tuple(new.labels[row] for row in rows),
            x=x,
            texts={name: tuple(strings) for name, strings in texts.items()},
            expert=None if new.expert is None else new.expert[rows],
            started=None if new.started is None else new.started[rows],
        )

    def drivers(self, estimates: Floats, altered: Floats, unit: Unit) -> list[str]:
        """For each item, from the estimates of the items and of their copies."""
        expert = self.new.expert if self.new.expert is not None else estimates * np.nan
        effects: list[list[tuple[str, float]]] = [[] for _ in estimates]
        for (item, label, _, _), value in zip(self.copies, altered.tolist(), strict=True):
            if value > 0 and estimates[item] > 0:
                usual = f"estimates of {unit.amount(expert[item])}" if not label else ""
                ratio = estimates[item] / value if label else value / expert[item]
                effects[item].append((label or usual, ratio))
        return [
            "the team's estimate stands" if estimate == teams else _strongest(own)
            for estimate, teams, own in zip(estimates, expert, effects, strict=True)
        ]


def _copies(
    history: Dataset, new: NewProjects, item: int, columns: Ints, neutral: Floats, title: str | None
) -> Iterator[Copy]:
    values = new.x[item]
    differing = [
        int(at) for at in columns if values[at] != neutral[at] and values[at] == values[at]
    ]
    for column in differing:
        yield Copy(item, _label(history.features[column], values[column]), [column], {})
    for name, strings in new.texts.items():
        text = strings[item]
        if name == title:
            for word in [*dict.fromkeys(_WORD.findall(text.lower()))][:MOST_WORDS]:
                without = _WORD.sub(lambda found, w=word: found[0] * (found[0].lower() != w), text)
                yield Copy(item, f'"{word}"', [], {name: without})
        elif text:
            yield Copy(item, name, [], {name: ""})
    if new.expert is not None and new.expert[item] > 0:
        yield Copy(item, "", columns.tolist(), dict.fromkeys(new.texts, ""))


def _label(feature: Feature, value: float) -> str:
    if _PEOPLE.search(name := feature.member_of or feature.name) and (
        feature.member_of or feature.levels
    ):
        return name
    if feature.member_of:
        return feature.name if value else f"not {feature.name}"
    if feature.kind != "category":
        return f"{feature.name}: {shown_value(feature, value)}"
    return f"{feature.name}: {feature.levels[int(value)]}"


def _strongest(effects: list[tuple[str, float]]) -> str:
    effects = sorted(effects, key=lambda effect: -abs(np.log(effect[1])))[:SHOWN]
    strong = [(label, ratio) for label, ratio in effects if abs(np.log(ratio)) >= LEAST_EFFECT]
    said = "; ".join(f"{label} {change(ratio)}" for label, ratio in strong)
    return said or ("nothing stands out" if effects else "")


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.quantile(known, 0.5, method="lower")) if len(known) else np.nan
