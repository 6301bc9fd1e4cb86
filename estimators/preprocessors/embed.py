"""A pretrained sentence encoder's vector for the text, as further features."""

import numpy as np

from ..context import NO_CONTEXT, Context
from ..folds import Floats, Folds
from ..spec import Parameter, Preprocessor, Settings
from ..text.embeddings import embeddings
from ..text.encoder import Encoder
from .tables import widened

USUAL_WIDTH = 384


def vectors(context: Context, settings: Settings, progress: bool = False) -> Floats:
    return embeddings(Encoder.of(**settings), context.all_text.strings, progress)


def transform(folds: Folds, settings: Settings, context: Context = NO_CONTEXT) -> Folds:
    """Nothing is fitted, so all folds get the same columns."""
    if not context.texts:
        return folds
    return widened(folds, [vectors(context, settings)], np.zeros(folds.size, np.int64))


PREPROCESSOR = Preprocessor(
    summary="Adds a sentence encoder's vector for the text columns together.",
    revision=1,
    parameters={
        "model": Parameter(
            str, "Xenova/all-MiniLM-L6-v2", "A name on the Hugging Face Hub, or a folder."
        ),
        "revision": Parameter(str, "main", "The branch, tag or commit of a model on the Hub."),
        "tokens": Parameter(int, 256, "How much of a text the model reads.", 8),
    },
    uses=("texts",),
    depends_on=lambda settings, _, parts: Encoder.of(**settings).digest if parts else None,
    transform=transform,
    added_columns=lambda settings: USUAL_WIDTH,
)
