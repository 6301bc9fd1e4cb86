import re
import tomllib

import pytest
from histories import HEADER, assert_is_the_history, save, text

from effortdb.data import DataError, Source, load, starter_study


def test_the_starter_shows_every_role_and_loads_as_written(tmp_path):
    path = save(tmp_path, "Our projects\n" + text(), 'Past "work".csv')
    study = starter_study(path, relative_to=tmp_path / "studies", started="Start", unit="hours")
    parsed = tomllib.loads(study)
    (dataset,) = parsed.pop("datasets")
    assert parsed == {
        "name": "past_work",
        "extends": "baselines",
        "statistics": {"measures": ["mae"]},
    }
    assert dataset["path"] == '../Past "work".csv'
    assert "chosen by its name" in study
    assert all(re.search(rf"#   {name} +(target|feature|left out)", study) for name in HEADER)
    assert_is_the_history(load(Source(**dataset | {"path": path})))


def test_every_suggestion_works_once_uncommented(tmp_path):
    path = save(tmp_path, text())
    study = re.sub(r"^# (?=\w+ = )", "", starter_study(path, "effort"), flags=re.MULTILINE)
    (dataset,) = tomllib.loads(study)["datasets"]
    assert_is_the_history(load(Source(**dataset | {"path": path})))


def test_an_estimate_is_not_taken_for_the_target(tmp_path):
    path = save(tmp_path, "FP,Estimated effort,Hours per FP,ActualHours\n3,5,2,9\n8,30,4,21\n")
    assert tomllib.loads(starter_study(path))["datasets"][0]["target"] == "ActualHours"


def test_without_an_evident_target_the_candidates_are_listed(tmp_path):
    path = save(tmp_path, "FP,Build effort,Test effort\n3,5,2\n8,30,4\n")
    with pytest.raises(
        DataError, match=r'`target`. The candidates are "Build effort", "Test effort"'
    ):
        starter_study(path)
