"""Tables, figures and reports from a database. Each part is imported when it is first used."""

from .errors import ReportError
from .rows import FORMATS, render_rows

__all__ = ["FORMATS", "ReportError", "render_rows"]
