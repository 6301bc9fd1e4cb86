"""The interval of A12 by simulation, and the Bayesian signed-rank test against baycomp."""

import numpy as np
import pytest
from scipy.special import ndtr

from effortdb.schema.udfs.uncertainty import a12_interval, bayesian_signed_rank

# Gains, the rope, and what SignedRankTest.probs of baycomp 1.0.3 gave from 50,000 samples.
BAYCOMP = [
    ("0.0169 0.0264", 0.01, [0.8712, 0.1288, 0]),
    ("0.0199 -0.0291 0.0372", 0.01, [0.4938, 0.3725, 0.1337]),
    ("-0.0559 0.0167 0.0144", 0, [0.5456, 0, 0.4544]),
    (
        "0.0271 0.0404 0.0262 0.1047 0.0903 -0.0956 -0.0545 0.0313 0.0189",
        0.05,
        [0.1024, 0.8969, 0.0007],
    ),
    (
        "-0.0165 -0.0057 0.0066 -0.0109 0.006 0.0099 0.0087 -0.0021 0.0199 0.0258 0.0144 -0.0084 "
        "0.0226 -0.002 0.0256 -0.0134 0.0263 0.0076 -0.017 0.0017",
        0.01,
        [0.0694, 0.9306, 0],
    ),
]


@pytest.mark.parametrize(("text", "rope", "expected"), BAYCOMP)
def test_the_bayesian_shares_are_baycomps(text, rope, expected):
    gains = np.array(text.split(), dtype=float)
    shares, mirrored = bayesian_signed_rank([gains, -gains], len(gains), rope, seed=1)
    sampling_error = np.sqrt(0.25 / 30_000 + 0.25 / 50_000)
    assert shares == pytest.approx(expected, abs=3 * sampling_error)
    assert mirrored[::-1] == pytest.approx(expected, abs=3 * sampling_error)


@pytest.mark.parametrize("rope", [0, 0.01])
def test_equal_methods_are_equivalent(rope):
    assert bayesian_signed_rank([np.zeros(5)], 5, rope, seed=1).tolist() == [[0, 1, 0]]


@pytest.mark.parametrize("n", [12, 60])
@pytest.mark.parametrize(("shift", "correlation"), [(0, 0.8), (0.5, 0), (1.5, 0.5), (0.2, 0.98)])
def test_the_interval_of_a12_holds_the_truth_as_often_as_it_says(n, shift, correlation):
    covariance = [[1, correlation], [correlation, 1]]
    samples = np.random.default_rng(n).multivariate_normal([shift, 0], covariance, (500, n))
    _, low, high = np.transpose([a12_interval(*np.exp(sample.T), 0.05) for sample in samples])
    truth = ndtr(shift / np.sqrt(2))
    assert 0.92 < np.mean((low <= truth) & (truth <= high)) < 0.995


def test_samples_that_do_not_overlap_still_leave_doubt():
    a12, low, high = a12_interval(np.arange(9.0), np.arange(9.0) + 20, 0.05)
    assert (a12, low) == (0, 0) and 0.2 < high < 0.5
