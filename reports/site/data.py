"""Reads all that one experiment's report needs, so that the file can be closed before rendering."""

from dataclasses import dataclass, replace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from ..experiment import Experiment, Record, contrasts, fetch, load_experiment
from ..figures.charts import FILES
from ..formats.escaping import slugs
from ..formats.templating import Templates
from ..result_tables.query import Options, QueryResult, run
from ..result_tables.tables import table_names

# The report's tables, in order. One that is set `per_dataset` goes to each dataset's section.
CONTENTS = (
    "failures",
    "leaderboard",
    "methods_by_datasets",
    "preprocessors_by_learners",
    "win_tie_loss",
    "rank_stability",
    "wilcoxon_holm",
    "friedman",
    "selected_features",
    "datasets",
    "measures",
    "scott_knott",
    "reasonability",
    "borda",
    "scott_knott_esd",
    "effect_sizes",
    "ensemble_comparison",
    "ensemble_members",
)
# Many queries read these. A temporary table of the same name hides the view, and is computed once.
SHARED = ("measures", "measure_values")
MOST_ESTIMATES = 400_000  # that one page holds, at about 8 bytes each


@dataclass
class ReportData:
    experiment: Experiment
    tables: dict[str, QueryResult]  # by the name of their files, like the figures
    figures: dict[str, QueryResult]
    rows: dict[str, list[Record]]  # of each file in queries/


def gather(con: Connection, name: str, options: Options, templates: Templates) -> ReportData:
    experiment = load_experiment(con, name)

    def result(file: str, against: str | None = None) -> QueryResult:
        return run(con, file, experiment, replace(options, against=against), templates)

    others = [pair["against"] for pair in contrasts(con) if pair["experiment"] == name]
    compared = {
        f"optimism-{s}": result("tables/optimism.jinja", o) for o, s in slugs(others).items()
    }
    for view in SHARED:
        con.execute(f"create temp table {view} as from {view} where experiment = ?", [name])
    added = sorted(table_names(templates.own).keys() - table_names().keys())
    tables = {table: result(f"tables/{table}.jinja") for table in (*CONTENTS, *added)}
    known = {table.file: table for table in tables.values()}
    figures = {figure: known.get(file) or result(file) for figure, file in FILES.items()}
    rows = {
        file.stem: fetch(con, file.read_text("utf-8"), experiment=name, most=MOST_ESTIMATES)
        for file in Path(__file__).with_name("queries").glob("*.sql")
    }
    for view in SHARED:
        con.execute(f"drop table temp.{view}")
    return ReportData(experiment, tables | compared, figures, rows)
