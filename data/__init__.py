"""The catalogue of public datasets, the demo histories, and readers for users' own files."""

from .dataset import DataError, Dataset, Feature, NewProjects, Source
from .history.load import load_own
from .history.new_projects import load_new
from .history.starter import starter_study
from .predictions import read_columns
from .public.catalogue import catalogue, catalogue_names, load_public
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
    "read_columns",
    "starter_study",
]


def load(source: Source) -> Dataset:
    """Read a catalogue dataset, a file or a frame. Raises DataError, naming the cause."""
    return load_public(source) if source.is_public else load_own(source)
