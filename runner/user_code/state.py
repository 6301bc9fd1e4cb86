"""Undoing what a fit leaves outside its estimator, such as rows in a list that its class holds.

Whatever stayed would reach the next fold's fit, and with it the effort that this fold holds out.
"""

import random
import sys
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from types import CellType
from typing import Any

import numpy as np

from .finder import FINDER

GENERATORS = (random.Random, np.random.RandomState, np.random.BitGenerator)
CONTAINERS = (list, dict, set, deque, np.ndarray)
_MISSING = object()


def snapshot(mutables: Iterable[Any]) -> Callable[[], None]:
    """A function that puts these objects, and what is imported, back as they are now."""
    distinct = {id(one): one for one in (*mutables, sys.path) if one is not sys.modules}
    restorers = list(map(_restorer, distinct.values()))
    loaded, known = FINDER.loaded(), set(FINDER.sources)

    def restore() -> None:
        FINDER.unload(FINDER.loaded() - loaded, keep=known)
        for restorer in restorers:
            restorer()

    return restore


def _restorer(value: Any) -> Callable[[], object]:
    if isinstance(value, GENERATORS):
        return partial(value.__setstate__, value.__getstate__())  # type: ignore
    if isinstance(value, np.ndarray):
        return partial(np.copyto, value, value.copy()) if value.flags.writeable else tuple
    if isinstance(value, CellType):
        return partial(setattr, value, "cell_contents", value.cell_contents)
    if isinstance(value, type):
        return partial(_restore_class, value, dict(vars(value)))
    if isinstance(value, dict):
        return partial(_restore_dict, value, dict(value))
    return partial(_refill, value, list(value))


def _restore_class(kind: type, members: dict[str, Any]) -> None:
    for name in vars(kind).keys() - members.keys():
        delattr(kind, name)
    for name, member in members.items():
        if vars(kind).get(name, _MISSING) is not member:
            setattr(kind, name, member)


def _restore_dict(mapping: dict[Any, Any], items: dict[Any, Any]) -> None:
    """It is never emptied, since it may be the globals of a module that is running."""
    for key in mapping.keys() - items.keys():
        del mapping[key]
    for key, item in items.items():
        if mapping.get(key, _MISSING) is not item:
            mapping[key] = item


def _refill(container: Any, items: list[Any]) -> None:
    container.clear()
    (container.update if isinstance(container, set) else container.extend)(items)
