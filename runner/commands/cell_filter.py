"""Which stored cells a rerun's options name."""

import re
from collections.abc import Iterable

import duckdb

from ...messages import suggestion
from ..store import plans
from ..store.rows import Connection
from ..study.errors import StudyError

Wanted = str | Iterable[str] | None


def chosen_cells(
    con: Connection,
    experiment: str | None,
    wanted: dict[str, Wanted],
    failed: bool,
    where: str | None,
) -> dict[str, dict[str, set[str]]]:
    """The methods that meet every condition, by experiment and dataset."""
    names = plans.experiment_names(con, experiment)
    source = "cell_status"
    if where:
        shared = [row[0] for row in con.execute("describe cell_status").fetchall()[3:]]
        own = f"(select columns(lambda name: name not in {shared}) from measures)"
        source = f"cell_status left join {own} using (experiment, dataset, method)"
    try:
        text = f"select experiment, dataset, method, kind, status, ({where or 'true'}\n)::boolean"
        rows = [row for row in con.execute(f"{text} from {source}").fetchall() if row[0] in names]
    except duckdb.Error as error:
        cause = str(error).partition("LINE")[0].strip()
        if unknown := re.search(r'Referenced column "(.*)" not found', cause):
            columns = [row[0] for row in con.execute(f"describe from {source}").fetchall()]
            cause = f'there is no column "{unknown[1]}". {suggestion(unknown[1], columns)}'
        raise StudyError(f"where: {cause}") from None
    for place, (column, asked) in enumerate(wanted.items(), 1):
        if asked := {asked} if isinstance(asked, str) else set(asked or ()):
            known = dict.fromkeys(row[place] for row in rows)
            if name := min(asked - known.keys(), default=None):
                raise StudyError(f'There is no {column} "{name}". {suggestion(name, known)}')
            rows = [row for row in rows if row[place] in asked]
    rows = [row for row in rows if row[5] and (row[4] == "failed" or not failed)]
    if rows and all(row[3] == plans.IMPORTED for row in rows):
        raise StudyError("Those predictions were imported, so effortdb cannot compute them.")
    chosen: dict[str, dict[str, set[str]]] = {}
    for name, dataset, method, kind, *_ in sorted(rows):
        if kind != plans.IMPORTED:
            chosen.setdefault(name, {}).setdefault(dataset, set()).add(method)
    return chosen
