"""What a result table says about itself: its caption, label and note."""

from collections import Counter

from ...messages import counted
from ..formats.escaping import slug
from ..formats.model import TableCell
from .definition import Definition
from .query import QueryResult

STALE = "Tests and rankings are not up to date: they are computed when a run ends."


def caption(result: QueryResult, definition: Definition, dataset: str | None) -> str:
    """The user's caption or the table's own; neither can drop the warnings."""
    options, datasets = result.options, [dataset] if dataset else result.datasets
    text = options.caption or _tidy(definition.caption or result.name.replace("_", " "))
    if options.caption and dataset and len(result.datasets) > 1:
        text += f" ({options.shown(dataset)})"
    warnings = _tidy(f"{warning(result, datasets)} {definition.warning}")
    return f"{text.rstrip().removesuffix('.')}. {warnings}" if warnings else text


def warning(result: QueryResult, datasets: list[str]) -> str:
    sentences = []
    for mark, marked in result.experiment.marks(datasets).items():
        names = ", ".join(map(result.options.shown, marked))
        where = names if len(marked) <= 3 else counted(len(marked), "dataset")
        whose = f" of {result.experiment.name}" if result.options.against else ""
        text = f"Results{whose} are optimistic" if mark == "optimistic" else "Data are synthetic"
        sentences.append(f"{text}." if marked == datasets else f"{text} for {where}.")
    return " ".join(sentences)


def label(result: QueryResult, dataset: str | None) -> str:
    """Different for each experiment, table, measure and dataset, so that they can share a paper."""
    options, experiment = result.options, result.experiment
    if options.label and (not dataset or len(result.datasets) == 1):
        return options.label
    start = options.label or f"tab:{slug(experiment.name)}:{slug(result.name)}"
    variants = [] if options.label else [options.measure, options.against]
    single = dataset or len(options.datasets or ()) == 1
    end = [experiment.slugs[dataset or result.datasets[0]]] if single else []
    return ":".join([start, *(slug(word) for word in variants if word), *end])


def note(
    result: QueryResult,
    definition: Definition,
    datasets: list[str],
    columns: list[list[TableCell]],
    rows: int,
) -> str:
    experiment = result.experiment
    sentences = [_tidy(definition.note if rows else definition.empty)]
    if any(map(_looks_tied, columns)):
        sentences.append("Bold is decided before rounding.")
    if (shown := max(map(len, columns), default=0)) < rows:
        sentences.append(f"Only the first {shown} of {rows} rows are shown and compared.")
    if result.options.methods is not None:
        sentences.append(
            f"Ranks, counts and tests cover all {counted(len(experiment.methods), 'method')}."
        )
    states = Counter(
        cell["status"] for cell in experiment.unfinished if cell["dataset"] in datasets
    )
    if states and not definition.ignores_results:
        counts = [f"{counted(states[state], 'cell')} {state}" for state in sorted(states)]
        sentences.append(" and ".join(counts) + ".")
    if experiment.stale and not definition.ignores_results:
        sentences.append(STALE)
    return " ".join(filter(None, sentences))


def _looks_tied(cells: list[TableCell]) -> bool:
    best = {cell.text for cell in cells if cell.best}
    values = {cell.value for cell in cells if cell.best}
    return any(cell.text in best and not cell.best and cell.value not in values for cell in cells)


def _tidy(text: str) -> str:
    return " ".join(text.split())
