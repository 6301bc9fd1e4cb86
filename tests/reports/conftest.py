import pytest
import reported
from playwright.sync_api import sync_playwright

from effortdb import reports

from support import program

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def by_hand(tmp_path_factory):
    return reported.by_hand(tmp_path_factory.mktemp("by-hand") / "effort.duckdb")


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    return reported.awkward(tmp_path_factory.mktemp("awkward") / "my results.duckdb")


@pytest.fixture(scope="session")
def page(awkward, tmp_path_factory):
    """index.html of the awkward experiment's report."""
    return reports.report(tmp_path_factory.mktemp("report"), awkward, experiment=reported.ODD)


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
    tab.set_default_timeout(15_000)
    tab.goto(page.as_uri())
    yield tab
    tab.close()
    assert not faults
