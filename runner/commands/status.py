"""What is available, and how far each experiment has come."""

from typing import TYPE_CHECKING

from ...messages import suggestion
from ...schema import DEFAULT_DB, Rows, query
from ..study.errors import StudyError

if TYPE_CHECKING:
    import pandas as pd

    from ...schema.database import Location

_PROGRESS = """
select
    experiment,
    count(distinct dataset) as datasets,
    count(distinct method) as methods,
    count(*) as cells,
    count(*) filter (status = 'done') as done,
    count(*) filter (status = 'failed') as failed,
    count(*) filter (status = 'pending') as pending,
    round(coalesce(sum(seconds), 0), 1) as seconds,
    date_trunc('second', max(computed_at)) as last_result_utc,
    bool_or(optimistic) as optimistic,
from cell_status
where experiment = coalesce(?, experiment)
group by experiment
order by experiment
"""
_FAILURES = """
select experiment, dataset, method, error
from cell_status
where status = 'failed' and experiment = coalesce(?, experiment)
order by experiment, dataset, method
"""


def status_rows(db: "Location" = DEFAULT_DB, experiment: str | None = None) -> Rows:
    rows = query(_PROGRESS, db, params=[experiment])
    if experiment is not None and not rows.rows:
        known = [name for (name,) in query("select experiment from experiments order by all", db)]
        raise StudyError(
            f'The database has no experiment "{experiment}". {suggestion(experiment, known)}'
        )
    return rows


def failure_rows(db: "Location" = DEFAULT_DB, experiment: str | None = None) -> Rows:
    return query(_FAILURES, db, params=[experiment])


def dataset_rows() -> Rows:
    from ...data import catalogue

    columns = ("name", "projects", "target", "unit", "dated", "synthetic", "available", "credit")
    return Rows.of([[entry[key] for key in columns] for entry in catalogue()], columns)


def method_rows() -> Rows:
    from ...estimators import COMBINERS, LEARNERS, PREPROCESSORS, learner, preprocessor
    from ..study.steps import spelled

    found = [(name, preprocessor(name), "preprocessor") for name in PREPROCESSORS]
    found += [(name, learner(name), "learner") for name in LEARNERS]
    records = [
        (
            name,
            "filter" if getattr(spec, "is_filter", False) else kind,
            ", ".join(
                f"{key}={'auto' if one.default is None else spelled(one.default)}"
                for key, one in spec.parameters.items()
            ),
            spec.summary,
        )
        for name, spec, kind in found
    ]
    records += [(name, "combiner", "", summary) for name, summary in COMBINERS.items()]
    return Rows.of(records, ("name", "kind", "parameters", "summary"))


def status(db: "Location" = DEFAULT_DB, *, experiment: str | None = None) -> "pd.DataFrame":
    """One row for each experiment: how many of its cells are done, failed and pending."""
    return status_rows(db, experiment).frame()


def failures(db: "Location" = DEFAULT_DB, *, experiment: str | None = None) -> "pd.DataFrame":
    """The failed cells and their errors. `cell_status` also has the tracebacks."""
    return failure_rows(db, experiment).frame()


def datasets() -> "pd.DataFrame":
    """The catalogue of datasets. Nothing is downloaded."""
    return dataset_rows().frame()


def methods() -> "pd.DataFrame":
    """The built-in preprocessors, filters, learners and combiners, with their defaults."""
    return method_rows().frame()
