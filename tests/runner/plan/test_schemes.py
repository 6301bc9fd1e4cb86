"""Each scheme, with tuning inside it, equals a plain scikit-learn loop over folds made here."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    PredefinedSplit,
    TimeSeriesSplit,
)
from studies import computed, dated, rows, run, table

from effortdb import runner
from effortdb.data import Source, load
from effortdb.runner import StudyError

FRAME = dated(40)
X, Y = FRAME[["Size", "Team", "Noise"]].to_numpy(), FRAME.Effort.to_numpy()
ROWS, BY_START, BY_END = (
    np.arange(40),
    np.argsort(FRAME.Start).values,
    np.argsort(FRAME.End, kind="stable").values,
)
DATES = {"started": "Start", "finished": "End"}
ALPHAS = [1e-2, 30.0, 1e3, 1e5, 1e6]
TUNED = [{"name": "ridge", "learner": Ridge(), "tune": {"alpha": ALPHAS}}]


def forward(train):
    return TimeSeriesSplit(3).split(train)


def by(column):
    return lambda train: LeaveOneGroupOut().split(train, groups=FRAME[column][train])


def rolling(step=1, days=10_000):
    def past(row):
        age = (FRAME.Start[row] - FRAME.End[BY_END]).dt.days.to_numpy()
        return BY_END[(age > 0) & (age <= days)]

    tested = [row for row in BY_START if len(past(row)) >= 10]
    return [(past(tested[at]), tested[at : at + step]) for at in range(0, len(tested), step)]


# The validation key, the dataset's keys, the folds, and the inner folds of a training set.
CASES = {
    "holdout by row": ("holdout", {}, [(ROWS[:32], ROWS[32:])], forward),
    "holdout by date": (
        {"scheme": "holdout", "test": 0.33},
        DATES,
        [(BY_START[:26], BY_START[26:])],
        forward,
    ),
    "given split": (
        {"scheme": "given", "column": "Part"},
        {},
        [(ROWS[FRAME.Part != "test"], ROWS[FRAME.Part == "test"])],
        lambda train: PredefinedSplit(np.where(FRAME.Part[train] == "train", -1, 0)).split(),
    ),
    "given folds": ({"scheme": "given", "column": "Fold"}, {}, [*by("Fold")(ROWS)], by("Fold")),
    "groups": (
        {"scheme": "groups", "column": "Company"},
        {},
        [*by("Company")(ROWS)],
        by("Company"),
    ),
    "steps": ({"scheme": "chronological", "step": 7}, DATES, rolling(step=7), forward),
    "days": (
        {"scheme": "chronological", "window_days": 300, "step": 4},
        DATES,
        rolling(4, 300),
        forward,
    ),
    "row order": (
        {"scheme": "chronological", "step": 12},
        {"ordered": True},
        [(ROWS[:at], ROWS[at : at + 12]) for at in (10, 22, 34)],
        forward,
    ),
}


def tuned_ridge(x, y, inner):
    """The lowest MAE over all inner predictions together."""

    def total_error(model, x, y):
        return -np.abs(model.predict(x) - y).sum()

    return GridSearchCV(Ridge(), {"alpha": ALPHAS}, scoring=total_error, cv=[*inner]).fit(x, y)


def by_project(prediction):
    return dict(zip(prediction.keys[2] - 1, prediction.predicted, strict=True))


@pytest.mark.parametrize("case", CASES)
def test_a_scheme_and_its_inner_validation_equal_a_plain_loop(case):
    validation, keys, folds, inner = CASES[case]
    study = {"validation": validation, "datasets": [table(FRAME, **keys)], "methods": TUNED}
    study["inner_folds"] = 4 if case == "groups" else 3
    _, prediction = computed(study)["ours", "ridge"]
    expected = {}
    for train, test in folds:
        model = tuned_ridge(X[train], Y[train], inner(train))
        expected |= zip(test, model.predict(X[test]), strict=True)
    assert by_project(prediction) == pytest.approx(expected)


@pytest.mark.parametrize(
    "validation",
    [
        {"scheme": "holdout", "shuffle": True, "repeats": 3},
        {"scheme": "groups", "column": "Company", "folds": 3, "repeats": 3},
    ],
)
def test_random_folds_are_drawn_anew_for_each_repeat(validation):
    study = {
        "validation": validation,
        "datasets": [table(FRAME)],
        "methods": [{"learner": Ridge()}],
    }
    cell, prediction = computed(study)["ours", "Ridge"]
    fold = cell.problem.splits.fold
    assert len(np.unique(fold, axis=0)) > 1  # five groups may well be dealt alike twice
    for repeat, number in np.unique(prediction.keys[:2], axis=1).T:
        test = fold[repeat - 1] == number
        own = (prediction.keys[0] == repeat) & (prediction.keys[1] == number)
        expected = Ridge().fit(X[~test], Y[~test]).predict(X[test])
        assert prediction.predicted[own] == pytest.approx(expected)
        if validation["scheme"] == "groups":
            assert set(FRAME.Company[test]).isdisjoint(FRAME.Company[~test])
        else:
            assert test.sum() == 8


def test_the_column_that_says_who_is_tested_is_no_feature():
    dataset = {"name": "ours", "frame": FRAME[["Size", "Fold", "Effort"]], "target": "Effort"}
    validation = {"scheme": "groups", "column": "fold"}
    cell, _ = computed({"validation": validation, "datasets": [dataset], "methods": TUNED})[
        "ours", "ridge"
    ]
    assert [feature.name for feature in cell.problem.dataset.features] == ["Size"]


OTHERS = {name: dated(15, seed) for seed, name in enumerate("abc", 1)}


def test_cross_trains_on_the_other_datasets_and_tunes_by_dataset():
    datasets = [
        table(FRAME),
        *(table(one, name, features=["Team", "Size"]) for name, one in OTHERS.items()),
    ]
    _, prediction = computed({"validation": "cross", "datasets": datasets, "methods": TUNED})[
        "ours", "ridge"
    ]
    donors = pd.concat(OTHERS.values())
    x, y = donors[["Size", "Team"]].to_numpy(), donors.Effort
    model = tuned_ridge(x, y, LeaveOneGroupOut().split(x, groups=np.arange(45) // 15))
    assert prediction.predicted == pytest.approx(model.predict(X[:, :2]))


def test_cross_matches_categories_by_their_words():
    ours = pd.DataFrame({"Kind": ["web", "app", "web"], "Effort": [1.0, 2, 3]})
    theirs = pd.DataFrame({"kind": ["api", "app", "Web"] * 2, "Effort": [10.0, 20, 30, 10, 20, 30]})
    datasets = [table(ours, features=["Kind"]), table(theirs, "theirs", features=["kind"])]
    study = {"validation": "cross", "datasets": datasets, "methods": [{"learner": "ols"}]}
    assert computed(study)["ours", "ols"][1].predicted == pytest.approx([30, 20, 30])


def test_a_donor_is_stored_but_not_ranked_and_passes_on_its_restriction(tmp_path):
    study = {
        "name": "cross",
        "validation": {"scheme": "cross", "train": ["a"]},
        "datasets": [table(FRAME), table(OTHERS["a"], "a", restricted=True)],
        "methods": [{"learner": "1nn"}],
    }
    db = run(study, tmp_path / "effort.duckdb").db
    assert rows(db, "select dataset, projects, restricted from dataset_summary") == [
        ("ours", 40, True)
    ]
    guess = np.abs(Y[:, None] - OTHERS["a"].Effort.to_numpy()).mean()
    [(mae, sa)] = rows(db, "select mae, sa from measures")
    assert sa == pytest.approx(1 - mae / guess)
    assert runner.rerun(db, jobs=1).outcome.tolist() == ["identical"]


def test_a_window_in_days_is_refused_on_years():
    datasets = [table(FRAME.assign(Year=1980 + ROWS), finished="Year")]
    validation = {"scheme": "chronological", "window_days": 365}
    with pytest.raises(StudyError, match="years or plain numbers"):
        computed({"validation": validation, "datasets": datasets, "methods": TUNED})


def test_start_dates_alone_are_optimistic_unless_the_target_is_set_at_the_start():
    def is_optimistic(**keys):
        study = {"validation": "chronological", "datasets": [table(FRAME, **keys)]}
        return computed({**study, "methods": [{"learner": "median"}]})["ours", "median"][
            0
        ].problem.is_optimistic

    assert is_optimistic(started="Start")
    assert is_optimistic(finished="End")
    assert not is_optimistic(started="Start", set_at_start=True)
    assert not is_optimistic(**DATES)


@pytest.mark.parametrize(
    ("validation", "datasets", "words"),
    [
        (
            {"scheme": "holdout", "test": 20},
            [],
            "in validation, test is 20; it should be less than 1",
        ),
        ({"scheme": "holdout", "test": 0.99}, [], "leaves none to train on"),
        ({"scheme": "holdout", "tset": 0.2}, [], 'takes no tset. Did you mean "test"'),
        ("groups", [], 'in validation, "column" is missing'),
        ({"scheme": "groups", "column": "Company", "folds": 6}, [], "5 groups by .* too few for 6"),
        ({"scheme": "given", "column": "Same"}, [], 'holds only train. Mark some rows "train"'),
        ({"scheme": "groups", "column": "Gapped"}, [], 'no "Gapped" for project 3. Fill it in'),
        ({"scheme": "chronological", "window_days": 30}, [], "no dates, which window_days needs"),
        ("chronological", [], "say ordered = true"),
        ("cross", [], "needs another dataset to train on"),
        ({"scheme": "cross", "train": ["demo_orgnic"]}, [], 'Did you mean "demo_organic"'),
        ("cross", [table(FRAME[:30], "copy")], '30 projects of dataset "ours" are also in copy'),
        (
            {"scheme": "cross", "train": ["part"]},
            [table(FRAME[:4], "part")],
            '4 projects of dataset "ours" are also in part',
        ),
        ("cross", [table(FRAME, "other", features=["Fold"])], "no column of dataset"),
        ("cross", [table(OTHERS["a"], "a", unit="months")], "ours in hours, a in months"),
    ],
)
def test_a_mistake_names_its_place_and_its_fix(validation, datasets, words):
    frame = FRAME.assign(Same="train", Gapped=FRAME.Company.mask(FRAME.index == 2))
    datasets = [table(frame, unit="hours"), *datasets]
    with pytest.raises(StudyError, match=words):
        computed({"validation": validation, "datasets": datasets, "methods": TUNED})


@pytest.mark.parametrize(
    ("name", "here", "there", "words"),
    [
        ("Span", ["3 months", "5 months"], ["90 days", "40 days"], "in months in a, in days in b"),
        # COCOMO has no multiplier for very low `data`, so there the column is read as ranks.
        ("data", ["low", "high"], ["very low", "high"], "h=1.08 .* in a, .* h=4 .* in b"),
    ],
)
def test_a_donor_with_a_column_on_another_scale_is_refused(name, here, there, words):
    datasets = [
        table(frame.assign(**{name: np.resize(cells, len(frame))}), own, features=["Size", name])
        for own, frame, cells in [("a", FRAME, here), ("b", OTHERS["a"], there)]
    ]
    with pytest.raises(StudyError, match=f'"{name}" on one scale.*{words}.*drop = '):
        computed({"validation": "cross", "datasets": datasets, "methods": TUNED})


def test_cocomo_and_nasa_share_their_size_and_lost_columns_are_named(capsys, public_data):
    study = {"validation": "cross", "methods": [{"name": "m", "learner": "zeror"}]}
    problem = computed({**study, "datasets": ["nasa93", "cocomo81"]})["nasa93", "m"][0].problem
    assert problem.projects.features[-1].name == "equivphyskloc"
    assert problem.projects.x[93:, -1].tolist() == load(Source(name="cocomo81")).x[:, -1].tolist()
    assert "cocomo81: Estimated without dev_mode, which" in capsys.readouterr().err
    with pytest.raises(StudyError, match=r'"rely" on one scale.*numbers from 0.75 to 1.4'):
        computed({**study, "datasets": ["nasa93_dem", "cocomo81"]})
