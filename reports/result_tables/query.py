"""Runs the query of a table or figure, which its file in templates/ defines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from duckdb import DuckDBPyConnection as Connection

from ..errors import ReportError, unknown
from ..experiment import Experiment, Record, by_dataset, fetch_with_columns
from ..formats.templating import Templates
from .definition import Definition, parse


@dataclass(frozen=True)
class Options:
    datasets: Sequence[str] | None = None
    methods: Sequence[str] | None = None
    measure: str | None = None
    against: str | None = None
    top: int | None = None
    names: Mapping[str, str] | None = None
    precision: int | None = None
    caption: str | None = None
    label: str | None = None
    flat: bool = False  # for CSV, JSON or a frame, which have no bars, caption or note

    def shown(self, name: str) -> str:
        return str(self.names.get(name, name)) if self.names else name


@dataclass
class QueryResult:
    """A query's rows, with all that is needed to lay them out once the database is closed."""

    file: str  # such as tables/borda.jinja
    experiment: Experiment
    options: Options
    templates: Templates
    fields: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.file.partition("/")[2].removesuffix(".jinja")

    @cached_property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(self.options.datasets or self.experiment.datasets))

    @cached_property
    def _by_dataset(self) -> dict[str, list[Record]]:
        return by_dataset(self.records)

    def definition(self, dataset: str | None = None) -> Definition:
        """What the file sets, when it is about one dataset or about all the chosen ones."""
        options = self.options
        datasets = [options.shown(name) for name in ([dataset] if dataset else self.datasets)]
        context = {
            "study": self.experiment,
            "measure": options.measure,
            "against": options.against,
            "datasets": datasets,
            "place": datasets[0] if len(datasets) == 1 else f"{len(datasets)} datasets",
            "records": self._by_dataset[dataset] if dataset else self.records,
            "shown": options.shown,
            "label_of": self.measure_label,
        }
        variables = {"measure": options.measure} | self.templates.variables(self.file, **context)
        return parse(self.file, variables, {*context, *self.templates.names_read(self.file)})

    def measure_label(self, measure: str) -> str:
        return (self.options.names or {}).get(measure) or self.experiment.measures[measure]["label"]


def run(
    con: Connection, file: str, experiment: Experiment, options: Options, templates: Templates
) -> QueryResult:
    options = _by_measure_name(experiment, options)
    _check_names(experiment, options)
    result = QueryResult(file, experiment, options, templates)
    definition, what = result.definition(), f"{file.partition('s/')[0]} {result.name}"
    for option in ("datasets", "measure", "against"):
        if getattr(options, option) is not None and f"${option}" not in definition.query:
            raise ReportError(f"The {what} has no choice of {option}; leave that option out.")
    if definition.contests_only and options.measure not in (None, *experiment.contests):
        raise ReportError(
            f"Methods are not tested in pairs under {options.measure}. For the {what}, choose "
            f"from {', '.join(experiment.contests)}, or change `measures` under [statistics]."
        )
    if "$against" in definition.query:
        result.options = options = _with_reference(experiment, options)
    result.fields, result.records = fetch_with_columns(
        con,
        definition.query,
        experiment=experiment.name,
        datasets=result.datasets,
        methods=options.methods,
        measure=definition.measure,
        against=options.against,
    )
    definition.check_columns(file, result.fields)
    if options.methods is not None and not {"method", "_method"} & {*result.fields}:
        raise ReportError(f"The {what} has no choice of methods; leave that option out.")
    return result


def _by_measure_name(experiment: Experiment, options: Options) -> Options:
    """People name a measure as the tables print it: MdMRE, Pred(25)."""
    if options.measure is None or options.measure in experiment.measures:
        return options
    labels = {row["label"].casefold(): name for name, row in experiment.measures.items()}
    return replace(options, measure=labels.get(options.measure.casefold(), options.measure))


def _check_names(experiment: Experiment, options: Options) -> None:
    chosen = {
        "dataset": (options.datasets, experiment.datasets),
        "method": (options.methods, experiment.methods),
        "measure": (None if options.measure is None else [options.measure], experiment.measures),
    }
    for what, (names, known) in chosen.items():
        if names is not None and not names:
            raise ReportError(f"The list of {what}s is empty; name one or more, or leave it out.")
        for name in names or ():
            if name not in known:
                raise unknown(what, name, known)
    if options.top is not None and options.top < 1:
        raise ReportError(f"top is {options.top}; it must be 1 or more.")


def _with_reference(experiment: Experiment, options: Options) -> Options:
    if not experiment.others:
        raise ReportError(
            f'This table compares two experiments, and "{experiment.name}" is the only one.'
        )
    if options.against is None and len(experiment.others) > 1:
        raise ReportError(
            f"Name the other experiment with --against: {', '.join(experiment.others)}."
        )
    if options.against is not None and options.against not in experiment.others:
        raise unknown("other experiment", options.against, experiment.others)
    return replace(options, against=options.against or experiment.others[0])
