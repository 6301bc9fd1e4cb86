"""The figures, by name."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ... import schema
from ...messages import listed
from ..errors import ReportError, unknown
from ..result_tables.tables import Location, Selection, read
from .charts import FILES, charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("pdf", "svg", "png", "eps", "tiff", "jpg")


def figure_names() -> list[str]:
    return sorted(FILES)


def figure(
    name: str,
    db: Location = schema.DEFAULT_DB,
    *,
    out: Location | None = None,
    **selection: Unpack[Selection],
) -> "Figure":
    """One of the report's figures, one column wide, as an ordinary matplotlib figure.

    It takes the options of `table`. Its `get_label()` is a caption. With `out` it is also saved,
    in the format of the file's extension.
    """
    from .drawing import file_of, finishable

    name = name.replace("-", "_")
    if name not in FILES:
        raise unknown("figure", name, FILES)
    format = Path(out).suffix.lower().removeprefix(".") if out else "pdf"
    if format not in FORMATS:
        raise ReportError(f"The name {out} must end in one of .{', .'.join(FORMATS)}.")
    result = read(FILES[name], db, **selection)
    found = list(charts(name, result))
    if not found:
        raise ReportError(f"There is nothing to draw. {result.definition().empty}")
    if len(found) > 1:
        datasets = listed(chart.dataset for chart in found)
        raise ReportError(f"There is one for each dataset. Choose with --dataset: {datasets}.")
    if out:
        _write(Path(out).expanduser(), file_of(found[0], format))
    return finishable(found[0])


def _write(path: Path, data: bytes) -> None:
    unfinished = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_bytes(data)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise ReportError(f"Cannot write {path}: {error.strerror}.") from None
