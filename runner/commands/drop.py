"""`drop`: the only way that stored work is deleted."""

from pathlib import Path

from ...schema import DEFAULT_DB, invalidate, transaction
from ...schema.database import Location
from ..store import plans, results
from ..store.commit import update_statistics, writing
from ..store.rows import select
from ..study.errors import StudyError


def drop(
    experiment: str | None = None,
    db: Location = DEFAULT_DB,
    *,
    unused: bool = False,
    wait: float = 60.0,
) -> int:
    """Remove an experiment, and with `unused` every result that no experiment names any more.

    Results that another experiment shares stay. Returns how many results were deleted.
    """
    if experiment is None and not unused:
        raise StudyError("Name the experiment to drop, or pass --unused.")
    db = Path(db).expanduser()
    with writing(db, wait=wait) as con:
        plans.experiment_names(con, experiment)
        with transaction(con):
            rows = select(
                con,
                """
                select fingerprint from results
                where fingerprint not in (
                    select fingerprint from cells where experiment is distinct from $1
                ) and ($2 or run_id in (select run_id from runs where experiment = $1)
                    or fingerprint in (select fingerprint from cells))
                """,
                experiment,
                unused,
            )
            results.delete(con, [row["fingerprint"] for row in rows])
            con.execute("delete from runs where run_id not in (select run_id from results)")
            if experiment is not None:
                for table in plans.PLAN_TABLES:
                    con.execute(f"delete from {table} where experiment = ?", [experiment])
                invalidate(con, experiment)
    update_statistics(db, wait)
    return len(rows)
