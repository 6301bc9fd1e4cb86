"""The whole report: a web page, a LaTeX document, and the tables and figures as files."""

from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ... import schema
from ..errors import ReportError
from ..experiment import choose_experiment, experiment_names, fetch
from ..figures.workers import Drawn, drawing
from ..formats.escaping import slugs
from ..formats.model import Table
from ..formats.templating import Templates
from ..result_tables.query import Options
from . import folder, page
from .data import gather
from .sections import Contents


def report(
    out: str | Path,
    db: str | Path = schema.DEFAULT_DB,
    *,
    experiment: str | None = None,
    templates: str | Path | None = None,
    names: Mapping[str, str] | None = None,
) -> Path:
    """Write index.html, report.tex, tables/ and figures/ into `out`, and return the page's path.

    With several experiments and none named, each gets a folder, and index.html links to them.
    """
    root = Path(out).expanduser()
    try:
        folders = _folders(root, db, experiment, Templates(templates), names)
    except OSError as error:  # drawing needs room for a temporary file
        raise ReportError(f"Cannot write the report to {root}: {error}") from None
    except BrokenExecutor:
        raise ReportError("A process that drew the figures was killed. Try again.") from None
    return folder.write(folders)[root / "index.html"]


def _folders(
    root: Path,
    db: str | Path,
    experiment: str | None,
    loader: Templates,
    names: Mapping[str, str] | None,
) -> dict[Path, dict[str, bytes]]:
    with ExitStack() as stack:
        with schema.connect(db, udfs=True) as con:
            known = experiment_names(con)
            chosen = known if experiment is None else [choose_experiment(known, experiment)]
            datasets = fetch(con, "from datasets where experiment in $chosen", chosen=chosen)
            draw = stack.enter_context(drawing(len(datasets)))
            gathered = [gather(con, name, Options(names=names), loader) for name in chosen]
        facts = {"file": Path(db).name, "waiting": bool(schema.waiting_notice(db))}
        facts["has_index"] = len(chosen) > 1
        reports = [Contents(data) for data in gathered]
        drawn = [draw(contents.charts) for contents in reports]
        files = [_files(*pair, loader, facts) for pair in zip(reports, drawn, strict=True)]
    if len(reports) == 1:
        return {root: files[0]}
    stems = list(slugs(chosen, reserved=("tables", "figures")).values())
    linked = list(zip(stems, reports, strict=True))
    index = loader.render("index.html.jinja", "html", reports=linked, **facts)
    below = {root / stem: own for stem, own in zip(stems, files, strict=True)}
    return {root: {"index.html": index.encode()}} | below


def _files(
    contents: Contents, drawn: Drawn, loader: Templates, facts: dict[str, Any]
) -> dict[str, bytes]:
    """The figures are asked for last, so that they have the most time."""
    contents.add_tables()
    values = {"contents": contents, "study": contents.experiment, **facts}
    files = {"report.tex": loader.render("report.tex.jinja", "latex", **values).encode()}
    markup = {}
    for section in contents.sections:
        for stem, table in section.tables.items():
            files[f"tables/{stem}.tex"] = loader.table(table, "latex").encode()
            markup[f"tables/{stem}"] = _bare(table, loader)
    data = page.drill_down(contents, facts["file"])
    for chart, (pdf, svg) in zip(contents.charts, drawn, strict=True):
        files[f"figures/{chart.stem}.pdf"], markup[f"figures/{chart.stem}"] = pdf, Markup(svg)
    html = loader.render("report.html.jinja", "html", markup=markup, data=data, **values)
    return files | {"index.html": html.encode()}


def _bare(table: Table, loader: Templates) -> Markup:
    """The page sets the caption and note outside the box that scrolls."""
    return Markup(loader.table(replace(table, caption="", note=""), "html", in_page=True))
