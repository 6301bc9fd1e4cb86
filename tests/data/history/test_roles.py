"""Text, codes, groups, dates and repeated rows."""

import numpy as np
import pandas as pd
import pytest
from histories import names

from effortdb.data import DataError, Source, load, load_with_new

VERBS, THINGS = (
    ["Fix", "Add", "Remove", "Speed up", "Test"],
    ["login", "export", "search", "the cart"],
)
TITLES = [f"{verb} {thing} page" for verb in VERBS for thing in THINGS]
POINTS = [1, 2, 3, 5, 8, 3, 2] * 2 + [5, 1, 13, 2, 3, 5]


def read(columns, **options):
    return load(Source(name="past", frame=pd.DataFrame(columns), **{"target": "Hours", **options}))


@pytest.mark.parametrize("name", ["Title", "Summary", "Task", "Issue", "Task name", "What", "c1"])
@pytest.mark.parametrize("options", [{}, {"features": "NAME"}, {"text": "NAME"}])
def test_a_title_alone_is_text_and_no_id(name, options):
    dataset = read({name: TITLES, "Hours": POINTS}, **dict.fromkeys(options, (name,)))
    assert dataset.texts == {name: tuple(TITLES)}
    assert (dataset.x.shape, dataset.id, dataset.accepted) == ((20, 0), None, ())


def test_prose_is_told_from_names_and_categories():
    columns = {
        "Project name": [f"Customer portal phase {i}" for i in range(20)],
        "Kind": ["New development of a system", "Change to an old system"] * 10,
        "Description": [f"{title}, as the users asked" for title in TITLES[:6]] + [""] * 14,
        "件名": [f"ログイン画面の不具合を修正する{i}" for i in range(20)],
        "Resolution notes": [f"We had to {title}" for title in TITLES],
        "Hours": POINTS,
    }
    dataset = read(columns)
    assert (list(dataset.texts), names(dataset)) == (["Description", "件名"], ["Kind"])
    assert (dataset.id, dataset.texts["Description"][-1]) == ("Project name", "")
    assert read(columns, features=("Kind",)).texts == read(columns, text=()).texts == {}
    assert list(read(columns, text=("Resolution notes",)).texts) == ["Resolution notes"]


def test_new_projects_bring_their_text_estimate_and_start():
    days = pd.date_range("2024-01-01", periods=20)
    past = {"Title": TITLES, "Description": [f"Please {title}" for title in TITLES]}
    past |= {"Estimate": [*POINTS[1:], 2], "Created": days, "Resolved": days + pd.Timedelta("2D")}
    new = {"Title": ["Fix search", "Add a map"], "Estimate": [3, 0], "Created": ["1970-01-11", ""]}
    history, planned = load_with_new(
        Source(
            name="past",
            frame=pd.DataFrame(past | {"Hours": POINTS}),
            target="Hours",
            expert="Estimate",
        ),
        Source(name="new", frame=pd.DataFrame(new)),
    )
    assert list(history.texts) == ["Title"]  # no new project has a description
    assert planned.texts == {"Title": ("Fix search", "Add a map")}
    np.testing.assert_array_equal([planned.expert, planned.started], [[3, np.nan], [10, np.nan]])
    assert history.finished - history.started == pytest.approx(3, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "first", "kind"),
    [
        *((n, 1, "category") for n in ("person_key", "TeamNo", "devid", "Assignee", "Raised by")),
        ("Team", 701, "category"),
        *(
            (n, 1, "numeric")
            for n in ("Team", "Developers", "Key users", "No. of teams", "Lines of code")
        ),
    ],
)
def test_numbers_that_stand_for_people_and_teams_are_categories(name, first, kind):
    dataset = read({name: first + np.arange(20) % 3, "Hours": POINTS})
    assert [feature.kind for feature in dataset.features] == [kind]


def test_the_column_of_groups_is_never_a_feature():
    columns = {"Firm": ["Acme", "ACME", "Bolt", None] * 5, "Size": POINTS[::-1], "Hours": POINTS}
    dataset = read(columns, group="firm", features=("Firm", "Size"))
    assert (names(dataset), dataset.group_column) == (["Size"], "Firm")
    assert dataset.groups[:4] == ("ACME", "ACME", "Bolt", "")
    with pytest.raises(DataError, match="is the target"):
        read(columns, group="Hours")


def test_story_points_are_set_at_the_start():
    columns = {"Title": TITLES, "Story Points": POINTS, "Hours": POINTS[::-1]}
    assert read(columns, target="Story Points").set_at_start
    assert not read(columns, target="Story Points", set_at_start=False).set_at_start
    assert (read(columns).set_at_start, read(columns, set_at_start=True).set_at_start) == (
        False,
        True,
    )


@pytest.mark.parametrize(
    ("finish", "overlapping", "later"),
    [
        ("2022-07-05", "2022-07-05 23:00", "2022-07-06"),
        ("2022-07", "2022-07-31", "2022-08"),
        ("Q3 2022", "2022-09-30", "2022-10-01"),
        ("2022-07-05 08:00", "2022-07-05", "2022-07-05 09:00"),
        (2022, 2022.5, 2023),
    ],
)
def test_a_project_is_finished_only_after_all_that_its_date_can_mean(finish, overlapping, later):
    first, last = (2020, 2030) if finish == 2022 else ("2020-01-01", "2030-01-01")
    columns = {"Start": [first, overlapping, later], "End": [finish, last, last], "Size": [3, 9, 4]}
    dataset = read(columns | {"Hours": [5, 20, 7]}, started="Start", finished="End")
    assert (dataset.finished[0] < dataset.started).tolist() == [False, False, True]


def projects(rows=30):
    random = np.random.default_rng(rows)
    size = random.integers(20, 900, rows)
    hours = np.round(size * random.lognormal(2, 0.4, rows))
    return pd.DataFrame({"Size": size, "Team": random.integers(2, 9, rows), "Hours": hours})


def tickets(rows, seed=0):
    random = np.random.default_rng(seed)
    points = random.choice([1, 2, 3, 5], rows)
    kinds = random.choice(["Bug", "Task", "Story"], rows)
    return pd.DataFrame(
        {"Type": kinds, "Points": points, "Hours": points * random.choice([1, 2, 4], rows)}
    )


PASTED = {
    "twice": lambda f: pd.concat([f, f]),
    "five times": lambda f: pd.concat([f] * 5),
    "then sorted": lambda f: pd.concat([f, f]).sort_index(),
    "overlapping": lambda f: pd.concat([f[:20], f[8:]]),
    "a few rows": lambda f: pd.concat([f, f.iloc[[17, 3]]]),
}


@pytest.mark.parametrize("way", PASTED)
@pytest.mark.parametrize("is_named", [False, True])
def test_pasted_rows_count_once(way, is_named):
    once = projects()
    if is_named:
        once["Project name"] = [f"Job {i}" for i in range(30)]
    dataset = read(PASTED[way](once).reset_index(drop=True))
    assert (dataset.effort.tolist(), names(dataset)) == (once.Hours.tolist(), ["Size", "Team"])
    assert "Set aside" in dataset.notes[0]


def test_copies_count_once_though_numbered_afresh_unless_the_id_is_declared():
    twice = pd.concat([projects()] * 2, ignore_index=True).assign(No=range(1, 61))
    assert (len(read(twice).effort), len(read(twice, id="No").effort)) == (30, 60)


@pytest.mark.parametrize("rows", [12, 30, 100, 3000])
def test_equal_small_tickets_all_stay_but_their_copies_go(rows):
    for seed in range(10):
        once = tickets(rows, seed)
        assert len(read(once).effort) == len(read(once.sort_values(list(once))).effort) == rows
        if rows > 12:
            twice = read(pd.concat([once, once], ignore_index=True))
            assert sorted(twice.effort) == sorted(once.Hours)


def test_recurring_tasks_stay():
    for rows in (24, 30, 60):
        rota = np.arange(rows)
        assert len(read({"Kind": rota % 3, "Hours": 2 ** (rota % 4)}).effort) == rows
    columns = {"Task": TITLES + ["Hold the weekly meeting"] * 6, "Hours": POINTS + [1] * 6}
    assert len(read(columns).effort) == 26


@pytest.mark.parametrize("changed", [1, 8])
def test_a_repeated_id_with_another_effort_is_refused(changed):
    twice = pd.concat(
        [projects().assign(Project=[f"P{i}" for i in range(30)])] * 2, ignore_index=True
    )
    twice.loc[30 : 29 + changed, "Hours"] += 5
    with pytest.raises(
        DataError, match=r'row 31, .* "P0" is a duplicate of row 1, with another effort'
    ):
        read(twice)
    assert len(read(twice, one_row_per="Project").effort) == 30
