"""The database: its tables, views and statistics, and how to open and query it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .built_in import measure_names
from .catalog import SELECTION_REVISION
from .custom import check_measure
from .database import (
    DEFAULT_DB,
    FORMAT_VERSION,
    connect,
    interrupt,
    transaction,
    waiting_folder,
    waiting_notice,
)
from .errors import DatabaseError, LockedError
from .queries import Rows, query, sql
from .stored.refresh import invalidate, is_stale, refresh, refresh_apart

if TYPE_CHECKING:
    from .selection.scoring import Shortlist, losses, scores, shortlist

__all__ = [
    "DEFAULT_DB",
    "FORMAT_VERSION",
    "SELECTION_REVISION",
    "DatabaseError",
    "LockedError",
    "Rows",
    "Shortlist",
    "check_measure",
    "connect",
    "interrupt",
    "invalidate",
    "is_stale",
    "losses",
    "measure_names",
    "query",
    "refresh",
    "refresh_apart",
    "scores",
    "shortlist",
    "sql",
    "transaction",
    "waiting_folder",
    "waiting_notice",
]


def __getattr__(name: str) -> Any:
    """Selection needs numpy, which a plain query must not pay for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".selection.scoring", __name__), name)
