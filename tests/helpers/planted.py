"""Seeded histories of honest columns, with columns planted that come after the work."""

import numpy as np
import pandas as pd

from effortdb.data import Source, load

# The values under these names follow effort so loosely that only the name can give them away.
LATE_NAMES = {
    "actual": "Actual duration, Actual FP, act team size, Final LOC, Actuals to date, Ist Aufwand",
    "spent": "Time spent, Hours logged, Budget spent, Booked days, Billed, Work log total",
    "remaining": "Remaining estimate, Remaining work, Hours left, ETC, Restaufwand, Budget used",
    "duration": "Duration, Elapsed months, Cycle time, Lead time, Days open, Projektdauer, Weeks",
    "defects": "Defects, Bugs found, Post release defects, Reopen count, Incidents, Num faults",
    "cost": "Cost, Total cost EUR, Labour cost, Invoice amount, Spend, Gesamtkosten, Revenue",
    "rate": "Hours per FP, Productivity, PDR, FP per month, Delivery rate, LOC per day, Velocity",
    "phase": "Design hours, Test effort, QA hrs, Dev time, Review days, Coding, PM effort",
}
LATE_WORDS = "Status, Resolution, State, Outcome, Final status, Delivered on time, Root cause"
HONEST_NAMES = {
    "size": "Size, FP, KLOC, Story points, Screens, Use cases, Requirements, Delivered LOC",
    "count": "Interfaces, Users, Sites, Test cases, Transactions per day, Stakeholders, Modules",
    "estimate": "Estimate, Original estimate, Planned hours, Budgeted effort, Est hrs, Forecast",
    "plan": "Planned duration, Estimated cost, Budget, Planned test hours, Expected defects",
    "rating": "Complexity, Team size, Experience years, Priority, Time pressure, Reliability",
    "other": "Hourly rate, Reuse rate, Hours per week, Team experience months, Screen resolution",
    "words": "Language, Cost centre, Platform, Client, Bug severity, Contract type, Time zone",
}
NEUTRAL_NAMES = "x7, Score, Metric B, Index 2, Value, col 12, Weight, Total 3, Load, Z, Q4, Amount"
STYLES = (
    str,
    str.upper,
    lambda name: name.lower().replace(" ", "_"),
    lambda name: name.title().replace(" ", ""),
    lambda name: name.lower().replace(" ", ""),
    lambda name: name.replace(" ", "."),
    "Custom field ({})".format,
)


def noisy(random, values, error):
    return values * random.lognormal(0, error, len(values))


def _phases(random, y):
    shares = random.dirichlet([8, 12, 8], len(y)).T
    return list(np.round(shares * y * random.uniform(0.8, 0.92, len(y))))


# Each takes the generator, effort, size and the team's estimate, and gets neutral names.
BY_VALUES = {
    "cost at varying prices": lambda r, y, s, e: [np.round(y * r.uniform(80, 105, len(y)))],
    "cost with a fee": lambda r, y, s, e: [np.round(noisy(r, 90 * y, 0.04) + 20 * np.median(y))],
    "noisy power": lambda r, y, s, e: [np.round(noisy(r, y, 0.07) ** 0.4, 2)],
    "noisy logarithm": lambda r, y, s, e: [np.round(np.log(noisy(r, y, 0.07)), 2)],
    "noise of a fixed amount": lambda r, y, s, e: [
        np.round(y + r.normal(0, 0.03 * y.std(), len(y)))
    ],
    "percentile": lambda r, y, s, e: [np.round((y[:, None] > y).mean(axis=1), 3)],
    "phases with a remainder": lambda r, y, s, e: _phases(r, y),
    "whole months": lambda r, y, s, e: [np.round(y / 152)],
    "whole years": lambda r, y, s, e: [np.ceil(y / 1800)],
    "coarse rate": lambda r, y, s, e: [np.round(y / s)],
    "coarse productivity": lambda r, y, s, e: [np.round(152 * s / y)],
    "unsigned error": lambda r, y, s, e: [np.abs(y - e)],
    "unsigned error in per cent": lambda r, y, s, e: [np.round(100 * np.abs(y - e) / y)],
    "overrun": lambda r, y, s, e: [y - e],
}


def history(seed, late_names=LATE_NAMES, late_words=LATE_WORDS, honest_names=HONEST_NAMES):
    """A frame, its honest columns, and its planted ones with their kinds."""
    random = np.random.default_rng(seed)
    rows, style = random.choice([15, 20, 30, 60, 200]), STYLES[random.integers(len(STYLES))]

    def name(choices):
        return style(str(random.choice(choices.split(", "))))

    size = np.round(random.lognormal(5.3, random.uniform(0.7, 1.2), rows)) + 5
    effort = np.round(noisy(random, random.uniform(5, 14) * size, random.uniform(0.2, 0.5)))
    estimate = np.round(noisy(random, 0.9 * effort, random.uniform(0.12, 0.4)), -1)
    values = {
        "size": size,
        "count": np.round(noisy(random, size**0.7, 0.4)),
        "estimate": estimate,
        "plan": np.round(noisy(random, estimate**0.6, 0.2), 1),
        "rating": random.integers(1, 6, rows),
        "other": random.choice([20, 30, 35, 40, 60, 80], rows),
        "words": random.choice(["Alpha", "Beta", "Gamma"], rows),
    }
    honest = {name(honest_names[kind]): column for kind, column in values.items()}
    planted = {name(late_words): ("status", random.choice(["Won", "Lost"], rows))}
    for kind in random.choice(list(late_names), 3, replace=False):
        planted[name(late_names[kind])] = kind, np.round(noisy(random, effort, 0.4) ** 0.8, 1)
    kind = list(BY_VALUES)[seed % len(BY_VALUES)]
    neutral = random.permutation(NEUTRAL_NAMES.split(", ")).tolist()
    for label, column in zip(
        neutral, BY_VALUES[kind](random, effort, size, estimate), strict=False
    ):
        planted[style(label)] = kind, column
    columns = honest | {label: column for label, (_, column) in planted.items()}
    frame = pd.DataFrame(columns)[random.permutation(list(columns))].assign(Effort=effort)
    return frame, list(honest), {label: kind for label, (kind, _) in planted.items()}


def verdicts(seeds, **names):
    """The planted columns that were used, the honest ones that were not, and both totals."""
    used, lost, planted_count, honest_count = [], [], 0, 0
    for seed in seeds:
        frame, honest, planted = history(seed, **names)
        left_out = load(Source(name="planted", frame=frame, target="Effort")).left_out
        used += [(seed, len(frame), n, kind) for n, kind in planted.items() if n not in left_out]
        lost += [(seed, len(frame), n, left_out[n]) for n in honest if n in left_out]
        planted_count, honest_count = planted_count + len(planted), honest_count + len(honest)
    return used, lost, planted_count, honest_count
