import re
import shlex
import subprocess

import numpy as np
import pytest
from filled import filled, made_up
from reported import ODD, ODD_NAMES, repeated

from effortdb import schema
from effortdb.reports import report

from support import program


def card(tab, name):
    return tab.locator(f".view:visible [data-table={name}]")


def column(table, number):
    return table.locator(f"tbody tr:visible td:nth-child({number})").all_text_contents()


def open_dataset(tab, anchor):
    tab.click(f'nav a[href="#dataset-{anchor}"]')
    tab.wait_for_selector(f"#dataset-{anchor}")


def test_sorting_is_numeric_and_keeps_unfinished_cells_last(tab):
    open_dataset(tab, "data")
    measures = card(tab, "measures")
    by_mae = column(measures, 1)
    measures.get_by_role("button", name="MMER").click()
    *numbers, infinite, pending = column(measures, 6)
    assert (numbers, infinite, pending) == (sorted(numbers, key=float), "∞", "pending")
    measures.get_by_role("button", name="MMER").click()
    assert column(measures, 6) == ["∞", *reversed(numbers), "pending"]
    measures.get_by_role("button", name="SA", exact=True).click()
    assert column(measures, 1) == by_mae


def test_filtering_applies_to_every_view(tab):
    assert set(ODD_NAMES) < set(column(card(tab, "leaderboard"), 2))
    tab.fill("#filter", "KNN")
    assert sorted(column(card(tab, "leaderboard"), 2)) == ["cfs+knn", "lc+knn"]
    open_dataset(tab, "data")
    assert sorted(column(card(tab, "measures"), 1)) == ["cfs+knn", "lc+knn"]
    tab.fill("#filter", "")
    assert len(column(card(tab, "measures"), 1)) == 12


def test_a_long_table_is_folded_but_sorted_as_a_whole(tab, tmp_path):
    db = filled(tmp_path / "e.duckdb", {"d": made_up(12, 30)})
    tab.goto(report(tmp_path / "out", db).as_uri())
    board = card(tab, "leaderboard")
    board.get_by_role("button", name="Rank").dblclick()
    last = schema.query("select position from leaderboard order by position desc limit 12", db)
    assert column(board, 1) == [str(rank) for (rank,) in last]
    tab.emulate_media(media="print")
    assert len(column(board, 1)) == 30
    tab.emulate_media(media="screen")
    board.get_by_role("button", name="Show all 30 rows").click()
    assert len(column(board, 1)) == 30
    board.locator("tbody tr").nth(25).evaluate("row => row.scrollIntoView()")
    assert board.locator("thead").bounding_box()["y"] == pytest.approx(0, abs=1)


def test_a_result_opens_its_projects_and_rerun_command(tab, awkward):
    card(tab, "methods_by_datasets").locator("tbody tr").first.locator("td").nth(1).click()
    assert shlex.split(tab.text_content("#rerun")) == [
        *("effortdb", "rerun", "--db", "my results.duckdb"),
        *("--experiment", ODD, "--dataset", ODD, "--method", ODD),
    ]
    query = "select predicted from estimates where dataset = $1 and method = $1 order by project"
    stored = [value for (value,) in schema.query(query, awkward, params=[ODD])]
    assert [*map(float, column(tab.locator("dialog"), 3))] == pytest.approx(stored, abs=0.051)
    tab.keyboard.press("Escape")
    assert not tab.is_visible("dialog")


def test_the_sql_behind_each_column_gives_the_number_shown(tab, awkward):
    script = """() => [...document.querySelectorAll(".view:not([hidden]) table")].flatMap(
            (table) => [...table.querySelectorAll("th[data-sql]")].flatMap((heading) => {
                const rows = [...table.tBodies[0].rows];
                const quoted = rows.find((row) => row.dataset.method?.includes("'"));
                const cell = (quoted ?? rows[0]).cells[heading.cellIndex];
                const value = Number(cell.dataset.value ?? cell.textContent);
                cell.click();
                return isNaN(value) ? [] : [[document.getElementById("sql").textContent, value]];
            }))"""
    clicked = tab.evaluate(script)
    tab.keyboard.press("Escape")
    tab.wait_for_url(lambda url: "method=" not in url)
    open_dataset(tab, "data")
    clicked += tab.evaluate(script)
    assert len(clicked) > 70
    with schema.connect(awkward, udfs=True) as con:
        for query, shown in clicked:
            assert con.execute(query).fetchall() == [(pytest.approx(shown),)], query


def test_failed_restricted_and_imported_cells_say_what_they_are(tab):
    card(tab, "failures").get_by_text("[first]").click()
    assert f"Boom {ODD}" in tab.text_content("dialog")
    tab.get_by_label("Close").click()
    card(tab, "leaderboard").locator('[data-method="__proto__"]').click()
    tab.locator("dialog").get_by_text("private").click()
    assert "restricted" in tab.text_content("dialog")
    assert "imported" in tab.text_content("dialog")
    assert tab.locator("dialog table, #rerun").count() == 0


def test_nothing_sticks_out_of_a_phones_screen(tab):
    tab.set_viewport_size({"width": 360, "height": 740})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    open_dataset(tab, "data")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_every_view_sort_and_result_has_a_link(tab):
    open_dataset(tab, "data")
    measures = card(tab, "measures")
    measures.get_by_role("button", name="MMRE", exact=True).dblclick()
    measures.locator('[data-method="cfs+knn"] td').nth(2).click()
    link, order, panel = tab.url, column(measures, 1), tab.inner_text("dialog")
    assert "MdAE: " in panel
    tab.goto("about:blank")
    tab.goto(link)
    assert (column(measures, 1), tab.inner_text("dialog")) == (order, panel)
    assert 0 <= measures.bounding_box()["y"] < 800
    tab.get_by_label("Close").click()
    assert "sort.measures" in tab.url
    assert "method" not in tab.url


def test_back_closes_the_panel_and_returns_to_the_same_place(tab):
    cell = card(tab, "rank_stability").locator("tbody td").nth(1)
    cell.click()
    place = tab.evaluate("scrollY")
    tab.locator("dialog").get_by_text("private").click()
    tab.go_back()
    tab.wait_for_selector("dialog", state="hidden")
    assert tab.evaluate("scrollY") == place > 800
    open_dataset(tab, "data")
    assert tab.evaluate("scrollY") == 0
    tab.go_back()
    tab.wait_for_selector("#overview")
    assert tab.evaluate("scrollY") == place


def test_the_keyboard_reaches_every_value(tab):
    board = card(tab, "leaderboard")
    board.locator("th button").last.focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        tab.keyboard.press(key)
    assert f"Wins: {column(board, 3)[1]}" in tab.text_content("dialog")
    tab.keyboard.press("Escape")
    tab.wait_for_url(lambda url: "method=" not in url)
    tab.keyboard.press("ArrowRight")
    assert tab.evaluate("document.activeElement.textContent") == column(board, 4)[1]


def test_the_box_above_the_datasets_finds_datasets(tab):
    tab.fill("#find", "PRIV")
    assert tab.locator(".links a:visible").all_text_contents() == ["Overview", "private"]


def test_a_pending_result_has_no_projects(tab):
    card(tab, "failures").get_by_text("=1+1").click()
    assert "marked pending" in tab.text_content("dialog")
    assert tab.locator("dialog table").count() == 0


def test_repeated_projects_can_be_copied_and_the_index_and_the_gap_are_linked(tab, tmp_path):
    db, actual = repeated(tmp_path / "e.duckdb"), np.arange(1, 13) * 100.0
    filled(db, {"d": (actual, {"noisy": actual})}, "published", protocol="published")
    tab.goto(report(tmp_path / "out", db).as_uri())
    tab.get_by_role("link", name="published").click()
    tab.get_by_role("link", name="See the gap to e").click()
    assert 0 <= card(tab, "optimism_overall").bounding_box()["y"] < 800
    tab.get_by_role("link", name="All experiments").click()
    tab.get_by_role("link", name="e", exact=True).click()
    card(tab, "leaderboard").get_by_text("noisy").click()
    tab.evaluate("() => { navigator.clipboard.writeText = async (text) => (window.copied = text) }")
    tab.get_by_role("button", name="Copy").last.click()
    head, *rows = (line.split("\t") for line in tab.evaluate("copied").splitlines())
    assert head[:4] == ["Repeat", "Project", "Actual", "Estimate"]
    assert (len(rows), rows[-1][:4]) == (36, ["3", "12", "1200", "1230"])


def test_on_a_phone_the_title_the_cue_and_the_close_button_stay_in_view(tab):
    tab.set_viewport_size({"width": 360, "height": 500})
    open_dataset(tab, "data")
    bar, title = (tab.locator(name).bounding_box() for name in ("nav", "#dataset-data h2"))
    assert title["y"] >= bar["y"] + bar["height"]
    card(tab, "measures").get_by_text("Scroll sideways").wait_for()
    card(tab, "measures").locator("tbody td").first.click()
    assert tab.eval_on_selector(
        "dialog", "panel => { panel.scrollTop = 9999; return panel.scrollTop }"
    )
    assert 0 <= tab.get_by_label("Close").bounding_box()["y"] < 60


def test_paper_gets_every_column_of_a_wide_table(tab, tmp_path):
    last = card(tab, "win_tie_loss").locator(".groups th:not(:empty)").last.text_content()
    tab.pdf(path=tmp_path / "page.pdf", format="A4")
    command = [program("pdftotext"), "-layout", tmp_path / "page.pdf", "-"]
    text = subprocess.run(command, capture_output=True, text=True).stdout
    assert re.search(rf"MAE +MMRE.* {re.escape(last)}\n", text)
