"""Dispatching a command, and turning our own errors into a message and an exit status."""

import io
import os
import re
import sys
from collections.abc import Container, Sequence
from contextlib import nullcontext

from .arguments import parser

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    # Work is spread over processes; a library's own threads would only spin at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8-sig")  # PowerShell starts a pipe with a BOM
    options = vars(parser().parse_args(words))
    name, into = options.pop("command"), options.pop("into", None)
    from . import signals

    received = signals.watch()
    try:
        from . import commands, output

        inputs = (options["db"], options.get("template"))
        with output.printing_into(into, inputs) if into else nullcontext():
            status = getattr(commands, f"{name}_command")(**options) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # such as `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Exception, KeyboardInterrupt) as error:
        if (known := _explained(KeyboardInterrupt() if received else error)) is None:
            raise
        status, message = known
        if type(error).__name__ == "DataError":
            message = _with_flags(message, options)
        print(message, file=sys.stderr)
    return status


def _with_flags(message: str, options: Container[str]) -> str:
    """The readers name an option as a study file does: `sheet`, or decimal = ","."""

    def flag(match: re.Match[str]) -> str:
        name, values = match[1] or match[2], re.findall(r'"[^"]*"', match[3] or "")
        return " ".join([f"--{name.replace('_', '-')}", *values]) if name in options else match[0]

    return re.sub(r'`(\w+)`|\b(\w+) = ("[^"]*"|\["[^]]*"\])', flag, message)


def _explained(error: BaseException) -> tuple[int, str] | None:
    if isinstance(error, KeyboardInterrupt):
        return (
            INTERRUPTED,
            "Interrupted. Finished cells are kept; the same command goes on from there.",
        )
    if type(error).__module__.startswith("effortdb."):
        return (BAD_INPUT if isinstance(error, ValueError) else FAILED), f"Error: {error}"
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return BAD_INPUT, f"Error: {place}{error.strerror or error}."
    return None
