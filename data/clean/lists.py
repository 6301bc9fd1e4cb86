"""Columns with several values in a row, as under a heading that a tracker repeats."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..read.table import Cell, RawTable, as_text
from ..spelling import caseless, tidy
from .missing import is_no_word

MOST_MEMBERS = 30


def join_repeated(table: RawTable) -> None:
    """Make one column of those that share a heading."""
    positions = defaultdict(list)
    for index, name in enumerate(table.names):
        positions[name or index].append(index)
    for first, *others in positions.values():
        if others:
            rows = zip(*(table.columns[i] for i in (first, *others)), strict=True)
            table.columns[first] = _cells(rows)
    table.keep([first for first, *_ in positions.values()])


def split(cells: Sequence[Cell], separator: str) -> list[Cell]:
    """The cells of a column that holds its lists as text, such as "ui; debt"."""
    return _cells(
        cell if isinstance(cell, tuple) else tuple(map(str.strip, as_text(cell).split(separator)))
        for cell in cells
    )


def _cells(rows: Iterable[tuple[Cell, ...]]) -> list[Cell]:
    @lru_cache(10_000)
    def cell(row: tuple[Cell, ...]) -> Cell:
        values = [value for value in dict.fromkeys(row) if value != ""] or [""]
        return values[0] if len(values) == 1 else tuple(map(as_text, values))

    return list(map(cell, rows))


def members(cell: Cell) -> tuple[str, ...]:
    values = cell if isinstance(cell, tuple) else (as_text(cell),)
    return tuple(tidy(value) for value in values if not is_no_word(value))


def common_members(rows: Sequence[tuple[str, ...]]) -> list[str]:
    """The values that most rows have, each in its usual spelling. A few rows teach nothing."""
    spellings: Counter[str] = Counter()
    for words, count in Counter(rows).items():
        spellings.update(dict.fromkeys(words, count))
    usual: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for word in sorted(spellings, key=lambda word: (-spellings[word], word)):
        counts[usual.setdefault(caseless(word), word)] += spellings[word]
    common = [
        word
        for word, count in counts.most_common()
        if max(1, len(rows) ** 0.5 / 4) < count < len(rows)
    ]
    return sorted(common[:MOST_MEMBERS], key=caseless)
