"""The catalogue of public datasets, the demo histories, and readers for users' own files."""

from .dataset import DataError, Dataset, Feature, NewProjects, Source
from .history.assemble import assemble
from .history.load import read_history
from .history.new_projects import load_new
from .history.starter import starter_study
from .history.together import read_alone, read_together
from .predictions import read_columns
from .public.catalogue import catalogue, catalogue_names, read_public
from .read.decoding import decode

__all__ = [
    "DataError",
    "Dataset",
    "Feature",
    "NewProjects",
    "Source",
    "catalogue",
    "catalogue_names",
    "decode",
    "load",
    "load_new",
    "load_with_new",
    "read_columns",
    "starter_study",
]


def load(source: Source) -> Dataset:
    """Read a catalogue dataset, a file or a frame. Raises DataError, naming the cause."""
    return assemble(read_public(source)) if source.is_public else read_alone(read_history(source))


def load_with_new(history: Source, new: Source | None = None) -> tuple[Dataset, NewProjects]:
    """Read a history and the projects to estimate from it: without `new`, its unfinished rows.

    A column that those projects do not have yet is left out of both, so that no backtest counts on
    it. The history's target and dates are found by their names.
    """
    past = read_public(history) if history.is_public else read_history(history, find_target=True)
    return read_together(past, new)
