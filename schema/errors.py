"""What can go wrong with a database or a query."""


class DatabaseError(ValueError):
    """A file or a query that cannot be used; the message says why."""


class LockedError(DatabaseError):
    """Something else holds the file; the message names it."""
