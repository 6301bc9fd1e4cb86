"""Who wins: the direction of a test, noise, shared positions, the control, and two experiments."""

import numpy as np
import pytest
from filled import fill, made_up
from scipy import stats

from effortdb import schema

ACTUAL, METHODS = made_up()
EFFORTS = 1000 + 100.0 * np.arange(30)
# A is closer on all projects but one, where it is so far off that B has the better mean.
REVERSED = {"A": EFFORTS + np.append(6000, np.arange(2, 31)), "B": EFFORTS + np.arange(41, 71)}
NINE = {f"d{seed}": made_up(15, 7, seed) for seed in range(9)}
NOISES = {
    "exp": lambda values: np.exp(np.log(values)),
    "above": lambda values: values * (1 + 1e-12),
    "ulp": lambda values: np.nextafter(values, np.inf),
}


def noisy(noise, seed):
    """Exact hits for the most part, and misses that lie on a boundary of ten-digit rounding."""
    random = np.random.default_rng(seed)
    actual = random.choice([1.0, 2, 3, 5, 8, 13, 35], 80)
    plain = actual + random.choice([0, 0, 0, 0, 1.0000000005, 2.0000000015, 70], 80)
    return actual, {"plain": plain, "noisy": noise(plain)}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("db") / "a.duckdb"
    loo, later = (np.arange(1, 31), np.arange(30), 0, 30), np.arange(30) >= 10
    across = {f"d{k}": ([100, 200], {"A": [101, 201], "B": [102 + k, 202]}) for k in range(20)}
    across["d0"][1]["A"] = [9000, 9000]
    with schema.connect(path, write=True, create=True, udfs=True) as con:
        for direction in ("agree", "measure"):
            options = {"direction": direction, "control": "B"}
            fill(con, {"d": (EFFORTS, REVERSED)}, direction, **options)
            fill(con, across, f"{direction} across", **options)
        fill(con, {"d": (EFFORTS, REVERSED)}, "rank_sum", test="rank_sum", control="B")
        fill(con, {"d": (EFFORTS, {"B": REVERSED["A"]})}, "swapped")
        noise = {f"{name}{k}": noisy(one, k) for name, one in NOISES.items() for k in range(3)}
        # Errors of a few units on efforts of billions have only six digits that are not noise.
        close = 1e6 * EFFORTS + np.arange(30) / 7
        noise["close"] = 1e6 * EFFORTS, {"plain": close, "noisy": NOISES["ulp"](close)}
        fill(con, noise, "noise", control="noisy")
        twins = METHODS | {"twin": METHODS["m1"]}
        kinds = {name: {"kind": "ensemble"} for name in twins}
        fill(con, {"d": (ACTUAL, twins)}, "twins", methods=kinds)
        fill(con, NINE, "nine", control="m1")
        fill(con, NINE, "bh", control="m1", correction="bh", rope=5)
        fill(con, {"d": (ACTUAL, METHODS)}, "once", control="m3")
        seeds = {name: np.tile(values, (30, 1)) for name, values in METHODS.items()}
        fill(con, {"d": (ACTUAL, seeds)}, "seeds", splits={"d": [loo] * 30}, control="m3")
        fill(
            con,
            {"d": (ACTUAL, {"m1": METHODS["m3"], "m2": METHODS["m2"]})},
            "later",
            splits={"d": [(later * 1, np.arange(30), 0, 10)]},
        )
        fill(con, {"d": (ACTUAL[::-1], METHODS)}, "namesake")
        fill(con, {"d": made_up(5)}, "five")
        fill(con, {f"d{seed}": made_up(6, 32, seed) for seed in (1, 2)}, "crowd", control="m9")
        bias = ("bias", "abs(avg(predicted - actual))", "lower", "ae")
        fill(
            con, {"d": (ACTUAL, METHODS)}, "chosen", measures=[bias, ("top", "max(ae)", *bias[2:])]
        )
        con.execute(
            "update experiments set measures = ['mdae', 'bias'] where experiment = 'chosen'"
        )
        schema.refresh(con)
    with schema.connect(path, udfs=True) as con:
        yield con


def rows(db, columns, view, experiment, rest=""):
    text = f"select {columns} from (from {view} where experiment = ?) {rest}"
    return db.execute(text, [experiment]).fetchall()


@pytest.mark.parametrize(
    ("experiment", "outcome"), [("agree", "tie"), ("rank_sum", "tie"), ("measure", "win")]
)
def test_a_better_mean_does_not_win_on_a_test_that_favours_the_rival(db, experiment, outcome):
    ours = "where method = 'B' and measure = 'mae'"
    for view in ("comparisons", "control_comparisons"):
        found = rows(db, "p_value < 1e-4, value < rival_value, outcome", view, experiment, ours)
        assert found == [(True, True, outcome)]
    [(wins,)] = rows(db, "wins", "leaderboard", experiment, "where method = 'B'")
    assert (wins > 0) == (outcome == "win")
    assert rows(db, "losses", "win_tie_loss", experiment, ours.replace("mae", "mdmre")) == [(1,)]


@pytest.mark.parametrize(("direction", "outcome"), [("agree", "tie"), ("measure", "loss")])
def test_across_datasets_the_mean_must_agree_too(db, direction, outcome):
    for view, row in (("overall_comparisons", ""), ("control_comparisons", "and dataset is null")):
        ours = f"where method = 'B' and measure = 'sa' {row}"
        assert rows(db, "p_value < 0.01, outcome", view, f"{direction} across", ours) == [
            (True, outcome)
        ]


@pytest.mark.parametrize(
    ("view", "columns", "expected"),
    [
        ("comparisons", "p_value, cliffs_delta, outcome", (1, 0, "tie")),
        ("control_comparisons", "p_value, a12, outcome", (1, 0.5, "tie")),
        ("overall_comparisons", "p_value, rank_difference", (1, 0)),
        ("bayesian_comparisons", "p_equivalent", (1,)),
        ("scott_knott", "cluster", (1,)),
        ("scott_knott_esd", "cluster, nonparametric_cluster", (1, 1)),
        ("friedman", "p_value", (1,)),
        ("overall_friedman", "p_value", (1,)),
        ("measure_values", "position", (1,)),
        ("borda", "position", (1,)),
        ("leaderboard", "position", (1,)),
    ],
)
def test_noise_separates_nothing(db, view, columns, expected):
    assert rows(db, f"distinct {columns}", view, "noise") == [expected]


def test_noise_separates_nothing_in_a_users_own_tests(db):
    lists = "list(ae order by project) filter (method = '{}')"
    pair = f"{lists.format('plain')}, {lists.format('noisy')}"
    tests = f"distinct wilcoxon({pair}), scott_knott([{pair}], box_cox := true)"
    assert rows(db, tests, "project_errors", "noise", "group by dataset") == [(1, [1, 1])]


@pytest.mark.parametrize("view", ["leaderboard", "dataset_leaderboard", "borda", "rank_stability"])
def test_identical_methods_share_a_position(db, view):
    found = rows(db, "method, position", view, "twins", "order by position, method limit 3")
    assert found == [("m1", 1), ("twin", 1), ("m2", 3)]


def test_identical_ensembles_share_a_position(db):
    found = rows(db, "method", "ensemble_comparison", "twins", "where position = 1 order by 1")
    assert found == [("m1",), ("twin",)]


def test_the_leaderboard_counts_the_chosen_measures(db):
    for view in ("comparisons", "win_tie_loss"):
        assert rows(db, "distinct measure", view, "chosen", "order by 1") == [("bias",), ("mdae",)]
    assert rows(db, "distinct wins + ties + losses", "leaderboard", "chosen") == [(2 * 3,)]
    assert rows(db, "distinct rankings", "rank_stability", "chosen") == [(2,)]


@pytest.mark.parametrize("view", ["comparisons", "control_comparisons", "friedman", "scott_knott"])
def test_thirty_seeds_are_no_more_evidence_than_their_projects(db, view):
    columns = "columns('^(method|rival|measure|p_value|cluster|n|a12.*|blocks)$')"
    once, thirty = (rows(db, columns, view, name, "order by all") for name in ("once", "seeds"))
    assert once == thirty != []


def test_a_method_that_never_varies_has_no_spread(db):
    assert rows(db, "distinct sd, repeats", "measure_spreads", "seeds") == [(0, 30)]
    assert rows(db, "distinct sd, repeats", "measure_spreads", "once") == [(None, 1)]


@pytest.mark.parametrize("dataset", ["d3", None])
@pytest.mark.parametrize("experiment", ["nine", "bh"])
def test_the_control_is_corrected_over_its_own_rivals_only(db, experiment, dataset):
    if dataset:
        actual, methods = NINE[dataset]
        control, *rivals = (np.abs(actual - values) for values in methods.values())
        where = f"where dataset = '{dataset}' and measure = 'mae' order by rival"
    else:
        scores = (
            "list(-sa order by dataset)",
            "measures",
            experiment,
            "group by method order by method",
        )
        control, *rivals = (np.array(values) for (values,) in rows(db, *scores))
        where = "where dataset is null and measure = 'sa' order by rival"
    columns = "p_value, adjusted_p, a12, a12_low < a12_high, n"
    p, adjusted, a12, wide, n = np.transpose(
        rows(db, columns, "control_comparisons", experiment, where)
    )
    assert p == pytest.approx([stats.wilcoxon(control, x, method="exact").pvalue for x in rivals])
    holm = [min(1, max(q * (p >= q).sum() for q in p[p <= own])) for own in p]
    assert adjusted == pytest.approx(
        holm if experiment == "nine" else stats.false_discovery_control(p)
    )
    assert a12 == pytest.approx([np.mean(control[:, None] > x) for x in rivals])
    assert wide.all() and set(n) == {len(control)}


def test_without_a_control_nobody_is_picked_as_one(db):
    assert rows(db, "*", "control_comparisons", "twins") == []


@pytest.mark.parametrize(
    ("view", "experiment", "where", "least", "can_differ"),
    [
        ("overall_comparisons", "nine", "", 21 * 2 / 2**9, False),
        ("overall_comparisons", "bh", "", 2 / 2**9, True),
        ("control_comparisons", "nine", "and dataset is null", 6 * 2 / 2**9, True),
        ("comparisons", "five", "", 2 / 2**5, False),
    ],
)
def test_a_view_says_when_its_test_cannot_be_significant(
    db, view, experiment, where, least, can_differ
):
    columns = "distinct least_p, can_differ, bool_or(outcome = 'win') over ()"
    found = rows(db, columns, view, experiment, f"where measure = 'mae' {where}")
    assert found == [(pytest.approx(least), can_differ, can_differ)]


def test_the_bayesian_test_follows_sa_and_the_rope(db):
    shares = "p_better, p_equivalent, p_worse"
    pair = "where method = '{}' and rival = '{}'"
    assert rows(db, shares, "bayesian_comparisons", "nine", pair.format("m1", "m7")) == [(1, 0, 0)]
    assert rows(db, shares, "bayesian_comparisons", "nine", pair.format("m7", "m1")) == [(0, 0, 1)]
    assert rows(db, f"distinct {shares}", "bayesian_comparisons", "bh") == [(0, 1, 0)]
    counts = "count(*), count_if('m9' in (method, rival))"
    assert rows(db, counts, "bayesian_comparisons", "crowd") == [(62, 62)]


def side_by_side(db, columns, *experiments):
    text = f"select {columns} from experiment_comparisons(?, ?) order by method"
    return db.execute(text, experiments).fetchall()


def test_two_experiments_are_paired_on_the_projects_that_both_tested(db):
    ours, theirs = (np.abs(ACTUAL - METHODS[name])[10:] for name in ("m1", "m3"))
    p = stats.wilcoxon(ours, theirs, method="exact").pvalue
    columns = "method, projects, mae, reference_mae, p_value, outcome"
    first, second = side_by_side(db, columns, "seeds", "later")
    assert first == pytest.approx(("m1", 20, ours.mean(), theirs.mean(), p, "win"))
    assert second[-2:] == (1, "tie")
    assert side_by_side(db, "outcome", "later", "once") == [("loss",), ("tie",)]
    assert side_by_side(db, "outcome", "agree", "swapped") == [("tie",)]
    assert side_by_side(db, "outcome", "measure", "swapped") == [("win",)]


def test_datasets_that_share_only_a_name_are_not_paired(db):
    assert side_by_side(db, "*", "once", "namesake") == []
