"""Saying where a study file breaks a rule, and how to put it right."""

import typing
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ...messages import suggestion
from .errors import StudyError
from .model import Statistics, Study

Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], keys: dict[str, Any], *table: str) -> Model:
    """The keys as a model. `table` says where in the file they stand."""
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the useful half.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise StudyError(_explained(first, model, keys, [*table])) from None


def _explained(error: ErrorDetails, model: Any, keys: Any, words: list[str]) -> str:
    *outer, key = error["loc"]
    for part in outer:
        keys = _inside(keys, part)
        if isinstance(part, str):
            words.append(part)
            field = model.model_fields.get(part)
            model = (field and _model_in(field.annotation)) or model
        elif isinstance(keys, dict) and isinstance(keys.get("name"), str):
            words.append(f'"{keys["name"]}"')
        else:
            words.append(f"entry {part + 1}")
    where = f"in {' '.join(words)}, " if words else ""
    # At the top of the file, `measures` defines custom ones, each by a table.
    if outer == ["measures"] and isinstance(error["input"], str) and isinstance(key, int):
        return 'to choose among the measures, "measures" belongs under [statistics].'
    if error["type"] == "extra_forbidden":
        if key in Statistics.model_fields and not words:
            return f'{where}"{key}" belongs under [statistics].'
        if key == "repeats":
            return f'{where}"repeats" belongs in validation = {{ scheme = "...", repeats = 30 }}.'
        if key in ("tune", "search", "target_transform") and not words:
            return f'"{key}" belongs in a [[methods]] entry.'
        if outer and key in Study.model_fields:
            return f'{where}"{key}" belongs at the top of the file, above the first [table].'
        return f'{where}"{key}" is not a known key. {suggestion(str(key), model.model_fields)}'
    if error["type"] == "missing":
        return f'{where}"{key}" is missing. Add it.'
    subject = key if isinstance(key, str) else f"entry {key + 1}"
    if error["type"] == "list_type" and isinstance(error["input"], dict):
        return f"{where}{subject} must be a list. Write [[{key}]], with two brackets."
    rule = {"model_type": "it should be a table", "too_short": "it should not be empty"}.get(
        error["type"], error["msg"].replace("Input", "it", 1)
    )
    return f"{where}{subject} is {error['input']!r:.60}; {rule}."


def _inside(value: Any, part: str | int) -> Any:
    try:
        return value[part]
    except (LookupError, TypeError):
        return value  # a shorthand, which has no such level


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, typing.get_args(annotation))), None)
