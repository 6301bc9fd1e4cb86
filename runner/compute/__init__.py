"""Fitting methods on folds. Nothing here reads or writes a file."""
