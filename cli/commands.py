"""What each command does. Results go to standard output, and all else to standard error."""

import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from .. import reports, runner, schema
from ..messages import counted, say
from ..runner import StudyError

LEADERS = 15
FAILURES_SHOWN = 10
_UNFINISHED = """
select experiment, count(distinct dataset) from cell_status
where status = 'pending' and kind <> 'imported' group by all order by all
"""


def _show(rows: schema.Rows, format: str, **look: Any) -> None:
    sys.stdout.write(reports.render_rows(rows, format, **look))


def _notice(db: str) -> None:
    if notice := schema.waiting_notice(db):
        say(notice)


def run_command(study: str, db: str, report: str | None, **options: Any) -> int:
    outcome = runner.run(study, db, **options)
    name, cells = outcome.experiment, counted(outcome.cells, "cell")
    if options["dry_run"]:
        _show(schema.Rows.of([*outcome.pending.items()], ("dataset", "cells_to_compute")), "table")
        print(f"{name}: {sum(outcome.pending.values()):,} of {cells} would be computed.")
        return 0
    failed = len(outcome.failures)
    done = f"{outcome.computed:,} computed, {outcome.cells - outcome.computed:,} already stored"
    say(f"{name}: {cells} ({done}), {failed or 'none'} failed, in {outcome.seconds:.1f} s.")
    if failed < outcome.cells:
        sys.stdout.write(
            reports.table("leaderboard", db, experiment=name, format="table", top=LEADERS)
        )
    for dataset, method, error in outcome.failures[:FAILURES_SHOWN]:
        say(f"Failed: {method} on {dataset}: {error}")
    if failed:
        say("`effortdb status` lists the failures, and `effortdb rerun --failed` retries them.")
    if report:
        report_command(db, report, None, experiment=name)
    return int(bool(failed))


def sql_command(text: str | None, db: str, write: bool, format: str, **look: Any) -> None:
    def answer(text: str) -> None:
        if write:
            runner.commit_waiting(Path(db), wait=10)
        rows = schema.query(text, db, write=write)
        _notice(db)
        _show(rows, format, **look)
        if "leaderboard" in text.lower():
            for name, count in schema.query(_UNFINISHED, db):
                datasets = counted(count, "unfinished dataset")
                say(f'The leaderboard of "{name}" is not final: it has {datasets}.')

    if text is None:
        from .prompt import prompt

        prompt(db, answer)
    else:
        answer(text)


def rerun_command(db: str, format: str, **options: Any) -> int:
    found, columns = runner.changes(db, **options), runner.Change._fields
    if not found:
        say("No cell matches, so nothing was recomputed.")
        return 0
    counts = Counter(change.outcome for change in found)
    shown = [
        at
        for at in range(len(columns))
        if format != "table" or any(one[at] is not None for one in found)
    ]
    records = [
        ["" if one[at] is None and format == "table" else one[at] for at in shown] for one in found
    ]
    _show(schema.Rows.of(records, [columns[at] for at in shown]), format)
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    say(f"Recomputed {counted(len(found), 'cell')}: {summary}.")
    return int("failed" in counts)


def table_command(
    name: str | None, db: str, names: list[tuple[str, str]] | None, **options: Any
) -> None:
    if name is None and (options["datasets"] or options["methods"]):
        raise StudyError("Give the table's name first, as in: effortdb table borda --dataset china")
    if name is None:
        _show(schema.Rows.of([*reports.table_names().items()], ("table", "shows")), "table")
    else:
        sys.stdout.write(reports.table(name, db, names=dict(names or ()), **options))
        _notice(db)


def figure_command(
    name: str | None, db: str, out: str | None, names: list[tuple[str, str]] | None, **options: Any
) -> None:
    if name is None:
        print("\n".join(reports.figure_names()))
        return
    out = out or f"{name}.pdf"
    print(reports.figure(name, db, out=out, names=dict(names or ()), **options).get_label())
    say(f"Wrote {out}")
    _notice(db)


def report_command(db: str, out: str, names: list[tuple[str, str]] | None, **options: Any) -> None:
    say(f"Wrote {reports.report(out, db, names=dict(names or ()), **options)}")
    _notice(db)


def render_command(template: str, db: str, experiment: str | None) -> None:
    sys.stdout.write(reports.render_file(template, db, experiment=experiment))
    _notice(db)


def import_command(file: str, db: str, experiment: Any, **reading: Any) -> None:
    table = partial(runner.import_predictions, **reading)
    read = runner.import_package if Path(file).is_dir() else table
    name, cells, predictions = read(file, db, experiment=experiment)
    say(f'Imported {counted(predictions, "prediction")} in {counted(cells, "cell")} into "{name}".')


def export_command(folder: str | None, out: str | None, db: str, experiment: str | None) -> None:
    if not (folder := folder or out):
        raise StudyError("Name the folder to write into: effortdb export DIR")
    runner.export(folder, db, experiment=experiment)
    say(f"Wrote the replication package {folder}")
    _notice(db)


def estimate_command(
    history: str, new: str | None, db: str, format: str, report: str | None, **options: Any
) -> None:
    estimates = runner.estimate(history, new, **options)
    page = report and reports.estimate_report(estimates, report)
    is_exact = format in ("csv", "json")
    columns, rows = (estimates.columns, estimates.rows) if is_exact else estimates.for_reading()
    _show(schema.Rows.of(rows, columns), format)
    sys.stdout.flush()
    for message in estimates.messages:
        say(message)
    if page:
        say(f"Wrote {page}.")


def init_command(file: str, db: str, out: str | None, **options: Any) -> None:
    from ..data import starter_study

    study = Path(out or f"{Path(file).stem}.toml")
    if out != "-" and study.exists():
        raise StudyError(f"{study} exists already. Name another file with --out.")
    options = {
        key: tuple(value) if isinstance(value, list) else value for key, value in options.items()
    }
    text = starter_study(Path(file), relative_to=study.parent, **options)
    sys.stdout.write(text)
    if out != "-":
        study.write_text(text, "utf-8")
        say(f"\nWrote {study}. Check the columns' roles, then: effortdb run {study}")


def status_command(db: str, experiment: str | None, format: str) -> None:
    _notice(db)
    _show(runner.status_rows(db, experiment), format)
    if format == "table" and (failures := runner.failure_rows(db, experiment)):
        print("\nFailed cells:")
        for name, dataset, method, error in failures:
            print(f"  {name}: {method} on {dataset}: {error}")


def datasets_command(db: str, format: str) -> None:
    _show(runner.dataset_rows(), format)


def methods_command(db: str, format: str) -> None:
    _show(runner.method_rows(), format)


def drop_command(name: str | None, experiment: str | None, db: str, unused: bool) -> None:
    name = name or experiment
    deleted = counted(runner.drop(name, db, unused=unused), "result")
    say(f'Dropped "{name}" and deleted {deleted}.' if name else f"Deleted {deleted}.")
