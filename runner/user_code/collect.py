"""Gathering the packed code of all the user's estimators in a study."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..study.errors import StudyError, WorkerDied
from ..study.methods import Method

if TYPE_CHECKING:
    from .load import Code

Call = Callable[..., Any]  # runs a function on arguments in a fresh process


def outside_code(
    methods: Iterable[Method], folders: Iterable[Path], call: Call
) -> dict[str, "Code"]:
    """The packed code of every outside step, by its key."""
    steps = {
        step.key: (step, method.parent or method.name)
        for method in methods
        for step in method.outside_steps
    }
    if not steps:
        return {}
    from .load import pack

    places = tuple(map(str, folders))
    objects = [step for step, _ in steps.values() if step.holds_objects]
    named = [step for step, _ in steps.values() if not step.holds_objects]
    packed = pack(objects, places, False)
    try:
        packed += call(pack, named, places, True) if named else []
    except WorkerDied as death:
        raise StudyError(f"importing its estimators failed: {death}.\n{death.traceback}") from None
    codes = {}
    for step, code in zip(objects + named, packed, strict=True):
        if isinstance(code, str):
            raise StudyError(f'method "{steps[step.key][1]}" {code}')
        codes[step.key] = code
    return codes
