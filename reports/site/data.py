"""Reads all that one experiment's report needs, so that the file can be closed before rendering."""

from dataclasses import dataclass, replace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from ..experiment import Experiment, Record, experiment_pairs, fetch, load_experiment
from ..figures.charts import FILES
from ..formats.escaping import slugs
from ..formats.templating import Templates
from ..result_tables.query import Options, QueryResult, run
from ..result_tables.tables import table_names

# The report's tables, in order. One that is set `per_dataset` goes to each dataset's section.
CONTENTS = (
    "failures",
    "leaderboard",
    "control",
    "control_overall",
    "methods_by_datasets",
    "preprocessors_by_learners",
    "win_tie_loss",
    "rank_stability",
    "wilcoxon_holm",
    "bayesian",
    "friedman",
    "selected_features",
    "cost",
    "datasets",
    "measures",
    "intervals",
    "scott_knott",
    "reasonability",
    "borda",
    "scott_knott_esd",
    "effect_sizes",
    "ensemble_comparison",
    "ensemble_members",
)
# The tables that set another experiment beside it, and how the two must differ.
COMPARISONS = {
    "side_by_side": "in_validation",
    "optimism_overall": "in_optimism",
    "optimism": "in_optimism",
}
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

    pairs = {pair["against"]: pair for pair in experiment_pairs(con) if pair["experiment"] == name}
    compared = {
        f"{table}-{stem}": result(f"tables/{table}.jinja", other)
        for other, stem in slugs(list(pairs)).items()
        for table, difference in COMPARISONS.items()
        if pairs[other][difference]
    }
    for view in SHARED:
        con.execute(f"create temp table {view} as from {view} where experiment = ?", [name])
    added = sorted(table_names(templates.own).keys() - table_names().keys())
    tables = {table: result(f"tables/{table}.jinja") for table in (*CONTENTS, *added)}
    known = {table.file: table for table in tables.values()}
    figures = {figure: known.get(file) or result(file) for figure, file in FILES.items()}
    board = tables["leaderboard"].records
    values = {
        "experiment": name,
        "most": MOST_ESTIMATES,
        "leader": board[0]["method"] if board else "",
        "control": experiment.settings["control"] or "",
        "measure": experiment.main_measure,
    }
    rows = {
        file.stem: fetch(con, file.read_text("utf-8"), **values)
        for file in Path(__file__).with_name("queries").glob("*.sql")
    }
    for view in SHARED:
        con.execute(f"drop table temp.{view}")
    return ReportData(experiment, tables | compared, figures, rows)
