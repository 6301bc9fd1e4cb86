"""Statistics that are computed once and kept in tables, so that any client can read them."""
