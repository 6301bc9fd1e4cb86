"""The views against R: on made-up errors anywhere, and on real predictions where at hand."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from filled import fill

from effortdb import schema
from effortdb.schema.udfs.normality import box_cox_shape, normal_distance

from support import reference

OPTIONS = {
    "default": {"direction": "measure"},  # the rule by which R counted
    "holm": {"correction": "holm", "design": "oneway", "strict_pred": True, "self_guess": True},
    "rank_sum": {"test": "rank_sum", "direction": "measure"},
    "bh": {"correction": "bh"},
    "agree": {},
}
KEY = "dataset measure method rival"
MEASURE_OF = {"AE": "mae", "MRE": "mmre", "MER": "mmer", "BRE": "mbre", "IBRE": "mibre"}


class Cases:
    def __init__(self, folder, db):
        self.folder, self.db, self.inputs = folder, db, {}
        for path in sorted(folder.glob("*/*.csv")):
            table = np.genfromtxt(path, delimiter=",", names=True)
            columns = {name: table[name] for name in table.dtype.names}
            if path.parent.name == "predictions":
                self.inputs[path.stem] = columns.pop("actual"), columns
            elif path.parent.name == "errors":
                actual = np.ones(len(table))
                self.inputs[path.stem] = actual, {m: actual + e for m, e in columns.items()}
        self.groups = json.loads((folder / "groups.json").read_text())
        with schema.connect(db, write=True, create=True, udfs=True) as con:
            for experiment, options in OPTIONS.items():
                fill(con, self.inputs, experiment, **options)
            schema.refresh(con)

    def expected(self, name):
        with (self.folder / f"{name}.csv").open() as file:
            rows = list(csv.DictReader(file))
        assert rows
        return rows

    def view(self, name, key, experiment="default"):
        found = schema.query(f"from {name} where experiment = ?", self.db, params=[experiment])
        rows = [dict(zip(found.columns, row, strict=True)) for row in found]
        return {tuple(row[column] for column in key.split()): row for row in rows}

    def by_case(self, name, column, experiment="default"):
        found = {case: {} for case in self.inputs}
        for (case, method), row in self.view(name, "dataset method", experiment).items():
            found[case][method] = row[column]
        return found


@pytest.fixture(scope="module", params=["made_up", "real"])
def cases(request, tmp_path_factory):
    here = Path(__file__).with_name("r_values")
    folder = here if request.param == "made_up" else reference("reference/statistics")
    return Cases(folder, tmp_path_factory.mktemp("r") / "r.duckdb")


def near(value, noise=0.0):
    return pytest.approx(float(value), rel=1e-8, abs=noise)


def test_measures_and_borda(cases):
    measures, borda = (cases.view(name, "dataset method") for name in ("measures", "borda"))
    strict = cases.view("measures", "dataset method", "holm")
    for row in cases.expected("measures"):
        key = row.pop("case"), row.pop("method")
        assert measures[key]["nonpositive"] == int(row.pop("n_nonpositive"))
        assert strict[key]["pred25"] == near(row.pop("Pred25_strict"))
        assert borda[key]["points"] == float(row.pop("borda_points"))
        assert borda[key]["position"] == int(row.pop("borda_position"))
        for name, value in row.items():
            assert measures[key][name.lower()] == near(value), (key, name)


def test_guessing(cases):
    plain, langdon = (cases.view("guessing", "dataset", name) for name in ("default", "holm"))
    for row in cases.expected("random_guessing"):
        ours = plain[row["case"],]
        assert (ours["n"], ours["mae"]) == (int(row["n"]), near(row["mae_p0"]))
        assert ours["sd"] == near(row["sd_p0"])
        assert abs(ours["mae_5pct"] - float(row["q05_simulated"])) <= 0.1 * ours["sd"]
        assert langdon[row["case"],]["mae"] == near(row["mae_p0_langdon"])


def test_pairwise_tests_and_effect_sizes(cases):
    found = {name: cases.view("comparisons", KEY, name) for name in OPTIONS}
    for row in cases.expected("pairwise"):
        key = row["case"], MEASURE_OF[row["vector"]], row["a"], row["b"]
        assert found["default"][key]["p_value"] == near(row["p_signed_rank"]), key
        assert found["holm"][key]["p_value"] == near(row["p_holm"]), key
        assert found["bh"][key]["p_value"] == near(row["p_bh"]), key
        assert found["rank_sum"][key]["p_value"] == near(row["p_rank_sum"]), key
        assert found["default"][key]["cliffs_delta"] == near(row["cliff_delta"], noise=1e-15), key
        assert found["default"][key]["a12"] == near(row["A12"]), key
        mirrored = found["default"][*key[:2], row["b"], row["a"]]
        assert -mirrored["cliffs_delta"] == near(row["cliff_delta"], noise=1e-15), key


@pytest.mark.parametrize(
    ("experiment", "test"), [("default", "signed_rank"), ("rank_sum", "rank_sum")]
)
def test_win_tie_loss(cases, experiment, test):
    found = cases.view("win_tie_loss", "dataset measure method", experiment)
    for row in cases.expected("win_tie_loss"):
        ours = found[row["case"], row["measure"].lower(), row["method"]]
        counts = [int(row[f"{test}_{outcome}"]) for outcome in ("win", "tie", "loss")]
        assert [ours["wins"], ours["ties"], ours["losses"]] == counts, row


def test_by_default_a_win_also_needs_the_ranks_that_r_summed(cases):
    agreed, plain = (cases.view("comparisons", KEY, name) for name in ("agree", "default"))
    for row in cases.expected("pairwise"):
        key = row["case"], MEASURE_OF[row["vector"]], row["a"], row["b"]
        ranked = int(row["n_nonzero"])
        favoured = "win" if float(row["V"]) < ranked * (ranked + 1) / 4 else "loss"
        expected = favoured if plain[key]["outcome"] == favoured else "tie"
        assert agreed[key]["outcome"] == expected, key


def test_box_cox_and_scott_knott(cases):
    transforms = cases.view("box_cox", "dataset")
    blocked, oneway = (cases.by_case("scott_knott", "cluster", e) for e in ("default", "holm"))
    for case, expected in cases.groups.items():
        assert transforms[case,]["shift"] == near(expected["box_cox"]["shift"])
        assert abs(transforms[case,]["exponent"] - expected["box_cox"]["lambda"]) <= 1e-5
        assert blocked[case] == expected["scott_knott"]["boxcox_blocked"]["groups"], case
        assert oneway[case] == expected["scott_knott"]["boxcox_oneway"]["groups"], case


@pytest.mark.parametrize("variant", ["raw_blocked", "raw_oneway", "boxcox_blocked"])
def test_the_scott_knott_function(cases, variant):
    scale, design = variant.split("_")
    found = schema.query(
        """select dataset, list(method order by method),
            scott_knott(list(errors order by method), design := ?, box_cox := ?)
        from (
            select dataset, method, list(ae order by project) as errors
            from project_errors where experiment = 'default' group by all
        ) where dataset in ? group by dataset""",
        cases.db,
        params=[design, scale == "boxcox", list(cases.groups)],
    )
    ours = {case: dict(zip(methods, groups, strict=True)) for case, methods, groups in found}
    assert ours == {case: r["scott_knott"][variant]["groups"] for case, r in cases.groups.items()}


@pytest.mark.parametrize(
    ("column", "variant"),
    [("cluster", "v3_parametric"), ("nonparametric_cluster", "v3_nonparametric")],
)
def test_effect_size_groups(cases, column, variant):
    found = cases.by_case("scott_knott_esd", column)
    for case, expected in cases.groups.items():
        assert found[case] == expected["scott_knott_esd"][variant], case


def test_friedman_and_nemenyi(cases):
    tests, ranks = cases.view("friedman", "dataset"), cases.by_case("friedman_ranks", "mean_rank")
    for case, groups in cases.groups.items():
        ours, expected = tests[case,], groups["friedman"]
        assert (ours["chi2"], ours["df"]) == (near(expected["chi2"]), expected["df"]), case
        assert ours["p_value"] == near(expected["p"]), case
        assert ranks[case] == pytest.approx(expected["mean_ranks"], rel=1e-8), case
        assert ours["critical_difference"] == near(expected["nemenyi_cd"]), case


@pytest.mark.parametrize("scale", ["raw", "box_cox"])
def test_normality(cases, scale):
    found = cases.view("normality", "dataset method scale")
    for case, groups in cases.groups.items():
        for method, expected in groups[f"normality_{scale.replace('_', '')}"].items():
            ours = found[case, method, scale]
            # R's exponent is only good to 1e-5, so the next test repeats this with that exponent.
            assert ours["distance"] == near(expected["D"], 0 if scale == "raw" else 1e-5)
            for p in ("p_kolmogorov", "p_lilliefors"):
                assert ours[p] == pytest.approx(expected[p], abs=1e-4), (case, method)


def test_normal_distance_under_the_exponent_that_r_found(cases):
    errors = schema.query(
        """select dataset, method, list(ae order by project)
        from project_errors where experiment = 'default' and dataset in ? group by all""",
        cases.db,
        params=[list(cases.groups)],
    )
    for case, method, values in errors:
        transform = cases.groups[case]["box_cox"]
        shaped = box_cox_shape(np.array([values]), transform["lambda"], transform["shift"])
        expected = cases.groups[case]["normality_boxcox"][method]["D"]
        assert normal_distance(shaped)[0][0] == near(expected), (case, method)
