import pytest
import reported

from effortdb import reports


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
