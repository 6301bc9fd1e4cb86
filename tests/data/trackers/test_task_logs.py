"""Logs of tasks that no known tracker wrote."""

import numpy as np
import pytest
from histories import column, names, save, text

from effortdb.data import DataError, Source, load, load_new, load_with_new

POINTS = [1, 2, 3, 5, 8, 2, 3, 5, 1, 8]
SPENT = [3, 5, 10, 14, 27, 7, 8, 17, 2, 22]


def log(folder, heading, finished, *others, **options):
    """Ten finished tasks, and then others, each a status and the time so far."""
    rows = [[finished, *pair] for pair in zip(POINTS, SPENT, strict=True)]
    rows += [[status, 8, spent] for status, spent in others]
    rows = [[f"K-{i}", *row] for i, row in enumerate(rows, 1)]
    path = save(folder, text(rows, ["Key", heading, "Points", "Time Spent"]))
    return Source(name="log", path=path, **options)


@pytest.mark.parametrize(
    ("heading", "done", "begun", "waiting"),
    [
        ("Status", "Done", "In Progress", "To Do"),
        ("task_state", "completed late", "Dev done", "Icebox"),
        ("Status", "Live", "In review", "New"),
        ("Status", "4 - Erledigt", "2 - In Arbeit", "1 - Offen"),
        ("Done?", "yes", "no", "no"),
        ("Finished", "TRUE", "", ""),
        ("% Complete", "100%", "40%", "0%"),
    ],
)
@pytest.mark.parametrize("nothing", ["", "0.00"])
def test_half_done_work_is_estimated_and_not_learned_from(
    tmp_path, heading, done, begun, waiting, nothing
):
    source = log(tmp_path, heading, done, (begun, 1), (waiting, nothing))
    for second in (None, source):
        past, new = load_with_new(source, second)
        assert (past.effort.tolist(), names(past)) == (SPENT, ["Points"])
        assert (new.labels, new.spent.tolist()) == (("K-11", "K-12"), [1, 0])


def test_done_names_the_statuses_that_mean_finished(tmp_path):
    others = [("Signed off", 9), ("Resolved", 4)]
    assert load(log(tmp_path, "Status", "Closed", *others, target="Time Spent")).effort[-1] == 4
    source = log(tmp_path, "Status", "Closed", *others, done=("closed", "signed off"))
    past, new = load_with_new(source)
    assert (past.effort.tolist(), new.labels) == ([*SPENT, 9], ("K-12",))


@pytest.mark.parametrize(("heading", "words"), [("Status", "Green Red"), ("State", "Ohio Utah")])
def test_a_status_that_is_about_something_else_sets_no_row_aside(tmp_path, heading, words):
    first, second = words.split()
    assert len(load(log(tmp_path, heading, first, (second, 9), target="Time Spent")).effort) == 11


def test_a_status_that_may_mean_either_is_in_neither_history_nor_backlog(tmp_path):
    past, new = load_with_new(log(tmp_path, "Status", "Done", ("Chronicle", 9), ("Idea", "")))
    assert (past.effort.tolist(), new.labels) == (SPENT, ("K-12",))
    assert '"Status" is Chronicle, Idea). `done` names' in " ".join(past.notes)


def test_story_points_are_learned_from_open_work_too(tmp_path):
    rows = [[f"Add page {i} now", "Open" if i % 2 else "Done", n] for i, n in enumerate(POINTS)]
    path = save(tmp_path, text(rows, ["Title", "Status", "Story Points"]))
    assert load(Source(name="a", path=path, target="Story Points")).effort.tolist() == POINTS


def test_text_that_is_full_of_tabs_does_not_choose_the_separator(tmp_path):
    rows = [["a\n" + "code\t" * 9 * (i == 3) + "\nb", n] for i, n in enumerate([*POINTS, ""])]
    rows = [[f"Add page {i} now", *row] for i, row in enumerate(rows)]
    path = save(tmp_path, text(rows, ["title", "description", "storypoint"]))
    assert load_with_new(Source(name="a", path=path))[0].effort.tolist() == POINTS


def test_a_second_file_has_its_finished_tasks_left_out(tmp_path):
    past = load(log(tmp_path, "Status", "Done", target="Time Spent"))
    content = "Key,Status,Points,Time Spent\nN-1,Done,3,6\nN-2,Doing,5,1\nN-3,New,2,\n"
    new = load_new(past, Source(name="new", path=save(tmp_path, content, "new.csv")))
    assert new.labels == ("N-2", "N-3")
    held_out = save(tmp_path, "Key,Status,Points\nN-1,Done,3\nN-2,Chronicle,5\n", "new.csv")
    assert load_new(past, Source(name="new", path=held_out)).labels == ("N-1", "N-2")


def test_without_a_status_the_rows_with_no_effort_are_open(tmp_path):
    assert load_with_new(log(tmp_path, "Team", "a", ("b", "")))[1].labels == ("K-11",)
    with pytest.raises(DataError, match=r'nothing open .* every row has a value in "Time Spent"'):
        load_with_new(log(tmp_path, "Team", "a"))


@pytest.mark.parametrize("day", [8, 7.5])
def test_working_time_is_read_as_hours_and_the_day_is_stated(tmp_path, day):
    spent = ["3h", "5h 30m", "1d 2h", "2d", "1w", "1 day, 15 minutes", "1.5h"]
    rows = zip(POINTS, ["1d", "2d", "1d", "3d", "0", "1d", "2d"], spent, strict=False)
    path = save(tmp_path, text(rows, ["Points", "Original Estimate", "Time Spent"]))
    past = load(Source(name="a", path=path, target="Time Spent", hours_per_day=day))
    assert past.effort.tolist() == [3, 5.5, day + 2, 2 * day, 5 * day, day + 0.25, 1.5]
    np.testing.assert_array_equal(past.expert, np.array([1, 2, 1, 3, np.nan, 1, 2]) * day)
    assert past.unit == "hours"
    assert f"A day was read as {day} hours" in " ".join(past.notes)


def planned(folder, past, new, name="Planned length"):
    rows = [[past.format(n), effort] for n, effort in zip(POINTS, SPENT, strict=True)]
    history = Source(name="a", path=save(folder, text(rows, [name, "Effort"])), target="Effort")
    second = Source(name="b", path=save(folder, text([[new]], [name]), "new.csv"))
    return load_new(load(history), second).x[0, 0]


@pytest.mark.parametrize(
    ("past", "new", "value"),
    [("{} months", "3", 3), ("{} months", "1 month", 1), ("{}h", "1d 2h", 10), ("{} h", "2d", 16)],
)
def test_new_projects_are_read_in_the_historys_unit(tmp_path, past, new, value):
    assert planned(tmp_path, past, new) == value


@pytest.mark.parametrize(
    ("past", "new"),
    [
        ("{} months", "13 weeks"),
        ("{}", "13 weeks"),
        ("{} days", "2 weeks"),
        ("${}", "€5"),
        ("{}%", "5"),
        ("{}", "5%"),
    ],
)
def test_new_projects_in_another_unit_are_refused(tmp_path, past, new):
    with pytest.raises(DataError, match=r'row 2, column "Planned length": this is in .* same unit'):
        planned(tmp_path, past, new)


def test_a_unit_may_be_stated_in_the_heading_or_under_it(tmp_path):
    assert planned(tmp_path, "{}", "13 weeks", "Planned weeks") == 13
    history = save(tmp_path, "Planned length,Effort\nmonths,hours\n3,40\n5,90\n9,110\n")
    new = save(tmp_path, "Planned length,Id\nweeks,\n13,a\n", "new.csv")
    with pytest.raises(DataError, match="this is in weeks, but the history is in months"):
        load_with_new(Source(name="a", path=history), Source(name="b", path=new))


def test_a_repeated_heading_is_one_column_whatever_the_order_of_its_values(tmp_path):
    tags = [["ui", ""], ["api", "UI"], ["ui", "api"], ["", ""], ["api", "rare"]]
    rows = [[*tags[i % 5][: 1 + (i < 9)], *[""] * (i == 9), SPENT[i]] for i in range(10)]
    path = save(tmp_path, text(rows, ["Tag", "Tag", "Effort"]))
    past = load(Source(name="a", path=path, target="Effort"))
    assert names(past) == ["Tag: api", "Tag: ui"]
    assert column(past, "Tag: ui").tolist() == [1, 1, 1, 0, 0] * 2
    new = load_new(past, Source(name="b", path=save(tmp_path, "Tag\nAPI\nother\n", "new.csv")))
    assert new.x.tolist() == [[1, 0], [0, 0]]
