"""One module for each command of the public API."""
