"""Validation schemes. Each is a class in a file of its own, and a line in `SCHEMES`."""

from dataclasses import MISSING, fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ....messages import suggestion
from ...study.errors import StudyError
from .base import Scheme

if TYPE_CHECKING:
    from ...study.model import Validation

# The name in a study file: the module here, and its class.
SCHEMES = {
    "loo": "leave_one_out:LeaveOneOut",
    "kfold": "kfold:KFold",
    "holdout": "holdout:Holdout",
    "given": "given:Given",
    "groups": "groups:Groups",
    "cross": "cross:Cross",
    "chronological": "chronological:Chronological",
}


def scheme_of(validation: "Validation") -> Scheme:
    """The scheme that a study names, once its keys are checked against the class's fields."""
    from pydantic import create_model

    from ...study.mistakes import checked
    from ...study.model import Keys

    name, given = validation.scheme, validation.model_extra or {}
    if name not in SCHEMES:
        raise StudyError(f'there is no validation scheme "{name}". {suggestion(name, SCHEMES)}')
    module, _, title = SCHEMES[name].partition(":")
    scheme = getattr(import_module(f".{module}", __name__), title)
    keys: dict[str, Any] = {
        key.name: (key.type, ... if key.default is MISSING else key.default)
        for key in fields(scheme)
    }
    if unknown := sorted(given.keys() - keys.keys()):
        hint = suggestion(unknown[0], keys)
        raise StudyError(f'validation "{name}" takes no {unknown[0]}. {hint}')
    return scheme(**dict(checked(create_model(title, __base__=Keys, **keys), given, "validation")))
