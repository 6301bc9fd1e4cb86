"""A file of each released format, as that release's `run` wrote it. Never regenerate one."""

import gzip
from pathlib import Path

import duckdb
import pytest
from studies import rows

from effortdb import reports, runner
from effortdb.schema import query

RANKING = """
    select method, wins, losses, round(mae, 6)
    from leaderboard join measures using (experiment, method) order by position
"""
AS_RELEASED = [
    ("blend", 9, 0, 47.017269),
    ("abe0", 8, 0, 46.00875),
    ("tuned", 0, 1, 52.811111),
    ("zeror", 0, 16, 70.857639),
]


@pytest.mark.parametrize("fixture", ["format_1.duckdb.gz"])
def test_a_released_file_opens_whole_and_can_be_reported_and_rerun(tmp_path, fixture):
    db = tmp_path / "old.duckdb"
    db.write_bytes(gzip.decompress(Path(__file__).with_name(fixture).read_bytes()))
    with duckdb.connect(db, read_only=True) as con:
        assert con.execute(RANKING).fetchall() == AS_RELEASED
    query("select 1", db, write=True)  # any write upgrades it
    assert rows(db, RANKING) == AS_RELEASED
    assert rows(db, "select count(*), count(distinct repeat) from estimates") == [(4 * 48, 2)]
    assert rows(db, "from notes") == [("mine",)]
    assert "blend" in reports.table("ensemble_members", db)
    changes = runner.rerun(db, method="abe0", jobs=1)
    assert changes.method.tolist() == ["abe0", "blend"]
    assert changes.largest_relative_move.max() < 1e-12
    assert rows(db, RANKING) == AS_RELEASED
