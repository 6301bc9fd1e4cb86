import numpy as np
import pandas as pd
import pytest
from histories import names, read

from effortdb.data import Source, catalogue, load
from effortdb.data.leaks.guard import find_leaks
from effortdb.data.read.files import read_table

from support import reference

FILES = {
    entry["files"][0]: entry
    for entry in reversed(catalogue())
    if entry["files"] and not entry["name"].startswith("sp_")
}


def leaking(dataset):
    return {name for name, reason in dataset.left_out.items() if reason.startswith("leaks")}


@pytest.mark.parametrize("file", FILES)
def test_public_files_as_ones_own_lose_exactly_their_leaks(public_data, file):
    dataset = read(public_data / file, target=FILES[file]["target"])
    assert leaking(dataset) == set(FILES[file]["leaks"])
    # As one's own file, SiP's log has statuses that show some of its tasks to be unfinished.
    done = "StatusCode in ('COMPLETED', 'FINISHED', 'RELEASED')" if "Sip" in file else None
    catalogued = load(Source(name=FILES[file]["name"], where=done))
    assert dataset.effort.tolist() == catalogued.effort.tolist()
    used, usual = ({*names(one), *one.texts} for one in (dataset, catalogued))
    # UCP's donors each gave one range of efforts, and ISBSG's headings are bare abbreviations.
    assert usual - used <= {"DataDonator"}
    assert file == "isbsg10.arff" or used.isdisjoint(FILES[file]["late"])
    assert catalogued.id is None or catalogued.id not in names(dataset)


@pytest.mark.parametrize(
    "file", ["china.arff", "finnish.arff", "UCP_Dataset.csv", "kitchenham.arff", "miyazaki94.arff"]
)
@pytest.mark.parametrize("factor", [100, 0.01])
def test_verdicts_rest_on_neither_names_nor_a_few_rows(public_data, file, factor):
    entry = FILES[file]
    table = read_table(public_data / file, [entry["target"]])
    frame = pd.DataFrame(dict(enumerate(table.columns))).add_prefix("c")
    effort = load(Source(name=entry["name"])).effort.copy()
    effort[[np.argmax(effort), 5, 20]] *= [factor, 1.3, 0.8]
    target = f"c{table.find(entry['target'])}"
    dataset = load(Source(name="a", frame=frame.assign(**{target: effort}), target=target))
    assert leaking(dataset) == {f"c{table.find(name)}" for name in entry["leaks"]}


def honest(random, rows, columns):
    """Counts that grow with the size in column 0, ratings, multipliers; and an effort."""
    size = random.normal(5.5, 1, (rows, 1))
    noise = random.normal(0, 0.6, (rows, columns))
    x = np.round(np.exp(size * random.uniform(0.3, 1, columns) + noise))
    x[:, 2::3] = random.integers(1, 6, x[:, 2::3].shape)
    x[:, 4::5] = random.choice([0.75, 0.88, 1, 1.15, 1.4], x[:, 4::5].shape)
    x[:, 0] = np.round(np.exp(size[:, 0]))
    return x, np.round(x[:, 0] * random.lognormal(2.3, 0.4, rows))


def phases(random, effort, count, blank=0.0):
    shares = random.dirichlet(np.full(count, 3), len(effort))
    shares[:, 1:] *= random.random((len(effort), count - 1)) >= blank
    parts = np.round(shares / shares.sum(axis=1, keepdims=True) * effort[:, None])
    parts[:, 0] += effort - parts.sum(axis=1)
    return list(np.where(parts == 0, np.nan, parts).T)


def nested(random, effort):
    build, test = phases(random, effort, 2)
    return [build, test, *phases(random, build, 2)]


PLANTED = {
    "copy": lambda r, x, y: [y],
    "months": lambda r, x, y: [np.round(y / 152, 1)],
    "cost with a fee": lambda r, x, y: [85 * y + 5000],
    "logarithm": lambda r, x, y: [np.round(np.log10(y), 3)],
    "root": lambda r, x, y: [np.round(y**0.5, 1)],
    "rate": lambda r, x, y: [np.round(y / x[:, 0], 1)],
    "whole rate": lambda r, x, y: [np.round(y / x[:, 0])],
    "half-empty rate": lambda r, x, y: [np.where(np.arange(len(y)) % 2, y / x[:, 0], np.nan)],
    "productivity": lambda r, x, y: [np.round(152 * x[:, 0] / y, 2)],
    "rate of a product": lambda r, x, y: [np.round(y / x[:, 0] / x[:, 4], 2)],
    "rate of a sum": lambda r, x, y: [np.round(y / (x[:, 0] + x[:, 1]), 2)],
    "logarithm of a rate": lambda r, x, y: [np.round(np.log(y / x[:, 0]), 3)],
    "two phases": lambda r, x, y: phases(r, y, 2),
    "eight phases with blanks": lambda r, x, y: phases(r, y, 8, 0.2),
    "phases in months": lambda r, x, y: [np.round(part / 152, 2) for part in phases(r, y, 4)],
    "phases of a phase": lambda r, x, y: nested(r, y),
    "two breakdowns": lambda r, x, y: phases(r, y, 3) + phases(r, y, 2),
}


def verdict(x, effort):
    return set(find_leaks([f"c{i}" for i in range(x.shape[1])], x, effort, "effort"))


@pytest.mark.parametrize("kind", PLANTED)
@pytest.mark.parametrize(("rows", "factor"), [(40, 100), (40, 0.01), (300, 100)])
def test_planted_leaks_go_and_nothing_else(kind, rows, factor):
    random = np.random.default_rng(rows)
    x, effort = honest(random, rows, 8)
    x = np.column_stack([x, *PLANTED[kind](random, x, effort)])
    effort[[3, 17, 30]] *= [factor, 1.2, 0.7]
    assert verdict(x, effort) == set(range(8, x.shape[1]))


@pytest.mark.parametrize(
    "overrun", [lambda y, e: y - e, lambda y, e: np.round(100 * (y / e - 1), 1)]
)
def test_of_an_estimate_and_its_overrun_the_estimate_stays(overrun):
    random = np.random.default_rng(1)
    x, effort = honest(random, 30, 4)
    estimate = np.round(effort * random.lognormal(0, 0.25, 30), -1)
    assert verdict(np.column_stack([x, estimate, overrun(effort, estimate)]), effort) == {5}


@pytest.mark.parametrize(
    ("rows", "columns"), [(3, 3), (5, 6), (8, 12), (10, 100), (20, 40), (200, 10)]
)
def test_honest_tables_lose_nothing(rows, columns):
    for seed in range(8 if columns < 40 else 4):
        random = np.random.default_rng([seed, rows])
        x, effort = honest(random, rows, columns)
        if seed % 4 > 1:
            effort = np.ceil(effort / 152)
        if seed % 2:  # an estimate far better than any expert's
            x[:, 1] = np.round(effort * random.lognormal(0, 0.08, rows))
        assert verdict(x, effort) == set()


def test_only_accept_keeps_a_leak_and_marks_it():
    x, effort = honest(np.random.default_rng(2), 20, 3)
    rate = 60 + x[:, 2] * 7.5
    frame = pd.DataFrame({"FP": x[:, 0], "PDR": effort / x[:, 0], "Hourly rate": rate})
    frame = frame.assign(Cost=effort * rate, Effort=effort)

    def loaded(**options):
        return load(Source(name="a", frame=frame, target="Effort", **options))

    assert names(loaded()) == names(loaded(columns="published")) == ["FP", "Hourly rate"]
    assert 'Left out "PDR" (leaks effort: "FP" x "PDR" gives "Effort");' in loaded().notes[0]
    assert names(loaded(known=("PDR",))) == ["FP", "Hourly rate"]
    assert names(loaded(features=("PDR", "Hourly rate"))) == ["Hourly rate"]
    assert "PDR" not in names(loaded(where=f"Effort >= {np.sort(effort)[-3]}"))
    assert (loaded().accepted, loaded(accept=("pdr",)).accepted) == ((), ("PDR",))


@pytest.mark.parametrize("rows", [40, 200])
def test_of_a_product_the_column_that_was_worked_out_goes(rows):
    random = np.random.default_rng(rows)
    x, effort = honest(random, rows, 2)
    size, team = x[:, 0], random.integers(2, 12, rows)
    price, rate = random.choice([80, 95, 110], rows), np.round(random.uniform(1, 3, rows), 1)
    for given, derived, target in [
        (team, np.round(effort / team), effort),
        (team, np.round(effort / team / 152, 1), effort),
        (price, effort * price, effort),
        (size, rate, np.round(size * rate)),
        (size, rate, np.round(size / rate)),
        (size, np.round(rate * 5), size * np.round(rate * 5)),
        (np.round(size / 100, 1), np.round(100 * effort / size, 2), effort),
        (np.round(np.log(size), 3), np.round(effort / size, 2), effort),
    ]:
        assert verdict(np.column_stack([given, derived]), target) == {1}


@pytest.mark.parametrize("share", [0.4, 0.7])
def test_phases_go_though_many_projects_have_no_breakdown(share):
    random = np.random.default_rng(3)
    x, effort = honest(random, 200, 5)
    parts = np.column_stack(phases(random, effort, 4, 0.2))
    parts[random.random(200) < share] = np.nan
    assert verdict(np.column_stack([x, parts]), effort) == {5, 6, 7, 8}


def test_a_coarsely_rounded_logarithm_goes():
    x, effort = honest(np.random.default_rng(4), 40, 4)
    assert verdict(np.column_stack([x, np.round(np.log(effort), 1)]), effort) == {4}


def convicted(columns, effort):
    frame = pd.DataFrame(np.column_stack(columns)).add_prefix("c").assign(Effort=effort)
    return leaking(load(Source(name="a", frame=frame, target="Effort")))


@pytest.mark.parametrize(
    "error",
    [
        lambda y, e: np.abs(y - e),
        lambda y, e: np.maximum(e - y, 0),
        lambda y, e: np.round(np.abs(y - e) / y, 2),
        lambda y, e: np.round(100 * np.abs(y / e - 1)),
        lambda y, e: np.round(100 * np.minimum(y / e, e / y), 1),
    ],
)
def test_an_error_without_its_sign_is_convicted(error):
    random = np.random.default_rng(5)
    x, effort = honest(random, 20, 4)
    estimate = np.round(effort * random.lognormal(0, 0.25, 20), -1)
    assert convicted([x, estimate, error(effort, estimate)], effort) == {"c5"}


@pytest.mark.parametrize("whole", [np.round, np.ceil, np.floor])
def test_effort_in_a_few_whole_months_is_convicted(whole):
    for seed in range(5):
        x, effort = honest(np.random.default_rng(seed), 30, 4)
        effort = np.round(effort / 6)
        assert convicted([x, whole(effort / 152)], effort) == {"c4"}


@pytest.mark.parametrize("rate", [lambda y, s: y / s, lambda y, s: 100 * s / y])
def test_a_rate_in_whole_numbers_is_convicted_among_15_projects(rate):
    for seed in range(10):
        x, effort = honest(np.random.default_rng(seed), 15, 6)
        assert convicted([x, np.round(rate(effort, x[:, 0]))], effort) == {"c6"}


def test_the_planning_phase_is_not_spared_as_a_plan():
    random = np.random.default_rng(6)
    x, effort = honest(random, 30, 2)
    parts = dict(zip(["Plan", "Build", "Test", "Rest"], phases(random, effort, 4), strict=True))
    frame = pd.DataFrame({"Size": x[:, 0], **parts, "Effort": effort})
    assert leaking(load(Source(name="a", frame=frame, target="Effort"))) == set(parts)


def test_equal_columns_of_huge_values_do_not_break_the_search():
    """Jira's ranks once made the regression for sums singular."""
    path = reference("datasets/trackers/spring2_last150.csv")
    assert len(read(path, target="Time Spent").effort) == 150
