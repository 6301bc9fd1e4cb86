"""Runs a table's definition: the query, caption and columns in templates/tables/NAME.jinja."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from ..errors import ReportError, unknown
from ..formats.templating import Templates
from ..study import Record, Study, fetch_with_columns


@dataclass(frozen=True)
class Options:
    datasets: Sequence[str] | None = None
    methods: Sequence[str] | None = None
    measure: str | None = None
    against: str | None = None
    top: int | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    precision: int | None = None
    caption: str | None = None
    label: str | None = None
    flat: bool = False  # for CSV, JSON or a frame, which have no bars, caption or note

    def shown(self, name: str) -> str:
        return str(self.names.get(name, name))


@dataclass
class Result:
    """A query's rows, with all that is needed to lay them out once the database is closed."""

    name: str
    study: Study
    options: Options
    templates: Templates
    fields: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(self.options.datasets or self.study.datasets))

    def definition(self, dataset: str | None = None) -> dict[str, Any]:
        """What the table's file sets, when it is about one dataset or about all the chosen ones."""
        study, options = self.study, self.options
        datasets = [options.shown(name) for name in ([dataset] if dataset else self.datasets)]
        return self.templates.variables(
            f"tables/{self.name}.jinja",
            study=study,
            measure=options.measure,
            against=options.against,
            datasets=datasets,
            place=datasets[0] if len(datasets) == 1 else f"{len(datasets)} datasets",
            records=[row for row in self.records if dataset in (None, row.get("dataset"))],
            shown=options.shown,
            label_of=self.measure_label,
        ) | {"fields": self.fields}

    def measure_label(self, measure: str) -> str:
        return self.options.names.get(measure) or self.study.measures[measure]["label"]


def run(con: Connection, name: str, study: Study, options: Options, templates: Templates) -> Result:
    options = _by_measure_name(study, options)
    _check_names(study, options)
    result = Result(name, study, options, templates)
    definition = result.definition()
    if "query" not in definition:
        raise ReportError(f"tables/{name}.jinja must set `query`.")
    query = definition["query"]
    for option in ("datasets", "measure", "against"):
        if getattr(options, option) is not None and f"${option}" not in query:
            raise ReportError(f"The table {name} has no choice of {option}; leave that option out.")
    if definition.get("contests_only") and options.measure:
        contests = [name for name, row in study.measures.items() if row["in_contests"]]
        if options.measure not in contests:
            raise ReportError(
                f"Methods are not tested in pairs under {options.measure}. "
                f"For the table {name}, choose from: {', '.join(contests)}."
            )
    if "$against" in query:
        result.options = options = _with_reference(study, options)
    result.fields, result.records = fetch_with_columns(
        con,
        query,
        experiment=study.name,
        datasets=result.datasets,
        measure=definition.get("measure", options.measure),
        against=options.against,
    )
    if options.methods is not None and not {"method", "_method"} & {*result.fields}:
        raise ReportError(f"The table {name} has no choice of methods; leave that option out.")
    return result


def _by_measure_name(study: Study, options: Options) -> Options:
    """People name a measure as the tables print it: MdMRE, Pred(25)."""
    if options.measure is None or options.measure in study.measures:
        return options
    labels = {row["label"].casefold(): name for name, row in study.measures.items()}
    return replace(options, measure=labels.get(options.measure.casefold(), options.measure))


def _check_names(study: Study, options: Options) -> None:
    chosen = {
        "dataset": (options.datasets, study.datasets),
        "method": (options.methods, study.methods),
        "measure": (None if options.measure is None else [options.measure], study.measures),
    }
    for what, (names, known) in chosen.items():
        if names is not None and not names:
            raise ReportError(f"The list of {what}s is empty; name one or more, or leave it out.")
        for name in names or ():
            if name not in known:
                raise unknown(what, name, known)
    if options.top is not None and options.top < 1:
        raise ReportError(f"top is {options.top}; it must be 1 or more.")


def _with_reference(study: Study, options: Options) -> Options:
    if not study.others:
        raise ReportError(
            f'This table compares two experiments, and "{study.name}" is the only one.'
        )
    if options.against is None and len(study.others) > 1:
        raise ReportError(f"Name the other experiment with --against: {', '.join(study.others)}.")
    if options.against is not None and options.against not in study.others:
        raise unknown("other experiment", options.against, study.others)
    return replace(options, against=options.against or study.others[0])
