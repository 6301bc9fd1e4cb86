import csv
import os
import re
import subprocess
import sys
import tracemalloc

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from effortdb.estimators import registry
from effortdb.estimators.folds import Folds
from effortdb.estimators.kernels import simd
from effortdb.estimators.kernels.java_random import JavaRandom
from effortdb.estimators.learners.mlp import backpropagation
from effortdb.estimators.spec import EstimatorError

from support import reference

MLP = registry.learner("mlp")
WEKA_OPTIONS = {"-L": ("learning_rate", float), "-M": ("momentum", float), "-H": ("hidden", int)}


def projects(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    size = random.normal(4, 1, (rows, 1))
    x = np.exp(size * random.uniform(0.3, 1, columns) + random.normal(0, 0.6, (rows, columns)))
    return x, np.exp(size[:, 0] + random.normal(2, 0.4, rows))


def leave_one_out(x, y):
    rows = np.arange(len(y))
    return Folds.of(x, y, [np.delete(rows, row) for row in rows], list(rows[:, np.newaxis]))


def predicted(folds, seed=0, **given):
    return MLP.predict(folds, [MLP.settings(given)], seed)[0]


def fitted(x, y, new, seed=0, **given):
    train, test = np.split(np.arange(len(x) + len(new)), [len(x)])
    folds = Folds.of(np.vstack([x, new]), np.append(y, np.zeros(len(new))), [train], [test])
    return predicted(folds, seed, **given)


def logistic(sums):
    return np.where(sums < -45, 0, 1 / (1 + np.exp(-np.clip(sums, -45, 45))))


def textbook(x, y, new, seed=0, hidden=None, learning_rate=0.3, momentum=0.2, epochs=500):
    """Plain back-propagation in double precision: predictions, and the rate that it ended with."""
    hidden = hidden or (x.shape[1] + 1) // 2
    inputs, queries = (np.insert(2 * (a - x.min(0)) / np.ptp(x, 0) - 1, 0, 1, 1) for a in (x, new))
    targets = 2 * (y - y.min()) / np.ptp(y) - 1
    random = JavaRandom(seed)
    order = random.shuffled(len(y))
    draws = np.array([random.next_double() for _ in range(1 + (x.shape[1] + 2) * hidden)])
    draws = draws * 0.1 - 0.05
    first, second = draws[1:-hidden].reshape(-1, hidden), np.append(draws[0], draws[-hidden:])
    first_step = second_step = 0
    for row in np.tile(order, epochs):
        levels = np.append(1, logistic(inputs[row] @ first))
        error = targets[row] - levels @ second
        if not abs(error) < 1.3e154:
            return textbook(x, y, new, seed, hidden, learning_rate / 2, momentum, epochs)
        deltas = (levels * (1 - levels) * second * error)[1:]
        first_step = learning_rate * np.outer(inputs[row], deltas) + momentum * first_step
        second_step = learning_rate * error * levels + momentum * second_step
        first, second = first + first_step, second + second_step
    output = second[0] + logistic(queries @ first) @ second[1:]
    return y.min() + (output + 1) / 2 * np.ptp(y), learning_rate


def weka_rows(name, dataset):
    with reference(f"reference/weka/{name}.csv").open() as file:
        wanted = (dataset, "MultilayerPerceptron")
        return [row for row in csv.DictReader(file) if (row["dataset"], row["learner"]) == wanted]


def weka_folds(dataset, preprocessor):
    table = np.loadtxt(reference(f"reference/weka/inputs/{dataset}.csv"), delimiter=",", skiprows=1)
    step = registry.preprocessor(preprocessor)
    return step.transform(leave_one_out(table[:, :-1], table[:, -1]), step.settings({}))


def weka_settings(options):
    pairs = ((WEKA_OPTIONS[flag], text) for flag, text in re.findall(r"(-\w) (\S+)", options))
    return {name: kind(text) for (name, kind), text in pairs}


def test_the_generator_gives_javas_numbers():
    assert JavaRandom(0).next_double() == 0.730967787376657
    random = JavaRandom(42)
    assert [random.next_int(10) for _ in range(5)] == [0, 3, 8, 4, 0]


def test_the_defaults_match_plain_back_propagation():
    x, y = projects(25, 6)
    expected, _ = textbook(x[:20], y[:20], x[20:])
    assert fitted(x[:20], y[:20], x[20:]) == pytest.approx(expected, abs=2e-5 * np.ptp(y))


@given(
    rows=st.integers(2, 15),
    columns=st.integers(1, 12),
    seed=st.integers(0, 2**40),
    hidden=st.integers(1, 17),
    learning_rate=st.floats(0.001, 0.1),
    momentum=st.floats(0, 0.8),
    epochs=st.integers(1, 30),
)
def test_any_shape_and_setting_matches_plain_back_propagation(rows, columns, seed, **setting):
    x, y = projects(rows + 3, columns, seed)
    problem = x[:rows], y[:rows], x, seed
    expected, _ = textbook(*problem, **setting)
    assert fitted(*problem, **setting) == pytest.approx(expected, abs=2e-5 * np.ptp(y))


@pytest.mark.parametrize("dataset", ["albrecht", "kemerer", "cocomo81"])
def test_seed_zero_gives_wekas_predictions(dataset):
    rows = weka_rows("predictions", dataset)
    # The signs of principal components are arbitrary, and categories have no preprocessor here.
    cases = {(row["preprocessor"], row["params"]) for row in rows}
    cases = {case for case in cases if case[0] != "pca" and "nominal" not in case[0]}
    assert len(cases) == 10
    for case in sorted(cases):
        folds = weka_folds(dataset, case[0])
        expected = [float(r["predicted"]) for r in rows if (r["preprocessor"], r["params"]) == case]
        gaps = np.abs(predicted(folds, **weka_settings(case[1])) - expected) / np.ptp(folds.y)
        assert np.median(gaps) < 1e-5, case
        # Some folds of this one are chaotic: `textbook` itself is 0.003 from Weka there.
        if (dataset, case[0]) != ("cocomo81", "freq3bin"):
            assert gaps.max() < 1e-4, case


@pytest.mark.parametrize("dataset", ["albrecht", "kemerer", "cocomo81"])
def test_mae_over_other_seeds_agrees_with_weka(dataset):
    rows = [r for r in weka_rows("stochastic_mae", dataset) if "nominal" not in r["preprocessor"]]
    assert len(rows) == 10
    for row in rows:
        folds, setting = weka_folds(dataset, row["preprocessor"]), weka_settings(row["params"])
        maes = [
            np.abs(predicted(folds, seed, **setting) - folds.y).mean() for seed in range(10, 20)
        ]
        standard_error = np.sqrt((np.var(maes, ddof=1) + float(row["mae_sd"]) ** 2) / 10)
        # Thirty comparisons at 18 degrees of freedom all pass this 97 times in 100.
        assert abs(np.mean(maes) - float(row["mae_mean"])) < 4 * standard_error, row


def test_bits_do_not_depend_on_lane_batch_or_other_settings():
    folds = leave_one_out(*projects(37, 5))
    given = [
        {"hidden": hidden, "learning_rate": rate, "momentum": momentum, "epochs": 40}
        for hidden in (2, 7, 60)
        for rate, momentum in [(0.05, 0.1), (1.0, 0.5), (0.3, 0.9)]
    ]
    together = MLP.predict(folds, [MLP.settings(setting) for setting in given], 3)
    for setting, expected in zip(given, together, strict=True):
        for chosen in ([5], [36, 0, 17], range(36, 3, -1)):
            assert predicted(folds.take(chosen), 3, **setting).tolist() == expected[chosen].tolist()


def test_folds_of_different_sizes_and_widths_share_a_call():
    x, y = projects(20, 6)
    widths, train = [6, 2, 6, 5], [np.arange(rows) for rows in (17, 17, 16, 9)]
    folds = Folds.of(x, y, train, [np.arange(17, 20)] * 4)._replace(
        x=np.stack([x * (np.arange(6) < width) for width in widths]),
        table=np.arange(4),
        width=np.array(widths),
    )
    alone = [fitted(x[t, :w], y[t], x[17:, :w]) for t, w in zip(train, widths, strict=True)]
    assert predicted(folds).tolist() == np.concatenate(alone).tolist()


def test_an_overflow_starts_again_with_half_the_rate():
    x, y = projects(16, 100)
    expected, rate = textbook(x[:15], y[:15], x, epochs=200)
    assert rate < 0.3
    found = fitted(x[:15], y[:15], x, epochs=200)
    assert found == pytest.approx(expected, abs=1e-4 * np.ptp(y))
    assert found.tolist() == fitted(x[:15], y[:15], x, epochs=200, learning_rate=rate).tolist()


def test_growth_beyond_single_precision_is_not_yet_an_overflow():
    x, y = projects(16, 100)
    expected, rate = textbook(x[:15], y[:15], x, epochs=10)
    assert rate == 0.3
    assert np.abs(expected).max() > 1e40 * np.ptp(y)
    assert fitted(x[:15], y[:15], x, epochs=10) == pytest.approx(expected, rel=1e-2)


def test_values_that_are_not_finite_raise_an_error():
    with pytest.raises(EstimatorError, match="every learning rate"):
        fitted(np.array([[1.0], [np.inf]]), np.array([1.0, 2.0]), np.ones((1, 1)))


@pytest.mark.parametrize("rows", [1, 2, 9])
def test_a_constant_effort_is_predicted_exactly(rows):
    x, _ = projects(rows + 2, 3)
    assert fitted(x[:rows], np.full(rows, 0.7), x[rows:]).tolist() == [0.7, 0.7]


def test_a_constant_column_has_no_say():
    x, y = projects(12, 4)
    x[:, 1] = 3
    new = np.tile(x[0], (3, 1))
    new[:, 1] = 3, 4, -1e6
    assert len(set(fitted(x, y, new))) == 1


def test_without_features_it_settles_near_the_mean():
    x, y = projects(30, 0)
    found = fitted(x, y, x[:1], learning_rate=0.001)
    assert found == pytest.approx(y.mean(), abs=0.01 * np.ptp(y))


def test_projects_far_outside_the_training_range_saturate():
    x, y = projects(12, 4)
    x /= 1e6
    signs = np.array([[1.0, -1, 1, -1], [-1, -1, 1, 1]])
    expected, _ = textbook(x, y, signs[:1] * 1e6, epochs=50)
    assert fitted(x, y, signs[:1] * 1e6, epochs=50) == pytest.approx(expected, rel=1e-4)
    assert np.isfinite(fitted(x, y, signs * 1e308, epochs=50)).all()


@pytest.mark.parametrize("unit", [2.0**-900, 2.0**900])
def test_units_do_not_matter(unit):
    x, y = projects(12, 4)
    assert (fitted(x * unit, y * unit, x * unit) / unit).tolist() == fitted(x, y, x).tolist()


def test_memory_does_not_grow_with_the_number_of_folds():
    x, y = projects(5000, 60)
    rows, peaks = np.arange(5000), []
    for count in (16, 16, 64):
        folds = Folds.of(x, y, [rows[1:]] * count, [rows[:1]] * count)
        tracemalloc.start()
        predicted(folds, hidden=2, epochs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1] < 32 * 2**20


ON_ANOTHER_PROCESSOR = """
import sys, numpy as np
from effortdb.estimators import registry
from effortdb.estimators.kernels import simd
from effortdb.estimators.folds import Folds
simd.VECTOR_BYTES = int(sys.argv[2])
table, mlp = np.load(sys.argv[1]), registry.learner("mlp")
rows = np.arange(len(table))
folds = Folds.of(table[:, 1:], table[:, 0], [np.delete(rows, r) for r in rows], list(rows[:, None]))
np.save(sys.argv[1], mlp.predict(folds, [mlp.settings({"learning_rate": 0.05})], 0)[0])
"""


def test_sixteen_lanes_on_a_baseline_processor_give_the_same_predictions(tmp_path):
    """The lanes of AVX-512, run without any extension (on x86, not even fused multiply-add)."""
    x, y = projects(20, 13)
    path = tmp_path / "table.npy"
    np.save(path, np.column_stack([y, x]))
    target = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", ON_ANOTHER_PROCESSOR, path, "64"]
    subprocess.run(command, env=os.environ | target, check=True)
    expected = predicted(leave_one_out(x, y), learning_rate=0.05)
    assert np.load(path) == pytest.approx(expected, abs=2e-5 * np.ptp(y))


@pytest.mark.parametrize(
    ("triple", "processor", "vector_bytes", "vector", "scalar"),
    [
        ("x86_64-linux-gnu", "haswell", 32, r"vfn?madd\d+ps.*%ymm", r"\bv(fn?madd\d+|mul|div)ss"),
        ("x86_64-linux-gnu", "znver4", 64, r"vfn?madd\d+ps.*%zmm", r"\bv(fn?madd\d+|mul|div)ss"),
        ("aarch64-linux-gnu", "neoverse-n1", 32, r"fml[as]\sv\d+\.4s", r"\bf(madd|mul|div)\ss\d"),
    ],
    ids=["AVX2", "AVX-512", "NEON"],
)
def test_the_kernel_is_vectorised(monkeypatch, triple, processor, vector_bytes, vector, scalar):
    """Compiled and read, but not run."""
    monkeypatch.setattr(simd, "VECTOR_BYTES", vector_bytes)
    steps = numba.extending.intrinsic(backpropagation._steps.__wrapped__)
    signature = "void(f4[:, :, :, ::1], f4[:, :, :, ::1], i8[::1], i8, i8)"
    # Reference counting would bring in instructions of this processor.
    compiled = numba.njit(signature, _nrt=False)(lambda a, b, c, d, e: steps(a, b, c, d, e))
    module = llvm.parse_assembly(compiled.inspect_llvm(compiled.signatures[0]))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu=processor)
    module.triple, module.data_layout = triple, str(machine.target_data)
    assembly = machine.emit_assembly(module)
    # Ten units over all sizes of tile, each with three in the innermost loop alone.
    assert len(re.findall(vector, assembly)) >= 30
    assert not re.search(scalar, assembly)
