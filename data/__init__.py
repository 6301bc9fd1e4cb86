"""The catalogue of public datasets, the demo histories, and readers for users' own files."""

from .dataset import DataError, Dataset, Feature, NewProjects, Source
from .public import catalogue, catalogue_names, load_public

__all__ = [
    "DataError",
    "Dataset",
    "Feature",
    "NewProjects",
    "Source",
    "catalogue",
    "catalogue_names",
    "load",
]


def load(source: Source) -> Dataset:
    """Read a catalogue dataset, a file or a frame. Raises DataError, naming the cause."""
    return load_public(source)
