"""TF-IDF weights, fitted on a fold's training rows and kept sparse."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..folds import Floats, Ints
from .words import Terms, Text


@dataclass(frozen=True)
class Tfidf:
    """The terms that a fold's training rows use, and how rare each is among them."""

    source: Terms
    terms: Ints  # ascending columns of `source.counts`
    rarity: Floats

    @classmethod
    def fit(
        cls,
        text: Text,
        train: Ints,
        *,
        pairs: bool = True,
        stems: bool = False,
        min_rows: int = 2,
        most: int = 200_000,
    ) -> "Tfidf":
        """Keep the terms of at least `min_rows` training rows, and of those the `most` used."""
        source = text.stems if stems else text.terms
        rows = np.bincount(source.counts[train].indices, minlength=len(source.words))
        terms = np.flatnonzero(rows[: None if pairs else len(source.words)] >= min_rows)
        if len(terms) > most:
            terms = np.sort(terms[np.argsort(-rows[terms], kind="stable")[:most]])
        return cls(source, terms, 1 + np.log((1 + len(train)) / (1 + rows[terms])))

    def transform(self, rows: Ints) -> csr_array:
        """[rows, terms]. A row has length 1, or is empty if it uses no known term."""
        counts = self.source.counts[rows][:, self.terms]
        weights = (1 + np.log(counts.data, dtype=np.float64)) * self.rarity[counts.indices]
        squares = csr_array((weights * weights, counts.indices, counts.indptr), counts.shape)
        weights /= np.repeat(np.sqrt(squares @ np.ones(len(self.terms))), np.diff(counts.indptr))
        return csr_array((weights, counts.indices, counts.indptr), counts.shape)

    def name(self, column: int) -> str:
        """The word or pair of words behind a column of `transform`."""
        return self.source.name(self.terms[column])
