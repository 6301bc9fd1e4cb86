"""The team's estimate as it stands, and as `recommended` corrects it."""

import numpy as np
import pytest
from studies import computed

from effortdb.estimators import CATEGORY, NUMBER, Context, Folds, learner
from effortdb.runner import StudyError

pytestmark = pytest.mark.filterwarnings("error")


def team(rows=600, seed=0):
    """Each task's owner, verb and estimate, and noise for its log ratio."""
    random = np.random.default_rng(seed)
    verbs = random.choice(["fix", "add", "test", "migrate"], rows)
    hours = random.choice([1.0, 2, 4, 8, 16], rows)
    return random.integers(0, 4, rows), verbs, hours, random.normal(0, 0.25, rows)


def estimates(owner, verbs, hours, actual, new=100, name="recommended", test=None):
    rows = np.arange(len(hours))
    test = rows[-new:] if test is None else test
    x = np.column_stack([owner, hours])
    folds = Folds.of(x, actual, [rows[:-new]], [test], [CATEGORY, NUMBER])
    context = Context.of({"title": [f"{verb} the page" for verb in verbs]}, rows * 1.0, hours)
    return learner(name).predict(folds, [{}], 1, context)[0]


def test_the_learner_expert_repeats_the_team_and_takes_the_median_where_it_is_silent():
    hours, actual = np.array([1, 2, 3, 8, np.nan]), np.array([2.0, 5, 30, 1, 1])
    found = estimates(np.zeros(5), ["fix"] * 5, hours, actual, 2, "expert")
    assert found.tolist() == [8, 5]


def test_a_study_cannot_rank_a_team_that_made_no_estimates():
    with pytest.raises(StudyError, match=r"on dataset .* no estimate by the team.*`expert`"):
        computed({"datasets": ["demo_organic"], "methods": [{"name": "team", "learner": "expert"}]})


@pytest.mark.parametrize("cause", ["owner", "word", "size"])
def test_a_habit_of_the_team_is_corrected(cause):
    owner, verbs, hours, noise = team()
    marked = {"owner": owner == 2, "word": verbs == "migrate", "size": hours == 16}[cause]
    ratios = estimates(owner, verbs, hours, hours * np.exp(noise + 0.7 * marked)) / hours[-100:]
    assert np.median(ratios[marked[-100:]]) == pytest.approx(2, rel=0.25)
    assert np.median(ratios[~marked[-100:]]) == pytest.approx(1, rel=0.1)


def test_recent_work_counts_most():
    owner, verbs, hours, noise = team(2000)
    actual = hours * np.exp(noise) * np.where(np.arange(2000) < 1500, 1, 2)
    assert np.median(estimates(owner, verbs, hours, actual) / hours[-100:]) > 1.7


def test_the_estimate_stands_for_those_who_log_exactly_what_they_estimated():
    owner, verbs, hours, noise = team()
    actual = np.where(owner == 0, hours, hours * np.exp(noise + 0.5))
    ratios = estimates(owner, verbs, hours, actual) / hours[-100:]
    assert (ratios[owner[-100:] == 0] == 1).all()
    assert (ratios[owner[-100:] != 0] > 1.3).all()


def test_an_item_without_an_estimate_is_sized_by_its_words():
    owner, verbs, _, noise = team()
    actual = np.where(verbs == "migrate", 20, 2) * np.exp(noise)
    hours = np.where(np.arange(600) < 500, actual.round(), np.nan)
    found = estimates(owner, verbs, hours, actual)
    assert found == pytest.approx(np.where(verbs[-100:] == "migrate", 20, 2), rel=0.3)


def test_nothing_about_other_test_rows_changes_a_bit():
    owner, verbs, hours, noise = team(300)
    actual = hours * np.exp(noise + 0.3 * owner)
    hours[::7] = np.nan
    together = estimates(owner, verbs, hours, actual)
    for row in (203, 204):  # without and with an estimate
        other = (np.arange(300) >= 200) & (np.arange(300) != row)
        changed = np.where(other, 9, owner), np.where(other, "rewrite", verbs)
        sizes, efforts = np.where(other, 99, hours), np.where(np.arange(300) >= 200, 1e6, actual)
        assert estimates(*changed, sizes, efforts)[row - 200] == together[row - 200]
        assert estimates(owner, verbs, hours, actual, test=np.array([row])) == together[row - 200]


def test_the_unit_does_not_matter():
    owner, verbs, hours, noise = team(300)
    actual = hours * np.exp(noise + 0.3 * owner)
    hours[::7] = np.nan
    in_seconds = estimates(owner, verbs, 3600 * hours, 3600 * actual)
    assert in_seconds / 3600 == pytest.approx(estimates(owner, verbs, hours, actual), rel=1e-6)


@pytest.mark.parametrize("rows", [1, 2, 3, 8])
def test_the_shortest_histories_give_positive_estimates(rows):
    for seed in range(6):
        owner, verbs, hours, noise = team(rows + 6, seed)
        actual = hours * np.exp(noise * (seed % 2))
        hours[seed % 3 :: 3] = np.nan
        found = estimates(owner, verbs, hours, actual, 6)
        assert ((found > 0.3) & (found < 50)).all()
