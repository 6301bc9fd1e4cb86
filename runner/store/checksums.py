"""Noticing edits that another client has made to the base tables.

Each result and each plan is stored with a checksum of its rows. It uses DuckDB's own hash, which
is fast but may change with a release; a checksum from another hash counts as missing. A migration
that changes these tables must therefore clear the checksums.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ..study.errors import StudyError
from .result_rows import RESULT_TABLES, load_results
from .rows import AMONG, Connection, among

# The options of the statistics are left out: users may change those, and every report states them.
_PLAN = {
    "experiments": "study, definition, origin, seed, scheme, validation, protocol, inner_folds",
    **dict.fromkeys(("datasets", "projects", "splits", "methods", "cells"), "*columns(*)"),
}
_RESULT = {**dict.fromkeys(RESULT_TABLES, "*columns(*)"), "results": "*columns(* exclude checksum)"}
_HASH = "hash(1, 0.1, 'a', [0.1, null], {'a': true}, timestamp '2020-01-01')::varchar"


def _checksums(tables: dict[str, str], key: str, condition: str) -> str:
    rows = " union all ".join(
        f"select {key}, hash({columns}) as hashed from {table} where {condition}"
        for table, columns in tables.items()
    )
    return f"(select {key}, {_HASH} || ' ' || sum(hashed) as present from ({rows}) group by {key})"


_OF_PLAN = _checksums(_PLAN, "experiment", "experiment = $1")
_OF_RESULTS = _checksums(
    _RESULT,
    "result_id",
    f"result_id in (select result_id from results where fingerprint in {AMONG.replace('?', '$1')})",
)
_IS_INTACT = f"case when starts_with(checksum, {_HASH}) then checksum = present end"


def sign_plan(con: Connection, name: str) -> None:
    text = f"update experiments set checksum = (select present from {_OF_PLAN})"
    con.execute(f"{text} where experiment = $1", [name])


def sign_results(con: Connection, fingerprints: Collection[str]) -> None:
    text = f"update results set checksum = present from {_OF_RESULTS} as sums"
    con.execute(f"{text} where results.result_id = sums.result_id", [among(fingerprints)])


def is_plan_intact(con: Connection, name: str) -> bool | None:
    """None where there is no checksum to tell by."""
    text = f"select bool_and({_IS_INTACT}) from experiments natural join {_OF_PLAN}"
    return con.execute(text, [name]).fetchall()[0][0]


@contextmanager
def changing_plan(con: Connection, name: str) -> Iterator[None]:
    """Sign the block's change to a part of a plan, unless that would also sign an edit."""
    was_intact = is_plan_intact(con, name)
    yield
    if was_intact is not False:
        sign_plan(con, name)


def check_results(con: Connection, fingerprints: Collection[str]) -> tuple[set[str], set[str]]:
    """The results that were edited, and the intact ones that have no checksum yet."""
    text = f"""
        select fingerprint, digest, {_IS_INTACT} as is_intact
        from results natural join {_OF_RESULTS} where is_intact is not true
    """
    rows = con.execute(text, [among(fingerprints)]).fetchall()
    digests = {fingerprint: digest for fingerprint, digest, intact in rows if intact is None}
    unsigned, names = set(), list(digests)
    for start in range(0, len(names), 100):  # a few at a time, to bound memory
        loaded = load_results(con, names[start : start + 100])
        unsigned |= {name for name, result in loaded.items() if result.digest == digests[name]}
    return {row[0] for row in rows} - unsigned, unsigned


def refuse_if_edited(con: Connection, name: str, results_too: bool = True) -> None:
    cells = con.execute("select fingerprint from cells where experiment = ?", [name]).fetchall()
    if is_plan_intact(con, name) is False or (
        results_too and check_results(con, [row[0] for row in cells])[0]
    ):
        raise StudyError(
            f'The tables of "{name}" have been edited by another program. Run its study to restore '
            "them; if it has none, drop it and import it again."
        )
