"""How every figure looks."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.font_manager import findfont, get_font

INK, GREY, FAINT, BLUE = "#1b1f24", "#6b7480", "#dfe3e8", "#1f5fa8"
FONT, SIZE = "STIXGeneral", 8  # a Times, like a paper's text, that comes with matplotlib
SETTINGS: Any = {
    "font.family": FONT,
    "font.size": SIZE,
    "text.parse_math": False,  # a name may hold dollar signs
    "axes.axisbelow": True,
    "axes.linewidth": 0.5,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": FAINT,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",
    "savefig.dpi": 300,
}


@contextmanager
def plain_style(name: str = "") -> Iterator[None]:
    """Our settings in place of the user's. `name` keeps the ids of SVGs on one page apart."""
    salt: Any = {"svg.hashsalt": f"effortdb {name}"}
    with matplotlib.style.context(["default", SETTINGS, salt]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def width(texts: Iterable[str], size: float = SIZE) -> float:
    """The points that the widest text needs. matplotlib's own layout would draw it to find out."""
    return size * max((sum(map(_advance, text)) for text in texts), default=0)


@cache
def _advance(letter: str) -> float:
    font = get_font(findfont(FONT))
    font.set_size(SIZE, 72)
    index = font.get_char_index(ord(letter))
    return font.load_glyph(index).linearHoriAdvance / 65536 / SIZE if index else 1.15
