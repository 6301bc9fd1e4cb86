"""A refusal names an option that its command has, and that option does what it says."""

import re
import shlex

import pytest

from effortdb import schema
from effortdb.cli import main

PREDICTIONS = "dataset;method;project;actual;predicted\n" + "".join(
    f"d;Ťuk;{i};{i}00;{predicted}\n" for i, predicted in enumerate(["110", "1.234", "290"], 1)
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_import_has_the_options_that_its_refusals_name(tmp_path, capsys):
    (tmp_path / "p.csv").write_bytes(PREDICTIONS.encode("cp1250"))
    command = ["import", "p.csv", "--experiment", "e"]
    assert main(command) == 2
    assert "with --encoding." in capsys.readouterr().err
    command += ["--encoding", "cp1250"]
    assert main(command) == 2
    advice = re.findall(r'--decimal "."', capsys.readouterr().err)[-1]
    assert main([*command, *shlex.split(advice)]) == 0
    with schema.connect(tmp_path / "effort.duckdb") as con:
        assert con.execute("select max(predicted) from predictions").fetchall() == [(1234,)]


def test_init_names_a_flag_and_run_a_key(tmp_path, capsys):
    (tmp_path / "h.csv").write_text("Size,Hours\n50,400\n150,1.200\n90,800\n")
    assert main(["init", "h.csv", "--target", "Hours"]) == 2
    assert '--decimal ","' in capsys.readouterr().err
    study = 'extends = "demo"\ndatasets = [{ name = "h", path = "h.csv", target = "Hours" }]'
    (tmp_path / "s.toml").write_text(study)
    assert main(["run", "s.toml"]) == 2
    assert 'decimal = ","' in capsys.readouterr().err
