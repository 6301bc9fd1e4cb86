"""Exports of each tracker, read with no options."""

import datetime as dt
import tomllib
from random import Random

import numpy as np
import pandas as pd
import pytest
from histories import column, names, save, text

from effortdb.data import DataError, Source, load, load_with_new, starter_study

from support import reference

START = dt.datetime(2024, 1, 8, 9, 30)
LABELS = [("ui",), ("api", "debt"), ("debt", "ui"), (), ("api",)]
HOURS = [round(4 * (1 + i % 4) * Random(i).lognormvariate(0, 0.5)) / 2 + 0.5 for i in range(30)]
ESTIMATES = [0 if i % 7 == 0 else 2 * (1 + i % 4) for i in range(34)]
OPEN = [0, 1.5, 0, 0]  # the hours logged on the last four, of which one is half done


def items():
    for i, hours in enumerate(HOURS + OPEN):
        created = START + dt.timedelta(2 * i)
        yield {
            "number": 101 + i,
            "title": f"Change the {['login', 'search', 'export'][i % 3]} page for case {i}",
            "person": f"person {i % 3}",
            "labels": LABELS[i % 5],
            "estimate": ESTIMATES[i],
            "spent": hours,
            "left": max(ESTIMATES[i] - hours, 0),
            "created": created,
            "ended": created + dt.timedelta(3) if i < len(HOURS) else None,
        }


def day(date, form):
    return f"{date:{form}}" if date else ""


def jira(item):
    form, labels = "%d/%b/%y %I:%M %p", [*item["labels"], "", ""]
    seconds = {key: round(3600 * item[key]) for key in ("estimate", "spent", "left")}
    return [
        ("Summary", item["title"]),
        ("Issue key", f"K-{item['number']}"),
        ("Issue id", 9000 + item["number"]),
        ("Parent id", ""),
        ("Issue Type", "Task"),
        ("Status", "Live" if item["ended"] else "Building" if item["spent"] else "To Do"),
        ("Resolution", "Done" if item["ended"] else ""),
        ("Assignee", item["person"]),
        ("Created", day(item["created"], form)),
        ("Updated", day(item["created"] + dt.timedelta(5), form)),
        ("Resolved", day(item["ended"], form)),
        *(("Labels", label) for label in labels[:2]),
        *(("Sprint", f"Sprint {item['number'] // 10 + later}") for later in (-1, 0)),
        *(("Comment", f"01/Feb/24 9:00 AM;x;a\nb {n}" * (item["spent"] > n)) for n in (1, 4)),
        ("Original Estimate", seconds["estimate"] or ""),
        ("Remaining Estimate", seconds["left"]),
        ("Time Spent", seconds["spent"] or ""),
        ("Σ Original Estimate", seconds["estimate"] or ""),
        ("Σ Time Spent", seconds["spent"] or ""),
    ]


def azure(item):
    form = "%m/%d/%Y %I:%M:%S %p"
    return [
        ("ID", item["number"]),
        ("Work Item Type", "Task"),
        ("Title", item["title"]),
        ("Assigned To", item["person"]),
        ("State", "Closed" if item["ended"] else "Active" if item["spent"] else "New"),
        ("Tags", "; ".join(item["labels"])),
        ("Iteration Path", f"Sprint {item['number'] // 10}"),
        ("Original Estimate", item["estimate"] or ""),
        ("Remaining Work", item["left"]),
        ("Completed Work", item["spent"] or ""),
        ("Created Date", day(item["created"], form)),
        ("Closed Date", day(item["ended"], form)),
    ]


def gitlab(item):
    return [
        ("ID", 9000 + item["number"]),
        ("IID", item["number"]),
        ("Title", item["title"]),
        ("URL", f"https://example.org/{item['number']}"),
        ("State", "Closed" if item["ended"] else "Open"),
        ("Milestone", f"Sprint {item['number'] // 10}"),
        ("Labels", ",".join(item["labels"])),
        ("Assignee", item["person"]),
        ("Assignee Username", item["person"].replace(" ", "")),
        ("Created At (UTC)", item["created"]),
        ("Closed At (UTC)", item["ended"] or ""),
        ("Time Estimate", 3600 * item["estimate"]),
        ("Time Spent", round(3600 * item["spent"])),
    ]


def redmine(item):
    form = "%m/%d/%Y %I:%M %p"
    return [
        ("#", item["number"]),
        ("Tracker", "Feature"),
        ("Parent task", ""),
        ("Status", "Closed" if item["ended"] else "Feedback" if item["spent"] else "New"),
        ("Subject", item["title"]),
        ("Assignee", item["person"]),
        ("Target version", f"Sprint {item['number'] // 10}"),
        ("Estimated time", f"{item['estimate']:.2f}" if item["estimate"] else ""),
        ("Total estimated time", f"{item['estimate']:.2f}"),
        ("Spent time", f"{item['spent']:.2f}"),
        ("Total spent time", f"{item['spent']:.2f}"),
        ("% Done", 100 if item["ended"] else 0),
        ("Created", day(item["created"], form)),
        ("Closed", day(item["ended"], form)),
    ]


def export(folder, tracker=jira, changes=None, without=(), **options):
    """`changes` gives other cells for some rows, by position and heading."""
    rows = [[pair for pair in tracker(item) if pair[0] not in without] for item in items()]
    cells = [
        [(changes or {}).get(i, {}).get(name, cell) for name, cell in row]
        for i, row in enumerate(rows)
    ]
    path = save(folder, text(cells, [name for name, _ in rows[0]]))
    return Source(name="ours", path=path, **options)


@pytest.mark.parametrize(
    ("tracker", "unit", "prefix", "labels"),
    [
        (jira, "seconds", "K-", "Labels"),
        (azure, "hours", "", "Tags"),
        (gitlab, "seconds", "", "Labels"),
        (redmine, "hours", "", None),
    ],
)
def test_one_export_gives_the_history_and_the_backlog(tmp_path, tracker, unit, prefix, labels):
    past, new = load_with_new(export(tmp_path, tracker))
    hour = 3600 if unit == "seconds" else 1
    assert (past.unit, (past.effort / hour).tolist()) == (unit, HOURS)
    assert (*past.labels, *new.labels) == tuple(f"{prefix}{101 + i}" for i in range(34))
    estimates = np.concatenate([past.expert, new.expert]) / hour
    np.testing.assert_array_equal(estimates, [value or np.nan for value in ESTIMATES])
    assert (new.spent / hour).tolist() == OPEN
    assert [texts[0] for texts in past.texts.values()] == ["Change the login page for case 0"]
    first = (START - dt.datetime(1970, 1, 1)) / dt.timedelta(1)
    assert past.started.tolist() == pytest.approx([first + 2 * i for i in range(30)], abs=1e-6)
    assert (past.finished - past.started).tolist() == pytest.approx([3] * 30)

    members = {f"{labels}: {word}": word for word in ("api", "debt", "ui") if labels}
    person = "Assigned To" if tracker is azure else "Assignee"
    assert set(names(past)) == {person, past.expert_column, *members}
    for name, word in members.items():
        values = [*column(past, name), *new.x[:, names(past).index(name)]]
        assert values == [word in LABELS[i % 5] for i in range(34)]
    assert new.column("sprint") == ("Sprint 13",) * 4
    assert new.column("Assignee") == ("person 0", "person 1", "person 2", "person 0")
    with pytest.raises(DataError, match="Did you mean"):
        new.column("Asignd To" if tracker is azure else "Asignee")


def test_the_same_export_serves_as_a_frame_in_a_study_and_for_init(tmp_path):
    source = export(tmp_path)
    past = load(source)
    framed = load(Source(name="a", frame=pd.read_csv(source.path)))  # which has "Labels.1"
    assert names(framed) == names(past)
    np.testing.assert_array_equal(framed.x, past.x)
    assert (past.effort / 3600).tolist() == HOURS
    assert tomllib.loads(starter_study(source.path))["datasets"][0]["target"] == "Time Spent"


def test_options_name_a_column_of_several_values_whole_or_in_part(tmp_path):
    def features(**options):
        return [name for name in names(load(export(tmp_path, **options))) if ":" in name]

    assert features(drop=("Labels",)) == []
    assert features(drop=("Labels: api",)) == ["Labels: debt", "Labels: ui"]
    assert len(features(features=("Labels",))) == 3
    assert "Sprint: Sprint 11" in features(known=("Sprint",))
    assert len(load(export(tmp_path, where="Labels like '%debt%'")).effort) == 12


def test_a_field_that_no_open_issue_has_yet_is_left_out_of_a_study(tmp_path):
    def with_tester(item):
        return [*jira(item), ("Custom field (Tester)", f"t{item['number'] % 2}")]

    reopened = {"Status": "Reopened", "Custom field (Tester)": ""}
    assert "Custom field (Tester)" in names(load(export(tmp_path, with_tester)))
    past = load(export(tmp_path, with_tester, dict.fromkeys(range(20, 34), reopened)))
    assert len(past.effort) == 20
    assert "blank in all" in past.left_out["Custom field (Tester)"]


def test_an_issue_without_a_resolution_is_finished_by_its_status(tmp_path):
    past = load(export(tmp_path, changes={0: {"Status": "Done", "Resolution": "", "Resolved": ""}}))
    assert (past.finished - past.started)[:2].tolist() == pytest.approx([5, 3])


@pytest.mark.parametrize("without", [("Status",), ("Status", "Resolution")])
def test_without_a_status_the_resolved_issues_are_finished(tmp_path, without):
    past, new = load_with_new(export(tmp_path, without=without))
    assert (len(past.effort), (new.spent / 3600).tolist()) == (30, OPEN)


def test_the_category_of_a_status_counts_before_its_name(tmp_path):
    def cloud(item):
        return [*jira(item), ("Status Category", "Done" if item["ended"] else "In Progress")]

    changes = {0: {"Resolution": "", "Resolved": ""}, 31: {"Status": "Deployed to test"}}
    past, new = load_with_new(export(tmp_path, cloud, changes))
    assert (len(past.effort), len(new.labels)) == (30, 4)


def test_finished_without_time_and_cancelled_are_neither_history_nor_backlog(tmp_path):
    changes = {0: {"Time Spent": "", "Σ Time Spent": ""}, 30: {"Status": "Cancelled"}}
    past, new = load_with_new(export(tmp_path, changes=changes))
    assert (past.labels[0], new.labels) == ("K-102", ("K-132", "K-133", "K-134"))
    assert "1 finished with no time logged" in " ".join(past.notes)


@pytest.mark.parametrize("without", [(), ("Resolution", "Resolved")])
def test_a_row_of_totals_under_an_export_is_no_issue(tmp_path, without):
    total = {name: "" for name, _ in jira(next(items()))} | {"Time Spent": 3600 * sum(HOURS)}
    past, new = load_with_new(export(tmp_path, changes={31: total}, without=without))
    assert ((past.effort / 3600).tolist(), len(new.labels)) == (HOURS, 3)


def test_exports_that_overlap_count_each_issue_once(tmp_path):
    source = export(tmp_path)
    source.path.write_bytes(source.path.read_bytes() * 2)
    past, new = load_with_new(source)
    assert (len(past.effort), len(new.labels)) == (30, 4)


def everywhere(cells):
    return dict.fromkeys(range(34), cells)


def family(parent, children, **own):
    """Changes that make rows a story and its sub-tasks."""
    child = {"Parent id": 9101 + parent, "Issue Type": "Sub-task"}
    summed = round(3600 * sum((HOURS + OPEN)[i] for i in children)) + (own.get("spent") or 0)
    story = {"Time Spent": own.get("spent", ""), "Σ Time Spent": summed}
    return {parent: story | {"Original Estimate": ""}} | dict.fromkeys(children, child)


@pytest.mark.parametrize("without", [(), ("Time Spent",)])
def test_a_parent_does_not_repeat_its_children(tmp_path, without):
    changes = family(0, [1, 2]) | family(30, [31, 32])
    past, new = load_with_new(export(tmp_path, changes=changes, without=without))
    assert (past.effort / 3600).tolist() == HOURS[1:]
    assert new.labels == ("K-132", "K-133", "K-134")
    assert not any("Σ Time" in name for name in names(past))


def test_a_parent_is_estimated_where_the_team_logs_time_on_parents(tmp_path):
    changes = family(0, [1, 2], spent=1800) | family(30, [31, 32])
    past, new = load_with_new(export(tmp_path, changes=changes))
    assert (past.effort[0], len(new.labels)) == (1800, 4)


def test_a_backlog_in_a_file_of_its_own_goes_by_the_historys_habits(tmp_path):
    (tmp_path / "new").mkdir()
    changes = everywhere({"Status": "Open", "Time Spent": ""})
    for row, cells in family(2, [3, 4]).items():
        changes[row] = changes[row] | cells
    backlog = export(tmp_path / "new", changes=changes)
    for own, count in (({"spent": 1800}, 34), ({}, 33)):
        history = export(tmp_path, changes=family(0, [1, 2], **own))
        assert len(load_with_new(history, backlog)[1].labels) == count


def test_naming_one_date_keeps_the_other(tmp_path):
    past = load(export(tmp_path, started="Created"))
    assert (past.finished - past.started).tolist() == pytest.approx([3] * 30)


def test_an_export_without_its_sub_tasks_is_read_by_its_sums(tmp_path):
    changes = {i: {"Time Spent": 600} for i in range(15)}
    past = load(export(tmp_path, changes=changes))
    assert (past.target, past.expert_column) == ("Σ Time Spent", "Σ Original Estimate")
    assert (past.effort / 3600).tolist() == HOURS


def test_a_tree_of_work_items_has_one_title_and_its_parents(tmp_path):
    def tree(item):
        cells = dict(azure(item))
        title, is_story = cells.pop("Title"), item["number"] in (101, 131)
        cells |= {"Title 1": title * is_story, "Title 2": title * (not is_story)}
        return list((cells | ({"Completed Work": ""} if is_story else {})).items())

    past, new = load_with_new(export(tmp_path, tree))
    assert new.labels == ("132", "133", "134")
    assert past.texts["Title"][0] == "Change the search page for case 1"


def test_times_that_were_converted_by_hand_are_not_called_seconds(tmp_path):
    source = export(tmp_path, lambda item: [*jira(item)[:8], ("Time Spent", item["spent"])])
    assert load(source).unit == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"without": ("Time Spent", "Σ Time Spent")}, 'no column "Time Spent". Export all fields'),
        (
            {"changes": everywhere({"Time Spent": "", "Σ Time Spent": ""})},
            "no logged",
        ),
        ({"changes": everywhere({"Status": "Open"})}, "no finished work .* `done`"),
        ({"changes": everywhere({"Status": "Done"})}, "nothing open .* Export the"),
        ({"where": "Resolution = 'Done'"}, "nothing open to estimate among the rows that meet"),
    ],
)
def test_an_export_that_cannot_serve_says_why_and_what_to_do(tmp_path, options, message):
    with pytest.raises(DataError, match=message):
        load_with_new(export(tmp_path, **options))


@pytest.mark.parametrize(
    ("file", "issues", "seconds"),
    [("spring1", 932, 9973680), ("spring2", 873, 14967900), ("spring2_last150", 150, 2602680)],
)
def test_real_exports_of_jira(file, issues, seconds):
    past = load(Source(name="a", path=reference(f"datasets/trackers/{file}.csv")))
    assert (len(past.effort), past.effort.sum(), past.unit) == (issues, seconds, "seconds")
    assert (past.id, list(past.texts)) == ("Issue key", ["Summary", "Description"])
    assert np.isfinite(past.finished - past.started).all()
    assert {feature.member_of or feature.name for feature in past.features} == {
        *("Parent id", "Issue Type", "Project key", "Priority", "Assignee", "Reporter"),
        *("Original Estimate", "Component/s", "Labels"),
        *["Custom field (Story Points)"] * (file == "spring1"),
    }
