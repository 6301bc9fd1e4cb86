"""The interactive SQL prompt. The database is open only while a statement runs."""

import sys
from collections.abc import Callable
from contextlib import suppress

import duckdb

from .. import schema
from ..messages import say

_VIEWS = """
select view_name as view, comment from duckdb_views() where not internal and comment is not null
order by view_name
"""


def prompt(db: str, answer: Callable[[str], None]) -> None:
    with schema.connect(db):  # a wrong path should be said at once
        pass
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  gives input() its editing and history
        say(f"{db}: end a statement with ; and leave with .quit. To see what there is, type .views")
    text, failure = "", None
    while True:
        ended = False
        try:
            line = input(("      ... " if text else "effortdb> ") if interactive else "")
        except EOFError:
            line, ended = "", True
        except KeyboardInterrupt:
            if not interactive:
                raise
            text = ""
            print()
            continue
        word = "" if text else line.strip().rstrip(";").lower()
        ended = ended or word in (".quit", ".exit", "quit", "exit")
        if word in (".views", ".tables"):
            text = f"{_VIEWS};"
        elif not ended:
            text = f"{text}{line}\n".lstrip()
        tokens = duckdb.tokenize(text)
        if tokens and (ended or text.encode()[tokens[-1][0] :].startswith(b";")):
            try:
                answer(text)
                sys.stdout.flush()
            except schema.DatabaseError as error:
                failure = error
                say(f"Error: {error}")
            except KeyboardInterrupt:
                say("Interrupted.")
            text = ""
        if ended:
            break
    if failure and not interactive:
        raise SystemExit(2)
