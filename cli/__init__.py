"""The `effortdb` command. Each subcommand is a thin call into the Python API."""

from .entry import main

__all__ = ["main"]
