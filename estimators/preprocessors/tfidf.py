"""The TF-IDF weights of the text's words, as further features."""

from typing import TYPE_CHECKING

import numpy as np

from ..context import NO_CONTEXT, Context
from ..folds import Folds, Ints
from ..spec import Parameter, Preprocessor, Settings
from .tables import widened

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SPARSE_TERMS, DENSE_TERMS = 200_000, 300


def weights(
    context: Context, settings: Settings, train: Ints, rows: Ints, most: int = SPARSE_TERMS
) -> "csr_array":
    """[rows, terms], fitted on `train`."""
    from ..text.tfidf import Tfidf

    options = {"pairs": settings["pairs"], "min_rows": settings["min_rows"]}
    fitted = Tfidf.fit(context.all_text, train, most=settings["terms"] or most, **options)
    return fitted.transform(rows)


def transform(folds: Folds, settings: Settings, context: Context = NO_CONTEXT) -> Folds:
    """For a step that cannot take a sparse matrix: only the commonest terms, spelt out."""
    if not context.texts:
        return folds
    rows, each = np.arange(len(folds.y)), range(folds.size)
    sparse = (weights(context, settings, folds.train_rows(f), rows, DENSE_TERMS) for f in each)
    return widened(folds, [matrix.toarray() for matrix in sparse], np.array(each))


PREPROCESSOR = Preprocessor(
    summary="Adds the TF-IDF weights of the words of all text columns.",
    revision=1,
    parameters={
        "terms": Parameter(
            int,
            None,
            f"The most terms, commonest first: {SPARSE_TERMS:,} if sparse, or else {DENSE_TERMS}.",
            1,
        ),
        "pairs": Parameter(bool, True, "Whether two neighbouring words are a term too."),
        "min_rows": Parameter(int, 2, "The fewest training rows that must use a term.", 1),
    },
    uses=("texts",),
    transform=transform,
    added_columns=lambda settings: settings["terms"] or DENSE_TERMS,
)
