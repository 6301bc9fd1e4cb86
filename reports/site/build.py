"""The whole report: a web page, a LaTeX document, and the tables and figures as files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ... import schema
from ..experiment import choose_experiment, experiment_names
from ..figures import style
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
    root, loader, options = Path(out).expanduser(), Templates(templates), Options(names=names)
    with schema.connect(db) as con:
        known = experiment_names(con)
        chosen = known if experiment is None else [choose_experiment(known, experiment)]
        gathered = [gather(con, name, options, loader) for name in chosen]
    facts = {"file": Path(db).name, "waiting": bool(schema.waiting_notice(db))}
    reports = [Contents(data) for data in gathered]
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

    files, texts, svgs = {}, {}, {}
    for section in contents.sections:
        for stem, table in section.tables.items():
            texts[f"tables/{stem}.tex"] = loader.table(table, "latex")
        for chart in section.charts:
            with style.plain_style(chart.stem):
                figure = chart.draw()
                files[f"figures/{chart.stem}.pdf"] = style.saved(figure, "pdf")
                svgs[chart.stem] = Markup(style.inline_svg(figure))
    values = {"contents": contents, "study": contents.experiment, **facts}
    data = page.drill_down(contents, facts["file"])
    texts["report.tex"] = loader.render("report.tex.jinja", "latex", **values)
    texts["index.html"] = loader.render(
        "report.html.jinja", "html", bare=bare, svgs=svgs, data=data, **values
    )
    return files | {name: text.encode() for name, text in texts.items()}
