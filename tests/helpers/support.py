"""What tests need from outside the repository: reference files and programs."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = Path(os.environ.get("EFFORTDB_REFERENCE", ROOT.parent / "shared"))
posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX signals or terminals")


def absent(what):
    """Skip on a user's machine; in CI nothing skips."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


def reference(relative):
    """A public dataset or a file of reference values, such as "datasets/china.arff"."""
    path = REFERENCE / relative
    if not path.exists():
        absent(f"{relative} (set EFFORTDB_REFERENCE)")
    return path


def program(name):
    return shutil.which(name) or absent(f"the program {name}")
