"""A report's contents: an overview and a section for each dataset, of words, figures and tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ..figures import plots
from ..figures.canvas import Canvas
from ..formats.escaping import slug, slugs
from ..formats.model import Table
from ..result_tables import captions, shaping
from ..study import Record
from .findings import Findings

# More methods would not be legible in one figure; the tables have them all.
MOST_RANKED, MOST_BOXES = 90, 32


@dataclass
class Picture:
    caption: str
    label: str
    canvas: Canvas


@dataclass
class Section:
    title: str
    anchor: str
    dataset: Record | None = None
    words: list[str] = field(default_factory=list)  # paragraphs
    pictures: dict[str, Picture] = field(default_factory=dict)  # by file name, like the tables
    tables: dict[str, Table] = field(default_factory=dict)


class Contents:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.study = findings, findings.study
        self.leaderboard = findings.tables["leaderboard"]
        self.shown = self.leaderboard.options.shown
        self.prose = self.leaderboard.templates.variables(
            "prose.jinja",
            study=self.study,
            shown=self.shown,
            board=self.leaderboard.records,
            **findings.facts,
        )
        self.headline = self.text("headline")
        self.overview = Section("Overview", "overview", words=self.paragraphs("answer"))
        self.by_dataset = {
            name: Section(self.shown(name), stem, self.study.datasets[name])
            for name, stem in slugs(list(self.study.datasets)).items()
        }
        self._add_tables()
        self._add_overall_pictures()
        for name, section in self.by_dataset.items():
            section.words = self.paragraphs("about", section.dataset, self._facts("cells", name))
            for stem, canvas, caption in self._dataset_pictures(name):
                self._add(section, f"{stem}-{section.anchor}", canvas, caption, [name])

    @property
    def sections(self) -> list[Section]:
        return [self.overview, *self.by_dataset.values()]

    def paragraphs(self, macro: str, *arguments: Any) -> list[str]:
        """A macro of prose.jinja, which parts its paragraphs by ¶ on a line of its own."""
        with self.leaderboard.templates.explained():
            text = "\n" + self.prose[macro](*arguments)
        return [" ".join(part.split()) for part in text.split("\n¶\n") if part.strip()]

    def text(self, macro: str, *arguments: Any) -> str:
        return " ".join(self.paragraphs(macro, *arguments))

    def _facts(self, query: str, dataset: str) -> list[Record]:
        return [row for row in self.findings.facts[query] if row["dataset"] == dataset]

    def _add_tables(self) -> None:
        for stem, result in self.findings.tables.items():
            for table in shaping.tables(result):
                if table.rows and table.dataset:
                    section = self.by_dataset[table.dataset]
                    section.tables[f"{stem}-{section.anchor}"] = table
                elif table.rows:
                    self.overview.tables[stem] = table
        # A grid needs two of each; otherwise the table only repeats another.
        grid = self.overview.tables.get("preprocessors_by_learners")
        if grid and min(len(grid.rows), len(grid.columns) - 1) < 2:
            del self.overview.tables["preprocessors_by_learners"]

    def _add_overall_pictures(self) -> None:
        datasets, ranks = list(self.study.datasets), self.findings.facts["ranks"][:MOST_RANKED]
        if grid := self.overview.tables.get("preprocessors_by_learners"):
            caption = grid.caption.removesuffix(".") + ". The best pairs are darkest."
            self._add(self.overview, "heat_map", plots.heat_map(grid), caption, [])
        if len(ranks) > 1:
            names = [self.shown(row["method"]) for row in ranks]
            critical = ranks[0]["critical_difference"]
            canvas = plots.critical_difference(names, [r["mean_rank"] for r in ranks], critical)
            caption = self.text("ranks_caption", len(ranks))
            self._add(self.overview, "critical_difference", canvas, caption, datasets)

    def _dataset_pictures(self, name: str) -> Iterator[tuple[str, Canvas, str]]:
        dataset = self.study.datasets[name]
        unit = f" ({dataset['unit']})" if dataset["unit"] else ""
        if spreads := self._facts("spreads", name):
            rows = _some_of_each_group(spreads)
            boxes = [row["spread"] for row in rows]
            canvas = plots.box_plots(
                [self.shown(row["method"]) for row in rows],
                [row["cluster"] for row in rows],
                boxes,
                f"Absolute error{unit}",
            )
            cut = plots.off_scale(boxes)
            caption = self.text("boxes_caption", dataset, len(rows), len(spreads), cut)
            yield "scott_knott", canvas, caption
        for best in self._facts("estimates", name)[:1]:
            [tested] = self._facts("tested", name)
            canvas = plots.scatter(tested["actual"], best["predicted"], unit)
            caption = self.text("scatter_caption", dataset, best, tested)
            yield "predicted_actual", canvas, caption

    def _add(
        self, section: Section, stem: str, canvas: Canvas, caption: str, datasets: list[str]
    ) -> None:
        caption = f"{caption} {captions.warning(self.leaderboard, datasets)}".strip()
        section.pictures[stem] = Picture(caption, f"fig:{slug(self.study.name)}:{stem}", canvas)


def _some_of_each_group(rows: list[Record]) -> list[Record]:
    """The best of every group, then the second best, and so on, until the figure is full."""
    groups = (members for _, members in groupby(range(len(rows)), lambda at: rows[at]["cluster"]))
    turns = sorted(turn for members in groups for turn in enumerate(members))
    return [rows[at] for at in sorted(at for _, at in turns[:MOST_BOXES])]
