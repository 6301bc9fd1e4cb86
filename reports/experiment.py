"""What a database says about one experiment: the facts that every table and report needs."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from .. import schema
from .errors import ReportError, unknown
from .formats.escaping import slugs

Record = dict[str, Any]

READING = (duckdb.StatementType.SELECT, duckdb.StatementType.CREATE)  # PIVOT creates a type


@dataclass
class Experiment:
    name: str
    settings: Record  # its row of `experiments`
    datasets: dict[str, Record]  # like the next two, in the study's order
    methods: dict[str, Record]  # the contestants
    measures: dict[str, Record]
    unfinished: list[Record]  # failed and pending cells
    repeats: int
    others: list[str]  # the file's other experiments
    stale: bool  # cells have changed since the tests and rankings were last computed

    @cached_property
    def slugs(self) -> dict[str, str]:
        """Each dataset's name in files, labels and links."""
        return slugs(list(self.datasets))

    @property
    def contests(self) -> list[str]:
        """The measures that the leaderboard counts."""
        return [name for name, row in self.measures.items() if row["in_contests"]]

    @property
    def main_measure(self) -> str:
        return "mae" if "mae" in self.contests else self.contests[0]

    def marks(self, datasets: list[str]) -> dict[str, list[str]]:
        """Which of these datasets give optimistic results, and which are synthetic."""
        return {
            mark: marked
            for mark in ("optimistic", "synthetic")
            if (marked := [name for name in datasets if self.datasets[name][mark]])
        }


def fetch(con: Connection, query: str, **values: Any) -> list[Record]:
    return fetch_with_columns(con, query, **values)[1]


def fetch_with_columns(
    con: Connection, query: str, **values: Any
) -> tuple[list[str], list[Record]]:
    """Run a query with those of the values that it names as $parameters."""
    used = {name: values[name] for name in re.findall(r"\$(\w+)", query) if name in values}
    try:
        # The connection reaches no file but the database's own, which COPY could overwrite.
        if any(statement.type not in READING for statement in con.extract_statements(query)):
            raise ReportError("A template's query may only read the database.")
        rows = con.execute(query, used).fetchall()
    except duckdb.Error as error:
        raise ReportError(f"The query failed: {error}") from None
    columns = [column[0] for column in con.description]
    return columns, [dict(zip(columns, row, strict=True)) for row in rows]


def by_dataset(records: list[Record]) -> defaultdict[str, list[Record]]:
    found = defaultdict(list)
    for record in records:
        found[record["dataset"]].append(record)
    return found


def experiment_names(con: Connection) -> list[str]:
    names = [row["experiment"] for row in fetch(con, "select experiment from experiments")]
    if not names:
        raise ReportError("The database holds no experiment yet. Run or import one first.")
    return sorted(names)


def experiment_pairs(con: Connection) -> list[Record]:
    """The pairs of experiments that share a dataset, each way round, and how they differ."""
    return fetch(
        con,
        """with used as (from datasets join experiments using (experiment) where not is_donor)
        select
            here.experiment,
            there.experiment as against,
            bool_or(here.optimistic <> there.optimistic) as in_optimism,
            bool_or(here.optimistic and not there.optimistic) as is_flattered,
            bool_or(here.validation <> there.validation) as in_validation,
        from used as here join used as there using (dataset)
        where here.experiment <> there.experiment
        group by all order by all""",
    )


def choose_experiment(names: list[str], experiment: str | None) -> str:
    if experiment is None and len(names) > 1:
        listed = ", ".join(names)
        raise ReportError(f"There are several experiments: {listed}. Name one with --experiment.")
    if experiment is not None and experiment not in names:
        raise unknown("experiment", experiment, names)
    return experiment or names[0]


def load_experiment(con: Connection, experiment: str | None) -> Experiment:
    names = experiment_names(con)
    name = choose_experiment(names, experiment)

    def by(key: str, source: str) -> dict[str, Record]:
        rows = fetch(con, f"from {source} experiment = $name order by position", name=name)
        return {row[key]: row for row in rows}

    datasets = by("dataset", "dataset_summary where")
    unfinished = fetch(
        con,
        """select dataset, method, status, contestant from cell_status
        where experiment = $name and status <> 'done' order by status, dataset, method""",
        name=name,
    )
    [splits] = fetch(
        con, "select max(repeat) as repeats from splits where experiment = $name", name=name
    )
    return Experiment(
        name,
        fetch(con, "from experiments where experiment = $name", name=name)[0],
        datasets,
        by("method", "methods where kind <> 'candidate' and"),
        by("measure", "measure_definitions where"),
        unfinished,
        splits["repeats"] or 1,
        [other for other in names if other != name],
        schema.is_stale(con, name),
    )
