import numpy as np
from estimator_cases import leave_one_out, one_fold, projects
from numpy import nan

from effortdb.estimators import CATEGORY, INDICATOR, NUMBER, ORDINAL, encode


def test_clean_numbers_come_back_untouched():
    folds = leave_one_out(*projects(6, 3))
    assert encode(folds) is folds


def test_a_missing_number_takes_the_training_median():
    x = [[1, 1], [nan, 2], [4, 9], [10, nan], [100, nan]]
    folds = encode(one_fold(x, np.ones(5), [[nan, nan], [5000, 5000]], [NUMBER, ORDINAL]))
    assert folds.features(0).T.tolist() == [[1, 7, 4, 10, 100, 7, 5000], [1, 2, 9, 2, 2, 2, 5000]]
    assert folds.kind.tolist() == [[NUMBER, ORDINAL]]


def test_a_column_with_no_training_value_is_constant_in_test_rows_too():
    folds = encode(one_fold([[nan, 1], [nan, 2]], [1, 2], [[8, 3]]))
    assert folds.features(0).tolist() == [[0, 1], [0, 2], [0, 3]]


def test_a_category_becomes_indicators_for_the_levels_seen_in_training():
    x, new = [[2, 10], [0, 20], [nan, 30]], [[1, 40], [2, 50]]
    folds = encode(one_fold(x, np.ones(3), new, [CATEGORY, NUMBER]))
    assert folds.features(0).T.tolist() == [[0, 1, 0, 0, 0], [1, 0, 0, 0, 1], [10, 20, 30, 40, 50]]
    assert folds.source.tolist() == [[0, 0, 1]]
    assert folds.kind.tolist() == [[INDICATOR, INDICATOR, NUMBER]]


def test_a_category_never_known_in_training_leaves_no_column():
    assert encode(one_fold([[nan]], [1], [[0]], CATEGORY)).features(0).shape == (2, 0)


def test_folds_with_the_same_outcome_share_a_table():
    folds = encode(leave_one_out([[0], [0], [1], [1], [2]], np.ones(5), CATEGORY))
    assert folds.table.tolist() == [0, 0, 0, 0, 1]
    assert folds.width.tolist() == [3, 2]
