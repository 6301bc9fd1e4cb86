import numpy as np
import pytest

from effortdb.runner.compute.intervals import intervals
from effortdb.runner.forecast.totals import PastBatches


def simulated(random, batches, size, luck):
    """Items whose errors have a mean of 1, and share some luck within each batch."""
    expected = np.exp(random.normal(1, 0.8, batches * size))
    shared = np.repeat(random.normal(0, luck, batches), size)
    actual = expected * np.exp(shared + random.normal(-0.125, 0.5, len(expected)))
    return actual, expected, expected**2 * np.expm1(0.25 + luck**2)


@pytest.mark.parametrize("luck", [0, 0.3])
@pytest.mark.parametrize("size", [5, 40, 200])
def test_a_totals_range_holds_whether_or_not_a_batch_shares_its_luck(size, luck):
    random, held = np.random.default_rng(size), []
    for _ in range(300):
        actual, expected, variance = simulated(random, 21, size, luck)
        past = PastBatches(actual[size:], expected[size:], variance[size:], np.ones(20 * size))
        low, high = past.total(expected[:size], variance[:size], 0).range(0.8)
        held.append(low <= actual[:size].sum() <= high)
    # The tails are heavy enough for real teams, so they are too wide for one that never varies.
    assert 0.75 <= np.mean(held) <= (0.88 if luck else 0.98)


def test_the_curve_and_the_range_tell_one_story():
    actual, expected, variance = simulated(np.random.default_rng(0), 10, 30, 0.2)
    total = PastBatches(actual, expected, variance, np.ones(300)).total(
        expected[:30], variance[:30], 0
    )
    assert total.range(0.8) == pytest.approx((total.quantile(0.1), total.quantile(0.9)))
    assert total.quantile(0.5) < total.total < total.quantile(0.6)


def test_ranges_follow_errors_that_depend_on_size_and_lean_one_way():
    random = np.random.default_rng(0)
    estimates = np.exp(random.uniform(0, 5, 8000))
    is_large = estimates > 12
    actual = estimates * np.exp((random.gumbel(0, 1, 8000) - 0.37) * np.where(is_large, 0.6, 0.15))
    low, high = intervals(actual[:2000], estimates[:2000], estimates, 0.8)
    for chosen in (is_large, ~is_large):
        assert np.mean((actual < low)[chosen]) == pytest.approx(0.1, abs=0.035)
        assert np.mean((actual > high)[chosen]) == pytest.approx(0.1, abs=0.035)
