"""A reader can follow the SQL by name, from a view through the stored steps to Python."""

import re

import pytest

from effortdb.schema import catalog, sources
from effortdb.schema.stored import steps

STEPS = [step for part in steps.PARTS for step in steps.steps(part)]


def code(name):
    return re.sub(r"--.*", "", sources.source(name))


def written(name):
    return set(re.findall(r"(?:insert into|table(?: if not exists)?) (\w+)", code(name)))


def read(name):
    own = {*re.findall(r"(\w+)(?: \([^)]*\))? as (?:materialized )?\(", code(name)), *written(name)}
    return set(re.findall(r"\b(?:from|join) (\w+)", code(name))) - own


def tables_behind(relation):
    if relation not in sources.names_in("views"):
        return {relation}
    return set().union(*map(tables_behind, read(f"views/{relation}")))


def test_the_steps_run_in_the_order_of_their_numbers():
    assert [int(step[len("stored/") :][:2]) for step in STEPS] == list(range(1, len(STEPS) + 1))
    assert set().union(*map(steps.tables, steps.PARTS), ["stored_signatures"]) == set(
        catalog.stored_tables()
    )


@pytest.mark.parametrize("step", STEPS)
def test_a_step_opens_with_its_inputs_and_no_later_step_writes_them(step):
    inputs = sources.source(step).splitlines()[0].removeprefix("-- Inputs: ").split(", ")
    assert set(inputs) == read(step)
    later = set().union(*map(written, STEPS[STEPS.index(step) + 1 :]))
    assert not later & set().union(*map(tables_behind, inputs))


@pytest.mark.parametrize(
    ("view", "test"),
    [("win_tie_loss", "pairwise.wilcoxon"), ("scott_knott", "grouping.scott_knott")],
)
def test_a_view_names_the_way_to_its_test(view, test):
    text, wanted = sources.source(f"views/{view}"), read(f"views/{view}")
    for step in re.findall(r"(stored/\w+)\.sql", text):
        assert written(step) & wanted
        wanted = read(step)
    [function] = re.findall(r"\bpy_\w+", text)
    assert f"{function}(" in code(step)
    python = (sources.FOLDER / "udfs/functions.py").read_text()
    assert f"{test}(" in python.split(f"def {function}(")[1].split("\n@")[0]
