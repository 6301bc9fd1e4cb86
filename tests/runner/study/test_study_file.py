import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import run, write_study

from effortdb.data import DataError
from effortdb.runner import StudyError, bundled_studies
from effortdb.runner.plan.schemes.kfold import KFold
from effortdb.runner.plan.splits import Repeat
from effortdb.runner.study.expand import expand
from effortdb.runner.study.load import read_study
from effortdb.schema import DatabaseError

METHOD = '[[methods]]\nname = "m"\nlearner = "knn"\n'


def names(study):
    return list(expand(read_study(study).study))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("sed = 1\n" + METHOD, '"sed" is not a known key. Did you mean "seed"?'),
        ('seed = "one"\n' + METHOD, "seed is 'one'; it should be a valid integer"),
        (METHOD + "seed = 2", 'in methods "m", "seed" belongs at the top of the file'),
        ('[[methods]]\nlerner = "knn"', 'Did you mean "learner"?'),
        ('[methods]\nlearner = "knn"', "Write [[methods]], with two brackets"),
        ('[[methods]]\nlearner = "knm"', 'unknown learner "knm". Did you mean "knn"?'),
        (
            '[[methods]]\nname = "knn"\nlearner = { use = "knn", k = 0 }',
            'method "knn" has k = 0; k must be 1 or more.',
        ),
        ('[[methods]]\nlearner = { use = "knn", kk = 2 }', 'no parameter "kk". Did you mean "k"?'),
        ('[[methods]]\nlearner = { use = "knn", k = [1, 2] }', "Write tune = { k = [...] }"),
        (METHOD + "tune = { k = [] }", "should not be empty"),
        (METHOD + "tune = { k = [1, 1] }", "repeats a value"),
        (METHOD + '[statistics]\ncontrol = "M"', 'not a method of the study. Did you mean "m"?'),
        (METHOD + '[statistics]\nmeasures = "MAE"', 'not a measure. Did you mean "mae"?'),
        (METHOD + "[statistics]\nmeasures = []", "in statistics, measures is []; it should not be"),
        (METHOD + '[statistics]\ncorrection = "fdr"', "it should be 'none', 'holm' or 'bh'"),
        (METHOD + '[statistics]\ndirection = "ranks"', "it should be 'agree' or 'measure'"),
        (METHOD + "[statistics]\nrope = 1", "in statistics, rope is 1; it should be less than 1"),
        ('control = "m"\n' + METHOD, '"control" belongs under [statistics]'),
        ('measures = ["mae"]\n' + METHOD, '"measures" belongs under [statistics]'),
        ("repeats = 30\n" + METHOD, '"repeats" belongs in validation = {'),
        ('target_transform = "log"\n' + METHOD, "belongs in a [[methods]] entry"),
        (METHOD + METHOD, 'two methods are named "m"'),
        ("", "it has no methods"),
        ('validation = "lo"\n' + METHOD, 'no validation scheme "lo". Did you mean "loo"?'),
        (
            'validation = { scheme = "loo", folds = 3 }\n' + METHOD,
            'validation "loo" takes no folds',
        ),
        ('validation = { scheme = "kfold", folds = 99 }\n' + METHOD, "too few for 99 folds"),
        ('validation = "chronological"\n' + METHOD, "has no dates"),
        (
            METHOD + '[[ensembles]]\nname = "e"\nmembers = ["mm"]',
            'unknown member "mm". Did you mean "m"?',
        ),
        (METHOD + '[[ensembles]]\nname = "e"\nmembers = ["e", "m"]', "contain each other"),
        (METHOD + '[[ensembles]]\nname = "e"\nmembers = ["m"]\nbest = 2', "more than it has"),
        ('extends = "hosny"', 'Did you mean "hosni"?'),
        ('extends = "study.toml"', "extends itself"),
        ("name = demo", "not valid TOML"),
        ('[[methods]]\nlearner = "nowhere:Thing"', "Put nowhere.py beside the study file"),
        ('[[methods]]\nlearner = "mine:Meen"', 'Did you mean "Mean"?'),
        ('[[methods]]\nlearner = { use = "mine:Mean", facter = 2 }', "facter"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, body, message):
    with pytest.raises(StudyError) as raised:
        run(write_study(tmp_path, body))
    assert str(raised.value).startswith("study.toml: ")
    assert message in str(raised.value)
    assert not list(tmp_path.glob("effort*"))


def test_grids_spell_out_every_axis(tmp_path):
    body = """
        [[grids]]
        preprocessors = ["none", ["log", "pca"]]
        learners = ["1nn", { use = "knn", k = [2, 4] }]
        [[grids]]
        learners = [{ use = "tree", prune = false, min_leaf = 3 }]
    """
    assert names(write_study(tmp_path, body)) == [
        *("none+1nn", "none+knn(k=2)", "none+knn(k=4)"),
        *("log+pca+1nn", "log+pca+knn(k=2)", "log+pca+knn(k=4)"),
        "tree(min_leaf=3,prune=false)",
    ]


def test_a_billion_grid_points_are_refused_without_expanding_them(tmp_path):
    values = list(range(1, 1001))
    tune = f"tune = {{ c = {values}, gamma = {values}, epsilon = {values} }}"
    body = f'[[methods]]\nlearner = "svr"\n{tune}'
    with pytest.raises(StudyError, match="1,000,000,000 configurations; the limit is"):
        run(write_study(tmp_path, body))


def test_a_billion_predictions_are_refused_before_the_folds_are_dealt(tmp_path, monkeypatch):
    dealt = []
    monkeypatch.setattr(
        KFold, "assign", lambda *args: dealt.append(1) or Repeat.of(args[2] % 2 + 1)
    )
    body = f"""validation = {{ scheme = "kfold", repeats = 1000 }}
        [[grids]]
        learners = {{ use = "knn", k = {list(range(1, 1001))} }}"""
    with pytest.raises(StudyError, match="1,000,000,000 predictions; the limit is"):
        run(write_study(tmp_path, body, rows=1000))
    assert len(dealt) == 1


def test_extends_replaces_keys_and_keeps_each_files_own_paths(tmp_path):
    (tmp_path / "base").mkdir()
    write_study(tmp_path / "base", 'name = "first"\nseed = 5\n' + METHOD)
    (tmp_path / "second.toml").write_text('extends = "base/study.toml"\nseed = 6')
    study = read_study(tmp_path / "second.toml").study
    assert (study.name, study.seed) == ("second", 6)
    assert study.datasets[0].path == tmp_path / "base" / "projects.csv"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = 'name = "Großprojekte für Köln"\r\nextends = "demo"\r\n'
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    assert read_study(tmp_path / "study.toml").study.name == "Großprojekte für Köln"


@pytest.mark.parametrize("name", ["Budget €", "Acme™", "Ã©"])
def test_a_study_in_valid_utf_8_is_read_as_that(tmp_path, name):
    (tmp_path / "study.toml").write_text(f'name = "{name}"\nextends = "demo"', "utf-8")
    assert read_study(tmp_path / "study.toml").study.name == name


def test_the_bundled_studies_have_the_papers_methods():
    assert len(names("comba")) == len(names("demo")) == 81
    assert len(read_study("comba-published").study.datasets) == 20
    single = {f + kind for f in ("", "CFS", "LC", "R") for kind in ("Knn", "SVR", "MLP", "DT")}
    combined = {f + rule for f in ("HT", "OD", "CFS", "LC", "R") for rule in ("AV", "ME", "IR")}
    assert set(names("hosni")) == single | combined
    assert len(names("hosni-published")) == 31 + 4 * 285
    assert all(read_study(name).study.name == name for name in bundled_studies())


@pytest.mark.parametrize("name", ["comba-published", "hosni-published", "hosni-bridge"])
def test_a_published_study_changes_only_the_rule_for_wins_among_the_statistics(name):
    own, base = (read_study(one).study.statistics for one in (name, name.partition("-")[0]))
    assert own.model_dump() == {**base.model_dump(), "direction": "measure"}


WORDS = st.sampled_from(
    [
        "name",
        "use",
        "learner",
        "learners",
        "preprocessors",
        "tune",
        "k",
        "knn",
        "log",
        "members",
        "select",
        "best",
        "combiner",
        "mean",
        "scheme",
        "kfold",
        "folds",
        "datasets",
        "demo_organic",
        "grids",
        "methods",
        "ensembles",
        "measures",
        "sql",
        "better",
        "lower",
        "statistics",
        "alpha",
        "seed",
        "validation",
        "extends",
        "demo",
        "path",
        "target",
        "label",
        "protocol",
        "published",
    ]
)
VALUES = st.recursive(
    WORDS | st.integers(-2, 5) | st.floats() | st.booleans() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
SOUND = {
    "name": "fuzz",
    "datasets": [{"name": "demo_organic"}],
    "validation": {"scheme": "kfold", "folds": 3},
    "grids": [{"preprocessors": ["log"], "learners": [{"use": "knn", "k": [1, 2]}]}],
    "methods": [{"name": "m", "learner": {"use": "knn"}, "tune": {"k": [1, 2]}}],
    "ensembles": [{"name": "e", "members": ["m"], "best": 1}],
    "measures": [{"name": "worst", "sql": "max(ae)", "better": "lower"}],
}


@settings(max_examples=300)
@given(st.data())
def test_any_change_to_a_study_ends_in_a_plan_or_our_own_error(tmp_path_factory, data):
    study = place = json.loads(json.dumps(SOUND))
    while True:
        key = data.draw(st.sampled_from([*place] if isinstance(place, dict) else range(len(place))))
        if not isinstance(place[key], dict | list) or data.draw(st.booleans()):
            break
        place = place[key]
    if isinstance(place, dict) and data.draw(st.booleans()):
        key = data.draw(WORDS)
    place[key] = data.draw(VALUES)
    with contextlib.suppress(StudyError, DataError, DatabaseError):
        assert run(study, tmp_path_factory.getbasetemp() / "never.duckdb", dry_run=True).cells > 0


@settings(max_examples=200)
@given(st.integers(0, 700), st.integers(0, 8), st.binary(max_size=6))
def test_a_damaged_file_ends_in_a_study_or_our_own_error(tmp_path_factory, at, length, insert):
    text = bundled_studies()["comba"].read_bytes()
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_bytes(text[:at] + insert + text[at + length :])
    with contextlib.suppress(StudyError):
        assert names(path)
