"""Running this folder's numbered SQL files, which are named number_part_table.sql."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection as Connection

from ..custom import check_measure
from ..sources import names_in, source

Item = TypeVar("Item")

BATCH = 500_000  # predictions, or pairs, that one statement works on; this bounds memory
PARTS = ("guessing", "dataset", "overall")


def steps(part: str) -> list[str]:
    return [f"stored/{name}" for name in names_in("stored") if re.match(rf"\d+_{part}", name)]


def tables(part: str, pattern: str = r"insert into (stored_\w+)") -> set[str]:
    return {table for step in steps(part) for table in re.findall(pattern, source(step))}


def compute(con: Connection, part: str, experiment: str, datasets: list[str]) -> None:
    """Fill the part's tables for these datasets."""
    text = "select measure, expression from custom_measures where experiment = ?"
    custom = dict(con.execute(text, [experiment]).fetchall())
    for name, expression in custom.items() if part == "dataset" else ():
        check_measure(name, expression)  # the file may be someone else's
    found = con.execute(source("stored/options"), {"experiment": experiment}).fetchall()
    [(controls, vectors, measures, methods)] = found
    choices = {
        "experiment": [experiment],
        "control": controls or [],
        "vector": vectors or [],
        "measures": batches((measure, methods**2 // 2) for measure in measures),
    }
    shares = _shares(con, experiment, datasets) if part == "dataset" else [{"datasets": [datasets]}]
    for share in shares:
        for step in steps(part):
            run(con, step, custom, **choices, **share)
        for table in tables(part, r"temp table (?:if not exists )?(\w+)"):
            con.execute(f"drop table if exists temp.{table}")


def run(con: Connection, step: str, custom: dict[str, str], **choices: Sequence[Any]) -> None:
    """Run a step once for every combination of the parameters that it names."""
    choices["custom"] = list(custom)
    named = [name for name in choices if re.search(rf"\${name}\b", source(step))]
    for chosen in product(*(choices[name] for name in named)):
        values = dict(zip(named, chosen, strict=True))
        sql = source(step).replace("{expression}", custom.get(values.get("custom", ""), ""))
        for statement in con.extract_statements(sql):
            con.execute(statement, {name: values[name] for name in statement.named_parameters})


def _shares(con: Connection, experiment: str, datasets: list[str]) -> Iterator[dict[str, Any]]:
    """Batches of datasets, each with the batches in which its methods' predictions are read."""
    values = {"experiment": experiment, "datasets": datasets}
    cells = con.execute(source("stored/sizes"), values).fetchall()
    rivals = Counter(dataset for dataset, _, contestant, _ in cells if contestant)
    for batch in batches((d, ranked * (size + rivals[d])) for d, _, ranked, size in cells):
        own = [cell[1:] for cell in cells if cell[0] in batch]
        yield {
            "datasets": [batch],
            "methods": batches((method, size) for method, _, size in own),
            "contestants": batches((method, size) for method, ranked, size in own if ranked),
        }


def batches(weights: Iterable[tuple[Item, int]]) -> list[list[Item]]:
    """The distinct items in order, in runs that weigh at most BATCH unless one alone is heavier."""
    totals: Counter[Item] = Counter()
    for item, weight in weights:
        totals[item] += weight
    runs: list[list[Item]] = [[]]
    load = 0
    for item, weight in totals.items():
        if runs[-1] and load + weight > BATCH:
            runs.append([])
            load = 0
        runs[-1].append(item)
        load += weight
    return runs
