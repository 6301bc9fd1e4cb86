"""Turns charts into matplotlib figures and files."""

import io
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from fontTools import subset
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text

from . import plots
from .model import Chart
from .style import FONT, plain_style

COMMON_LETTERS = frozenset(map(chr, range(32, 127))) | {"−", "…"}
UNDATED = {"pdf": ["CreationDate"], "svg": ["Creator", "Date", "Format", "Type"]}


def draw(chart: Chart) -> Figure:
    with plain_style():
        return getattr(plots, chart.plot)(*chart.arguments)


def saved(figure: Figure, format: str, name: str = "") -> bytes:
    """The file's bytes, which hold no date. `name` keeps the ids of SVGs on one page apart."""
    out, metadata = io.BytesIO(), dict.fromkeys(UNDATED.get(format, ()))
    options: dict[str, Any] = {"metadata": metadata} if metadata else {}
    with plain_style(name):
        figure.savefig(out, format=format, **options)
    return out.getvalue()


def pdf_and_svg(chart: Chart, scratch: str) -> tuple[bytes, str]:
    """A report's two forms of a chart. The SVG is an element to put inside a page."""
    figure = draw(chart)
    with plain_style():
        for text in figure.findobj(Text):
            if text.get_fontweight() == "normal" and COMMON_LETTERS.issuperset(text.get_text()):
                text.get_fontproperties().set_file(_small_font(scratch))
    svg = saved(figure, "svg", chart.stem).decode()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], count=1, flags=re.S)
    # Every figure has groups with the same ids, and the page sets the text in its own font.
    svg = re.sub(r'(?<=<g) id="[^"]*"|\n *(?=<)|font-(?:size|family): [^;"]*;? ?', "", svg)
    return saved(figure, "pdf"), svg


@cache
def _small_font(scratch: str) -> Path:
    """The font's common letters. Cutting a PDF's letters from all of it takes half of its time."""
    options = subset.Options(layout_features=[], glyph_names=True, drop_tables=["FFTM"])
    whole = findfont(FontProperties(family=[FONT], style="normal", weight="normal"))
    path, subsetter = Path(scratch, f"{os.getpid()}.ttf"), subset.Subsetter(options)
    subsetter.populate(unicodes=map(ord, COMMON_LETTERS))
    with subset.load_font(str(whole), options) as font:
        subsetter.subset(font)
        subset.save_font(font, path, options)
    return path
