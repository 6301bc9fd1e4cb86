"""The manual's examples run, its links lead somewhere, and it covers every command and key."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import nbclient
import nbformat
import pytest
from issue_cases import issues
from reported import pdflatex
from studies import computed, effortdb, history, rows, run, write_study

from effortdb import runner
from effortdb.cli.arguments import parser
from effortdb.runner.study import model

from support import ROOT, program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:`(?P<file>[\w.]+)`:\n\n)?```(?P<language>\w+)\n(?P<code>.*?)```", re.S)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def follow(tutorial, folder):
    """Save a tutorial's files and run its commands. Returns all that they print."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = ""
    for block in BLOCK.finditer(page(tutorial)):
        if block["file"]:
            (folder / block["file"]).write_text(block["code"])
            continue
        shell = ["sh", "-ec", block["code"]]
        done = subprocess.run(
            shell, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        printed += done.stdout + done.stderr
    return printed


def test_the_researchers_tutorial(tmp_path):
    program("pdflatex")
    assert "exponent=" in follow("tutorial-method", tmp_path)
    paper = pdflatex(tmp_path / "paper.tex")
    assert "standard deviation over 30 repeats" in paper
    assert re.search(r"ScaledAnalogy( [\d.]+ ± [\d.]*[1-9][\d.]*){3}", paper)
    assert re.search(r"better than a rival in \d+ comparisons.*A12.*cross within", paper)
    assert "??" not in paper
    assert (tmp_path / "package" / "estimates.parquet").exists()


def test_the_team_leads_tutorial(tmp_path):
    printed = follow("tutorial-estimate", tmp_path)
    assert re.search(r"Cost.*Hours", printed)
    assert re.search(r"Total for 4 items: about \d+ h.*Sprint 6 +2 .*Sprint 56", printed, re.S)
    assert (tmp_path / "plan" / "index.html").exists()
    _, oak, pine = (
        line.split(",") for line in (tmp_path / "estimates.csv").read_text().splitlines()
    )
    assert float(oak[2]) < float(oak[1]) < float(oak[3])
    assert (oak[5], pine[5]) == ("false", "true")
    assert (tmp_path / "report" / "index.html").exists()


def test_the_text_tutorial_and_its_other_designs(tmp_path, public_data):
    printed = follow("text", tmp_path)
    assert re.search(r"signup page +1 .*\n.*reports database to Postgres +13 ", printed)
    assert "project 3: Migrate the orders database to Postgres (13)" in printed
    assert re.search(r"clover: 5 cells .* none failed", printed)
    keys = {"target": "points", "ordered": True}
    two = [{"name": f"p{seed}", "frame": issues(160, seed), **keys} for seed in (1, 2)]
    for design, tested in (("cross", 160), ("rolling", 60)):
        study = tomllib.loads((tmp_path / f"{design}.toml").read_text())
        found = computed({**study, "datasets": two})
        assert [len(result.predicted) for _, result in found.values()] == [tested] * 8


def test_the_example_study_runs(tmp_path):
    (tmp_path / "example.toml").write_text(BLOCK.search(page("study-file"))["code"])
    outcome = run(tmp_path / "example.toml")
    assert (outcome.cells, outcome.failures) == (18, [])


def test_a_new_validation_scheme_is_one_file_and_one_line(tmp_path):
    guide = page("architecture").partition("## Adding a validation scheme")[2]
    copy = shutil.copytree(ROOT / "runner", tmp_path / "effortdb" / "runner")
    schemes = copy / "plan" / "schemes"
    (schemes / "extremes.py").write_text(BLOCK.search(guide)["code"])
    line, key = re.search(r"Add `(.*?)` to.*?`(validation = .*?)`", guide, re.S).groups()
    listing = (schemes / "__init__.py").read_text()
    (schemes / "__init__.py").write_text(listing.replace("SCHEMES = {", "SCHEMES = {" + line))
    write_study(tmp_path, f'{key}\n[[methods]]\nlearner = "median"')
    done = effortdb(tmp_path, "run", "study.toml", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    by_size = history().sort_values("Size").Effort
    text = "select fold, count(*), min(predicted) from estimates group by all order by all"
    expected = [(1, 3, by_size[3:].median()), (2, 3, by_size[:-3].median())]
    assert rows(tmp_path / "effort.duckdb", text) == expected


def test_the_python_example_runs_as_a_script(tmp_path):
    (tmp_path / "example.py").write_text(BLOCK.search(page("python"))["code"])
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert re.search(r"\\toprule.*ridge", done.stdout, re.S), done.stderr


def test_the_example_notebook_shows_its_results(tmp_path):
    notebook = nbformat.read(ROOT / "docs/example.ipynb", as_version=4)
    messages = []

    class Recording(nbclient.NotebookClient):
        def process_message(self, message, *arguments):
            messages.append(str(message["content"].get("data")))
            return super().process_message(message, *arguments)

    Recording(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert any("<progress" in message for message in messages)
    run, table, figure, estimate = (
        [output["data"] for output in cell["outputs"] if "data" in output]
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
    )
    assert "recommended" in run[-1]["text/html"]
    assert "<caption>ridge against each rival" in table[-1]["text/html"]
    assert "image/png" in figure[-1]
    assert "<table" in estimate[-1]["text/html"]


def test_every_command_key_and_call_is_documented():
    (commands,) = (action.choices for action in parser()._actions if action.dest == "command")
    assert [name for name in commands if not re.search(f"`{name}[ `]", page("commands"))] == []
    assert all(f"effortdb {name}" in own.format_help() for name, own in commands.items())
    text = page("study-file") + page("own-data") + page("python")
    tables = [table for table in vars(model).values() if hasattr(table, "__pydantic_fields__")]
    keys = {key for table in tables for key in table.model_fields}
    assert [key for key in keys if not re.search(rf"\b{key}\b", text)] == []
    assert [name for name in runner.__all__ if name not in page("python")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_a_file_and_a_heading(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_a_licence_holder_can_add_isbsg_to_the_hosni_study(tmp_path, public_data):
    shutil.copy(public_data / "isbsg10.arff", tmp_path)
    (tmp_path / "isbsg.toml").write_text(BLOCK.search(page("replication"))["code"])
    outcome = run(tmp_path / "isbsg.toml")
    assert (outcome.cells, outcome.failures) == (31, [])
    assert rows(outcome.db, "select projects, total_effort from dataset_summary") == [(37, 113848)]
