"""A column of free text, split into words once for all folds."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..folds import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Chinese and Japanese leave no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(f"[^\\W_{_UNSPACED}]+|\\S")  # a word, or any other character but a space
# What follows in a column is mostly pasted logs, which would set the time and memory of every fit.
MOST_CHARACTERS = 2000
STEM = 6  # letters. Cutting words short joins their forms, and needs no knowledge of the language.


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

    def __init__(self, *columns: Sequence[str]) -> None:
        """Several columns are read as one text."""
        self._columns = columns

    @cached_property
    def strings(self) -> Sequence[str]:
        return [" ".join(filter(None, parts)) for parts in zip(*self._columns, strict=True)]

    @cached_property
    def lengths(self) -> Ints:
        """Each row's characters."""
        return np.array([[*map(len, column)] for column in self._columns], np.int64).sum(axis=0)

    @cached_property
    def terms(self) -> Terms:
        """Whole words, as a reader would name them."""
        return self._counted(lambda token: token if token.isalnum() else "")

    @cached_property
    def stems(self) -> Terms:
        """Stems and punctuation, which shows code, lists and who wrote the text."""
        return self._counted(lambda token: token[:STEM] if token.isalpha() else token)

    def _counted(self, spelling: Callable[[str], str]) -> Terms:
        """`spelling` gives the word that a token counts as, or "" for none."""
        from scipy.sparse import csr_array, hstack

        tokens, used, row = self._tokens()
        spelt = [*map(spelling, tokens)]
        words = sorted(set(spelt) - {""})
        place = {word: number for number, word in enumerate(words)}
        used = np.array([place.get(word, -1) for word in spelt], np.int32)[used]
        used, row = used[used >= 0], row[used >= 0]

        def counts(rows: np.ndarray, terms: np.ndarray, width: int) -> csr_array:
            shape = len(self._columns[0]), width
            return csr_array((np.ones(len(rows), np.int16), (rows, terms)), shape)

        has_next = row[:-1] == row[1:]
        pairs, paired = _numbered(used[:-1][has_next] * np.int64(len(words)) + used[1:][has_next])
        both = counts(row, used, len(words)), counts(row[1:][has_next], paired, len(pairs))
        return Terms(csr_array(hstack(both, format="csr")), words, pairs)

    def _tokens(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The distinct tokens, all rows' tokens end to end as places among them, and their rows."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        used, sizes = array("i"), []
        for parts in zip(*self._columns, strict=True):
            found = _TOKEN.findall(" ".join(part[:MOST_CHARACTERS] for part in parts).casefold())
            used.extend(map(numbers.__getitem__, found))
            sizes.append(len(found))
        return [*numbers], np.asarray(used), np.arange(len(sizes), dtype=np.int32).repeat(sizes)


def _numbered(codes: Ints) -> tuple[Ints, np.ndarray]:
    """As `np.unique` with its inverse, in half the memory. This is the peak of a large fit."""
    order = codes.argsort()
    codes = codes[order]
    is_first = np.append(True, codes[1:] != codes[:-1])[: len(codes)]
    places = np.empty(len(codes), np.int32)
    places[order] = is_first.cumsum(dtype=np.int32) - 1
    return codes[is_first], places
