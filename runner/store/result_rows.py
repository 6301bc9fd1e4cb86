"""Results as rows of the base tables, and back."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from ..compute.result import Choice, Result
from .rows import AMONG, Connection, among, insert, insert_arrays, select

RESULT_TABLES = ("predictions", "prediction_intervals", "inner_predictions", "choices", "results")
# The fields of a result that are columns of `results`, as they are.
_TIMES = ("seconds", "inner_seconds")
_FACTS = ("fingerprint", "run_id", "error", "traceback", "has_inner", "base", *_TIMES)
_FILE = ("path", "is_read", "state")


def insert_results(con: Connection, results: list[Result]) -> None:
    if not results:
        return
    first = con.execute("select coalesce(max(result_id), 0) + 1 from results").fetchall()[0][0]
    for table in RESULT_TABLES:  # what is left of a result that another program deleted in part
        con.execute(f"delete from {table} where result_id >= {first}")
    numbered = dict(enumerate(results, first))
    facts = (*_FACTS, "digest", "computed_at", "levels")
    rows = [
        {
            "result_id": number,
            "needs": list(one.needs),
            "files": [dict(zip(_FILE, file, strict=True)) for file in one.files],
            **{n: getattr(one, n) for n in facts},
        }
        for number, one in numbered.items()
    ]
    insert(con, "results", rows)
    choices = [
        {"result_id": n, **it._asdict()} for n, one in numbered.items() for it in one.choices
    ]
    insert(con, "choices", choices)
    repeat, fold, project = np.concatenate([result.keys for result in results], axis=1)
    insert_arrays(
        con,
        "predictions by name from arrays",
        result_id=np.repeat(list(numbered), [len(result.predicted) for result in results]),
        repeat=repeat,
        fold=fold,
        project=project,
        predicted=np.concatenate([result.predicted for result in results]),
    )
    for number, result in numbered.items():
        insert_inner(con, result, number)
        if result.levels:
            level, place = known = np.nonzero(~np.isnan(result.low))
            insert_arrays(
                con,
                f"prediction_intervals by name select {number} as result_id, * from arrays",
                repeat=result.keys[0, place],
                project=result.keys[2, place],
                level=np.array(result.levels)[level],
                low=result.low[known],
                high=result.high[known],
            )


def insert_inner(con: Connection, result: Result, number: int) -> None:
    if not result.inner_sizes.size:
        return
    folds = np.unique(result.keys[:2], axis=1)
    repeat, fold = np.repeat(folds, result.inner_sizes, axis=1)
    insert_arrays(
        con,
        f"inner_predictions select {number}, repeat, fold, list(value order by place) "
        "from arrays group by repeat, fold",
        repeat=repeat,
        fold=fold,
        place=np.arange(len(fold)),
        value=result.inner,
    )
    empty = folds[:, result.inner_sizes == 0].T.tolist()
    rows = [{"result_id": number, "repeat": r, "fold": f, "predicted": []} for r, f in empty]
    insert(con, "inner_predictions", rows)


def load_results(con: Connection, fingerprints: Collection[str]) -> dict[str, Result]:
    """The stored results among these."""
    if not fingerprints:
        return {}
    text = f"from results where fingerprint in {AMONG} order by result_id"
    rows = select(con, text, among(fingerprints))
    ids = [row["result_id"] for row in rows]
    chosen = f"result_id in (select unnest('{ids}'::integer[]))"

    def add_arrays(text: str) -> None:
        """Give each row its share of the query's columns, which come in order of result."""
        columns = con.execute(text).fetchnumpy()
        cuts = np.searchsorted(columns.pop("result_id"), ids[1:])
        for name, values in columns.items():
            for row, part in zip(rows, np.split(values, cuts), strict=False):
                row[name] = part

    add_arrays(f"from predictions where {chosen} order by all")
    lists = f"(from inner_predictions where {chosen} order by result_id, repeat, fold)"
    add_arrays(f"select result_id, len(predicted) as inner_sizes from {lists}")
    add_arrays(f'select result_id, unnest(predicted) as "inner" from {lists}')
    add_arrays(f"""
        select result_id, coalesce(low, 'nan') as low, coalesce(high, 'nan') as high
        from (select result_id, levels, unnest(levels) as level from results where {chosen})
        inner join predictions using (result_id)
        left join prediction_intervals using (result_id, repeat, project, level)
        order by result_id, list_position(levels, level), repeat, fold, project
    """)
    choices: dict[int, list[Choice]] = defaultdict(list)
    text = f"select result_id, {', '.join(Choice._fields)} from choices where {chosen}"
    for number, *choice in con.execute(text).fetchall():
        choices[number].append(Choice(*choice))
    text = f"select fingerprint, digest from results where fingerprint in {AMONG}"
    members = among({member for row in rows for member in row["needs"]})
    digests = dict(con.execute(text, [members]).fetchall())
    loaded = {}
    for row in rows:
        shape = (len(row["levels"]), len(row["predicted"]) if row["levels"] else 0)
        loaded[row["fingerprint"]] = Result(
            **{name: row[name] for name in (*_FACTS, "predicted", "inner", "inner_sizes")},
            keys=np.stack([row["repeat"], row["fold"], row["project"]]).astype(np.int64),
            levels=tuple(row["levels"]),
            low=row["low"].reshape(shape),
            high=row["high"].reshape(shape),
            choices=choices[row["result_id"]],
            needs={member: digests[member] for member in row["needs"] if member in digests},
            files=[tuple(file.values()) for file in row["files"]],
            computed_at=row["computed_at"].isoformat(),
        )
    return loaded
