"""What can go wrong with a database or a query."""

import re


class DatabaseError(ValueError):
    """A file or a query that cannot be used; the message says why."""


class LockedError(DatabaseError):
    """Something else holds the file; the message names it."""


def first_paragraph(error: Exception) -> str:
    """DuckDB's message without its category, its quote of the query, or a Python traceback."""
    text = str(error).strip().split("\n\n")[0]
    text = re.sub(r"^[A-Za-z/ ]+ Error: ", "", text)
    return re.sub(r"^.*Python exception occurred.*?ValueError: ", "", text, flags=re.S)
