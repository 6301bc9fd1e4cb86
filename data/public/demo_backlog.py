"""A synthetic Jira export: a team that errs in the ways that real teams do."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import TypeVar

Choice = TypeVar("Choice")

HEADINGS = (
    *("Summary", "Issue key", "Issue id", "Issue Type", "Status", "Priority", "Resolution"),
    *("Assignee", "Created", "Resolved", "Component/s", "Labels", "Labels", "Sprint"),
    *("Original Estimate", "Remaining Estimate", "Time Spent"),
)
FIRST_DAY, DAYS, SPRINT_DAYS = datetime(2023, 1, 9, 9), 730, 14
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

# Each verb's issue type, its usual hours, and by what log ratio the team underestimates it.
_VERBS = {
    "Fix": ("Bug", 2, 0.15),
    "Investigate": ("Bug", 3, 0.45),
    "Document": ("Task", 1.5, -0.3),
    "Test": ("Task", 3, 0.0),
    "Migrate": ("Task", 10, 0.6),
    "Add": ("Story", 7, 0.1),
    "Redesign": ("Story", 14, 0.2),
}
_PARTS = ("search", "export", "filters", "history", "settings", "validation", "emails", "caching")
_COMPONENTS = {"Checkout": 0.0, "Catalogue": -0.15, "Accounts": 0.0, "Billing": 0.35}
# Each assignee's own log ratio, and how often the estimate is logged as it stood.
_ASSIGNEES = {
    "backend-1": (0.1, 0.15),
    "backend-2": (-0.2, 0.3),
    "frontend-1": (0.25, 0.1),
    "frontend-2": (0.0, 0.2),
    "platform-1": (-0.1, 0.1),
}
_ROUND_HOURS = (0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24, 40)
_DRIFT, _SPRINT_LUCK, _NOISE = 0.25, 0.12, 0.4  # log ratios; the first is over the whole history
_UNESTIMATED = 0.12


class _Draws:
    """The same everywhere: Python promises the stream of random(), and of nothing built on it."""

    def __init__(self, seed: str) -> None:
        self.uniform = Random(f"effortdb {seed}").random

    def normal(self) -> float:
        return math.fsum(self.uniform() for _ in range(12)) - 6

    def one_of(self, choices: Sequence[Choice]) -> Choice:
        return choices[int(self.uniform() * len(choices))]


def export(finished: int, unfinished: int, seed: str = "backlog") -> Iterator[list[str]]:
    """Rows under HEADINGS, oldest first. The unfinished issues fill the next three sprints."""
    draw = _Draws(seed)
    luck = [_SPRINT_LUCK * draw.normal() for _ in range(DAYS // SPRINT_DAYS + 1)]
    for number in range(finished + unfinished):
        day = DAYS * min(number / max(finished, 1), 1)
        sprint = int(day) // SPRINT_DAYS
        verb, component, assignee = (draw.one_of([*of]) for of in (_VERBS, _COMPONENTS, _ASSIGNEES))
        (kind, usual, bias), (own, exact) = _VERBS[verb], _ASSIGNEES[assignee]
        guess = usual * math.exp(0.6 * draw.normal())
        estimate = min(_ROUND_HOURS, key=lambda hours: abs(math.log(hours / guess)))
        error = bias + own + _COMPONENTS[component] - 0.12 * math.log(estimate)
        error += _DRIFT * day / DAYS + luck[sprint] + _NOISE * draw.normal()
        hours = estimate if draw.uniform() < exact else estimate * math.exp(error)
        spent = 900 * max(round(4 * hours), 1)
        planned = round(3600 * estimate) if draw.uniform() > _UNESTIMATED else 0
        created = FIRST_DAY + timedelta(days=int(day), minutes=int(480 * draw.uniform()))
        resolved = created + timedelta(days=int(1 + hours / 6 + 6 * draw.uniform()))
        status, remaining = "Done", 0
        if number >= finished:
            ahead = 3 * (number - finished) // unfinished
            sprint += 1 + ahead
            status = "In Progress" if not ahead and draw.uniform() < 0.2 else "To Do"
            spent = 900 * (spent // 1800) if status == "In Progress" else 0
            remaining = max(planned - spent, 0)
        is_done = status == "Done"
        yield [
            f"{verb} {component.lower()} {draw.one_of(_PARTS)}",
            f"SHOP-{number + 1}",
            str(10_001 + number),
            kind,
            status,
            draw.one_of(("Low", "Medium", "Medium", "High")),
            "Done" if is_done else "",
            assignee,
            _jira_date(created),
            _jira_date(resolved) if is_done else "",
            component,
            draw.one_of(("web", "api", "mobile")),
            draw.one_of(("", "", "", "debt")),
            f"Sprint {sprint + 1}",
            str(planned or ""),
            str(remaining) if planned else "",
            str(spent or ""),
        ]


def _jira_date(moment: datetime) -> str:
    """In English, whatever the locale."""
    clock = f"{(moment.hour - 1) % 12 + 1}:{moment:%M} {'AM' if moment.hour < 12 else 'PM'}"
    return f"{moment:%d}/{_MONTHS[moment.month - 1]}/{moment:%y} {clock}"
