import json
import os
import re
import shutil
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from filled import filled, made_up
from reported import ODD, SECRET, Cells, pdflatex

from effortdb import runner, schema
from effortdb.reports import ReportError, report
from effortdb.reports.formats.templating import Templates
from effortdb.reports.result_tables.query import Options
from effortdb.reports.site import folder
from effortdb.reports.site.data import gather
from effortdb.reports.site.sections import Contents

from support import program


def words(page):
    return " ".join(Cells(page.read_text("utf-8")).text.split())


def held(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])


def files(folder):
    return {
        f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*") if f.is_file()
    }


@pytest.fixture
def small(tmp_path):
    return filled(tmp_path / "small.duckdb", {"one": made_up(12, 2)})


def test_it_opens_with_the_answer_and_ends_with_method_and_credits(page):
    text = words(page)
    order = [
        f"{ODD} ranks first",
        f"The data of {ODD} are synthetic",
        "beats random guessing on",
        "2 cells failed, for [first] and *star*. 1 cell is pending.",
        f"Boom {ODD}",
        "We evaluated 12 methods, including 1 ensemble and 1 imported method, on 3 datasets",
        "For [data]: projects that started earlier had finished.",
        "The measure worst is max(mre)",
        "[data]: Smith 1999.",
    ]
    places = [text.index(sentence) for sentence in order]
    assert places == sorted(places)
    assert "{{ 7*7 }}</script>" in text


def test_it_has_every_kind_of_figure_and_the_optimism_table(page):
    names = " ".join(files(page.parent))
    for stem in ("critical_difference", "heat_map", "scott_knott-data", "predicted_actual-data"):
        assert f"figures/{stem}.pdf" in names
    assert "tables/optimism-published-data.tex" in names


def test_a_restricted_dataset_appears_only_as_aggregates(page):
    written = files(page.parent)
    assert "tables/measures-private.tex" in written
    assert "figures/predicted_actual-private.pdf" not in written
    assert not [name for name, data in written.items() if str(int(SECRET)).encode() in data]
    [private] = [dataset for dataset in held(page)["datasets"] if dataset["name"] == "private"]
    assert private["tested"] is None
    assert not any("predicted" in cell for cell in private["cells"])


def test_the_same_database_gives_the_same_bytes_anywhere(page, awkward, tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "red"}):
        report(tmp_path / "out", shutil.copy(awkward, tmp_path), experiment=ODD)
    assert files(tmp_path / "out") == files(page.parent)


ACTUAL = np.arange(1.0, 13) * 100


@pytest.mark.parametrize(
    ("cells", "refresh", "sentence"),
    [
        ({"a": None, "b": "Error"}, True, "No method has a result yet."),
        ({"a": ACTUAL + 1, "b": None}, False, "The methods have not been ranked yet."),
        ({"a": ACTUAL}, True, "a is the only method."),
        ({"a": ACTUAL + 1, "b": ACTUAL + 1}, True, "No method is significantly better"),
        ({"a": ACTUAL + 1, "b": ACTUAL + 1, "c": ACTUAL * 2}, True, "a and b share first place."),
        ({"a": ACTUAL * 5, "b": ACTUAL * -1e200}, True, "No method beats random guessing."),
        ({"a": ACTUAL + 1, "b": "Error"}, True, "Only a has results."),
    ],
)
def test_the_answer_claims_no_more_than_the_results_show(tmp_path, cells, refresh, sentence):
    db = filled(tmp_path / "e.duckdb", {"d": (ACTUAL, cells)}, refresh=refresh)
    assert sentence in words(report(tmp_path / "out", db))


def conclusion(db, experiment="e"):
    """The report's words, without its files."""
    with schema.connect(db, udfs=True) as con:
        contents = Contents(gather(con, experiment, Options(), Templates()))
    paragraphs = [text for section in contents.sections for text in section.words]
    return " ".join([contents.headline, *contents.paragraphs("optimism"), *paragraphs])


@pytest.mark.parametrize(
    ("datasets", "sentence"),
    [
        (1, "By MAE, a is"),
        (3, "By MAE on most of the datasets, a is"),
        (9, "of SA across the datasets, a is"),
    ],
)
def test_the_first_lines_name_who_cannot_be_told_from_the_leader(tmp_path, datasets, sentence):
    swing = np.tile([-1, 1], 6)
    studied = {
        # b is as often better than a as worse, and only a beats c on every project.
        f"d{at}": (
            ACTUAL,
            {
                "a": ACTUAL + 20,
                "b": ACTUAL + 20 + 9 * swing + (-1) ** at,
                "c": ACTUAL + 21 + at / 9,
            },
        )
        for at in range(datasets)
    }
    text = conclusion(filled(tmp_path / "e.duckdb", studied))
    assert text.startswith("a ranks first, but cannot be told from b.")
    assert f"{sentence} significantly better than 1 of 2 rivals." in text


def test_a_best_group_that_holds_every_method_is_said_to(tmp_path):
    errors = np.arange(12.0) ** 2
    same = {"a": ACTUAL + errors, "b": ACTUAL + errors[::-1]}
    datasets = {"alike": (ACTUAL, same), "clear": (ACTUAL, {"a": ACTUAL + 1, "b": ACTUAL * 2})}
    text = conclusion(filled(tmp_path / "e.duckdb", datasets))
    assert "though on alike that group holds every method" in text
    assert "Scott-Knott tells none apart" in text


def test_an_optimistic_experiment_says_why_and_by_how_much(tmp_path):
    about = {"d": {"optimistic": True, "assumption": "Only start dates are known"}}
    db = filled(tmp_path / "e.duckdb", {"d": (ACTUAL, {"a": ACTUAL + 10})}, about=about)
    assert "To see by how much, run" in conclusion(db)
    filled(db, {"d": (ACTUAL, {"a": ACTUAL + 110})}, "honest")
    guessing = np.abs(ACTUAL[:, None] - ACTUAL).sum() / (12 * 11)
    text = conclusion(db)
    assert f"SA is on average {100 / guessing:.3f} higher than in honest" in text
    assert "Only start dates are known." in text
    assert "columns give effort away" not in text
    assert "optimistic" not in conclusion(db, "honest")


def test_it_says_what_columns_went_why_and_how_to_keep_them(tmp_path):
    late = [{"name": name, "reason": "known late"} for name in ("Duration", "Defects")]
    own = [{"name": "Cost", "reason": "follows effort; `known` keeps it"}]
    labels = [{"name": f"Labels: {word}", "kind": "numeric", "levels": []} for word in "xy"]
    private = {"left_out": own, "features": labels, "restricted": True}
    about = {"public": {"left_out": late}, "own": private}
    db = filled(tmp_path / "e.duckdb", {"public": made_up(), "own": made_up()}, about=about)
    text = conclusion(db)
    assert "Left out: Duration and Defects (known late). `accept` keeps a column" in text
    assert "Features: Labels. Left out: Cost (follows effort; `known` keeps it)." in text


def test_the_text_of_a_restricted_dataset_is_in_no_file(tmp_path):
    rows = (
        f"T-{at},zebra {'quagga ' * (at % 3)}story number {at},{1 + at % 3}" for at in range(20)
    )
    (tmp_path / "issues.csv").write_text("\n".join(["key,title,points", *rows]))
    (tmp_path / "study.toml").write_text(
        """grids = [{ preprocessors = ["none", "tfidf"], learners = ["zeror", "1nn"] }]
        [[datasets]]
        name = "issues"
        path = "issues.csv"
        target = "points"
        text = ["title"]
        restricted = true"""
    )
    runner.run(tmp_path / "study.toml", tmp_path / "e.duckdb", jobs=1)
    assert "zebra" in str(schema.query("select texts from projects", tmp_path / "e.duckdb").rows)
    written = files(report(tmp_path / "out", tmp_path / "e.duckdb").parent)
    assert not [name for name, data in written.items() if re.search(b"zebra|quagga|T-1\\d", data)]


def test_repeats_and_untested_projects_line_up_with_their_estimates(tmp_path):
    fold = np.array([0, 0, *range(1, 11)])
    splits = {"d": [(fold, np.arange(12), 0, np.arange(12))] * 2}
    cells = {"a": [ACTUAL + 1, ACTUAL + 2]}
    db = filled(tmp_path / "e.duckdb", {"d": (ACTUAL, cells)}, splits=splits)
    [dataset] = held(report(tmp_path / "out", db))["datasets"]
    errors = np.subtract(dataset["cells"][0]["predicted"], dataset["tested"]["actual"])
    assert errors.tolist() == dataset["tested"]["repeats"] == [1] * 10 + [2] * 10


def test_a_page_holds_the_estimates_of_the_best_methods_only_up_to_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("effortdb.reports.site.data.MOST_ESTIMATES", 70)
    db = filled(tmp_path / "e.duckdb", {"d": made_up(30, 4)})
    [dataset] = held(report(tmp_path / "out", db))["datasets"]
    assert [cell["method"] for cell in dataset["cells"] if "predicted" in cell] == ["m1", "m2"]


def test_a_new_report_replaces_the_old_and_spares_the_users_files(small, tmp_path):
    out = tmp_path / "out"
    filled(small, {"two": made_up(12, 2)}, "second")
    assert 'href="second/index.html"' in report(out, small).read_text("utf-8")
    assert "e/tables/measures-one.tex" in files(out)
    (out / "e/tables/mine.tex").write_text("mine")
    report(out, small, experiment="second")
    left = files(out)
    assert "tables/measures-two.tex" in left
    assert [name for name in left if name.startswith(("e/", "second/"))] == ["e/tables/mine.tex"]
    assert not (out / "second").exists()


def test_an_edited_file_is_never_overwritten_or_removed(tmp_path, capsys):
    names = ["report.tex", "tables/a.tex", "tables/b.tex"]
    folder.write({tmp_path: dict.fromkeys(names, b"old\n")})
    (tmp_path / "report.tex").write_text("mine")
    (tmp_path / "tables/a.tex").write_text("mine")
    (tmp_path / "tables/b.tex").write_bytes(b"old\r\n")  # as Git does on Windows
    for text in (b"new", b"newer"):
        folder.write({tmp_path: {"report.tex": text}})
        left = files(tmp_path)
        del left[folder.LIST]
        assert left == {"report.tex": b"mine", "report.new.tex": text, "tables/a.tex": b"mine"}
        assert "report.tex, which may be out of date" in capsys.readouterr().err
    (tmp_path / "report.tex").unlink()
    folder.write({tmp_path: {"report.tex": b"newest"}})
    assert [file.name for file in tmp_path.glob("report*")] == ["report.tex"]


@pytest.mark.parametrize("copied", [False, True])
def test_no_edit_to_a_report_of_the_first_release_is_lost(tmp_path, copied):
    names = ["index.html", "report.tex", "gone.tex"]
    for name in names:
        (tmp_path / name).write_text(f"old {name}")
    (tmp_path / folder.LIST).write_text("\n".join(names))
    for name in [folder.LIST] if copied else ["index.html", "gone.tex", folder.LIST]:
        os.utime(tmp_path / name, (1, 1))
    folder.write({tmp_path: {"index.html": b"new", "report.tex": b"new"}})
    left = files(tmp_path)
    assert left["index.html"] == b"new"
    assert left["earlier-report-1/report.tex" if copied else "report.tex"] == b"old report.tex"
    assert left["earlier-report-1/gone.tex"] == b"old gone.tex"


def test_a_report_that_cannot_be_written_leaves_the_old_one_whole(small, tmp_path):
    before = files(report(tmp_path / "out", small).parent)
    command = f"ulimit -f 30; {sys.executable} -m effortdb.cli report --db {small} --name m1=new"
    done = subprocess.run(
        [program("bash"), "-c", f"{command} --out out"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode
    assert "Cannot write the report" in done.stderr
    assert "Traceback" not in done.stderr
    assert files(tmp_path / "out") == before


def test_other_processes_draw_the_same_figures(small, tmp_path, monkeypatch):
    report(tmp_path / "here", small)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr("effortdb.reports.figures.workers.DATASETS_PER_WORKER", 0.5)
    report(tmp_path / "there", small)
    assert files(tmp_path / "there") == files(tmp_path / "here")


def test_a_users_file_in_the_way_stops_the_report_before_any_change(small, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "report.tex").write_text("my paper")
    with pytest.raises(ReportError, match=r"report\.tex is in the way"):
        report(out, small)
    assert files(out) == {"report.tex": b"my paper"}
    with pytest.raises(ReportError, match="Cannot write the report"):
        report(out / "report.tex", small)


def test_the_list_of_files_reaches_nothing_outside_the_folder(small, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "paper.tex").write_text("mine")
    (tmp_path / "out/.effortdb-files").write_text(f"../paper.tex\n{tmp_path / 'paper.tex'}\n")
    report(tmp_path / "out", small)
    assert (tmp_path / "paper.tex").read_text() == "mine"


def test_the_file_is_free_while_rendering(small, tmp_path, monkeypatch):
    render, rendered = Templates.render, []

    def render_after_a_write(*arguments, **values):
        with schema.connect(small, write=True, wait=0):
            rendered.append(arguments[1])
        return render(*arguments, **values)

    monkeypatch.setattr(Templates, "render", render_after_a_write)
    report(tmp_path / "out", small)
    assert "report.html.jinja" in rendered


def test_display_names_of_any_script_or_length_reach_every_part(small, tmp_path):
    names = {"m1": "方法 🙂 $x^$", "m2": "long" * 60, "one": "Первый"}
    page = report(tmp_path / "out", small, names=names)
    assert "方法 🙂 $x^$ ranks first" in words(page)
    assert "[U+65B9]" in pdflatex(page.with_name("report.tex"))


def test_a_method_is_not_blamed_for_a_dataset_that_it_was_not_run_on(tmp_path):
    actual = np.arange(1, 21) * 100.0
    lines = ["dataset,method,project,actual,predicted"]
    for dataset, methods in {"one": "ABC", "two": "ABC", "three": "B"}.items():
        for method in methods:
            error = {"A": 1.01, "B": 1.2, "C": 1.3}[method]
            lines += [f"{dataset},{method},{at},{a},{a * error}" for at, a in enumerate(actual, 1)]
    (tmp_path / "made.csv").write_text("\n".join(lines))
    runner.import_predictions(tmp_path / "made.csv", tmp_path / "e.duckdb", experiment="e")
    page = report(tmp_path / "out", tmp_path / "e.duckdb")
    text = words(page)
    assert "A is in the best Scott-Knott group on every dataset where it has a result." in text
    assert "A beats random guessing on every dataset where it has a result." in text
    assert "Not every method was run on every dataset." in text
    assert "count as losses" in text
    assert pdflatex(page.with_name("report.tex")).startswith("e Results A ranks first.")


def test_projects_that_were_only_history_are_not_counted_as_tested(tmp_path):
    rows = (f"{10 + at % 5},{100 + at * at},{2000 + at}" for at in range(16))
    (tmp_path / "past.csv").write_text("\n".join(["size,effort,year", *rows]))
    (tmp_path / "study.toml").write_text(
        """validation = { scheme = "chronological", min_history = 10 }
        datasets = [{ name = "past", path = "past.csv", target = "effort", finished = "year" }]
        grids = [{ preprocessors = ["none"], learners = ["zeror"] }]"""
    )
    runner.run(tmp_path / "study.toml", tmp_path / "e.duckdb", jobs=1)
    text = words(report(tmp_path / "out", tmp_path / "e.duckdb"))
    assert "(16 projects, 6 of them tested). We used chronological validation" in text
    assert "16 projects; 6 tested." in text
    assert "For past: Only finish dates are known" in text


def test_the_rerun_command_takes_a_name_that_starts_with_a_dash(tmp_path):
    actual, cells = made_up(12, 2)
    db = filled(
        tmp_path / "e.duckdb", {"d": (actual, dict(zip(["-x", "y"], cells.values(), strict=True)))}
    )
    options = [method["option"] for method in held(report(tmp_path / "out", db))["methods"]]
    assert options == ["--method=-x", "--method y"]
