"""Tables, figures and reports from a database. Each part is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ReportError
from .formats.rows import FORMATS, render_rows

if TYPE_CHECKING:
    from .backlog.page import estimate_report
    from .document import render_file
    from .figures.figures import figure, figure_names
    from .result_tables.tables import table, table_frame, table_names
    from .site.build import report

__all__ = [
    "FORMATS",
    "ReportError",
    "estimate_report",
    "figure",
    "figure_names",
    "render_file",
    "render_rows",
    "report",
    "table",
    "table_frame",
    "table_names",
]

_MODULES = {
    "estimate_report": "backlog.page",
    "figure": "figures.figures",
    "figure_names": "figures.figures",
    "render_file": "document",
    "report": "site.build",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'result_tables.tables')}", __name__), name)
