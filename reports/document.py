"""Renders a user's own Jinja file against a database."""

import re
from pathlib import Path
from typing import Any

from markupsafe import Markup

from .. import schema
from ..messages import counted
from .errors import ReportError
from .experiment import choose_experiment, experiment_names
from .formats import plain
from .formats.rows import render_rows
from .formats.templating import Templates
from .result_tables import tables

SUFFIXES = {".tex": "latex", ".html": "html", ".htm": "html", ".md": "markdown", ".txt": "table"}


class QueryRows(list[dict[str, Any]]):
    """A query's rows. One row of one column also prints as that value."""

    def __init__(self, rows: schema.Rows, query: str, format: str) -> None:
        self.columns = plain.distinct(rows.columns)
        super().__init__(dict(zip(self.columns, row, strict=True)) for row in rows.rows)
        self._rows, self._query, self._format = rows, query, format

    @property
    def value(self) -> Any:
        if len(self) != 1 or len(self.columns) != 1:
            raise ReportError(
                f"one value is needed, but the query gave {counted(len(self), 'row')} of "
                f"{counted(len(self.columns), 'column')}: {self._query}"
            )
        return self[0][self.columns[0]]

    def __str__(self) -> str:
        return "–" if self.value is None else str(self.value)

    def table(
        self, caption: str | None = None, label: str | None = None, precision: int | None = None
    ) -> Markup:
        options = {"caption": caption, "label": label}
        return Markup(render_rows(self._rows, self._format, precision=precision, **options))


def render_file(
    template_path: str | Path, db: str | Path = schema.DEFAULT_DB, *, experiment: str | None = None
) -> str:
    """The file with its tags filled in, and every value escaped as its extension asks."""
    path = Path(template_path).expanduser()
    if not path.is_file():
        raise ReportError(f"There is no file {path}.")
    known = [SUFFIXES[suffix.lower()] for suffix in path.suffixes if suffix.lower() in SUFFIXES]
    if not known:
        raise ReportError(
            f"The name {path.name} does not say how to escape text. "
            f"Give it one of {', '.join(SUFFIXES)}, as in results.tex.jinja."
        )
    format = known[-1]
    with schema.connect(db) as con:
        names = experiment_names(con)
    if experiment is not None:
        choose_experiment(names, experiment)

    def sql(query: str, /, *values: Any, **named: Any) -> QueryRows:
        if re.search(r"\$experiment\b", query) and "experiment" not in named:
            named["experiment"] = choose_experiment(names, experiment)
        if values and named:
            raise ReportError("use ? or $names in one query, not both")
        rows = schema.query(str(query), db, params=values or named or None, files=False)
        return QueryRows(rows, query, format)

    def table(name: str, /, **options: Any) -> Markup:
        return Markup(
            tables.table(name, db, **{"experiment": experiment, "format": format} | options)
        )

    only = experiment or (names[0] if len(names) == 1 else None)
    functions = {"sql": sql, "table": table} | ({"experiment": only} if only else {})
    return Templates(path.parent, **functions).render(path.name, format)
