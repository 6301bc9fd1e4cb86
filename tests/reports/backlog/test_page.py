"""The manager's page, in Chromium."""

import csv
import re

import pytest

from effortdb.data.public.demo_backlog import HEADINGS, export
from effortdb.reports import estimate_report
from effortdb.runner import estimate

NASTY = "</script><img src=x onerror=alert(1)> " + "W" * 90


def written(folder, rows, **options):
    with (folder / "jira.csv").open("w", newline="") as file:
        csv.writer(file).writerows([HEADINGS, *rows])
    found = estimate(folder / "jira.csv", **options)
    return found.forecast, estimate_report(found, folder / "plan")


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    rows = [*export(200, 24)]
    rows[-1][0] = NASTY
    return written(tmp_path_factory.mktemp("plan"), rows, by="Sprint")


@pytest.fixture
def page(plan):
    return plan[1]


def hours(text):
    return [float(number.replace(",", "")) for number in re.findall(r"[\d,.]+(?= h| to)", text)]


def test_the_total_comes_first_and_the_items_last(tab, plan):
    total = plan[0].total
    sections = tab.locator("main > header, main > section").evaluate_all(
        "all => all.map(one => one.id)"
    )
    assert sections == ["total", "budget", "groups", "record", "items"]
    shown = hours(tab.inner_text("h1"))[:1] + hours(tab.inner_text(".lead"))
    assert shown == pytest.approx([amount / 3600 for amount in total[2:]], rel=0.01)
    assert tab.locator("#items tbody tr").count() == 24
    assert tab.locator("#drift .dot").count() == 12
    assert tab.locator("#sizes .bar").count() >= 4


def test_a_budget_gets_its_chance(tab, plan):
    total = plan[0].total
    for budget, words in (
        (total.low, "10%"),
        (total.high, "90%"),
        (9e9, "Over 99%"),
        (1, "Under 1%"),
    ):
        tab.fill("#amount", f"{budget / 3600:.4f}")
        assert tab.inner_text("#chance") == f"{words} chance of finishing"
    tab.click(".curve")
    assert tab.is_visible("#marker")
    assert total.low < 3600 * float(tab.input_value("#amount")) < total.high


def test_text_stays_text_and_nobody_is_named(tab):
    text = tab.inner_text("main")
    assert NASTY in text
    assert not tab.locator("img").count()
    assert not re.search("backend|frontend|platform", text)


@pytest.mark.parametrize("size", [(1366, 768), (360, 740)])
def test_the_total_and_its_curve_fit_the_first_screen(tab, size):
    tab.set_viewport_size({"width": size[0], "height": size[1]})
    assert tab.evaluate("document.documentElement.scrollWidth") == size[0]
    curve = tab.locator(".curve").bounding_box()
    assert curve["y"] + curve["height"] < size[1]


def test_too_short_a_history_gives_a_page_without_a_curve(tab, tmp_path):
    tab.goto(written(tmp_path, export(3, 5))[1].as_uri())
    assert "too short for a range" in tab.inner_text("#total")
    assert not tab.locator("#budget").count()


def test_a_restricted_history_keeps_its_rows_off_the_page(tmp_path, plan):
    def keys(page):
        return {int(number) for number in re.findall(r"SHOP-(\d+)", page.read_text("utf-8"))}

    assert min(keys(plan[1])) <= 200
    assert keys(written(tmp_path, export(40, 3), restricted=True)[1]) == {41, 42, 43}
