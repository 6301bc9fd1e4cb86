"""The whole report: a web page, a LaTeX document, and the tables and figures as files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ... import schema
from .. import study
from ..figures.canvas import plain_style
from ..formats.escaping import slugs
from ..formats.model import Table
from ..formats.templating import Templates
from ..result_tables.definition import Options
from . import findings, folder, page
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
    root, loader, options = Path(out).expanduser(), Templates(templates), Options(names=names or {})
    with schema.connect(db) as con:
        known = study.experiments(con)
        chosen = known if experiment is None else [study.choose(known, experiment)]
        gathered = [findings.gather(con, name, options, loader) for name in chosen]
    facts = {"file": Path(db).name, "waiting": bool(schema.waiting_notice(db))}
    with plain_style():
        reports = [Contents(found) for found in gathered]
        files = [_files(contents, loader, facts) for contents in reports]
    if len(reports) == 1:
        folder.write({root: files[0]})
    else:
        stems = list(slugs(chosen, reserved=("tables", "figures")).values())
        index = loader.render(
            "index.html.jinja", "html", reports=zip(stems, reports, strict=True), **facts
        )
        below = {root / stem: own for stem, own in zip(stems, files, strict=True)}
        folder.write({root: {"index.html": index.encode()}} | below)
    return root / "index.html"


def _files(contents: Contents, loader: Templates, facts: dict[str, Any]) -> dict[str, bytes]:
    def bare(table: Table) -> Markup:
        """The page sets the caption and note outside the box that scrolls."""
        return Markup(loader.table(replace(table, caption="", note=""), "html", in_page=True))

    values = {"contents": contents, "study": contents.study, **facts}
    data = page.drill_down(contents, facts["file"])
    texts = {
        "index.html": loader.render("report.html.jinja", "html", bare=bare, data=data, **values),
        "report.tex": loader.render("report.tex.jinja", "latex", **values),
    }
    files = {}
    for section in contents.sections:
        for stem, table in section.tables.items():
            texts[f"tables/{stem}.tex"] = loader.table(table, "latex")
        for stem, picture in section.pictures.items():
            files[f"figures/{stem}.pdf"] = picture.canvas.pdf()
    return files | {name: text.encode() for name, text in texts.items()}
