"""`embed`, with the real all-MiniLM-L6-v2."""

import shutil

import numpy as np
import pandas as pd
import pytest
from studies import computed

from effortdb import runner
from effortdb.estimators import EstimatorError, preprocessor
from effortdb.estimators.text import encoder as encoder_module
from effortdb.estimators.text.embeddings import embeddings
from effortdb.estimators.text.encoder import Encoder
from effortdb.schema import sql

from support import absent

SMALL = ["Fix a typo in the footer", "Correct the spelling of a label", "Mend a misspelt word"]
LARGE = ["Migrate the database to a cluster", "Move all storage to new servers", "Shard the tables"]


@pytest.fixture(scope="module")
def encoder():
    try:
        return Encoder.of(**preprocessor("embed").settings({}))
    except EstimatorError as error:
        absent(f"The sentence encoder ({error})")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path, encoder):
    monkeypatch.setenv("HF_HUB_CACHE", str(encoder.tokenizer.parents[3]))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def study(**settings):
    frame = pd.DataFrame({"title": [*SMALL[:2], *LARGE[:2], SMALL[2], LARGE[2]]})
    frame["points"] = [1, 1, 13, 13, 1, 13]
    return {
        "name": "embedded",
        "validation": {"scheme": "holdout", "test": 0.3},
        "datasets": [{"name": "ours", "frame": frame, "target": "points", "text": ["title"]}],
        "methods": [
            {"name": "near", "preprocessors": [{"use": "embed", **settings}], "learner": "ols"}
        ],
    }


def test_texts_of_like_meaning_lie_close_and_an_empty_one_is_ordinary(encoder):
    vectors = embeddings(encoder, [*SMALL, *LARGE, ""])
    assert vectors.shape == (7, 384)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, 1e-6)
    likeness = vectors @ vectors.T
    assert min(likeness[0, 1:3]) > max(likeness[0, 3:6])


def test_each_text_is_encoded_once_and_has_the_same_bits_in_any_company(encoder, monkeypatch):
    alone, encoded, vector = encoder.vector(SMALL[0]), [], Encoder.vector
    monkeypatch.setattr(Encoder, "vector", lambda self, t: encoded.append(t) or vector(self, t))
    assert embeddings(encoder, [SMALL[0], "word " * 999, SMALL[0]])[0].tolist() == alone.tolist()
    embeddings(encoder, SMALL)
    assert sorted(encoded) == sorted([*SMALL, "word " * 999])


def test_a_study_learns_from_meaning_where_no_word_is_shared(tmp_path, capsys):
    outcome = runner.run(study(), tmp_path / "effort.duckdb", jobs=1)
    assert "Encoding 6 texts" in capsys.readouterr().err
    small, large = sql("select predicted from estimates order by project", outcome.db).predicted
    assert small < 7 < large


def test_a_model_in_a_folder_is_the_same_until_its_files_change(encoder, tmp_path):
    for file in (encoder.model, encoder.tokenizer):
        shutil.copy(file, tmp_path)
    ((cell, result),) = computed(study(model=str(tmp_path))).values()
    assert result.predicted.tolist() == computed(study())["ours", "near"][1].predicted.tolist()
    with (tmp_path / "tokenizer.json").open("a") as file:
        file.write("\n")
    assert computed(study(model=str(tmp_path)))["ours", "near"][0].fingerprint != cell.fingerprint


def test_a_missing_model_or_extra_is_named_before_any_work(tmp_path, monkeypatch):
    with pytest.raises(runner.StudyError, match=r"no onnx/model.onnx or model.onnx in the folder"):
        computed(study(model=str(tmp_path)))
    with pytest.raises(runner.StudyError, match=r'no folder "./no/such/model".*Xenova/all-MiniLM'):
        computed(study(model="./no/such/model"))
    monkeypatch.setattr(encoder_module, "find_spec", lambda name: None)
    with pytest.raises(runner.StudyError, match=r'pip install "effortdb\[embed\]"'):
        computed(study())
