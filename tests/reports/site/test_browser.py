import shlex

import pytest
from filled import filled, made_up
from playwright.sync_api import sync_playwright
from reported import ODD, ODD_NAMES

from effortdb import schema
from effortdb.reports import report

from support import program

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def tab(browser, page):
    """The report in a tab. Any console error or request for something else fails the test."""
    tab, faults = browser.new_page(viewport={"width": 1300, "height": 800}), []
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("pageerror", faults.append)
    tab.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    tab.goto(page.as_uri())
    yield tab
    tab.close()
    assert not faults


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
    assert column(board, 1) == [str(rank) for rank in range(30, 18, -1)]
    board.get_by_role("button", name="Show all 30 rows").click()
    assert len(column(board, 1)) == 30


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
    clicked = tab.evaluate(
        """() => [...document.querySelectorAll("#overview table, #dataset-data table")].flatMap(
            (table) => [...table.querySelectorAll("th[data-sql]")].flatMap((heading) => {
                const rows = [...table.tBodies[0].rows];
                const quoted = rows.find((row) => row.dataset.method?.includes("'"));
                const cell = (quoted ?? rows[0]).cells[heading.cellIndex];
                const value = Number(cell.dataset.value ?? cell.textContent);
                cell.click();
                return isNaN(value) ? [] : [[document.getElementById("sql").textContent, value]];
            }))"""
    )
    assert len(clicked) > 70
    with schema.connect(awkward) as con:
        for query, shown in clicked:
            assert con.execute(query).fetchall() == [(pytest.approx(shown),)], query


def test_failed_restricted_and_imported_cells_say_what_they_are(tab):
    card(tab, "failures").get_by_text("[first]").click()
    assert f"Boom {ODD}" in tab.text_content("dialog")
    tab.get_by_label("Close").click()
    card(tab, "leaderboard").locator('[data-method="__proto__"]').press("Enter")
    tab.locator("dialog").get_by_text("private").click()
    assert "restricted" in tab.text_content("dialog")
    assert "imported" in tab.text_content("dialog")
    assert tab.locator("dialog table, #rerun").count() == 0


def test_nothing_sticks_out_of_a_phones_screen(tab):
    tab.set_viewport_size({"width": 360, "height": 740})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    open_dataset(tab, "data")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
