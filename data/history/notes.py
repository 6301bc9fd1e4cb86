"""What a user is told about the columns: what went, why, how to keep it, and what was assumed."""

import numpy as np

from ...messages import listed
from ..dataset import Dataset
from ..spelling import quote
from .roles import DROPPED, History

_HOW = {
    "known": "`known` keeps a suspected column that is known before the work.",
    "accept": "`accept` keeps one that leaks or is late, and marks the results optimistic.",
}


def option_that_keeps(history: History, index: int, reason: str) -> str | None:
    source = history.source
    if history.optimistic.get(index) != reason:
        return "known" if history.suspected.get(index) == reason else None
    # Nobody wants an id or a finish as a feature, unless they have asked for it.
    is_wanted = index in history.find_all((*(source.features or ()), *source.known))
    return "accept" if is_wanted or index not in (*history.ids, history.finished) else None


def reasons(history: History, left_out: dict[int, str]) -> dict[str, str]:
    """Why each column was left out, by name, as reports and `init` show it."""
    told = {}
    for index, reason in left_out.items():
        option = None if history.source.is_public else option_that_keeps(history, index, reason)
        told[history.name(index)] = f"{reason}; `{option}` keeps it" if option else reason
    return told


def left_out_note(history: History, left_out: dict[int, str]) -> str:
    """One line on those of the columns that the study may have expected to be used."""
    source = history.source
    unexpected = history.find_all((*(source.features or ()), *source.known, source.expert))
    unexpected |= history.find_all(source.text)
    unexpected |= {i for i, why in left_out.items() if history.suspected.get(i) == why}
    if source.features is None and not source.is_public:
        declared = history.find_all((source.id, source.started, source.finished, source.group))
        unexpected |= set(left_out) - declared
    groups: dict[tuple[str | None, str], list[str]] = {}
    for index, reason in left_out.items():
        if index in unexpected and reason != DROPPED:
            key = option_that_keeps(history, index, reason), reason
            groups.setdefault(key, []).append(quote(history.name(index)))
    if not groups:
        return ""
    parts = [
        f"{listed(names, 12 if option else 5)} ({reason})"
        for (option, reason), names in sorted(groups.items(), key=lambda group: not group[0][0])
    ]
    how = [text for option, text in _HOW.items() if any(key[0] == option for key in groups)]
    return " ".join([f"Left out {'; '.join(parts[:30])}{' and more' * (len(parts) > 30)}.", *how])


def assumptions(history: History, dataset: Dataset) -> list[str]:
    """What was assumed about a user's features."""
    kinds = {feature.name: feature.kind for feature in dataset.features}
    coded = [n for n in map(history.name, sorted(history.coded)) if kinds.get(n) == "category"]
    found = {
        "as the team's own estimate": [] if history.source.expert else [dataset.expert_column],
        "as free text": dataset.texts if history.source.text is None else [],
        "as codes rather than amounts": coded,
    }
    parts = [f"{listed(map(quote, names))} {how}" for how, names in found.items() if any(names)]
    gaps = zip(kinds, np.isnan(dataset.x).sum(axis=0).tolist(), strict=True)
    missing = [f"{count:,} in {quote(name)}" for name, count in gaps if count]
    notes = {f"Read {'; '.join(parts)}.": parts, f"Missing values: {listed(missing)}.": missing}
    return [note for note, items in notes.items() if items]
