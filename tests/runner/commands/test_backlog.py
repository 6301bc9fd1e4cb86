"""`estimate` on a tracker's export, from the command line and from Python."""

import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from effortdb import cli
from effortdb.data import DataError
from effortdb.data.public.demo_backlog import HEADINGS, export
from effortdb.runner import estimate

pytestmark = pytest.mark.filterwarnings("error")

SPENT, ESTIMATE, STATUS = map(HEADINGS.index, ("Time Spent", "Original Estimate", "Status"))


def saved(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADINGS, *rows])
    return path


def reopened(row):
    late = {"Status": "To Do", "Resolution": "", "Resolved": "", "Time Spent": ""}
    return [late.get(name, cell) for name, cell in zip(HEADINGS, row, strict=True)]


@pytest.fixture(scope="module")
def jira(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("backlog") / "jira.csv", export(400, 45))


@pytest.fixture(scope="module")
def found(jira):
    return estimate(jira, by="Sprint")


def said(estimates):
    return " ".join(estimates.messages)


def test_an_export_needs_no_options(jira, capsys, tmp_path):
    assert cli.main(["estimate", str(jira), "--report", str(tmp_path / "plan")]) == 0
    table, messages = capsys.readouterr()
    assert len(table.splitlines()) == 2 + 45
    assert not re.search(r"\d{4}|\.\d{3}", table)  # no seconds, and no idle digits
    assert re.match(r"Total for 45 items: about \d+ h \(\d+ days of 8 h\), 80% likely", messages)
    assert len(messages.splitlines()) <= 10
    assert "We beat the team" in messages
    assert "each from earlier ones only" in messages
    assert (tmp_path / "plan" / "index.html").exists()


def test_csv_and_json_keep_the_files_unit_and_every_digit(jira, found, capsys):
    cli.main(["estimate", str(jira), "--format", "csv"])
    items = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert items.expected.tolist() == pytest.approx(
        [item.expected for item in found.forecast.items], rel=1e-14
    )
    assert items.expert.min() >= 1800
    cli.main(["estimate", str(jira), "--total", "--format", "json"])
    [total] = json.loads(capsys.readouterr().out)
    assert [*total] == ["group", "items", "total", "low", "high"]
    assert total["low"] < total["total"] == pytest.approx(items.expected.sum())
    assert items.estimate.sum() < total["total"] < total["high"]


def test_groups_add_up_and_are_less_certain_than_the_whole(found):
    groups, whole = found.frame(), found.forecast.total
    assert groups.group.tolist() == ["Sprint 54", "Sprint 55", "Sprint 56"]
    assert groups["items"].tolist() == [15, 15, 15]
    assert groups.total.sum() == pytest.approx(whole.total)
    assert (groups.high / groups.low > whole.high / whole.low).all()


def test_a_misspelt_group_column_is_named(jira):
    with pytest.raises(DataError, match='Did you mean "Sprint"'):
        estimate(jira, by="Sprnt")


def test_drivers_name_the_teams_habits_but_no_person(found):
    drivers = " ".join(item.drivers for item in found.forecast.items)
    assert re.search(r'"migrate" \+\d+%', drivers)
    assert re.search(r"Billing \+\d+%", drivers)
    assert "Assignee" in drivers
    assert not re.search("backend|frontend|platform", drivers)


def test_analogues_agree_and_nothing_ordinary_is_flagged(found):
    items = found.forecast.items
    ratios = np.array([effort / item.estimate for item in items for _, effort in item.similar])
    assert np.mean((ratios >= 0.5) & (ratios <= 2)) > 0.9
    assert not any(item.outside for item in items)


def test_a_half_done_item_takes_at_least_what_is_logged(tmp_path):
    rows = [*export(100, 3)]
    rows[-1][STATUS], rows[-1][ESTIMATE], rows[-1][SPENT] = "In Progress", "3600", "360000"
    forecast = estimate(saved(tmp_path / "jira.csv", rows)).forecast
    item = forecast.items[-1]
    assert min(item.low, item.estimate, item.expected, forecast.total.low) >= 360000


def test_a_team_that_we_cannot_beat_keeps_its_numbers(tmp_path):
    rows = [*export(120, 0)]
    for number, row in enumerate(rows):
        # Overruns that have just stopped: each fit corrects for them when it is too late.
        row[ESTIMATE] = row[ESTIMATE] or "7200"
        row[SPENT] = str(
            int(int(row[ESTIMATE]) * (3 if number < 24 else (0.5, 1, 1, 1.5)[number % 4]))
        )
    rows[-10:] = map(reopened, rows[-10:])
    found = estimate(saved(tmp_path / "jira.csv", rows))
    assert re.search(r"We did not beat the team.*its numbers stand", said(found))
    assert found.frame().estimate.tolist() == [int(row[ESTIMATE]) for row in rows[-10:]]


def test_ranges_hold_for_each_kind_of_item(tmp_path):
    rows, held = [*export(2400, 0)], []
    for start in (1200, 1600, 2000):
        batch = rows[start : start + 400]
        found = estimate(saved(tmp_path / "jira.csv", [*rows[:start], *map(reopened, batch)]))
        held.append(found.frame().assign(actual=[int(row[SPENT]) for row in batch]))
    items = pd.concat(held)
    inside, large = items.actual.between(items.low, items.high), items.estimate > 4 * 3600
    for chosen in (items.expert.isna(), items.expert.notna(), large, ~large):
        assert inside[chosen].mean() == pytest.approx(0.8, abs=0.07)
    errors = items.dropna(subset="expert")[["estimate", "expert"]].sub(
        items.dropna(subset="expert").actual, axis=0
    )
    assert errors.estimate.abs().mean() < 0.9 * errors.expert.abs().mean()
    assert items.expected.sum() == pytest.approx(items.actual.sum(), rel=0.1)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[*row[:SPENT], ""] for row in export(30, 5)], "Time Spent"),
        ([*export(30, 0)], "open|unfinished"),
    ],
)
def test_an_export_that_cannot_serve_says_why(tmp_path, rows, words):
    with pytest.raises(DataError, match=words):
        estimate(saved(tmp_path / "jira.csv", rows))


def test_too_little_history_gives_the_teams_numbers_and_the_next_step(tmp_path):
    found = estimate(saved(tmp_path / "jira.csv", export(2, 6)), total=True)
    assert found.rows[0][3:] == (None, None)
    assert re.search("too short for a range.*Add older finished work", said(found))


def test_a_notebook_shows_rounded_amounts_and_text_as_text(tmp_path):
    rows = [*export(40, 2)]
    rows[-1][0] = "<img src=x onerror=alert(1)>"
    html = estimate(saved(tmp_path / "jira.csv", rows))._repr_html_()
    assert "<table" in html
    assert " h</td>" in html
    assert "&lt;img" in html
    assert "<img" not in html


@pytest.mark.parametrize(
    ("log", "right"),
    [
        ("in-progress", [24.6, 15, 24.6]),
        ("zero-spent-backlog", [15, 24.6]),
        ("remaining-estimate", [7.5, 14, 20]),
        ("estimate-called-leak", [1, 40]),
        ("key-codes", [44.5]),
    ],
)
def test_task_logs_that_once_misled(log, right):
    found = estimate(Path(__file__).with_name("task_logs") / f"{log}.csv")
    assert found.frame().estimate.tolist() == pytest.approx(right, rel=0.1)


@pytest.mark.parametrize(("past_without", "none"), [(0, np.nan), (6, 0), (60, np.nan)])
def test_ranges_hold_without_an_estimate_however_rare_that_was(past_without, none):
    random = np.random.default_rng(past_without)
    planned = random.choice([1.0, 2, 4, 8, 16, 32, 64], 700)
    log = pd.DataFrame({"Estimate": planned, "Hours": planned * random.lognormal(0, 0.2, 700)})
    log.insert(0, "Key", [f"K-{row}" for row in range(700)])
    log.loc[[*range(past_without), *range(450, 700)], "Estimate"] = none
    items = estimate(log[:200], log[200:].drop(columns="Hours"), target="Hours").frame()
    inside = log.Hours[200:].reset_index(drop=True).between(items.low, items.high)
    assert [inside[:250].mean(), inside[250:].mean()] == pytest.approx([0.8, 0.8], abs=0.1)


def test_story_points_get_ranges_that_end_on_the_scale():
    random = np.random.default_rng(0)
    size = random.integers(0, 4, 200)
    points = np.array([1, 2, 3, 5, 8, 13])[size + random.integers(0, 3, 200)]
    verbs = np.array(["Rename", "Fix", "Add", "Rebuild"])[size]
    titles = [f"{verb} the part with number {row}" for row, verb in enumerate(verbs)]
    issues = pd.DataFrame({"title": titles, "storypoint": points})
    items = estimate(issues[:190], issues[190:][["title"]], target="storypoint").frame()
    assert items[["estimate", "low", "high"]].isin(set(points)).all(axis=None)
