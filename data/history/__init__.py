"""A user's history: its rows, and the role of each column."""
