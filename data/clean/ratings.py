"""The words that stand for numbers: yes and no, COCOMO's ratings, and T-shirt sizes."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..spelling import loose

RATINGS = ("vl", "l", "n", "h", "vh", "xh")
RANKS = {rating: float(rank) for rank, rating in enumerate(RATINGS, 1)}
SIZES = {"xxs": 0.0, "xs": 1.0, "s": 2.0, "m": 3.0, "l": 4.0, "xl": 5.0, "xxl": 6.0, "xxxl": 7.0}
YES_NO = {"no": 0.0, "yes": 1.0}

# Boehm's effort multipliers of 1981, from very low to extra high.
_MULTIPLIERS = {
    "rely": (0.75, 0.88, 1, 1.15, 1.40, None),
    "data": (None, 0.94, 1, 1.08, 1.16, None),
    "cplx": (0.70, 0.85, 1, 1.15, 1.30, 1.65),
    "time": (None, None, 1, 1.11, 1.30, 1.66),
    "stor": (None, None, 1, 1.06, 1.21, 1.56),
    "virt": (None, 0.87, 1, 1.15, 1.30, None),
    "turn": (None, 0.87, 1, 1.07, 1.15, None),
    "acap": (1.46, 1.19, 1, 0.86, 0.71, None),
    "aexp": (1.29, 1.13, 1, 0.91, 0.82, None),
    "pcap": (1.42, 1.17, 1, 0.86, 0.70, None),
    "vexp": (1.21, 1.10, 1, 0.90, None, None),
    "lexp": (1.14, 1.07, 1, 0.95, None, None),
    "modp": (1.24, 1.10, 1, 0.91, 0.82, None),
    "tool": (1.24, 1.10, 1, 0.91, 0.83, None),
    "sced": (1.23, 1.08, 1, 1.04, 1.10, None),
}
_COCOMO_II_ONLY = {"prec", "resl", "pmat", "ruse", "pvol", "pcon", "apex", "plex", "ltex"}


def _spellings(**words: str) -> dict[str, str]:
    return {other: word for word, others in words.items() for other in (word, *others.split())}


_YES_NO = _spellings(yes="y true ja oui sí wahr vrai", no="n false nein non falsch faux")
_RATING = _spellings(
    vl="verylow vlow",
    l="low lo",
    n="nominal nom normal medium med m average moderate",
    h="high hi",
    vh="veryhigh vhigh",
    xh="extrahigh xhigh eh extremelyhigh",
)
_SIZE = _spellings(
    xxs="2xs",
    xs="extrasmall xsmall verysmall",
    s="small",
    m="medium med",
    l="large",
    xl="extralarge xlarge verylarge",
    xxl="2xl xxlarge",
    xxxl="3xl",
)


def multipliers(name: str) -> dict[str, float]:
    """The multiplier of each rating, if `name` is one of COCOMO 81's cost drivers."""
    values = _MULTIPLIERS.get(loose(name), ())
    return {rating: float(value) for rating, value in zip(RATINGS, values, strict=False) if value}


def meaning(word: str, scale: dict[str, float]) -> float | None:
    spellings = _YES_NO if "yes" in scale else _SIZE if "xs" in scale else _RATING
    return scale.get(spellings.get(loose(word), ""))


def scale_for(name: str, words: Iterable[str], siblings: Iterable[str]) -> dict[str, float] | None:
    """The numbers for a column's words, if all are on one scale."""
    words = list(words)
    # COCOMO II shares names with COCOMO 81, but not its multipliers. A lone "n" is nominal there.
    is_cocomo_ii = not _COCOMO_II_ONLY.isdisjoint(map(loose, siblings))
    # M and L alone are sizes, unless they are COCOMO's.
    scales = [RANKS, YES_NO, SIZES] if is_cocomo_ii else [multipliers(name), YES_NO, SIZES, RANKS]
    for scale in scales:
        if all(meaning(word, scale) is not None for word in words):
            return scale
    return None


def off_scale(words: Sequence[str | None]) -> list[str]:
    """The words that keep a column off a scale that most of its cells are on, such as typos."""
    counts = Counter(filter(None, words))
    for scale in (YES_NO, RANKS, SIZES):
        odd = [word for word in counts if meaning(word, scale) is None]
        if len(counts) - len(odd) > 1 and 3 * sum(map(counts.__getitem__, odd)) < counts.total():
            return odd
    return []
