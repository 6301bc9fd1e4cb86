import itertools
import subprocess

import numpy as np
import pytest
from filled import filled, made_up
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.text import Text
from reported import ODD

from effortdb import cli
from effortdb.reports import ReportError, figure, figure_names, report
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
    [axes] = plots.predicted_actual([1, 10, 100, 50], [1, 10, 100, -3], "").axes
    _, dots, marks = axes.lines
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert dots.get_xydata().tolist() == [[1, 1], [10, 10], [100, 100]]
    assert marks.get_xydata().tolist() == [[50, axes.get_ylim()[0]]]


def test_a_diverged_method_gets_an_arrow_and_does_not_stretch_the_axis():
    spreads = [[10, 20, 30, 50, 100], [20, 40, 60, 90, 1e145], [1e145] * 5]
    [axes] = plots.scott_knott("abc", [1, 1, 2], spreads, "", 1e6).axes
    assert axes.lines[-1].get_ydata().tolist() == [1, 2]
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


def texts(drawn):
    drawn.draw_without_rendering()
    return [text for text in drawn.findobj(Text) if text.get_visible() and text.get_text()]


@pytest.mark.parametrize("name", figure_names())
def test_every_figure_is_legible_in_one_column_and_can_be_finished(awkward, name):
    one = {"dataset": "[data]"} if name in ("scott_knott", "predicted_actual") else {}
    drawn = figure(name, awkward, experiment=ODD, **one)
    assert type(drawn) is Figure
    assert drawn.get_figwidth() <= 3.5
    title = drawn.axes[0].set_title("Mine")
    assert min(text.get_fontsize() for text in texts(drawn)) >= 7
    box = title.get_window_extent()
    assert drawn.bbox.containsy(box.y1)
    assert [text for text in texts(drawn) if text.get_window_extent().overlaps(box)] == [title]
    assert drawn._repr_png_()[0].startswith(b"\x89PNG")


def test_the_command_takes_the_options_of_tables(by_hand, tmp_path, capsys):
    file = tmp_path / "boxes.svg"
    options = ["--dataset", "d", "--methods", "fair", "good", "--name", "fair=Fair"]
    assert (
        cli.main(["figure", "scott-knott", "--db", str(by_hand), "--out", str(file), *options]) == 0
    )
    assert "Absolute errors on d" in capsys.readouterr().out
    assert [name in file.read_text() for name in (">Fair<", ">good<", ">twin<")] == [1, 1, 0]
    caption = figure("predicted_actual", by_hand, dataset="d", methods=["fair"]).get_label()
    assert "on d for fair" in caption
    assert "by MMRE" in figure("critical_difference", by_hand, measure="mmre").get_label()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("scot_knott", {}, 'Did you mean "scott_knott"'),
        ("scott_knott", {}, "one for each dataset.*private"),
        ("predicted_actual", {"dataset": "private"}, "not restricted"),
        ("heat_map", {"out": "a.doc"}, r"must end in one of \.pdf"),
    ],
)
def test_mistakes_are_explained(awkward, name, options, message):
    with pytest.raises(ReportError, match=message):
        figure(name, awkward, experiment=ODD, **options)


def test_the_method_with_the_lowest_mae_is_always_drawn(tmp_path):
    actual = np.arange(1.0, 21) * 100
    mostly_close = {f"m{n}": actual + np.append(np.full(19, n), 9000) for n in range(1, 5)}
    db = filled(tmp_path / "e.duckdb", {"d": (actual, mostly_close | {"steady": actual + 50})})
    labels = figure("scott_knott", db, top=2).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == ["m1", "steady"]


def test_a_heat_map_is_only_for_a_grid_and_has_the_users_names(tmp_path):
    actual, cells = made_up(methods=5)
    names = ["log+ols", "none+ols", "log+1nn", "none+1nn", "LogGB"]
    cells = dict(zip(names, cells.values(), strict=True))
    methods = {"LogGB": {"learner": "loggb(depth=tuned)"}}
    db = filled(tmp_path / "e.duckdb", {"d": (actual, cells)}, "grid", methods=methods)
    labels = figure("heat_map", db).axes[0].get_xticklabels()
    assert [label.get_text() for label in labels] == ["ols", "1nn", "LogGB"]
    filled(
        db, {"d": (actual, {name: cells[name] for name in names[2:][::2]})}, "list", methods=methods
    )
    written = report(tmp_path / "out", db, experiment="list").parent
    assert not [*written.glob("*/heat_map*"), *written.glob("*/preprocessors*")]


def test_optimistic_results_are_marked_in_the_figure_itself(awkward):
    drawn = (
        figure("scott_knott", awkward, experiment=e, dataset="[data]") for e in ("published", ODD)
    )
    assert [one.get_suptitle() for one in drawn] == ["Optimistic results", ""]
