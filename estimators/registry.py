"""The public name of every learner and preprocessor. A module is imported on first use."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from .spec import Learner, Preprocessor

# name: (module, the defaults that a preset changes)
LEARNERS: dict[str, tuple[str, dict[str, Any]]] = {
    "zeror": ("zeror", {}),
    "1nn": ("knn", {"k": 1}),
    "abe0": ("knn", {"k": 5}),
    "slreg": ("slreg", {}),
    "plsr": ("plsr", {}),
    "stump": ("stump", {}),
    "kstar": ("kstar", {}),
    "nnet": ("mlp", {}),
    "bamboo": ("bamboo", {}),
    "knn": ("knn", {}),
    "svr": ("svr", {}),
    "mlp": ("mlp", {}),
    "tree": ("tree", {}),
    "cart": ("cart", {}),
    "forest": ("forest", {}),
    "boost": ("boost", {}),
    "ols": ("ols", {}),
    "median": ("median", {}),
    "loglog": ("loglog", {}),
    "atlm": ("atlm", {}),
    "lp4ee": ("lp4ee", {}),
    "recommended": ("recommended", {}),
    "tfidf_svm": ("tfidf_svm", {}),
    "expert": ("expert", {}),
}
PREPROCESSORS: dict[str, tuple[str, dict[str, Any]]] = {
    "none": ("none", {}),
    "log": ("log", {}),
    "log1p": ("log1p", {}),
    "norm": ("norm", {}),
    "pca": ("pca", {}),
    "freq3bin": ("frequency_bins", {"bins": 3}),
    "freq5bin": ("frequency_bins", {"bins": 5}),
    "width3bin": ("width_bins", {"bins": 3}),
    "width5bin": ("width_bins", {"bins": 5}),
    "bamboo": ("bamboo", {}),
    "cfs": ("cfs", {}),
    "lc": ("lc", {}),
    "rrelieff": ("rrelieff", {}),
    "tfidf": ("tfidf", {}),
    "embed": ("embed", {}),
}
FEATURISERS = ("tfidf", "embed")  # the preprocessors that make features of text


@cache
def learner(name: str) -> Learner:
    return _load("learners", "LEARNER", *LEARNERS[name])


@cache
def preprocessor(name: str) -> Preprocessor:
    return _load("preprocessors", "PREPROCESSOR", *PREPROCESSORS[name])


def _load(folder: str, attribute: str, module: str, preset: dict[str, Any]) -> Any:
    found = getattr(import_module(f"{__package__}.{folder}.{module}"), attribute)
    changed = {name: replace(found.parameters[name], default=preset[name]) for name in preset}
    return replace(found, parameters={**found.parameters, **changed})
