"""Fill a database with given predictions, without the runner."""

import hashlib
from datetime import datetime

import numpy as np

from effortdb import schema

NOW = datetime(2026, 1, 1)


def filled(path, datasets, experiment="e", *, refresh=True, **details):
    """Add an experiment of {dataset: (actual, {method: predicted})} to the file; return its path.

    `predicted` holds a value per project, or a row of them per repeat, with NaN for a project that
    is never tested. A string in its place is a failed cell's error, and None a pending cell.
    For `details`, see `fill`.
    """
    with schema.connect(path, write=True, create=True, udfs=refresh) as con:
        with schema.transaction(con):
            fill(con, datasets, experiment, **details)
        if refresh:
            schema.refresh(con)
    return path


def fill(
    con,
    datasets,
    experiment="e",
    *,
    methods=(),
    about=(),
    splits=(),
    choices=(),
    measures=(),
    **options,
):
    """
    methods:  {method: {column of `methods`: value}}; "log+1nn" names its preprocessor and learner
    about:    {dataset: {column of `datasets`: value}}
    splits:   {dataset: [(fold, position, train_from, train_to) arrays per repeat]}, with fold 0
              for a project that is never tested; leave-one-out by default
    choices:  {(dataset, method): [(fold, kind, value)]}, optionally followed by weight and note
    measures: [(name, expression, better, vector)]
    options:  columns of `experiments`
    """
    insert(con, "experiments", experiment=experiment, **options)
    insert(
        con,
        "runs",
        run_id=experiment,
        experiment=experiment,
        command="import",
        versions={"key": ["effortdb"], "value": ["0"]},
        platform="test",
        started_at=NOW,
    )
    for measure in measures:
        con.execute("insert into custom_measures values (?, ?, ?, ?, ?)", [experiment, *measure])
    names = dict.fromkeys(method for _, cells in datasets.values() for method in cells)
    for position, method in enumerate(names):
        preprocessor, _, learner = method.rpartition("+")
        row = {"kind": "single", "preprocessor": preprocessor or "none", "learner": learner}
        row |= dict(methods).get(method, {})
        insert(con, "methods", experiment=experiment, method=method, position=position, **row)
    for position, (dataset, (actual, cells)) in enumerate(datasets.items()):
        actual = np.asarray(actual, dtype=float)
        key = {"experiment": experiment, "dataset": dataset}
        row = {
            "digest": digest(actual),
            "target": "effort",
            "optimistic": options.get("protocol") == "published",
        }
        insert(con, "datasets", **key, position=position, **row | dict(about).get(dataset, {}))
        project = np.arange(1, len(actual) + 1)
        append(con, "projects", key, project=project, actual=actual)
        repeats = dict(splits).get(dataset) or [(project, project - 1, 0, len(actual))]
        for repeat, split in enumerate(repeats, 1):
            columns = zip(
                ("fold", "position", "train_from", "train_to"),
                np.broadcast_arrays(*split),
                strict=True,
            )
            append(con, "splits", key | {"repeat": repeat}, project=project, **dict(columns))
        folds = np.array([split[0] for split in repeats])
        _add_cells(con, key, cells, folds, dict(choices))
    con.execute("update splits set fold = null, train_from = null, train_to = null where fold = 0")


def _add_cells(con, key, cells, folds, choices):
    [(last,)] = con.execute("select coalesce(max(result_id), 0) from results").fetchall()
    ids = {method: last + number for number, method in enumerate(cells, 1)}
    prints = {method: f"{key['experiment']}/{key['dataset']}/{method}" for method in cells}
    con.execute(
        "insert into cells select ?, ?, unnest(?::varchar[]), unnest(?::varchar[]), null",
        [*key.values(), list(prints), list(prints.values())],
    )
    ended = {method: cell for method, cell in cells.items() if cell is not None}
    done = {
        method: np.asarray(cell, dtype=float)
        for method, cell in ended.items()
        if not isinstance(cell, str)
    }
    con.execute(
        """insert into results (run_id, seconds, computed_at, result_id, fingerprint, error, digest)
        select ?, 0.5, ?, unnest(?::integer[]), unnest(?::varchar[]),
            unnest(?::varchar[]), unnest(?::varchar[])""",
        [
            key["experiment"],
            NOW,
            [ids[method] for method in ended],
            [prints[method] for method in ended],
            [None if method in done else cell for method, cell in ended.items()],
            [digest(done[method]) if method in done else None for method in ended],
        ],
    )
    repeat, row = np.nonzero(folds)
    if done:
        append(
            con,
            "predictions",
            {},
            result_id=np.repeat([ids[method] for method in done], len(row)),
            repeat=np.tile(repeat + 1, len(done)),
            fold=np.tile(folds[repeat, row], len(done)),
            project=np.tile(row + 1, len(done)),
            predicted=np.concatenate([np.atleast_2d(cell)[repeat, row] for cell in done.values()]),
        )
    for method in done:
        for fold, *choice in choices.get((key["dataset"], method), ()):
            values = [ids[method], fold and 1, fold, *choice, None, None][:7]
            con.execute("insert into choices values (?, ?, ?, ?, ?, ?, ?, null)", values)


def digest(values):
    return hashlib.sha256(values.tobytes()).hexdigest()[:16]


def insert(con, table, **row):
    marks = ", ".join("?" * len(row))
    con.execute(f"insert into {table} ({', '.join(row)}) values ({marks})", list(row.values()))


def append(con, table, constants, **arrays):
    con.register("batch", {name: np.array(values) for name, values in arrays.items()})
    columns = "".join(f", ? as {name}" for name in constants)
    con.execute(
        f"insert into {table} by name select *{columns} from batch", list(constants.values())
    )
    con.unregister("batch")


def made_up(projects=30, methods=4, seed=0):
    """Log-normal efforts, and methods m1, m2, ... that estimate them ever worse."""
    random = np.random.default_rng([seed, projects, methods])
    actual = np.exp(random.normal(6, 1, projects))
    spreads = np.linspace(0.1, 1.2, methods)
    return actual, {
        f"m{number}": actual * np.exp(random.normal(0, spread, projects))
        for number, spread in enumerate(spreads, 1)
    }
