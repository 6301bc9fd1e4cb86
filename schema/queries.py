"""Users' own SQL."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb
from duckdb import DuckDBPyConnection as Connection

from ..messages import suggestion
from .catalog import is_macro, stored_tables
from .database import CATALOG, DEFAULT_DB, Location, connect, transaction
from .errors import DatabaseError, first_paragraph
from .sources import names_in, source

if TYPE_CHECKING:
    import pandas as pd

Params = Sequence[Any] | Mapping[str, Any] | None
Result = TypeVar("Result")

WRITE_HINT = "To change the database, add --write (write=True in Python)."
OPTIONS = {
    *("alpha", "test", "correction", "design", "strict_pred", "self_guess", "direction"),
    *("measures", "control", "rope", "description"),
}
_TOKEN = re.compile(r"'(?:[^']|'')*'|\"[^\"]*\"|\w+|\|\||.")
_CALLS_UDF = re.compile(r'\b(wilcoxon|scott_knott|experiment_comparisons)"?\s*\(', re.I)


@dataclass(frozen=True)
class Rows:
    """A query's whole result, as Python values."""

    columns: list[str]
    types: list[str]  # DuckDB's names, such as DOUBLE or VARCHAR[]
    rows: list[tuple[Any, ...]]

    @classmethod
    def of(cls, records: Iterable[Iterable[Any]], columns: Sequence[str]) -> "Rows":
        """Rows that no query made, to be shown like those that one did."""
        return cls(list(columns), ["ANY"] * len(columns), [tuple(record) for record in records])

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows, columns=self.columns)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def query(
    text: str,
    db: Location = DEFAULT_DB,
    *,
    params: Params = None,
    write: bool = False,
    files: bool = True,
) -> Rows:
    """Run SQL and return its last statement's rows. The file is closed again on return.

    Without `write` nothing can alter the file. With it, the statements take effect together or
    not at all, and the statistics follow any change to the options. Without
    `files`, a read-only query cannot use even the files that it names.
    """
    return _execute(text, db, params, write, _rows, files)


def sql(
    text: str, db: Location = DEFAULT_DB, *, params: Params = None, write: bool = False
) -> "pd.DataFrame":
    """Like `query`, but as a pandas frame."""
    return _execute(text, db, params, write, Connection.df)


def _rows(con: Connection) -> Rows:
    described = con.description or []
    return Rows([c[0] for c in described], [str(c[1]) for c in described], con.fetchall())


def _execute(
    text: str,
    db: Location,
    params: Params,
    write: bool,
    fetch: Callable[[Connection], Result],
    files: bool = True,
) -> Result:
    # Files and UDFs are switched on only once the query turns out to need them.
    udfs, external = bool(_CALLS_UDF.search(text)), write
    while True:
        with connect(db, write=write, udfs=udfs, external=external) as con:
            try:
                statements = con.extract_statements(text)
                if not statements:
                    raise DatabaseError("The query is empty. Try: from leaderboard")
                if not write:
                    con.execute("set lock_configuration = true")
                for statement in statements:
                    _guard(statement, Path(db).expanduser().resolve(), write)
                if write:
                    return _change(con, text, params, udfs, fetch)
                return fetch(con.execute(text, params))
            except duckdb.Error as error:
                if not udfs and "() needs Python" in str(error):  # through a view of the user's
                    udfs = True
                elif not external and _names_file(error, f"{text} {params}"):
                    if not files:
                        raise DatabaseError("This query may not read or write a file.") from None
                    external = True
                else:
                    raise DatabaseError(_explain(error, udfs)) from None


def _change(
    con: Connection, text: str, params: Params, udfs: bool, fetch: Callable[[Connection], Result]
) -> Result:
    from .stored.refresh import is_stale, refresh

    if re.search(r"(^|;)\s*(begin|start|commit|rollback|checkpoint|vacuum|force)\b", text, re.I):
        result = fetch(con.execute(text, params))
    else:
        with transaction(con):
            result = fetch(con.execute(text, params))
    con.execute(f"use {CATALOG}")
    if is_stale(con):
        from .udfs.functions import register

        if not udfs:
            register(con)
        refresh(con)
    return result


def _names_file(error: duckdb.Error, text: str) -> bool:
    """Whether the file that was refused is one that the user wrote, and not one from a view."""
    refused = re.search(r'Cannot access (?:file|directory) "(.*?)" -', str(error))
    if not refused:
        return False
    path = Path(refused[1])
    name = path.parent.name if re.search(r"\b(ex|im)port\s+database\b", text, re.I) else ""
    return any(part and part in text.replace("''", "'") for part in (path.name, name))


def _guard(statement: duckdb.Statement, file: Path, write: bool) -> None:
    """Refuse the ways around a read-only attachment: attaching it anew, or writing over it."""
    if statement.type == duckdb.StatementType.SELECT:
        return
    words = _outer_words(statement.query)
    keywords = [word.lower() for word in words]
    if write:
        _guard_base_tables(" ".join(word.strip('"') for word in keywords if word[:1] != "'"))
    if "detach" in keywords and not write:
        raise DatabaseError(f"DETACH is not allowed in a read-only query. {WRITE_HINT}")
    if "attach" in keywords or "export" in keywords:
        targets = [word for word in words if word.startswith("'")]
    elif "copy" in keywords and "to" in keywords and "database" not in keywords:
        targets = words[keywords.index("to") + 1 :][:2]
        if not targets[0].startswith("'") or targets[1:] == ["||"]:
            raise DatabaseError("COPY needs its file as one quoted string, such as 'out.csv'.")
    else:
        return
    for word in targets:
        name = word[1:-1].replace("''", "'").removeprefix("file://")
        target = Path(os.path.expanduser(name)).resolve()  # noqa: PTH111 (never raises)
        emptied = "copy" in keywords and "overwrite" in statement.query.lower()
        if (
            str(target) in (str(file), f"{file}.wal")
            or (target.exists() and target.samefile(file))
            or (emptied and target in file.parents)
        ):
            raise DatabaseError(f"{word} is, or holds, the database itself. Name another file.")


def _guard_base_tables(words: str) -> None:
    """Edited by hand, they would show old predictions against new efforts, or made-up ones."""
    names = [*re.findall(r"create table (\w+)", source("tables")), *stored_tables()]
    names.remove("custom_measures")
    table = rf"(?:{CATALOG} \. )?(?:main \. )?({'|'.join(names)})\b(?! \.)"
    verbs = (
        "update|into|delete from|truncate(?: table)?|(?:alter|drop|replace) table(?: if exists)?"
    )
    edit = re.search(rf"\b(?:{verbs}) {table}", words) or re.match(
        rf"copy {table}( \()? from", words
    )
    if not edit:
        return
    assignments = re.split(" where | from ", words.partition(" set ")[2])[0]
    columns = set(re.findall(r"(?:^|, )(\S+) =", assignments))
    if not (edit[0].startswith("update") and edit[1] == "experiments" and columns <= OPTIONS):
        raise DatabaseError(
            f"The table {edit[1]} follows from the study, and cannot be edited. Change the study "
            "or its data and run it again, or use import or drop. Of experiments, you may update "
            f"{', '.join(sorted(OPTIONS))}."
        )


def _outer_words(text: str) -> list[str]:
    """A statement's words and strings outside parentheses, with "(" for each bracketed part."""
    encoded, words, depth = text.encode(), [], 0
    for start, _ in duckdb.tokenize(text):
        token = _TOKEN.match(encoded[start:].decode())
        word = token[0] if token else ""
        if depth == 0:
            words.append(word)
        depth += (word == "(") - (word == ")")
    return words


def _explain(error: duckdb.Error, udfs: bool) -> str:
    message = first_paragraph(error)
    if "read-only mode" in message:
        return f"The query is read-only. {WRITE_HINT}"
    if "configuration has been locked" in message:
        return f"A read-only query cannot change DuckDB's settings. {WRITE_HINT}"
    if isinstance(error, duckdb.PermissionException):
        return f"{message}. A query may use only the files that its own text names."
    if udfs and "-> DOUBLE[]" in message:
        return (
            "wilcoxon() takes lists, and scott_knott() a list of lists. "
            "Build each as list(ae order by project)."
        )
    if missing := re.match(r"Table with name (.*?) does not exist", message):
        views = [name for name in names_in("views") if not is_macro(name)]
        return f"There is no table or view {missing[1]}. {suggestion(missing[1], views)}"
    place = re.search(r"^LINE \d+:.*\n *\^+", str(error), re.M)
    return f"{message}\n{place[0]}" if place else message
