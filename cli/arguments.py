"""Every command's arguments and help. It imports nothing heavy, so that help appears at once."""

import argparse
from typing import Any

from ..messages import suggestion

QUERY_FORMATS = ("table", "csv", "json", "markdown", "latex", "html")
TABLE_FORMATS = ("latex", "html", "markdown", "csv", "table")


class _Parser(argparse.ArgumentParser):
    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices and value not in action.choices:
            hint = suggestion(value, action.choices)
            raise argparse.ArgumentError(action, f'there is no "{value}". {hint}')


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version

        print(f"effortdb {version('effortdb')}")
        parser.exit()


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="effortdb",
        description="Run effort estimation studies, query them in SQL, and typeset the results.",
        epilog="Start with: effortdb run demo --report report",
    )
    top.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="print the version"
    )
    top.add_argument("--db", default="effort.duckdb", help=argparse.SUPPRESS)
    commands = top.add_subparsers(
        dest="command", required=True, title="commands", metavar="COMMAND"
    )

    def command(name: str, summary: str, example: str, *shared: Any) -> Any:
        own = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example:\n  effortdb {name} {example}".rstrip(),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        own.add_argument(
            "--db",
            metavar="FILE",
            default=argparse.SUPPRESS,
            help="the database (default: effort.duckdb)",
        )
        for declare in shared:
            declare(own.add_argument)
        return own.add_argument

    add = command(
        "run",
        "compute a study's missing cells and print its leaderboard",
        "demo --report report",
        _workers,
    )
    add(
        "study",
        metavar="STUDY",
        help="a TOML file, or demo, baselines, trees, storypoints, comba, comba-published, "
        "hosni, hosni-published or hosni-bridge",
    )
    add("--report", metavar="DIR", help="also write the report into this folder")
    add("--dry-run", action="store_true", help="say what would be computed, and change nothing")
    add(
        "--replace",
        action="store_true",
        help="take the place of a different study that has the same name",
    )

    add = command(
        "sql",
        "run a query, or open a prompt",
        '"from leaderboard order by position limit 5"',
        _format,
        _look,
        _into,
    )
    add(
        "text",
        metavar="QUERY",
        nargs="?",
        help="without it: a prompt, or the statements on standard input",
    )
    add("--write", action="store_true", help="let the statements change the database")

    add = command(
        "rerun",
        "recompute chosen cells and their dependants, and say what moved",
        "--dataset albrecht --method log+nnet",
        _experiment,
        _workers,
        _format,
    )
    add("--dataset", metavar="D", action="append", help="only this dataset; may be repeated")
    add("--method", metavar="M", action="append", help="only this method; may be repeated")
    add("--failed", action="store_true", help="only cells that failed")
    add("--where", metavar="SQL", help="a condition on the columns of cell_status and measures")
    add("--study", metavar="FILE", help="the study file, if your own estimators have moved with it")

    add = command(
        "table",
        "print one result table",
        "leaderboard --top 10 --format latex",
        _experiment,
        _selection,
        _into,
        _look,
        _names,
    )
    add("name", metavar="NAME", nargs="?", help="without it: list the tables")
    add("--format", choices=TABLE_FORMATS, default="latex", help="default: latex")
    add("--against", metavar="E", help="the other experiment, for a table that compares two")

    add = command(
        "figure",
        "draw one figure, and print its caption",
        "scott_knott --dataset china --out errors.pdf",
        _experiment,
        _selection,
        _templates,
        _names,
    )
    add("name", metavar="NAME", nargs="?", help="without it: list the figures")
    add("--out", metavar="FILE", help="a .pdf, .svg or .png file (default: NAME.pdf)")

    add = command(
        "report",
        "write the HTML page, the LaTeX document, tables and figures",
        "--out report",
        _experiment,
        _templates,
        _names,
    )
    add("--out", metavar="DIR", default="report", help="the folder to write into (default: report)")

    add = command(
        "render",
        "fill in your own Jinja file from the database",
        "results.tex.jinja --out results.tex",
        _experiment,
        _into,
    )
    add("template", metavar="FILE", help="a template that may call sql() and table()")

    add = command(
        "import",
        "store predictions made elsewhere, or merge a replication package",
        "mine.csv --experiment baselines",
        _experiment,
        _file,
    )
    add(
        "file",
        metavar="FILE",
        help="a table of dataset, method, project, actual and predicted; or a package's folder",
    )
    add("--level", type=float, help="the share of efforts that low and high are meant to hold")
    add("--replace", action="store_true", help="let the file change predictions imported before")

    add = command(
        "export",
        "write an experiment as a replication package",
        "package --experiment demo",
        _experiment,
    )
    add("folder", metavar="DIR", nargs="?", help="the folder to write into")
    add("--out", metavar="DIR", help="the same")

    add = command(
        "estimate",
        "estimate a backlog or new projects from finished work, with ranges",
        "jira.csv --report plan",
        _format,
        _reading,
    )
    add("history", metavar="HISTORY", help="a tracker's export, another file, or a catalogue name")
    add(
        "new",
        metavar="NEW",
        nargs="?",
        help="a file of the items to estimate (default: the unfinished rows of HISTORY)",
    )
    add("--total", action="store_true", help="give one total for all the items")
    add("--by", metavar="COLUMN", help="give a total for each sprint, epic or other group")
    add("--report", metavar="DIR", help="also write a page for a manager into this folder")
    add("--method", help="a built-in learner (default: recommended), or a method of the study")
    add("--study", metavar="FILE", help="the study that defines the method")
    add(
        "--level",
        type=float,
        default=0.8,
        help="the share of efforts that ranges should hold (default: 0.8)",
    )
    add("--new-sheet", metavar="NAME", help="the sheet of NEW")

    add = command(
        "init",
        "write a commented starter study for a data file",
        "projects.csv --target Hours",
        _reading,
    )
    add("file", metavar="FILE", help="a CSV, TSV, ARFF or Parquet file, or a workbook")
    add(
        "--out",
        metavar="STUDY",
        help="where to write it (default: FILE's name with .toml, here); - prints it",
    )

    command("status", "show each experiment's progress and failures", "", _experiment, _format)
    command("datasets", "list the catalogue's datasets", "", _format)
    command("methods", "list the preprocessors, filters, learners and combiners", "", _format)

    add = command(
        "drop", "remove an experiment, or results that no experiment uses", "demo", _experiment
    )
    add("name", metavar="EXPERIMENT", nargs="?", help="the same as --experiment")
    add("--unused", action="store_true", help="delete results that edited studies have left behind")
    return top


def _experiment(add: Any) -> None:
    add("--experiment", metavar="E", help="the experiment's name")


def _selection(add: Any) -> None:
    add(
        "--dataset",
        "--datasets",
        dest="datasets",
        metavar="D",
        action="extend",
        nargs="+",
        help="only these datasets",
    )
    add(
        "--method",
        "--methods",
        dest="methods",
        metavar="M",
        action="extend",
        nargs="+",
        help="only these methods",
    )
    add("--measure", metavar="M", help="the measure, where one is shown")
    add("--top", metavar="N", type=int, help="only the best N methods")


def _format(add: Any) -> None:
    add("--format", choices=QUERY_FORMATS, default="table", help="default: table")


def _into(add: Any) -> None:
    add(
        "--out",
        dest="into",
        metavar="FILE",
        help="write to this file, in UTF-8, instead of printing",
    )


def _templates(add: Any) -> None:
    add("--templates", metavar="DIR", help="a folder of templates that override ours")


def _look(add: Any) -> None:
    add("--caption", metavar="TEXT", help="the table's caption")
    add("--label", metavar="TEXT", help="the table's LaTeX label")
    add("--precision", metavar="N", type=int, help="decimals to show")
    _templates(add)


def _pair(text: str) -> tuple[str, str]:
    name, equals, shown = text.rpartition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f'"{text}" is not of the form NAME=SHOWN')
    return name, shown


def _names(add: Any) -> None:
    add(
        "--name",
        dest="names",
        metavar="NAME=SHOWN",
        type=_pair,
        action="append",
        help="a display name; may be repeated",
    )


def _workers(add: Any) -> None:
    add("--jobs", "-j", metavar="N", type=int, help="worker processes (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
    add(
        "--wait",
        metavar="SECONDS",
        type=float,
        default=600.0,
        help="how long to wait at the end if another program holds the database (default: 600)",
    )


def _file(add: Any) -> None:
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark, . or , where the file leaves it open",
    )
    add("--encoding", metavar="NAME", help="for text that is not UTF-8, UTF-16 or Windows-1252")


def _reading(add: Any) -> None:
    add("--target", metavar="COLUMN", help="the column of actual effort")
    for name, summary in (
        ("features", "use only these columns"),
        ("drop", "leave these columns out"),
        ("categorical", "columns of numbers that are really codes"),
        ("text", "columns of free text, such as titles (default: found by themselves)"),
        ("known", "keep these suspected columns, which are known before the work after all"),
        ("accept", "keep these columns although they seem to give effort away"),
    ):
        add(f"--{name}", metavar="COLUMN", action="extend", nargs="+", help=summary)
    add("--id", metavar="COLUMN", help="the column that names each project")
    add("--expert", metavar="COLUMN", help="the team's own estimate (default: found by its name)")
    add("--started", metavar="COLUMN", help="the date on which each project started")
    add("--finished", metavar="COLUMN", help="the date on which each project finished")
    add("--ordered", action="store_const", const=True, help="the rows are in the order of the work")
    add("--done", metavar="STATUS", action="extend", nargs="+", help="these mean finished")
    add("--one-row-per", metavar="COLUMN", help="keep the first row of each value of this column")
    add("--where", metavar="SQL", help="use only the rows that meet this condition")
    _file(add)
    add("--date-order", choices=("dmy", "mdy"), help="where the dates leave it open")
    add("--hours-per-day", metavar="H", type=float, help="in times such as 1d 2h (default: 8)")
