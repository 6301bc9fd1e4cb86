"""Columns that come after the work stay out, whatever they are called."""

import numpy as np
import pandas as pd
import pytest
from histories import column, names
from planted import STYLES, noisy, verdicts

from effortdb.data import DataError, Source, load, load_with_new, starter_study

pytestmark = pytest.mark.filterwarnings("error")


def projects(rows=40, seed=0):
    random = np.random.default_rng(seed)
    size = np.round(random.lognormal(5.5, 0.9, rows))
    hours = np.round(noisy(random, 8 * size, 0.4))
    return random, pd.DataFrame({"Size": size, "Team": random.integers(2, 9, rows), "Hours": hours})


def read(frame, **options):
    return load(Source(name="past", frame=frame, **{"target": "Hours", **options}))


def together(frame, new, **options):
    history = Source(name="past", frame=frame, target="Hours", **options)
    return load_with_new(history, Source(name="new", frame=pd.DataFrame(new)))


def test_no_planted_column_is_used_and_honest_ones_stay():
    used, lost, planted, honest = verdicts(range(48))
    assert (used, planted > 200) == ([], True)
    assert len(lost) <= 0.03 * honest


@pytest.mark.parametrize("style", STYLES)
def test_names_count_in_any_style_unless_they_say_planned(style):
    random, frame = projects()
    late = ["Actual duration", "Time spent", "Remaining estimate", "Labour cost", "Test hours"]
    early = ["Planned duration", "Estimated cost", "Budgeted test hours", "Cost centre"]
    loose = {
        style(name): np.round(noisy(random, frame.Hours**0.7, 0.4), 1) for name in late + early
    }
    assert names(read(frame.assign(**loose))) == ["Size", "Team", *map(style, early)]


def test_a_suspected_column_is_kept_unmarked_by_known_or_features():
    random, frame = projects()
    frame = frame.assign(Duration=np.round(noisy(random, frame.Hours**0.3, 0.2), 1))
    frame = frame.assign(Z=np.round(noisy(random, frame.Hours, 0.05)), PDR=frame.Hours / frame.Size)
    (note,) = read(frame).notes
    for part in ('"Duration" (named as a duration)', '"Z" (follows "Hours"', "`known`", "`accept`"):
        assert part in note
    assert "`known` keeps it" in read(frame).left_out["Z"]
    assert "`accept` keeps it" in read(frame).left_out["PDR"]
    for option in ("known", "features"):
        kept = read(frame, **{option: ("Size", "Team", "duration", "z", "pdr")})
        assert (names(kept), kept.accepted) == (["Size", "Team", "Duration", "Z"], ())
        assert "`accept`" in kept.notes[0]
    assert read(frame, accept=("Duration",)).accepted == ("Duration",)


def test_the_starter_says_what_went_and_how_to_keep_it(tmp_path):
    random, frame = projects()
    frame.assign(Cost=np.round(noisy(random, frame.Hours, 0.3))).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert '# Left out "Cost" (named as a cost). `known` keeps' in starter_study(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "error", "stays"),
    [
        ("Q", 0.08, False),
        ("Q", 0.2, True),
        ("Points", 0.04, False),
        ("Points", 0.12, True),
        ("Estimate", 0.03, False),
        ("Estimate", 0.09, True),
    ],
)
def test_nothing_early_follows_effort_so_closely(name, error, stays):
    for seed in range(4):
        random, frame = projects(seed=seed)
        frame[name] = np.round(noisy(random, frame.Hours, error))
        frame.loc[[3, 9], "Hours"] *= [10, 0.5]  # corrected later
        assert (name in names(read(frame))) == stays


def test_where_efforts_hardly_differ_nothing_is_too_close():
    random, frame = projects()
    frame["Hours"] = np.round(6000 * frame.Size**0.05 * random.lognormal(0, 0.05, 40))
    assert names(read(frame)) == ["Size", "Team"]


def test_classes_of_effort_go_but_classes_of_size_stay():
    _, frame = projects(80)
    classes = {
        k: pd.qcut(frame[v], 4, list("abcd")) for k, v in {"A": "Hours", "B": "Size"}.items()
    }
    assert names(read(frame.assign(**classes))) == ["Size", "Team", "B"]


@pytest.mark.parametrize("name", ["log estimate", "Q"])
@pytest.mark.parametrize("rows", [15, 40])
def test_the_rounded_logarithm_of_a_good_estimate_stays(name, rows):
    for seed in range(8):
        random, frame = projects(rows, seed)
        estimate = np.round(noisy(random, frame.Hours, 0.09))
        frame = frame.assign(Estimate=estimate, **{name: np.round(np.log(estimate), 1)})
        assert read(frame).left_out == {}


def tasks(booked, rows=40):
    """Tasks of which this share was booked exactly as estimated."""
    random = np.random.default_rng(1)
    estimate = random.choice([1, 2, 4, 6, 8, 12, 16, 24, 40], rows).astype(float)
    hours = np.round(noisy(random, 1.3 * estimate, 0.4), 1)
    hours[: int(booked * rows)] = estimate[: int(booked * rows)]
    return pd.DataFrame(
        {"Type": random.choice(["Bug", "Task"], rows), "Estimate": estimate, "Hours": hours}
    )


@pytest.mark.parametrize("booked", [0.5, 0.85, 0.95])
@pytest.mark.parametrize("unit", [1, 3600])
@pytest.mark.parametrize("rows", [40, 400])
def test_an_estimate_that_the_team_often_books_exactly_stays(booked, unit, rows):
    frame = tasks(booked, rows)
    frame[["Estimate", "Hours"]] *= unit
    frame["Remaining Estimate"] = np.maximum(frame.Estimate - frame.Hours, 0)
    if (frame.Hours != frame.Estimate).sum() > 5:  # fewer rows cannot show a formula
        frame["Q"] = np.round(frame.Hours / frame.Estimate, 2)
    dataset = read(frame)
    assert (names(dataset), dataset.expert_column) == (["Type", "Estimate"], "Estimate")
    np.testing.assert_array_equal(dataset.expert, frame.Estimate)


def test_an_estimate_stays_though_every_overrun_is_one_multiple_of_it():
    frame = tasks(1, 100)
    frame.loc[:19, "Hours"] *= 3
    assert read(frame).expert_column == "Estimate"


@pytest.mark.parametrize("share", [0.6, 1])
def test_an_estimate_that_was_copied_from_effort_is_convicted(share):
    random, frame = projects()
    guess = np.round(noisy(random, frame.Hours, 0.3), -1)
    frame["Estimate"] = np.where(np.arange(40) < 40 * share, frame.Hours, guess)
    for options in ({}, {"expert": "Estimate"}, {"known": ("Estimate",)}):
        dataset = read(frame, **options)
        assert (names(dataset), dataset.expert) == (["Size", "Team"], None)


def test_the_teams_estimate_is_found_by_name_and_unit():
    random, frame = projects()
    guess = np.round(noisy(random, frame.Hours, 0.3))
    others = {
        "Estimated FP": guess * 0.9,
        "Estimate (days)": guess / 8,
        "Planned cost": guess * 1.1,
    }
    others |= {"Estimated test hours": guess / 3}
    assert read(frame.assign(**others)).expert is None
    for name in (
        "Original Estimate",
        "plannedHours",
        "EST_EFFORT",
        "Forecast",
        "Geplanter Aufwand",
    ):
        assert read(frame.assign(**others, **{name: guess})).expert_column == name
    named = read(frame.assign(Effort=guess), expert="effort")
    assert (named.expert_column, names(named)[-1]) == ("Effort", "Effort")
    assert read(frame.assign(Q=guess), expert="Q", drop=("Q",)).expert.tolist() == guess.tolist()


def test_an_empty_expert_leaves_the_estimate_a_feature():
    frame = tasks(0.2)
    assert load(Source(name="a", frame=frame, target="Hours")).expert_column == "Estimate"
    past = load(Source(name="a", frame=frame, target="Hours", expert=""))
    assert past.expert is past.expert_column is None
    assert column(past, "Estimate").tolist() == frame.Estimate.tolist()


def test_an_estimate_of_zero_is_none():
    frame = tasks(0.2)
    frame.loc[[0, 1], "Estimate"] = [0, np.nan]
    past, new = together(frame, {"Type": ["Bug"] * 3, "Estimate": [0, 4, None]})
    for values in (past.expert, column(past, "Estimate")):
        assert np.flatnonzero(np.isnan(values)).tolist() == [0, 1]
    for values in (new.expert, new.x[:, 1]):
        np.testing.assert_array_equal(values, [np.nan, 4, np.nan])


@pytest.mark.parametrize(
    ("values", "stays"),
    [
        ([None] * 4, False),
        ([0] * 4, False),
        ([0], False),
        ([0, None, 0, None], False),
        ([1] * 4, False),
        ([999] * 4, False),
        ([0] * 19 + [25], False),
        ([25], True),
        ([25, None, None, 40], True),
    ],
)
def test_a_column_that_new_projects_lack_goes_under_any_name(values, stays):
    random, frame = projects()
    frame["Q"] = np.round(noisy(random, frame.Hours**0.5, 0.2))
    planned = {"Size": 100 + 37 * np.arange(len(values)) ** 2, "Team": 4, "Q": values}
    past, new = together(frame, planned)
    assert names(past) == ["Size", "Team", "Q"][: 2 + stays]
    assert past.x.shape[1] == new.x.shape[1]
    assert any('"Q"' in note and "`known`" in note for note in past.notes) != stays
    assert "Q" in names(together(frame, planned, known=("Q",))[0])


def test_new_projects_may_share_what_past_ones_often_had():
    random, frame = projects()
    frame = frame.assign(
        Language=random.choice(["Java", "Go"], 40), Reuse=random.choice(["yes", "no"], 40)
    )
    frame["Q"] = np.where(frame.Hours > frame.Hours.median(), "Painful", "Smooth")[::-1]
    new = {"Size": 333, "Team": [2, 3, 5], "Language": "Go", "Reuse": "no", "Q": "Not yet"}
    assert names(together(frame, new)[0]) == ["Size", "Team", "Language", "Reuse"]


def test_work_remaining_is_found_under_any_name():
    frame = tasks(0)
    frame["Q"] = np.maximum(frame.Estimate - frame.Hours, 0)
    past, _ = together(frame, {"Type": "Bug", "Estimate": [8, 16, 24], "Q": [8, 16, 24]})
    assert names(past) == ["Type", "Estimate"]


def test_a_history_of_only_late_columns_is_refused_with_the_way_out():
    _, frame = projects()
    with pytest.raises(DataError, match=r'no column to estimate from.*"Cost".*`known`'):
        read(frame.drop(columns="Team").rename(columns={"Size": "Cost"}))


@pytest.mark.parametrize("seed", range(4))
def test_degenerate_tables_give_a_result_or_our_error(seed):
    random = np.random.default_rng(seed)
    headings = ["Size", "Estimate", "Cost", "ID", "Start", "Title", "team_key", "Rate", *"abcd"]
    for _ in range(40):
        rows = random.choice([1, 2, 3, 5, 9, 30, 120])
        base = np.round(random.lognormal(3, 1, rows)) + 1
        kinds = [
            base,
            3600 * base,
            -base,
            base - base.mean(),
            base * 10.0 ** random.integers(-300, 300),
            np.zeros(rows),
            np.full(rows, 8.0),
            np.full(rows, np.nan),
            np.where(random.random(rows) < 0.1, base, np.nan),
            np.where(random.random(rows) < 0.1, base, 0),
            random.integers(0, 2, rows),
            np.arange(rows) + 1,
            np.round(noisy(random, base, 0.3)) + 1,
            random.choice(["a", "b c d e", ""], rows),
        ]
        chosen = random.choice(headings, random.integers(1, 9), replace=False)
        frame = pd.DataFrame({name: kinds[random.integers(len(kinds))] for name in chosen})
        effort = kinds[random.choice([0, 0, 1, 4, 6, 8, 11, 12])]
        try:
            past, new = together(
                frame.assign(Hours=effort), frame.sample(3, replace=True, random_state=0)
            )
        except DataError:
            continue
        assert past.x.shape == (len(past.effort), len(past.features))
        assert new.x.shape == (len(new.labels), len(past.features))
        assert (past.effort > 0).all() and not np.isinf(past.x).any()
