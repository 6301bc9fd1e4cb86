"""Keeping plans and results: first in the journal, then in the database."""
