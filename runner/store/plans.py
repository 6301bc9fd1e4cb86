"""An experiment's stored plan: its settings, datasets, splits, methods and cells."""

from collections.abc import Sequence

from ...messages import counted, listed, suggestion
from ...schema import invalidate
from ..grouping import grouped
from ..study.errors import StudyError
from . import checksums
from .datasets import insert_splits
from .rows import AMONG, Connection, Row, among, insert, select

Document = dict[str, list[Row]]  # each of the plan's tables, and its rows
PLAN_TABLES = (
    "experiments",
    "custom_measures",
    "datasets",
    "projects",
    "splits",
    "methods",
    "cells",
)
IMPORTED = "imported"
_DESCRIPTIVE = {"description", "study", "definition", "origin"}  # no statistic depends on these


def experiment_row(con: Connection, name: str) -> Row | None:
    return next(iter(select(con, "from experiments where experiment = ?", name)), None)


def experiment_names(con: Connection, asked: str | None = None) -> list[str]:
    """Every experiment, or the one asked for once it is known to exist."""
    names = [
        row[0] for row in con.execute("select experiment from experiments order by all").fetchall()
    ]
    if asked is not None and asked not in names:
        raise StudyError(f'The database has no experiment "{asked}". {suggestion(asked, names)}')
    return names if asked is None else [asked]


def stored_cells(con: Connection, name: str, imported: bool = False) -> dict[tuple[str, str], str]:
    text = (
        "select dataset, method, fingerprint from cells join methods using (experiment, method) "
        f"where experiment = ? and (kind = '{IMPORTED}') = ?"
    )
    return {(row[0], row[1]): row[2] for row in con.execute(text, [name, imported]).fetchall()}


def _cells(rows: Document) -> dict[tuple[str, str], str]:
    return {(row["dataset"], row["method"]): row["fingerprint"] for row in rows["cells"]}


def is_stored(con: Connection, name: str, rows: Document) -> bool:
    old = experiment_row(con, name)
    same = old is not None and old["definition"] == rows["experiments"][0]["definition"]
    return same and stored_cells(con, name) == _cells(rows)


def check_replaceable(con: Connection, name: str, rows: Document, replace: bool) -> str | None:
    """Refuse to overwrite a different study. Returns a remark on what an edit takes away."""
    old, new = experiment_row(con, name), rows["experiments"][0]
    if old is None:
        return None
    before, after = stored_cells(con, name), _cells(rows)
    imported = stored_cells(con, name, imported=True)
    if method := min({key[1] for key in imported} & {key[1] for key in after}, default=None):
        raise StudyError(
            f'Experiment "{name}" has an imported method "{method}". Rename the study\'s method.'
        )
    # A study built in Python has no file to know it by, so it must at least overlap the stored one.
    edited = old["origin"] == new["origin"] and (
        new["origin"] != "python" or before.keys() & after.keys()
    )
    if not (replace or edited or before.items() <= after.items()):
        raise StudyError(
            f'The database holds a different study named "{name}" (from {old["origin"]}). '
            "Give this one another name, use another --db, or pass --replace to take its place."
        )
    if not (gone := before.keys() - after.keys()):
        return None
    what = sorted({key[1] for key in gone} - {key[1] for key in after})
    what += sorted({key[0] for key in gone} - {key[0] for key in after})
    return (
        f'{counted(len(gone), "cell")} left the rankings of "{name}" ({listed(what)}). '
        "Their predictions stay in the file until `effortdb drop --unused`."
    )


def write(con: Connection, name: str, rows: Document) -> None:
    """Put a plan in the place of the stored one, keeping imported methods. Needs a transaction."""
    old, before = experiment_row(con, name), stored_cells(con, name)
    imported = stored_cells(con, name, imported=True)
    measures = select(
        con, "select * exclude experiment from custom_measures where experiment = ?", name
    )
    # A dataset that only imported methods are left on stays for their sake.
    kept = {dataset for dataset, _ in imported} - {row["dataset"] for row in rows["datasets"]}
    conditions = {
        **dict.fromkeys(
            ("datasets", "projects", "splits"), (f"dataset not in {AMONG}", [among(kept)])
        ),
        "cells": (f"method not in {AMONG}", [among({method for _, method in imported})]),
        "methods": (f"kind <> '{IMPORTED}'", []),
    }
    for table in PLAN_TABLES:
        condition, values = conditions.get(table, ("true", []))
        con.execute(f"delete from {table} where experiment = ? and {condition}", [name, *values])
    insert_plan(con, name, rows)
    new = rows["experiments"][0]
    if (
        old is None
        or any(old[key] != new[key] for key in new.keys() - _DESCRIPTIVE)
        or measures != rows["custom_measures"]
    ):
        invalidate(con, name)
    else:
        for dataset in {key[0] for key, _ in before.items() ^ _cells(rows).items()}:
            invalidate(con, name, dataset)


def insert_plan(con: Connection, name: str, rows: Document) -> None:
    for table in PLAN_TABLES:
        if table == "splits":
            insert_splits(con, name, rows[table])
        else:
            insert(con, table, [{**row, "experiment": name} for row in rows[table]])
    if stored_cells(con, name, imported=True):
        bind_imported(con, name)
    checksums.sign_plan(con, name)


def move(con: Connection, moves: Sequence[list[str]]) -> None:
    """Give cells the fingerprints that fitting found for them, unless a run has done so since."""
    for own in grouped(moves, lambda move: move[0]):
        with checksums.changing_plan(con, own[0][0]):
            con.executemany(
                "update cells set fingerprint = $5 "
                "where experiment = $1 and dataset = $2 and method = $3 and fingerprint = $4",
                own,
            )
    for experiment, dataset in {(move[0], move[1]) for move in moves}:
        invalidate(con, experiment, dataset)


def bind_imported(con: Connection, name: str) -> None:
    """Tie imported cells to their efforts and splits: if those change, the cells are pending."""
    con.execute(
        f"""
        update cells
        set fingerprint = md5(to_json([cells.experiment, cells.dataset, cells.method, basis]))
        from (
            select dataset, md5(string_agg(
                concat_ws(' ', repeat, actual, fold, position, train_from, train_to), ','
                order by repeat, project
            )) as basis
            from splits join projects using (experiment, dataset, project)
            where experiment = $1 group by dataset
        ) as bases
        where cells.experiment = $1 and cells.dataset = bases.dataset and cells.method in (
            select method from methods where experiment = $1 and kind = '{IMPORTED}'
        )
        """,
        [name],
    )
