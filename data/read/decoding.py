"""From bytes to text, for data files and study files alike."""

import codecs
import logging

from ..dataset import DataError

WESTERN = "cp1252"


def decode(raw: bytes, place: str, encoding: str | None = None) -> tuple[str, str]:
    """The text and its encoding: a byte-order mark's, UTF-8 if it is valid, or else `encoding`."""
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of what is refused below
    try:
        "a".encode(other := codecs.lookup(encoding or WESTERN).name)
    except LookupError:
        raise DataError(
            f'There is no encoding "{encoding}". Give `encoding` a name such as cp1250 or gbk.'
        ) from None
    # ASCII in UTF-16 is also valid UTF-8, so that encoding has to be tried first.
    order = [other] if other.startswith(("utf-16", "utf-32")) else ["utf-8", other]
    decoded = UnicodeDammit(raw, user_encodings=order)
    text, used = decoded.unicode_markup or "", decoded.original_encoding or ""
    is_guess = used not in (*order, decoded.detector.sniffed_encoding)
    if text and (is_guess or decoded.contains_replacement_characters or "\0" in text[:4]):
        raise DataError(
            f"{place} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. Save it in "
            "UTF-8, or name its encoding, such as cp1250 or utf-16-le, with `encoding`."
        )
    return text.lstrip("\ufeff"), used
