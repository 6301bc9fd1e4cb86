"""A report's contents: an overview and a section for each dataset, of words, figures and tables."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..experiment import Record
from ..figures.charts import charts
from ..figures.model import Chart
from ..formats.model import Table
from ..result_tables import shaping
from .conclusions import Conclusion
from .data import ReportData


@dataclass
class Section:
    title: str
    anchor: str
    words: list[str]  # paragraphs
    dataset: Record | None = None
    charts: list[Chart] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)  # by file name


class Contents:
    def __init__(self, data: ReportData) -> None:
        self.data, self.experiment = data, data.experiment
        board = data.tables["leaderboard"]
        self.shown, self.templates = board.options.shown, board.templates
        self.found = Conclusion(data)
        self.prose = self.templates.variables(
            "prose.jinja",
            study=self.experiment,
            shown=self.shown,
            found=self.found,
            label_of=board.measure_label,
            sources=data.rows["credits"],
            versions=data.rows["versions"],
        )
        [self.headline] = self.paragraphs("headline")
        self.overview = Section("Overview", "overview", self.paragraphs("answer"))
        self.by_dataset: dict[str, Section] = {}
        for name, dataset in self.experiment.datasets.items():
            words, anchor = self.paragraphs("about", dataset), self.experiment.slugs[name]
            self.by_dataset[name] = Section(self.shown(name), anchor, words, dataset)
        for name, result in data.figures.items():
            for chart in charts(name, result):
                self._section(chart.dataset).charts.append(chart)

    def add_tables(self) -> None:
        """A step of its own, so that the figures can be drawn meanwhile."""
        for name, result in self.data.tables.items():
            for table in shaping.tables(result):
                section = self._section(table.dataset)
                if table.rows:
                    section.tables[f"{name}-{section.anchor}" if table.dataset else name] = table
        # Where the methods form no grid, that table only repeats another.
        if "heat_map" not in [chart.stem for chart in self.overview.charts]:
            self.overview.tables.pop("preprocessors_by_learners", None)

    @property
    def sections(self) -> list[Section]:
        return [self.overview, *self.by_dataset.values()]

    @property
    def charts(self) -> list[Chart]:
        return [chart for section in self.sections for chart in section.charts]

    def paragraphs(self, macro: str, *arguments: Any) -> list[str]:
        """A macro of prose.jinja, which parts its paragraphs by ¶ on a line of its own."""
        with self.templates.explained():
            text = self.prose[macro](*arguments)
        return [" ".join(part.split()) for part in re.split("(?m)^¶$", text) if part.strip()]

    def _section(self, dataset: str | None) -> Section:
        return self.by_dataset[dataset] if dataset else self.overview
