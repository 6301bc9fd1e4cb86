"""The versions of the software that predictions rest on."""

import platform
from functools import cache
from importlib import metadata

PACKAGES = ("effortdb", "duckdb", "numpy", "scipy", "numba", "scikit-learn")


@cache
def versions() -> dict[str, str]:
    installed = {name: metadata.version(name) for name in PACKAGES}
    return {"python": platform.python_version(), **installed}
