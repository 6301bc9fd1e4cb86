"""What a result table says about itself: its caption, label and note."""

from collections import Counter
from typing import Any

from ..formats.escaping import slug, slugs
from ..formats.model import Cell
from ..formats.numbers import count
from .definition import Result

STALE = "Tests and rankings are not up to date: they are computed when a run ends."


def caption(result: Result, definition: dict[str, Any], dataset: str | None) -> str:
    """The user's caption or the table's own; neither can drop the warnings."""
    options, datasets = result.options, [dataset] if dataset else result.datasets
    text = options.caption or _tidy(definition.get("caption", result.name.replace("_", " ")))
    if options.caption and dataset and len(result.datasets) > 1:
        text += f" ({options.shown(dataset)})"
    warnings = _tidy(f"{warning(result, datasets)} {definition.get('warning', '')}")
    return f"{text.rstrip().removesuffix('.')}. {warnings}" if warnings else text


def warning(result: Result, datasets: list[str]) -> str:
    sentences = []
    for mark, marked in result.study.marks(datasets).items():
        names = ", ".join(map(result.options.shown, marked))
        where = names if len(marked) <= 3 else count(len(marked), "dataset")
        whose = f" of {result.study.name}" if result.options.against else ""
        text = f"Results{whose} are optimistic" if mark == "optimistic" else "Data are synthetic"
        sentences.append(f"{text}." if marked == datasets else f"{text} for {where}.")
    return " ".join(sentences)


def label(result: Result, dataset: str | None) -> str:
    """Different for each experiment, table, measure and dataset, so that they can share a paper."""
    options, study = result.options, result.study
    if options.label and (not dataset or len(result.datasets) == 1):
        return options.label
    start = options.label or f"tab:{slug(study.name)}:{slug(result.name)}"
    variants = [] if options.label else [options.measure, options.against]
    if dataset or len(options.datasets or ()) == 1:
        end = [slugs(list(study.datasets))[dataset or result.datasets[0]]]
    else:
        end = []
    return ":".join([start, *(slug(word) for word in variants if word), *end])


def note(
    result: Result,
    definition: dict[str, Any],
    datasets: list[str],
    columns: list[list[Cell]],
    rows: int,
) -> str:
    study = result.study
    sentences = [_tidy(definition.get("note", "") if rows else definition.get("empty", ""))]
    if any(map(_looks_tied, columns)):
        sentences.append("Bold is decided before rounding.")
    if (shown := max(map(len, columns), default=0)) < rows:
        sentences.append(f"Only the first {shown} of {rows} rows are shown and compared.")
    if result.options.methods is not None:
        sentences.append(f"Ranks and counts are among all {count(len(study.methods), 'method')}.")
    states = Counter(cell["status"] for cell in study.unfinished if cell["dataset"] in datasets)
    if states and not definition.get("ignores_results"):
        counts = [f"{count(states[state], 'cell')} {state}" for state in sorted(states)]
        sentences.append(" and ".join(counts) + ".")
    if study.stale and not definition.get("ignores_results"):
        sentences.append(STALE)
    return " ".join(filter(None, sentences))


def _looks_tied(cells: list[Cell]) -> bool:
    best = {cell.text for cell in cells if cell.best}
    values = {cell.value for cell in cells if cell.best}
    return any(cell.text in best and not cell.best and cell.value not in values for cell in cells)


def _tidy(text: str) -> str:
    return " ".join(text.split())
