"""Compiled loops that several estimators share."""
