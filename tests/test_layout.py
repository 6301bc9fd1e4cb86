"""The folders depend on each other in one direction only, and quick commands import little."""

import ast
import subprocess
import sys

import pytest

from support import ROOT

MAY_IMPORT = {
    "data": set(),
    "estimators": set(),
    "schema": set(),
    "runner": {"data", "estimators", "schema"},
    "reports": {"schema"},
    "cli": {"data", "estimators", "schema", "runner", "reports"},
}


def imported_folders(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level == len(package) + 1:
            yield from [node.module.split(".")[0]] if node.module else (a.name for a in node.names)
        elif isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            yield from (
                f"{n}, by its absolute name"
                for n in names
                if n.split(".")[0] in {"effortdb", *MAY_IMPORT}
            )


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    found = {name for path in (ROOT / folder).rglob("*.py") for name in imported_folders(path)}
    assert found - {folder, "messages"} <= MAY_IMPORT[folder]
    assert bool(found - {folder, "messages"}) == bool(MAY_IMPORT[folder])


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
