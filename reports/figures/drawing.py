"""Turns charts into matplotlib figures and files."""

import io
import os
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from fontTools import subset
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter
from matplotlib.transforms import offset_copy

from . import plots
from .model import Chart
from .style import FONT, GREY, plain_style

COMMON_LETTERS = frozenset(map(chr, range(32, 127))) | {"−", "…"}
DATES = {"pdf": ["CreationDate"], "svg": ["Creator", "Date", "Format", "Type"]}


def finishable(chart: Chart) -> Figure:
    """A figure whose margins follow what the user adds, and which a notebook shows by itself."""
    with plain_style():
        figure = _draw(chart)
    figure.set(label=chart.caption, layout_engine="constrained")
    vars(figure)["_repr_png_"] = partial(_preview, figure)
    return figure


def file_of(chart: Chart, format: str) -> bytes:
    with plain_style():
        return _saved(_draw(chart), format)


def pdf_and_svg(chart: Chart, scratch: str) -> tuple[bytes, str]:
    """A report's two forms of a chart. The SVG is an element to put inside a page."""
    with plain_style(chart.stem):
        figure = _draw(chart)
        for axes in figure.axes:
            _fix_labels(figure, axes)
        for text in figure.findobj(Text):
            if text.get_fontweight() == "normal" and COMMON_LETTERS.issuperset(text.get_text()):
                text.get_fontproperties().set_file(_small_font(scratch))
        pdf, svg = _saved(figure, "pdf"), _saved(figure, "svg").decode()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], count=1, flags=re.S)
    # Every figure has groups with the same ids, and the page sets the text in its own font.
    return pdf, re.sub(r'(?<=<g) id="[^"]*"|\n *(?=<)|font-(?:size|family): [^;"<]*;? ?', "", svg)


def _draw(chart: Chart) -> Figure:
    figure: Figure = getattr(plots, chart.plot)(*chart.arguments)
    if chart.is_optimistic:  # in a paper the figure gets another caption
        margins, share = figure.subplotpars, 1 / (1.02 + 10 / (72 * figure.get_figheight()))
        figure.set_figheight(figure.get_figheight() / share)
        figure.subplots_adjust(bottom=margins.bottom * share, top=margins.top * share)
        figure.suptitle("Optimistic results", color=GREY, size="medium")
    return figure


def _saved(figure: Figure, format: str) -> bytes:
    """The file holds no date, so that the same figure always gives the same bytes."""
    out = io.BytesIO()
    options: dict[str, Any] = {"metadata": dict.fromkeys(DATES[format])} if format in DATES else {}
    figure.savefig(out, format=format, **options)
    return out.getvalue()


def _preview(figure: Figure) -> tuple[bytes, dict[str, int]]:
    with plain_style():
        return _saved(figure, "png"), {"width": round(150 * figure.get_figwidth())}


def _fix_labels(figure: Figure, axes: Axes) -> None:
    """Labels that keep out of each other's way take half as long again, and only help an edit."""
    shifted = partial(offset_copy, axes.transAxes, figure, units="points")
    y, points = (1, 19) if axes.xaxis.get_label_position() == "top" else (0, -17)
    axes.xaxis.set_label_coords(0.5, y, shifted(y=points))
    axes.yaxis.set_label_coords(0, 0.5, shifted(x=-35))
    axes.set_title("", y=1)
    if isinstance(names := axes.yaxis.get_major_formatter(), FixedFormatter):
        beside, va, ha = axes.get_yaxis_text1_transform(3.5)
        for y, name in zip(axes.get_yticks(), names.seq, strict=True):
            axes.text(0, y, name, transform=beside, ha=ha, va=va)
        axes.set_yticks([])


@cache
def _small_font(scratch: str) -> Path:
    """The font's common letters. Cutting a PDF's letters from all of it takes half of its time."""
    unused = ["FFTM", "GDEF", "GPOS", "GSUB", "gasp"]
    options = subset.Options(hinting=False, glyph_names=True, drop_tables=unused)
    whole = findfont(FontProperties(family=[FONT], style="normal", weight="normal"))
    path, subsetter = Path(scratch, f"{os.getpid()}.ttf"), subset.Subsetter(options)
    subsetter.populate(unicodes=map(ord, COMMON_LETTERS))
    with subset.load_font(str(whole), options) as font:
        subsetter.subset(font)
        subset.save_font(font, path, options)
    return path
