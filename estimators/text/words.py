"""A column of free text, split into words once for all folds."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..folds import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Chinese and Japanese leave no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[^\\W_{_UNSPACED}]+|[{_UNSPACED}]")
# What follows is mostly pasted logs, which would set the time and memory of every fit.
MOST_CHARACTERS = 2000


class Terms(NamedTuple):
    """How often each row uses each word, and each pair of neighbouring words.

    Words come first, and both kinds are in alphabetical order. So the order of two terms, and
    with it the bits of a sum over a row, never depends on what other rows say.
    """

    counts: "csr_array"  # [rows, terms]
    words: Sequence[str]
    pairs: Ints  # first word x len(words) + second word

    def name(self, term: int) -> str:
        if term < len(self.words):
            return self.words[term]
        first, second = divmod(int(self.pairs[term - len(self.words)]), len(self.words))
        return f"{self.words[first]} {self.words[second]}"


class Text:
    """One string for each row. Nothing here is fitted: a row's counts depend on that row alone."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.strings = strings

    @cached_property
    def lengths(self) -> Ints:
        """Each row's characters."""
        return np.array([len(string) for string in self.strings], np.int64)

    @cached_property
    def terms(self) -> Terms:
        from scipy.sparse import csr_array, hstack

        words, used, sizes = _numbered_words(self.strings)
        pairs, paired = _numbered_pairs(used, sizes, len(words))
        blocks = []
        for terms, each, width in (
            (used, sizes, len(words)),
            (paired, np.maximum(sizes - 1, 0), len(pairs)),
        ):
            starts = np.append(0, np.cumsum(each)).astype(np.int32)
            block = csr_array((np.ones(len(terms), np.int16), terms, starts), (len(sizes), width))
            block.sum_duplicates()
            blocks.append(block)
        return Terms(csr_array(hstack(blocks, format="csr")), words, pairs)


def _numbered_words(strings: Sequence[str]) -> tuple[list[str], np.ndarray, Ints]:
    """The sorted vocabulary, all rows' words end to end as places in it, and each row's count."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    used, sizes = array("i"), []
    for string in strings:
        found = _WORD.findall(string[:MOST_CHARACTERS].casefold())
        used.extend(map(numbers.__getitem__, found))
        sizes.append(len(found))
    words = sorted(numbers)
    place = np.empty(len(words), np.int32)
    place[[numbers[word] for word in words]] = np.arange(len(words))
    return words, place[np.asarray(used)], np.array(sizes, np.int64)


def _numbered_pairs(used: np.ndarray, sizes: Ints, words: int) -> tuple[Ints, np.ndarray]:
    """The distinct pairs, and all rows' pairs end to end as places among them."""
    has_next = np.ones(len(used), bool)
    has_next[np.cumsum(sizes)[sizes > 0] - 1] = False
    codes = (used[:-1].astype(np.int64) * words + used[1:])[has_next[:-1]]
    pairs, paired = np.unique(codes, return_inverse=True)
    return pairs, paired.astype(np.int32)
