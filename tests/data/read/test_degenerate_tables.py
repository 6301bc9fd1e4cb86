"""Tables that are constant, collinear, mostly empty or all equal give a result or our error."""

import datetime as dt
from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import pytest
from histories import save, text, workbook

from effortdb.data import (
    DataError,
    Source,
    load,
    load_new,
    load_with_new,
    read_columns,
    starter_study,
)

pytestmark = pytest.mark.filterwarnings("error")

NAMES = [
    *("Size", "Size", "Team", "Id", "Start", "End", "Status", "Done", "% Done", "Labels", "Labels"),
    *("Estimate", "Title", "cplx", "Rate", "Effort", "", "2020", "Issue key", "Parent id"),
    *("Time Spent", "Σ Time Spent", "Original Estimate", "Created", "Resolved", "Issue Type"),
]
ODD = [0, 1, -1, 1e-300, 1e300, "NA", "?", "yes", "M", "Done", "Open", "1d 2h", "1.200", "Total"]
ODD += [dt.date(2020, 2, 29), "01/02/2020", "Epic", "a, b", "=A1", "15%"]


def degenerate(random):
    count = random.choice([0, 1, 2, 3, 5, 12, 40])
    base = [random.randint(1, 99) for _ in range(count)]

    def column():
        value, factor, some = random.choice(ODD), random.choice([1, 2.5, -1]), random.sample(ODD, 3)
        cell = random.choice(
            [
                lambda number: "",
                lambda number: value,
                lambda number: number * factor,
                lambda number: number % 7 + 1,
                lambda number: some[number % 3],
                lambda number: dt.date(2020, 1, 1) + dt.timedelta(number),
            ]
        )
        share = random.choice([1, 1, 1, 0.1])
        return [cell(number) if random.random() < share else "" for number in base]

    names = random.sample(NAMES, random.choice([0, 1, 2, 4, 9]))
    effort = random.choice([base, base, base, [5] * count, column()])
    rows = [list(row) for row in zip(*(column() for _ in names), effort, strict=True)]
    return [*names, "Effort"], rows[:1] * count if random.random() < 0.1 else rows


@pytest.mark.parametrize(("form", "runs"), [("csv", 300), ("frame", 100), ("workbook", 40)])
def test_a_degenerate_table_gives_a_result_or_a_clear_error(tmp_path, form, runs):
    outcomes = Counter()

    def attempt(read, *arguments):
        try:
            result = read(*arguments)
        except DataError as error:
            assert 20 < len(str(error)) < 1000
            return None
        outcomes[read] += 1
        return result

    for seed in range(runs):
        random = Random(seed)
        header, rows = degenerate(random)
        if form == "frame":
            place = {"frame": pd.DataFrame(rows, columns=header).replace("", None).infer_objects()}
        elif form == "workbook":
            place = {"path": workbook(tmp_path, Data=[header, *rows])}
        else:
            place = {"path": save(tmp_path, text(rows, header, delimiter=random.choice(",;\t")))}
        dates = {"started": "Start", "finished": "End"}
        dates = {key: name for key, name in dates.items() if name in header}
        target = "Time Spent" if "Time Spent" in header and seed % 2 else "Effort"
        if history := attempt(load, Source(name="a", target=target, **place, **dates)):
            assert history.x.shape == (len(history.effort), len(history.features))
            assert not np.isinf(history.x).any()
            assert (np.isfinite(history.effort) & (history.effort > 0)).all()
            if new := attempt(load_new, history, Source(name="new", **place)):
                assert new.x.shape == (len(new.labels), len(history.features))
        attempt(load_with_new, Source(name="a", target=target if seed % 3 else None, **place))
        attempt(read_columns, *place.values(), header[:2], header[:1])
        if "path" in place:
            attempt(starter_study, place["path"])
    assert runs / 10 < outcomes[load] < runs
    assert outcomes[load_new] > runs / 20
