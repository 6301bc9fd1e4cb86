import numpy as np
import pandas as pd
import pytest

from effortdb.estimators import COMBINERS, EstimatorError, combine

from support import reference

MEMBERS = [[10, 1], [20, 8], [40, 2], [100, 4]]


def test_mean_and_median_by_hand():
    assert combine("mean", MEMBERS)[0].tolist() == [42.5, 3.75]
    assert combine("median", MEMBERS)[0].tolist() == [30, 3]
    assert combine("median", MEMBERS[:3])[0].tolist() == [20, 2]
    assert combine("mean", MEMBERS)[1] is combine("median", MEMBERS)[1] is None


def test_irwm_weighs_the_lowest_mae_most():
    estimate, weights = combine("irwm", MEMBERS, [5, 1, 9, 7])
    assert weights.tolist() == [0.3, 0.4, 0.1, 0.2]
    assert estimate.tolist() == [35, 4.5]


def test_irwm_shares_ranks_between_tied_members():
    assert combine("irwm", MEMBERS, [2, 2, np.inf, 1])[1].tolist() == [0.25, 0.25, 0.1, 0.4]


@pytest.mark.parametrize("name", COMBINERS)
def test_neither_member_order_nor_other_projects_change_a_bit(name):
    random = np.random.default_rng(0)
    predicted, mae = random.lognormal(5, 2, (13, 50)), random.integers(1, 6, 13)
    expected, order = combine(name, predicted, mae)[0].tolist(), random.permutation(13)
    assert combine(name, predicted[order], mae[order])[0].tolist() == expected
    assert [combine(name, predicted[:, [row]], mae)[0][0] for row in range(50)] == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("average", MEMBERS), "Choose from mean, median, irwm"),
        (("irwm", MEMBERS), "an MAE for each of its 4 members"),
        (("irwm", MEMBERS, [1, 2, 3, np.nan]), "an MAE for each"),
        (("mean", []), "one row of estimates"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(EstimatorError, match=message):
        combine(*arguments)


def test_combiners_equal_rs():
    expected = pd.read_csv(reference("reference/statistics/combiners.csv"))
    assert len(expected) > 100
    for case, rows in expected.groupby("case"):
        given = pd.read_csv(reference(f"reference/statistics/predictions/{case}.csv"))
        members = given[["nn3", "ols", "loglog", "stump"]].to_numpy().T
        mae = np.abs(members - given["actual"].to_numpy()).mean(axis=1)
        for name, column in {"mean": "average", "median": "median", "irwm": "irwm"}.items():
            np.testing.assert_allclose(combine(name, members, mae)[0], rows[column], 1e-8)
