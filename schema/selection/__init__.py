"""Choosing among candidates inside folds, by the SQL of the public views."""
