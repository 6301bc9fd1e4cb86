import itertools
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reported import ODD

from effortdb.reports.figures import plots

from support import program


def shown(ticks, limits):
    return [tick for tick in ticks if limits[0] <= tick <= limits[1]]


@given(st.lists(st.floats(1, 20), min_size=2, max_size=20), st.floats(0, 20))
def test_bars_join_exactly_the_pairs_that_do_not_differ(ranks, critical):
    ranks.sort()
    runs = plots.cliques(ranks, critical)
    for a, b in itertools.combinations(range(len(ranks)), 2):
        joined = any(first <= a and b <= last for first, last in runs)
        assert joined == (ranks[b] - ranks[a] <= critical)


@pytest.mark.parametrize(("critical", "count"), [(0.9, 0), (1.1, 2), (9, 1)])
def test_the_diagram_draws_a_bar_for_each_run(critical, count):
    _, bars = plots.critical_difference("abc", [1, 2, 3], critical).axes[0].collections
    assert len(bars.get_segments()) == count


def test_the_scatter_is_logarithmic_and_keeps_estimates_below_zero():
    [axes] = plots.scatter([1, 10, 100, 50], [1, 10, 100, -3], "").axes
    _, dots, marks = axes.lines
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert dots.get_xydata().tolist() == [[1, 1], [10, 10], [100, 100]]
    assert marks.get_xydata().tolist() == [[50, axes.get_ylim()[0]]]


def test_a_diverged_method_gets_an_arrow_and_does_not_stretch_the_axis():
    spreads = [[10, 20, 30, 50, 100], [20, 40, 60, 90, 1e145], [1e145] * 5]
    [axes] = plots.box_plots("abc", [1, 1, 2], spreads, "", 1e6).axes
    assert axes.lines[0].get_ydata().tolist() == [1, 2]
    assert shown(axes.get_xticks(), axes.get_xlim()) == [10, 20, 50, 100]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.just(0) | st.floats(1e-9, 1e300), max_size=4))
def test_a_log_axis_always_has_ticks(values):
    axes = plots.new_axes(100, 10, 10, 10, 10)
    limits = plots.log_scale(axes, "x", np.array(values))
    assert shown(axes.get_xticks(), limits)


def test_figures_hold_real_text_in_fonts_that_publishers_take(page):
    [file] = page.parent.glob("figures/scott_knott-a_b*.pdf")
    text = subprocess.run([program("pdftotext"), file, "-"], capture_output=True, text=True).stdout
    fonts = subprocess.run([program("pdffonts"), file], capture_output=True, text=True).stdout
    assert ODD in text
    assert "TrueType" in fonts
    assert "Type 3" not in fonts
