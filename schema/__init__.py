"""The database: its tables, views and statistics, and how to open and query it."""

from .database import (
    DEFAULT_DB,
    FORMAT_VERSION,
    connect,
    transaction,
    waiting_folder,
    waiting_notice,
)
from .errors import DatabaseError, LockedError

__all__ = [
    "DEFAULT_DB",
    "FORMAT_VERSION",
    "DatabaseError",
    "LockedError",
    "connect",
    "transaction",
    "waiting_folder",
    "waiting_notice",
]
