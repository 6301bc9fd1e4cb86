"""The command line is an ordinary user of the Python API."""

import ast
from importlib import import_module

from support import ROOT

PACKAGES = ("data", "estimators", "reports", "runner", "schema")


def names_used():
    for path in (ROOT / "cli").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2 and node.module:
                yield from ((node.module, alias.name) for alias in node.names)
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in PACKAGES:
                yield node.value.id, node.attr


def test_the_command_line_uses_only_public_names():
    public = {(one, name) for one in PACKAGES for name in import_module(f"effortdb.{one}").__all__}
    used = {(module, name) for module, name in names_used() if module != "messages"}
    assert ("runner", "run") in used
    assert used <= public
