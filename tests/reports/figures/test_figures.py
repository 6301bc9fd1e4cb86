import itertools
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex
from matplotlib.text import Text
from reported import ODD

from effortdb.reports.figures import canvas, plots

from support import program


def bars(drawn):
    return [
        segment
        for artist in drawn.figure.artists
        if isinstance(artist, LineCollection) and to_hex(artist.get_color()[0]) == canvas.BLUE
        for segment in artist.get_segments()
    ]


@given(st.lists(st.floats(1, 20), min_size=2, max_size=20), st.floats(0, 20))
def test_bars_join_exactly_the_pairs_that_do_not_differ(ranks, critical):
    ranks.sort()
    runs = plots.cliques(ranks, critical)
    for a, b in itertools.combinations(range(len(ranks)), 2):
        joined = any(first <= a and b <= last for first, last in runs)
        assert joined == (ranks[b] - ranks[a] <= critical)


@pytest.mark.parametrize(("critical", "count"), [(0.9, 0), (1.1, 2), (9, 1)])
def test_the_diagram_draws_a_bar_for_each_run(critical, count):
    assert len(bars(plots.critical_difference("abc", [1, 2, 3], critical))) == count


def test_the_scatter_is_logarithmic_and_keeps_estimates_below_zero():
    drawn = plots.scatter([1, 10, 100, 50], [1, 10, 100, -3], "")
    dots, marks = (a.get_offsets() for a in drawn.figure.artists if isinstance(a, PathCollection))
    assert dots[1] - dots[0] == pytest.approx(dots[2] - dots[1])
    assert len(marks) == 1


def test_a_diverged_method_gets_an_arrow_and_does_not_stretch_the_axis():
    spreads = [[10, 20, 30, 50, 100], [20, 40, 60, 90, 1e145], [1e145] * 5]
    drawn = plots.box_plots("abc", [1, 1, 2], spreads, "")
    [arrows] = (a.get_offsets() for a in drawn.figure.artists if isinstance(a, PathCollection))
    assert len(arrows) == 2
    assert plots.off_scale(spreads) == {1e145}
    assert {"10", "100"} <= {text.get_text() for text in drawn.figure.findobj(Text)}


@given(st.lists(st.just(0) | st.floats(1e-9, 1e300), max_size=4))
def test_a_log_axis_has_ticks_where_their_labels_say(values):
    place, ticks = canvas.log_axis(values, 0, 100)
    assert ticks
    assert all(0 <= place(value) <= 100.001 for value in values)
    assert all(
        place(float(label)) == pytest.approx(at, abs=0.5) for at, label in ticks if float(label)
    )


def test_figures_hold_real_text_in_fonts_that_publishers_take(page):
    [file] = page.parent.glob("figures/scott_knott-a_b*.pdf")
    text = subprocess.run([program("pdftotext"), file, "-"], capture_output=True, text=True).stdout
    fonts = subprocess.run([program("pdffonts"), file], capture_output=True, text=True).stdout
    assert ODD in text
    assert "TrueType" in fonts
    assert "Type 3" not in fonts
