import json
import os
import shutil

import pytest
from studies import (
    effortdb,
    history,
    predictions,
    recomputed,
    rows,
    run,
    stamps,
    start,
    write_study,
)

from effortdb import runner
from effortdb.cli import main

from support import posix_only

BODY = '[[grids]]\npreprocessors = ["none", "log"]\nlearners = ["zeror", "1nn", "nnet"]'


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run(write_study(tmp_path_factory.mktemp("finished"), BODY)).db.parent


@pytest.fixture
def command(finished, tmp_path, monkeypatch, capsys):
    """Runs a command in a copy of the finished study's folder: its status, output and messages."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("effortdb.cli.signals.watch", list)

    def command(*words):
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rn", "demo"], 'Did you mean "run"?'),
        (["run", "dmo"], 'Did you mean "demo"?'),
        (["run", "projects.csv"], "effortdb init projects.csv"),
        (["run", "demo", "--jobs", "0"], "must be 1 or more"),
        (["table", "--dataset", "ours", "borda"], "name first"),
        (["sql", "from leaderbord"], "leaderboard"),
        (["sql", "select mea from measures"], "mae"),
        (["sql", "delete from predictions"], "--write"),
        (["sql", "select 1", "--db", "typo.duckdb"], "no database at typo.duckdb"),
        (["sql", "select 1", "--format", "jsn"], 'Did you mean "json"?'),
        (["rerun", "--method", "log+1n"], 'Did you mean "log+1nn"?'),
        (["rerun", "--dataset", "our"], 'Did you mean "ours"?'),
        (["rerun", "--where", "mmmre > 1"], 'Did you mean "mmre"?'),
        (["table", "leaderbord"], 'Did you mean "leaderboard"?'),
        (["status", "--experiment", "stud"], 'Did you mean "study"?'),
        (["import", "projects.csv", "--experiment", "e"], "dataset"),
        (["import", "missing.csv", "--experiment", "e"], "missing.csv"),
        (["import", "projects.csv"], "--experiment"),
        (
            ["estimate", "projects.csv", "projects.csv", "--target", "Efort"],
            'Did you mean "Effort"?',
        ),
        (["init", "projects.csv", "--out", "study.toml"], "exists already"),
        (["drop"], "Name the experiment"),
        (["drop", "nothing"], 'no experiment "nothing"'),
        (["export"], "Name the folder"),
    ],
)
def test_a_mistake_exits_2_with_a_hint_and_changes_nothing(command, tmp_path, words, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    status, output, errors = command(*words)
    assert (status, output) == (2, "")
    assert message in errors
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_results_go_to_standard_output_and_messages_to_standard_error(command):
    status, output, errors = command("run", "study.toml")
    assert status == 0
    assert "Leaderboard" in output
    assert "log+nnet" in output
    assert "6 cells (0 computed, 6 already stored), none failed" in errors


def test_a_dry_run_counts_and_creates_nothing(command, tmp_path):
    status, output, _ = command("run", "demo", "--dry-run", "--db", "new.duckdb")
    assert (status, output.splitlines()[-1]) == (0, "demo: 243 of 243 cells would be computed.")
    assert not list(tmp_path.glob("new*"))


def test_json_and_csv_round_trip_doubles(command, tmp_path):
    text = "select n, mae from measures order by method"
    expected = rows(tmp_path / "effort.duckdb", text)
    assert [
        tuple(row.values()) for row in json.loads(command("sql", text, "--format", "json")[1])
    ] == expected
    assert command("sql", text, "--format", "csv")[1].split()[1:] == [
        f"{n},{mae!r}" for n, mae in expected
    ]


def test_rerun_recomputes_one_cell_to_the_same_bits(command, tmp_path):
    db = tmp_path / "effort.duckdb"
    before, values = stamps(db), predictions(db)
    status, output, _ = command("rerun", "--dataset", "ours", "--method", "log+nnet")
    assert (status, "identical" in output) == (0, True)
    assert recomputed(before, stamps(db)) == {"log+nnet"}
    assert predictions(db) == values
    assert rows(db, "select count(*) from leaderboard") == [(6,)]


def test_listings_match_the_python_api(command):
    for words, frame in ((["datasets"], runner.datasets()), (["methods"], runner.methods())):
        assert json.loads(command(*words, "--format", "json")[1]) == frame.to_dict("records")
    assert runner.status().loc[0, ["experiment", "cells", "done"]].tolist() == ["study", 6, 6]
    assert runner.failures().empty


def test_the_study_that_init_writes_runs(command, tmp_path):
    history(15).to_excel(tmp_path / "Our history.xlsx", index=False)
    assert command("init", "Our history.xlsx")[0] == 0
    status, output, _ = command("run", "Our history.toml")
    assert (status, "recommended" in output) == (0, True)


@posix_only
def test_a_terminal_gets_a_progress_bar_with_the_time_left(tmp_path):
    write_study(
        tmp_path, '[[grids]]\nlearners = [{ use = "mine:Mean", factor = [1, 2], pause = 0.1 }]'
    )
    screen, terminal = os.openpty()
    process = start(
        tmp_path,
        "run",
        "study.toml",
        "--jobs",
        "1",
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    )
    shown = b""
    while b"none failed" not in shown:
        shown += os.read(screen, 4096)
    process.communicate()
    os.close(screen)
    os.close(terminal)
    assert "━".encode() in shown
    assert b"1 of 2 cells done, about 0:00:" in shown


def test_statements_on_standard_input_go_on_after_a_mistake(finished):
    done = effortdb(
        finished, "sql", "--format", "csv", input="from nowhere;\nselect ';' as a,\n2 as b"
    )
    assert (done.returncode, done.stdout) == (2, "a,b\n;,2\n")


@pytest.mark.parametrize(
    "words", [["table", "leaderboard"], ["sql", "select 'α'"], ["render", "t.txt"]]
)
def test_out_writes_what_would_be_printed_and_keeps_the_file_on_failure(command, tmp_path, words):
    (tmp_path / "t.txt").write_text("β {{ 1 + 1 }}\n", "utf-8")
    status, printed, _ = command(*words)
    assert (status, bool(printed)) == (0, True)
    assert command(*words, "--out", "new/out.tex")[:2] == (0, "")
    assert command(words[0], "nothing", "--out", "new/out.tex")[0] == 2
    assert (tmp_path / "new" / "out.tex").read_bytes() == printed.encode()
    assert "a file that this command reads" in command(*words, "--out", "effort.duckdb")[2]


def test_sql_reads_a_pipe_as_utf_8_whatever_the_code_page(finished):
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    options = {"input": "\ufeffselect length('α€') as n;", "encoding": "utf-8", "env": variables}
    assert effortdb(finished, "sql", "--format", "csv", **options).stdout.split() == ["n", "2"]
