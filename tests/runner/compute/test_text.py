"""Text through whole studies: who gets it, in what form, and what it does to fingerprints."""

import numpy as np
import pytest
from issue_cases import issues
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from studies import computed, rows

from effortdb import reports, runner

TEXTS = ["title", "description"]
READERS = [
    {"name": "recommended", "learner": "recommended"},
    {"name": "svm", "learner": "tfidf_svm"},
    {"name": "dense", "preprocessors": ["tfidf"], "learner": "forest"},
    {"name": "sparse", "preprocessors": ["tfidf"], "learner": Ridge()},
    {"name": "reduced", "preprocessors": ["tfidf", TruncatedSVD(80)], "learner": "ols"},
    {"name": "documents", "learner": make_pipeline(TfidfVectorizer(), Ridge())},
    {
        "name": "by column",
        "learner": make_pipeline(make_column_transformer((TfidfVectorizer(), "title")), Ridge()),
    },
]
IGNORERS = [{"name": "median", "learner": "median"}, {"name": "ridge", "learner": Ridge()}]


def study(frame, methods, validation="holdout", **keys):
    dataset = {"name": "ours", "frame": frame, "target": "points", **keys}
    return {"validation": validation, "datasets": [dataset], "methods": methods}


def by_method(*arguments, **keys):
    return {key[1]: found for key, found in computed(study(*arguments, **keys)).items()}


def test_every_way_of_reading_text_beats_the_median_and_the_rest_are_named_once(capsys):
    frame = issues(500, slips=0)
    errors = {
        name: np.abs(result.predicted - frame.points[400:]).mean()
        for name, (_, result) in by_method(frame, READERS + IGNORERS).items()
    }
    good = [name for name, error in errors.items() if error < 0.6 * errors["median"]]
    assert good == [method["name"] for method in READERS]
    assert capsys.readouterr().err.count("The text is ignored by median, ridge.") == 1


@pytest.mark.parametrize("validation", ["holdout", {"scheme": "chronological", "step": 40}])
def test_a_test_issues_points_and_anothers_text_move_no_prediction(validation):
    frame, changed = issues(150), issues(150)
    changed.loc[149, TEXTS] = ["aaa new typo", "aaa new words bada bada"]
    changed.loc[145:, "points"] = 40
    before, after = (
        by_method(one, READERS[:4] + READERS[5:], validation, ordered=True)
        for one in (frame, changed)
    )
    for name, (_, result) in before.items():
        assert result.predicted[:-1].tolist() == after[name][1].predicted[:-1].tolist(), name


def test_text_and_order_are_in_the_fingerprints_of_just_the_cells_that_read_them():
    frame, edited = issues(60), issues(60)
    edited.loc[3, "title"] += " again"
    methods = READERS[:4] + READERS[5:] + IGNORERS
    folds = {"scheme": "kfold", "folds": 2}
    first = by_method(frame, methods, folds)

    def changed(other):
        return [name for name in first if first[name][0].fingerprint != other[name][0].fingerprint]

    assert changed(by_method(edited, methods, folds)) == [one["name"] for one in methods[:-2]]
    assert changed(by_method(frame, methods, folds, ordered=True)) == ["recommended"]


class Inspector(BaseEstimator):
    """Answers with a number that describes its input."""

    def __init__(self, sparse=False):
        self.sparse = sparse

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.sparse
        return tags

    def fit(self, x, y):
        return self

    def predict(self, x):
        if hasattr(x, "columns"):
            return x["title"].str.len() + 1000 * x["description"].str.len()
        return np.full(x.shape[0], x.shape[1] * (-1 if hasattr(x, "nnz") else 1))


def test_a_users_estimator_gets_strings_as_written_or_words_as_sparse_as_it_can_take():
    frame = issues()
    methods = [
        {"name": "raw", "learner": Inspector()},
        {"name": "dense", "preprocessors": ["tfidf"], "learner": Inspector()},
        {"name": "sparse", "preprocessors": ["tfidf"], "learner": Inspector(sparse=True)},
    ]
    found = {name: result.predicted for name, (_, result) in by_method(frame, methods).items()}
    assert found["raw"].tolist() == Inspector().predict(frame[240:]).tolist()
    assert found["dense"][0] == 300 and found["sparse"][0] < -1000


def test_words_learnt_in_one_project_serve_another():
    datasets = [
        {"name": name, "frame": issues(seed=seed, slips=0), "target": "points"}
        for seed, name in enumerate("ab")
    ]
    found = computed({"validation": "cross", "datasets": datasets, "methods": READERS[:1]})
    assert np.mean(found["a", "recommended"][1].predicted == datasets[0]["frame"].points) > 0.8


@pytest.mark.parametrize("restricted", [False, True])
def test_stored_text_reruns_and_leaves_the_database_only_if_unrestricted(tmp_path, restricted):
    frame = issues(60)
    frame["title"] += " confidential"
    given = {"name": "text", **study(frame, READERS[:1] + IGNORERS[:1], restricted=restricted)}
    db = runner.run(given, tmp_path / "effort.duckdb", jobs=1).db
    estimates = rows(db, "from estimates order by all")
    runner.rerun(db=db, jobs=1)
    assert rows(db, "from estimates order by all") == estimates
    reports.report(db=db, out=tmp_path / "out" / "report")
    runner.export(db=db, out=tmp_path / "out" / "package")
    contents = [
        str(rows(db, f"from '{path}'")).encode() if path.suffix == ".parquet" else path.read_bytes()
        for path in (tmp_path / "out").rglob("*.*")
    ]
    assert any(b"confidential" in content for content in contents) != restricted
