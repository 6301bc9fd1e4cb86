"""What a run records about the software that made its predictions."""

import platform
import uuid
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..compute.result import now
from ..versions import versions
from .rows import Row

if TYPE_CHECKING:
    from ..user_code.load import Code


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
