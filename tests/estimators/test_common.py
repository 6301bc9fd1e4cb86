"""What every learner and preprocessor in the registry must do."""

import json

import estimator_goldens
import numpy as np
import pytest
from estimator_cases import (
    mixed_folds,
    one_fold,
    predict,
    projects,
    seen_by,
    transform,
    untidy_projects,
)

from effortdb.estimators import LEARNERS, PREPROCESSORS, Folds, encode, learner, preprocessor

pytestmark = pytest.mark.filterwarnings("error")

NAMES = [("learner", name) for name in LEARNERS] + [("preprocessor", n) for n in PREPROCESSORS]
every_estimator = pytest.mark.parametrize(("role", "name"), NAMES)
every_learner = pytest.mark.parametrize("name", LEARNERS)
every_preprocessor = pytest.mark.parametrize("name", PREPROCESSORS)


def outcomes(role, name, folds):
    """Each fold's whole result, in a form that compares bit for bit."""
    if role == "preprocessor":
        result = transform(name, folds)
        return [seen_by(result, fold) for fold in range(folds.size)]
    predicted = predict(name, folds)
    return [predicted[folds.test_slice(fold)].tolist() for fold in range(folds.size)]


@every_estimator
def test_efforts_outside_the_training_rows_change_no_bit(role, name):
    folds = mixed_folds(*untidy_projects())
    expected = outcomes(role, name, folds)
    for fold in (0, 3, 7, 10, 15):
        y, train = folds.y * 100, folds.train_rows(fold)
        y[train] = folds.y[train]
        assert outcomes(role, name, folds._replace(y=y))[fold] == expected[fold]


@every_estimator
def test_a_fold_needs_only_its_own_rows(role, name):
    x, y, kind = untidy_projects()
    folds = mixed_folds(x, y, kind)
    expected = outcomes(role, name, folds)
    for fold in (9, 15, 16):
        changed = x * 7 + 1
        rows = np.append(folds.train_rows(fold), folds.test_rows(fold))
        changed[rows] = x[rows]
        assert outcomes(role, name, mixed_folds(changed, y, kind))[fold] == expected[fold]


@every_estimator
def test_a_fold_has_the_same_bits_in_any_batch_and_order(role, name):
    folds = mixed_folds(*untidy_projects())
    expected = outcomes(role, name, folds)
    batches = [*np.arange(folds.size)[:, None], np.random.default_rng(0).permutation(folds.size)]
    for batch in [*batches, [7, 7, 12]]:
        assert outcomes(role, name, folds.take(batch)) == [expected[fold] for fold in batch]


@every_learner
@pytest.mark.parametrize("first", ["pca", "cfs", "bamboo"])
def test_folds_of_unequal_shape_keep_their_bits_after_a_preprocessor(name, first):
    folds = mixed_folds(*projects(26, 11))
    expected = outcomes("learner", name, transform(first, folds))
    for fold in (0, 5, 10, 13, 15):
        assert outcomes("learner", name, transform(first, folds.take([fold]))) == [expected[fold]]


@every_estimator
def test_a_test_row_does_not_depend_on_the_others(role, name):
    x, y = projects(30, 9)
    x[21] *= 50

    def results(new):
        (found,) = outcomes(role, name, one_fold(x[:20], y[:20], new))
        return found if role == "learner" else found[2]

    assert results(x[20:]) == [results(x[[row]])[0] for row in range(20, 30)]


def variants(spec):
    """The defaults, and then each parameter changed on its own."""
    changes = [{}]
    for name, parameter in spec.parameters.items():
        default = parameter.default
        values = {bool: [not default], int: [1, 3, 40], str: parameter.choices}
        changes += [{name: value} for value in values.get(parameter.kind) or [(default or 1) / 2]]
    return [spec.settings(change) for change in changes]


@every_learner
def test_a_setting_has_the_same_bits_beside_any_others(name):
    spec, folds = learner(name), encode(mixed_folds(*untidy_projects()))
    settings = variants(spec) * 2
    alone = [spec.predict(folds, [setting], 1)[0].tolist() for setting in settings]
    assert spec.predict(folds, settings, 1).tolist() == alone
    assert spec.predict(folds, settings[::-1], 1).tolist() == alone[::-1]


@every_learner
def test_the_seed_matters_exactly_when_a_learner_says_so(name):
    spec, folds = learner(name), encode(mixed_folds(*untidy_projects()))
    settings = variants(spec)
    first, *others = (spec.predict(folds, settings, seed) for seed in (1, 2, 3))
    differs = (first != np.array(others)).any(axis=(0, 2))
    declared = np.array([spec.is_random(setting) for setting in settings])
    assert not (differs & ~declared).any()
    # A random learner may have settings, such as too large a leaf, that leave nothing to chance.
    assert differs[0] == declared[0]


@every_estimator
def test_the_input_is_left_alone(role, name):
    for folds in (mixed_folds(*untidy_projects()), mixed_folds(*projects(26, 4))):
        before = [array.copy() for array in folds]
        outcomes(role, name, folds)
        np.testing.assert_equal(list(folds), before)


def awkward_tables():
    x, y = projects(24, 4)
    return {
        "no columns": (x[:, :0], y),
        "one column": (x[:, :1], y),
        "constant columns": (np.full_like(x, 0.1), y),
        "zeros": (np.zeros_like(x), y),
        "copied columns": (x[:, [0, 0, 1, 1]], y),
        "copied rows": (x[np.arange(24) % 2], y),
        "constant effort": (x, np.full(24, 0.1)),
        "more columns than rows": projects(24, 40),
        "nothing known": (np.full_like(x, np.nan), y),
        "extreme units": (x * [1e-9, 1e12, 1, 1e6], y * 1e6),
    }


@every_learner
@pytest.mark.parametrize("case", awkward_tables())
def test_awkward_tables_give_finite_estimates(name, case):
    folds = mixed_folds(*awkward_tables()[case]).take([0, 9, 12, 13, 14, 15])
    predicted = predict(name, folds)
    assert predicted.shape == folds.test.shape
    assert np.isfinite(predicted).all()


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "lp4ee"])
def test_a_constant_effort_is_estimated_as_itself(name):
    """lp4ee has no intercept, so it cannot."""
    x, _ = projects(24, 4)
    np.testing.assert_allclose(predict(name, mixed_folds(x, np.full(24, 70.1))), 70.1, 1e-3)


@every_preprocessor
@pytest.mark.parametrize("case", [*awkward_tables(), "untidy"])
def test_preprocessors_return_well_formed_folds(name, case):
    given = mixed_folds(*awkward_tables().get(case) or untidy_projects())
    folds = transform(name, given)
    assert isinstance(folds, Folds)
    for array, model in zip(folds, given, strict=True):
        assert (array.dtype, array.ndim) == (model.dtype, model.ndim)
        assert array.flags.c_contiguous and array.flags.writeable
    assert np.isfinite(folds.x).all()
    assert folds.source.shape == folds.kind.shape == (len(folds.width), folds.x.shape[2])
    assert not any(x[:, width:].any() for x, width in zip(folds.x, folds.width, strict=True))
    for field in ("y", "test", "test_start"):
        np.testing.assert_equal(getattr(folds, field), getattr(given, field))
    for fold in range(folds.size):
        rows = folds.train_rows(fold)
        assert len(rows) and (np.diff(rows) > 0).all() and set(rows) <= set(given.train_rows(fold))
    if preprocessor(name).is_filter and given.width[0]:
        assert folds.width.min() >= 1


@every_estimator
def test_cost_is_positive_and_grows_with_the_data(role, name):
    spec = learner(name) if role == "learner" else preprocessor(name)
    assert 0 < spec.cost(10, 3, spec.settings({})) < spec.cost(5000, 30, spec.settings({}))


@pytest.mark.parametrize("key", estimator_goldens.KEYS)
def test_results_change_only_with_the_revision(key):
    recorded = json.loads(estimator_goldens.FILE.read_text()).get(key, {})
    revision, values = estimator_goldens.current(key)
    assert recorded.get("revision") == revision, "Run: python tests/helpers/estimator_goldens.py"
    assert estimator_goldens.agree(key, values, recorded["values"]), (
        f"The results of {key} changed. Raise its revision, so that stored cells are recomputed."
    )
