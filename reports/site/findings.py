"""Reads all that one experiment's report needs, so that the file can be closed before rendering."""

from dataclasses import dataclass, replace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from .. import study
from ..formats.escaping import slugs
from ..formats.templating import Templates
from ..result_tables import definition
from ..result_tables.definition import Options, Result
from ..result_tables.tables import table_names
from ..study import Record, Study, fetch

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
class Findings:
    study: Study
    tables: dict[str, Result]  # by the name of their files
    facts: dict[str, list[Record]]  # the rows of each file in queries/


def gather(con: Connection, experiment: str, options: Options, templates: Templates) -> Findings:
    own = study.load(con, experiment)
    others = [pair["against"] for pair in study.contrasts(con) if pair["experiment"] == experiment]
    compared = {
        f"optimism-{stem}": definition.run(
            con, "optimism", own, replace(options, against=other), templates
        )
        for other, stem in slugs(others).items()
    }
    for view in SHARED:
        con.execute(f"create temp table {view} as from {view} where experiment = ?", [experiment])
    added = sorted(table_names(templates.own).keys() - table_names().keys())
    tables = {
        name: definition.run(con, name, own, options, templates) for name in (*CONTENTS, *added)
    }
    facts = {
        file.stem: fetch(con, file.read_text("utf-8"), experiment=experiment, most=MOST_ESTIMATES)
        for file in Path(__file__).with_name("queries").glob("*.sql")
    }
    for view in SHARED:
        con.execute(f"drop table temp.{view}")
    return Findings(own, tables | compared, facts)
