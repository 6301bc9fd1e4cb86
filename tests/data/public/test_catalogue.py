import hashlib
import subprocess
import sys

import numpy as np
import pytest
from histories import column, names

from effortdb.data import DataError, Source, catalogue, catalogue_names, load

from support import reference

# Projects, the COMBA paper's columns less the target, those that are honest, and total effort.
COMBA = {
    "albrecht": (24, 7, 7, 525.0),
    "china": (499, 17, 11, 1956603),
    "cocomo81": (63, 16, 16, 43062.2),
    "cocomo81e": (28, 16, 16, 32279.0),
    "cocomo81o": (24, 16, 16, 1437.0),
    "cocomo81s": (11, 16, 16, 9346.2),
    "desharnais": (81, 10, 8, 408751),
    "desharnaisl1": (46, 10, 8, 263988),
    "desharnaisl2": (25, 10, 8, 127918),
    "desharnaisl3": (10, 10, 8, 16845),
    "finnish": (38, 7, 5, 291775),
    "kemerer": (15, 6, 5, 3288.71),
    "maxwell": (62, 26, 25, 509839),
    "miyazaki94": (48, 7, 7, 4198.8),
    "nasa93": (93, 16, 16, 58070.3),
    "nasa93_center_1": (12, 16, 16, 1679.0),
    "nasa93_center_2": (37, 16, 16, 8248.0),
    "nasa93_center_5": (39, 16, 16, 39434.3),
    "sdr": (24, 23, 23, 769),
    "telecom1": (18, 2, 1, 5118.08),
}
EXTRAS = {
    "kitchenham": (145, 5, 451402),
    "nasa60": (60, 16, 24384.8),
    "nasa93_dem": (93, 23, 58070.3),
    "ucp": (71, 15, 466560),
    "isbsg10": (37, 9, 113848),
    "sip": (10266, 10, 95001.98),
}
# Issues, and the sum of their points.
STORY_POINTS = {
    "APSTUD": (829, 6645),
    "BAM": (521, 1260),
    "CLOV": (384, 1764),
    "DM": (4667, 44640),
    "DURACLOUD": (666, 1417),
    "JRESERVER": (352, 1560),
    "MDL": (1166, 18118),
    "MESOS": (1680, 5184),
    "MULE": (889, 4517),
    "MULESTUDIO": (732, 4682),
    "TIMOB": (2251, 14217),
    "TISTUD": (2919, 16450),
    "USERGRID": (482, 1375),
    "XD": (3526, 13046),
}
DEMOS = ["demo_organic", "demo_semidetached", "demo_embedded"]


def sp(key):
    return f"sp_{key.lower()}"


def public(name, **options):
    return load(Source(name=name, **options))


@pytest.mark.parametrize("name", COMBA)
def test_comba_datasets_have_the_papers_rows_and_columns(public_data, name):
    projects, published, honest, total = COMBA[name]
    paper = public(name, columns="published", categories="codes")
    ours = public(name, categories="codes")
    assert (paper.x.shape, ours.x.shape) == ((projects, published), (projects, honest))
    assert paper.effort.sum() == pytest.approx(total, rel=1e-12)
    assert names(ours) == [one for one in names(paper) if one not in paper.accepted]
    assert all(feature.kind != "category" for feature in paper.features)
    assert ours.accepted == ours.notes == public(name).notes == ()


@pytest.mark.parametrize("name", EXTRAS)
def test_other_datasets_have_their_rows_and_effort(public_data, name):
    dataset = public(name)
    assert (*dataset.x.shape, round(dataset.effort.sum(), 2)) == EXTRAS[name]
    assert dataset.restricted == (name == "isbsg10")
    assert dataset.accepted == dataset.notes == ()


@pytest.mark.parametrize(
    ("table", "name", "options"),
    [
        ("albrecht", "albrecht", {}),
        ("cocomo81", "cocomo81", {}),
        ("china", "china", {"drop": ("Dev.Type",)}),
        ("china_hosni", "china", {"drop": ("Dev.Type",), "accept": ("Duration",)}),
        ("kemerer", "kemerer", {"drop": ("Language", "Hardware")}),
    ],
)
def test_values_equal_the_tables_given_to_weka(public_data, table, name, options):
    expected = np.loadtxt(
        reference(f"reference/weka/inputs/{table}.csv"), delimiter=",", skiprows=1
    )
    dataset = public(name, categories="codes", **options)
    np.testing.assert_array_equal(np.column_stack([dataset.x, dataset.effort]), expected)


@pytest.mark.parametrize("key", STORY_POINTS)
def test_story_point_files_need_only_their_target(key):
    path = reference(f"datasets/storypoints/{key}.csv")
    dataset = load(Source(name=key, path=path, target="storypoint"))
    assert (len(dataset.effort), dataset.effort.sum()) == STORY_POINTS[key]
    assert (list(dataset.texts), dataset.features) == (["title", "description"], ())
    assert (dataset.id, dataset.set_at_start) == ("issuekey", True)
    (entry,) = (one for one in catalogue() if one["name"] == sp(key))
    assert (entry["projects"], entry["files"]) == (len(dataset.effort), [f"{key}_deep-se.csv"])


def test_story_points_are_text_in_the_order_of_creation(public_data):
    dataset = public("sp_clov")
    assert (dataset.x.shape, dataset.effort.sum()) == ((384, 0), 1764)
    assert dataset.ordered and dataset.set_at_start
    assert all(dataset.texts["title"])
    assert "" in dataset.texts["description"]
    assert list(public("sp_clov", text=("title",)).texts) == ["title"]


def test_sip_has_its_summaries_and_the_teams_estimates(public_data):
    dataset = public("sip", group="ProjectCode")
    assert (list(dataset.texts), dataset.expert_column) == (["Summary"], "HoursEstimate")
    assert np.sum(dataset.expert == dataset.effort) == 3499
    assert (len(set(dataset.groups)), dataset.set_at_start) == (20, False)
    assert "ProjectCode" not in names(dataset)


@pytest.mark.parametrize(
    ("name", "group", "count"), [("nasa93", "year", 14), ("desharnais", "YearEnd", 7)]
)
def test_any_column_may_group_the_projects(public_data, name, group, count):
    dataset = public(name, group=group, columns="published")
    assert (len(set(dataset.groups)), dataset.group_column) == (count, group)
    assert group not in names(dataset)


def test_durations_give_the_other_end_at_its_furthest(public_data):
    maxwell = public("maxwell", accept=("Duration",))
    # A project of 13 months that began in December 1985 ends in 1987.
    years = [-(-int(months) // 12) for months in column(maxwell, "Duration")]
    assert (maxwell.finished - column(maxwell, "Syear")).tolist() == years
    desharnais = public("desharnais", accept=("Length",))
    years = [-(-int(months) // 12) for months in column(desharnais, "Length")]
    assert (desharnais.finished - desharnais.started).tolist() == years


def test_the_listing_needs_no_files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("EFFORTDB_DATA", raising=False)
    listed, demos = {entry["name"]: entry for entry in catalogue()}, [*DEMOS, "demo_backlog"]
    assert list(listed) == catalogue_names() == [*COMBA, *EXTRAS, *map(sp, STORY_POINTS), *demos]
    assert all(listed[name]["projects"] == facts[0] for name, facts in (COMBA | EXTRAS).items())
    assert [name for name, entry in listed.items() if entry["available"]] == demos
    assert [name for name, entry in listed.items() if entry["synthetic"]] == demos
    assert not list(tmp_path.iterdir())


def test_desharnais_marks_missing_with_minus_one(public_data):
    whole = public("desharnais")
    assert np.flatnonzero(np.isnan(column(whole, "ManagerExp"))).tolist() == [37, 65, 74]
    complete = "TeamExp is not null and ManagerExp is not null"
    hosni = public("desharnais", where=complete, drop=("Language",), accept=("YearEnd", "Length"))
    assert (hosni.x.shape, hosni.effort.sum()) == ((77, 9), 372211)
    assert hosni.accepted == ("YearEnd", "Length")
    assert len(public("desharnaisl1", where=complete).effort) == 44


def test_naming_a_leak_as_a_feature_does_not_accept_it(public_data):
    dataset = public("china", features=("pdr_afp", "Input", "AFP"))
    assert names(dataset) == ["AFP", "Input"]
    assert "PDR_AFP" in dataset.notes[0]
    assert public("china", features=("PDR_AFP",), accept=("PDR_AFP",)).accepted == ("PDR_AFP",)


def test_ratings_become_multipliers_except_in_cocomo_ii(public_data):
    assert set(column(public("nasa93"), "rely")) == {0.88, 1, 1.15, 1.4}
    assert set(column(public("nasa60"), "CPLX")) == {0.85, 1, 1.15, 1.3, 1.65}
    second = public("nasa93_dem")
    assert set(column(second, "rely")) == {2, 3, 4, 5}
    assert set(column(second, "ruse")) == {3}


def test_numbered_categories_are_categories_by_default(public_data):
    assert public("kemerer").features[0].levels == ("1", "2", "3")
    assert public("cocomo81").features[0].levels == ("embedded", "organic", "semidetached")


def test_dates_give_started_and_finished(public_data):
    dataset = public("kitchenham")
    earlier = dataset.started[:, None] < dataset.started
    running = earlier & (dataset.finished[:, None] >= dataset.started)
    assert running.sum() / earlier.sum() == pytest.approx(0.28, abs=0.01)
    assert np.datetime64(int(dataset.started.min()), "D") == np.datetime64("1994-01-14")
    assert public("desharnais").finished.max() == 88
    sip = public("sip", where="StatusCode in ('COMPLETED', 'FINISHED', 'RELEASED')")
    assert (len(sip.effort), round(sip.effort.sum(), 1)) == (8175, 54543.7)
    assert len(set(sip.labels)) == 8175
    assert not (sip.finished < sip.started).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "albrect"}, 'Did you mean "albrecht"'),
        ({"drop": ("klok",)}, 'has no column "klok". Did you mean "kloc"'),
        ({"target": "kloc"}, "settles its `target`"),
        ({"features": ("effort",)}, "is the target"),
        ({"where": "kloc < 0"}, "no project meets"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(DataError, match=message):
        load(Source(**{"name": "demo_organic", **options}))


def test_demo_histories_never_change():
    """Weka's committed predictions and users' stored cells both rest on these values."""
    digest = hashlib.sha256()
    for dataset in map(public, DEMOS):
        assert dataset.synthetic
        assert "Synthetic" in dataset.credit
        assert (dataset.x > 0).all()
        digest.update(repr((dataset.x.tolist(), dataset.effort.tolist())).encode())
    assert digest.hexdigest()[:16] == "d4e7d8192bb6a2de"


def test_loading_the_comba_datasets_imports_nothing_heavy(public_data):
    script = (
        "import sys; from effortdb.data import *\n"
        "for name in catalogue_names()[:20]: load(Source(name=name))\n"
        "print(*{'pandas', 'pooch', 'duckdb', 'python_calamine', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
