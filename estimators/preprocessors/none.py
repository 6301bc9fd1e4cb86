"""The preprocessor that changes nothing."""

from ..spec import Preprocessor

PREPROCESSOR = Preprocessor(
    summary="Features unchanged.", revision=1, transform=lambda folds, settings: folds
)
