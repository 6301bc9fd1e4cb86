"""The folders depend on each other in one direction only, and quick commands import little."""

import ast
import subprocess
import sys
from importlib import import_module

import pytest

from support import ROOT

MAY_IMPORT = {
    "data": set(),
    "estimators": set(),
    "schema": set(),
    "messages": set(),
    "runner": {"data", "estimators", "schema"},
    "reports": {"schema"},
    "cli": {"data", "estimators", "schema", "runner", "reports"},
}
# Each may import only those on later lines.
RUNNER = [
    {"commands"},
    {"parallel", "store", "forecast"},
    {"compute"},
    {"plan"},
    {"user_code"},
    {"study"},
    {"grouping", "versions"},
]


def imports(folder):
    """Each name of ours that a folder imports, as its parts below `effortdb`."""
    for path in (ROOT / folder).rglob("*.py"):
        package = path.relative_to(ROOT).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = node.module.split(".") if node.module else []
                base = (*package[: len(package) + 1 - node.level], *module)
                yield from ((*base, alias.name) for alias in node.names)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert not {name.split(".")[0] for name in names} & {"effortdb", *MAY_IMPORT}, path


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    found = {name[0] for name in imports(folder)} - {folder, "messages"}
    assert found <= MAY_IMPORT[folder]
    assert bool(found) == bool(MAY_IMPORT[folder])


def test_imports_run_one_way_inside_the_runner():
    folders = {path.parent.name for path in (ROOT / "runner").glob("*/__init__.py")}
    assert folders | RUNNER[-1] == set().union(*RUNNER)
    for place, peers in enumerate(RUNNER):
        for part in peers:
            found = {n[1] for n in imports(f"runner/{part}") if n[0] == "runner" and n[1:]}
            assert found <= {part}.union(*RUNNER[place + 1 :]), part


def test_the_command_line_uses_only_the_public_api():
    used = {name for name in imports("cli") if name[0] not in ("cli", "messages") and name[1:]}
    for path in (ROOT / "cli").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(node, ast.Attribute)
                and getattr(node.value, "id", "") in MAY_IMPORT["cli"]
            ):
                used.add((node.value.id, node.attr))
    assert ("runner", "run") in used
    assert [
        n for n in used if ".".join(n[1:]) not in import_module(f"effortdb.{n[0]}").__all__
    ] == []


def test_a_query_imports_no_heavy_library(tmp_path):
    code = f"""
import sys
from effortdb import cli, schema
with schema.connect({str(tmp_path / "e.duckdb")!r}, create=True): pass
assert cli.main(["sql", "from leaderboard", "--db", {str(tmp_path / "e.duckdb")!r}]) == 0
print(sorted({{"numpy", "pandas", "jinja2", "pydantic", "numba", "rich"}} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[]", done.stderr
