"""Databases for the tests of reports, and ways to read what the reports write."""

import csv
import io
import re
import subprocess
from html.parser import HTMLParser

import numpy as np
from filled import filled, made_up

from effortdb import schema

from support import absent, program

ODD = r"a_b & 5% #{x}~^\ <b>é"
ODD_NAMES = [ODD, "[first]", "*star*", "=1+1", "it's -- a | b", "{{ 7*7 }}</script>", "__proto__"]
SECRET = 76543.21  # an effort of the restricted dataset


def by_hand(path):
    """Errors that are the same for each project, so that measures can be worked out by hand."""
    actual = np.arange(1, 13) * 100.0
    cells = {
        "good": actual + 10,
        "twin": actual + 10.000000000001,
        "fair": actual + 50,
        "negative": actual - 150,
        "broken": "ValueError: no luck",
        "waiting": None,
    }
    other = {"good": actual + 80, "twin": actual + 20, "fair": actual + 40}
    other |= {"negative": actual + 60, "broken": actual + 1, "waiting": actual + 90}
    return filled(path, {"d": (actual, cells), "other": (actual, other)})


def awkward(path):
    """Every kind of method and dataset, under names that each format would misread."""
    datasets = {}
    for seed, name in enumerate([ODD, "[data]", "private"]):
        actual, cells = made_up(14, len(ODD_NAMES) + 5, seed)
        names = [*ODD_NAMES, "cfs+knn", "lc+knn", "cfs+tree", "lc+tree", "blend"]
        datasets[name] = (actual, dict(zip(names, cells.values(), strict=True)))
    datasets["private"][0][datasets["private"][0].argmax()] = SECRET
    datasets["private"][1]["*star*"] = f"ValueError: cannot use {SECRET}"
    datasets[ODD][1]["[first]"] = f"Boom {ODD} " + "x" * 200
    datasets["[data]"][1]["=1+1"] = None
    datasets["[data]"][1]["lc+tree"][3] = -5
    choices = {
        ("private", "cfs+knn"): [(None, "feature", f"title: {SECRET}")],
        (ODD, "cfs+knn"): [(None, "feature", "size"), (None, "feature", ODD)],
        (ODD, "lc+knn"): [(fold, "feature", "size") for fold in (1, 2, 3, 4)]
        + [(1, "feature", "team")],
        (ODD, "blend"): [
            (1, "member", ODD),
            (2, "member", ODD),
            (2, "member", "lc+knn", None, "weak"),
        ],
    }
    about = {
        ODD: {"synthetic": True, "credit": ODD, "unit": ODD},
        "[data]": {
            "assumption": "projects that started earlier had finished",
            "credit": "Smith 1999",
        },
        "private": {"restricted": True},
    }
    methods = {name: {"preprocessor": None, "learner": None} for name in [*ODD_NAMES, "blend"]}
    methods["blend"]["kind"] = "ensemble"
    methods["__proto__"]["kind"] = "imported"
    measures = [("worst", "max(mre)", "lower", "mre")]
    details = {"choices": choices, "about": about, "methods": methods, "measures": measures}
    filled(path, datasets, ODD, description=ODD, control=ODD, levels=[0.5, 0.8], **details)
    with_intervals(path, [0.5, 0.8])
    actual, cells = datasets["[data]"]
    flattered = {"[data]": (actual, {ODD: (cells[ODD] + actual) / 2, "blend": cells["blend"]})}
    return filled(path, flattered, "published", protocol="published")


def with_intervals(path, levels):
    """Give every estimate a range of the level's share of its size on either side."""
    with schema.connect(path, write=True) as con:
        con.execute(
            """insert into prediction_intervals
            select result_id, repeat, project, level,
                predicted - level * abs(predicted), predicted + level * abs(predicted)
            from predictions, unnest(?::double[]) as levels(level)""",
            [levels],
        )
    return path


def repeated(path):
    """Three repeats, in which `noisy` is off by 10, 20 and 30, and `steady` by 50."""
    actual, project = np.arange(1, 13) * 100.0, np.arange(1, 13)
    cells = {"noisy": [actual + 10, actual + 20, actual + 30], "steady": [actual + 50] * 3}
    splits = {"d": [(project, project - 1, 0, 12)] * 3}
    return filled(path, {"d": (actual, cells)}, splits=splits)


def records(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Cells(HTMLParser):
    """The text of each table's rows, and of its bold cells, as a browser would show it."""

    def __init__(self, html):
        super().__init__()
        self.rows, self.bold, self.text, self.open = [], [], "", set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.open.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
        elif tag == "strong" and "td" in self.open:
            self.bold.append((len(self.rows) - 1, len(self.rows[-1]) - 1))

    def handle_endtag(self, tag):
        self.open.discard(tag)

    def handle_data(self, data):
        if not self.open & {"script", "style"}:
            self.text += data
        if self.open & {"td", "th"}:
            self.rows[-1][-1] += data


def pdflatex(file):
    """Compile with no error and nothing past a margin; return the text, with single spaces."""
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", file.name]
    run = subprocess.run(command, cwd=file.parent, capture_output=True)
    log = file.with_suffix(".log").read_text(errors="replace")
    assert run.returncode == 0, log[-2000:]
    faults = re.findall(r"Overfull \\[hv]box.*|Float too large.*|Missing character.*", log)
    assert not faults, faults
    command = [program("pdftotext"), "-raw", file.with_suffix(".pdf"), "-"]
    return " ".join(subprocess.run(command, capture_output=True, text=True).stdout.split())


def paper(folder, tables, kind="IEEEtran"):
    """Typeset the tables with no packages but those that they ask for."""
    if subprocess.run([program("kpsewhich"), f"{kind}.cls"], capture_output=True).returncode:
        absent(f"{kind}.cls")
    needs = dict.fromkeys(re.findall(r"^% Needs: (.*)", "\n".join(tables), re.M))
    options = {"IEEEtran": "conference", "acmart": "sigconf,nonacm", "article": "10pt"}[kind]
    lines = [rf"\documentclass[{options}]{{{kind}}}", *needs]
    if kind != "IEEEtran":  # their own fonts are a large download
        lines.append(r"\usepackage{times}")
    lines += [
        r"\begin{document}\title{Title}\author{Author}\maketitle Text.",
        *tables,
        r"\clearpage",  # acmart balances the last columns, and loses the floats that still wait
        r"\end{document}",
    ]
    (folder / "paper.tex").write_text("\n".join(lines), encoding="utf-8")
    return pdflatex(folder / "paper.tex")
