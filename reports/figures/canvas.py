"""A matplotlib figure drawn in points from its top left corner.

It has no Axes: their ticks and automatic layout would cost more than all the rest of a report.
"""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, Literal

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.markers import MarkerStyle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, IdentityTransform

from ..formats.escaping import one_line

Point = tuple[float, float]
Align = Literal["left", "center", "right"]

INK, GREY, FAINT, BLUE = "#1b1f24", "#6b7480", "#dfe3e8", "#1f5fa8"
SIZE = 8
# A Times, like a paper's text, that comes with matplotlib. The page sets labels in its own font,
# which may be wider by this much.
FONT = FontProperties(family=["STIXGeneral"], size=SIZE)
SLACK = 1.17
SETTINGS: Any = {
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "effortdb",
}
LONGEST = 44
MOST_VECTOR_DOTS = 2000


def shortened(text: str) -> str:
    """Both ends are kept, since names often differ only in their last parameter."""
    text = one_line(text)
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]}…{text[-LONGEST // 2 + 1 :]}"


def width(texts: Iterable[str]) -> float:
    """The room that the widest of the texts needs."""
    return SLACK * max((sum(map(_advance, shortened(text))) for text in texts), default=0)


@cache
def _advance(letter: str) -> float:
    font = get_font(findfont(FONT))
    font.set_size(SIZE, 72)
    index = font.get_char_index(ord(letter))
    return font.load_glyph(index).linearHoriAdvance / 65536 if index else SIZE


class Label(Text):
    """One line of text, placed by its letters' widths: Text's own layout takes most of its time."""

    def draw(self, renderer: RendererBase) -> None:
        text, angle = self.get_text(), self.get_rotation()
        x, y = self.get_transform().transform(self.get_position())
        share = {"left": 0, "center": 0.5, "right": 1}[self.get_horizontalalignment()]
        back = share * sum(map(_advance, text))
        x, y = x - back * math.cos(math.radians(angle)), y - back * math.sin(math.radians(angle))
        if renderer.flipy():
            y = renderer.get_canvas_width_height()[1] - y
        pen = renderer.new_gc()
        pen.set_foreground(self.get_color())
        renderer.draw_text(pen, x, y, text, self.get_fontproperties(), angle, mtext=self)
        pen.restore()


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width = width
        self.figure = Figure((width / 72, height / 72), dpi=72)
        flip = Affine2D().translate(0, -height).scale(1 / 72, -1 / 72)
        self.points = flip + self.figure.dpi_scale_trans

    def text(self, x: float, y: float, text: str, align: Align = "left", **style: Any) -> None:
        """Centred on `y`, and over all shapes."""
        style = {"color": INK, "fontproperties": FONT, "rotation_mode": "anchor", **style}
        self._add(Label(x, y + 0.3 * SIZE, shortened(text), horizontalalignment=align, **style), 2)

    def lines(
        self, lines: Sequence[Sequence[Point]], colour: str = INK, weight: float = 0.5, **style: Any
    ) -> None:
        self._add(LineCollection(lines, colors=colour, linewidths=weight, **style))

    def boxes(
        self, boxes: Sequence[tuple[float, float, float, float]], fill: Any, edge: str = "none"
    ) -> None:
        """Each is left, top, right, bottom."""
        corners = [[(a, b), (c, b), (c, d), (a, d)] for a, b, c, d in boxes]
        self._add(PolyCollection(corners, facecolors=fill, edgecolors=edge, linewidths=0.5))

    def dots(
        self, points: Sequence[Point], shape: str = "o", size: float = 3.2, **style: Any
    ) -> None:
        if not points:
            return
        marker = MarkerStyle(shape)
        path = marker.get_path().transformed(marker.get_transform())
        dots = PathCollection(
            [path], [size**2], offsets=points, offset_transform=self.points, linewidths=0, **style
        )
        dots.set(transform=IdentityTransform(), rasterized=len(points) > MOST_VECTOR_DOTS)
        self.figure.add_artist(dots)

    def _add(self, artist: Artist, layer: int = 1) -> None:
        artist.set_transform(self.points)
        artist.set_zorder(layer)
        self.figure.add_artist(artist)

    def pdf(self) -> bytes:
        return self._save("pdf", {"CreationDate": None})

    def svg(self) -> str:
        """An element to put inside a page, without the ids that every figure would share."""
        text = self._save("svg", dict.fromkeys(["Creator", "Date", "Format", "Type"])).decode()
        text = re.sub(r"<style.*?</style>", "", text[text.index("<svg") :], count=1, flags=re.S)
        return re.sub(r'(?<=<g) id="[^"]*"|\n *(?=<)', "", text)

    def _save(self, format: str, metadata: dict[str, None]) -> bytes:
        out = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.figure.savefig(out, format=format, metadata=metadata, dpi=300)
        return out.getvalue()


def plain_style() -> Any:
    """A context in which the user's own matplotlib settings do not change the figures."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return matplotlib.rc_context(defaults | SETTINGS)


def log_axis(
    values: Iterable[float], start: float, end: float
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    """Where a value lies between two points, and the labelled ticks. Zero lies at the start."""
    logs = [math.log10(value) for value in values if 0 < value < math.inf] or [0.0]
    margin = max(0.04 * (max(logs) - min(logs)), 0.5 - (max(logs) - min(logs)) / 2)
    low, high = min(logs) - margin, max(logs) + margin

    def at(log: float) -> float:
        return start + (end - start) * (min(max(log, low), high) - low) / (high - low)

    steps = (1, 2, 5) if high - low < 1.6 else (1, 3) if high - low < 2.8 else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / 6))
    ticks = [
        (at(log), f"{step * 10.0**power:g}" if -4 < power < 6 else f"{step}e{power}")
        for power in powers
        for step in steps
        if low <= (log := power + math.log10(step)) <= high
    ]
    return lambda value: at(math.log10(value) if value > 0 else low), ticks
