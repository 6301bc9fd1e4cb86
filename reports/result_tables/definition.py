"""What a table's file may set. docs/reports.md describes each key."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from ...messages import suggestion
from ..errors import ReportError

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class ColumnSettings:
    title: str | None = None
    group: str = ""
    last: bool = False
    measure: str | None = None
    better: Literal["lower", "higher", None] = None
    by: str | None = None
    digits: int | None = None
    scale: str | None = None
    style: Literal["p", "significant", None] = None
    sd: str | None = None
    bar: Literal["linear", "log", None] = None
    optional: bool = False
    data_only: bool = False
    sql: str | None = None


@dataclass(frozen=True)
class Pivot:
    across: str | None = None
    values: Collection[str] = ()


@dataclass(frozen=True)
class Definition:
    query: str = ""
    measure: str | None = None
    caption: str = ""
    note: str = ""
    empty: str = ""
    warning: str = ""
    per_dataset: bool = False
    list_unfinished: bool | str = False
    pivot: Pivot = field(default_factory=Pivot)
    shade: str | None = None
    one_best: bool = False
    contests_only: bool = False
    ignores_results: bool = False
    view: str | None = None
    columns: Mapping[str, ColumnSettings] = field(default_factory=dict)

    def check_columns(self, file: str, present: list[str]) -> None:
        named = [*self.columns, self.shade, self.pivot.across, *self.pivot.values]
        named += [name for own in self.columns.values() for name in (own.by, own.scale, own.sd)]
        for name in named:
            if name is not None and name not in present:
                raise ReportError(
                    f'{file} names the column "{name}", which its query does not give. '
                    + suggestion(name, present)
                )


def parse(file: str, variables: dict[str, Any], helpers: Collection[str]) -> Definition:
    """`helpers` are the variables that the file itself reads, which may have any name."""
    keys = {key.name for key in fields(Definition)}
    given = {key: value for key, value in variables.items() if key in keys or key not in helpers}
    given["pivot"] = _checked(Pivot, given.get("pivot") or {}, f"{file}: pivot")
    given["columns"] = {
        name: _checked(ColumnSettings, own, f'{file}: the column "{name}"')
        for name, own in given.get("columns", {}).items()
    }
    definition = _checked(Definition, given, file)
    if not definition.query:
        raise ReportError(f"{file} must set `query`.")
    return definition


def _checked(kind: type[Settings], given: Mapping[str, Any], place: str) -> Settings:
    types = kind.__annotations__
    for key, value in given.items():
        if key not in types:
            raise ReportError(f'{place} sets "{key}", which is not a key. {suggestion(key, types)}')
        if get_origin(types[key]) is Literal and value not in (allowed := get_args(types[key])):
            hint = suggestion(str(value), filter(None, allowed))
            raise ReportError(f'{place} has {key} = "{value}". {hint}')
    return kind(**given)
