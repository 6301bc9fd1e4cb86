"""What a run records about the software that made its predictions."""

import platform
import uuid
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING

from ..compute.result import now
from .rows import Row

if TYPE_CHECKING:
    from ..user_code.load import Code

PACKAGES = ("effortdb", "duckdb", "numpy", "scipy", "numba", "scikit-learn")


@cache
def versions() -> dict[str, str]:
    return {
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in PACKAGES},
    }


def run_row(
    experiment: str,
    command: str,
    study: str | None = None,
    seed: int | None = None,
    codes: Iterable["Code"] = (),
) -> Row:
    packages = {name: it for code in codes for name, it in code.packages.items()}
    packages.pop("sklearn", None)  # it is there as scikit-learn
    return {
        "run_id": uuid.uuid4().hex[:16],
        "experiment": experiment,
        "command": command,
        "study": study,
        "seed": seed,
        "versions": packages | versions(),
        "platform": f"{platform.system()} {platform.release()} {platform.machine()}",
        "started_at": now(),
        "last_result_at": None,
    }
