"""When each project started and finished."""

import numpy as np

from ..dataset import DataError
from ..leaks.evidence import Floats
from ..names import suggests
from ..spelling import quote
from .roles import DATE, History


def periods(history: History) -> tuple[Floats | None, Floats | None]:
    """The earliest moment that each start can mean, and the latest that each finish can.

    A project that ended on the day, or in the month, that another started cannot have informed it.
    """
    reader, rows, start, finish = history.reader, history.rows, history.started, history.finished
    starts = None if start is None else reader.dates(start)
    finishes = None if finish is None else reader.dates(finish, latest=True)
    started = None if start is None else reader.checked(start, rows, starts)
    finished = None if finish is None else reader.checked(finish, rows, finishes)
    if start is None or finish is None or started is None or finished is None:
        return started, finished
    name = quote(history.name(start))
    if starts and finishes and starts.kind != finishes.kind:
        raise DataError(
            f"{reader.table.place}: of {name} and {quote(history.name(finish))}, one holds "
            "dates and the other plain numbers. Write both as dates, or both as years."
        )
    # The catalogue and imported issues hold a few such slips, which validation allows for.
    backwards = rows[np.floor(finished) < np.floor(started)].tolist()
    if backwards and not (history.source.is_public or history.tracker):
        cause = f"the project finishes before its {name}. Correct one of the two dates."
        raise reader.table.error(backwards[0], finish, cause)
    if (started % 1 > 0).any():  # beside a start in 2020.5, a finish in 2020 lasts that whole year
        is_year = (finished % 1 == 0) & (finishes is not None and finishes.kind == "number")
        finished = finished + is_year * (1 - 1e-5)
    return started, finished


def dates_by_name(names: list[str]) -> dict[str, str]:
    """Which of these columns of dates is `started`, and which `finished`."""
    actual = [name for name in names if not suggests(name, "planned")]
    found = {
        key: next((name for name in actual if suggests(name, hint)), None)
        for key, hint in (("started", "start"), ("finished", "finish"))
    }
    return {key: name for key, name in found.items() if name}


def find_dates(history: History) -> None:
    """Take the dates that the names suggest, unless some are named already or they have faults."""
    if history.started is not None or history.finished is not None:
        return
    dates = {history.name(i): i for i, why in history.unused.items() if why == DATE}
    named = dates_by_name(
        [n for n, i in dates.items() if i not in history.find_all(history.source.drop)]
    )
    history.started, history.finished = (
        dates.get(named.get(k, "")) for k in ("started", "finished")
    )
    try:
        periods(history)
    except DataError as error:
        history.started = history.finished = None
        history.notes.append(f"The dates were not used. {error}")
