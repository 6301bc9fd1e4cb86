"""Telling whether an estimator was fitted before the study began, perhaps on its test projects."""

import inspect
from typing import Any

from .digest import CodeDigest

_SETTINGS = (bool, int, float, str, type(None))


def learned_attribute(estimator: Any) -> str | None:
    """The name of something that it holds, and that its constructor would not have given it."""
    held = getattr(estimator, "__dict__", {})
    if hasattr(type(estimator), "get_params"):  # scikit-learn's convention names what is learned
        held = {name: it for name, it in held.items() if name.endswith("_") or name == "_Booster"}
    if not held:
        return None
    new, is_exact = _rebuilt(estimator)
    for name, value in held.items():
        if name in new and CodeDigest(new[name]).digest == CodeDigest(value).digest:
            continue
        if is_exact or name.endswith("_") or not isinstance(value, _SETTINGS):
            return name
    return None


def _rebuilt(estimator: Any) -> tuple[dict[str, Any], bool]:
    """The attributes of a new one like it, and whether all of its arguments could be found."""
    try:
        names = list(inspect.signature(type(estimator)).parameters)
        arguments = {
            name: vars(estimator)[spelling]
            for name in names
            for spelling in (f"_{name}", name)
            if spelling in vars(estimator)
        }
        return vars(type(estimator)(**arguments)), len(arguments) == len(names)
    except Exception:
        return {}, False
