"""Weka's ARFF format, as the public effort datasets really write it."""

import re
from collections.abc import Iterator
from datetime import datetime

from ..dataset import DataError
from ..spelling import quote, tidy
from .limits import HISTORY
from .table import Cell, RawTable, as_text

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\{{|[a-z]+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_TOKEN = re.compile(rf"{_QUOTED}|%.*|\S+")
_SPARSE = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,}}]++)\s*+[,}}]")
_WEIGHT = re.compile(r"\{[\d.\s]*\}")
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_JAVA = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"},
    **{"a": "%p", "Z": "%z", "X": "%z", "z": "%Z"},
}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", text, re.IGNORECASE))


def read_arff(text: str, place: str) -> RawTable:
    lines = enumerate((line.strip() for line in re.split(r"\r\n|\r|\n", text)), 1)
    lines = ((number, line) for number, line in lines if line and line[0] != "%")
    names: list[str] = []
    zeros: list[str] = []  # what a sparse row means by leaving a column out
    nominal: dict[int, set[str]] = {}
    formats: dict[int, str] = {}
    for index, (number, line) in enumerate(_attributes(lines, place)):
        match = _ATTRIBUTE.match(line)
        if not match or match[2].lower() == "relational":
            raise DataError(
                f"{place}, row {number}: cannot read {quote(line)}. "
                "Write @attribute, a name, and numeric, string, date or {levels}."
            )
        rest, levels = line[match.end() :], []
        if match[2] == "{":
            levels = _separated(rest.rsplit("}", 1)[0]) or []
            nominal[index] = set(levels) - {"", "?"}
        elif match[2].lower() == "date":
            formats[index] = _unquote(rest)
        zeros.append(levels[0] if levels else "0")
        names.append(tidy(_unquote(match[1])))
        HISTORY.check_shape(place, 0, len(names))

    rows, numbers = [], []
    for number, line in lines:
        values = _sparse(line, zeros) if line[0] == "{" else _dense(line, len(names))
        if values is None or len(values) != len(names):
            found = "cannot be split into values" if values is None else f"has {len(values)} values"
            raise DataError(
                f"{place}, row {number} {found}, and the header declares {len(names)} attributes. "
                "Check its commas and quotes, and write ? for a missing value."
            )
        rows.append(values)
        numbers.append(number)
        HISTORY.check_shape(place, len(rows), len(names))
    columns = list(zip(*rows, strict=True)) or [() for _ in names]
    table = RawTable(place, names, list(columns), numbers, ".", nominal)
    for index, declared in formats.items():
        # Dates that begin with year and month, as they do by default, leave no doubt.
        if not re.match(r"$|yyyy$|yyyy\W?m", declared, re.IGNORECASE):
            table.columns[index] = _dates(table, index, declared)
    return table


def _attributes(lines: Iterator[tuple[int, str]], place: str) -> list[tuple[int, str]]:
    """The declarations of attributes, each on one line and without its comments."""
    found: list[tuple[int, list[str]]] = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            whole = ((number, " ".join(parts)) for number, parts in found)
            return [pair for pair in whole if pair[1].lower().startswith("@attribute")]
        if line[0] == "@" or not found:
            found.append((number, []))
        found[-1][1].append(_COMMENT.sub(lambda match: match[1] or "", line))
    raise DataError(f"{place} has no @data line, so it is not a whole ARFF file.")


def _dates(table: RawTable, index: int, declared: str) -> list[Cell]:
    """A column of dates in a format of Java's, such as MM.dd.yyyy."""

    def directive(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[1]  # quoted letters stand for themselves
        field = match[0].replace("Y", "y").replace("D", "d")
        field = field.upper() if match[2] == "m" and "M" not in declared else field
        return _JAVA.get(field) or _JAVA.get(field[0], field)

    form = re.sub(r"'([^']*)'|([a-zA-Z])\2*", directive, declared)
    dates: list[Cell] = []
    for row, cell in enumerate(map(as_text, table.columns[index])):
        try:
            date = "" if cell in ("", "?") else datetime.strptime(cell, form).replace(tzinfo=None)
        except (ValueError, re.error):
            cause = f"{quote(cell)} is not a date as declared, {quote(declared)}. Correct either."
            raise table.error(row, index, cause) from None
        dates.append(f"{date:%Y-%m}" if date and "%d" not in form else date)
    return dates


def _unquote(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] in "'\"" and value[-1] == value[0]:
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1])
    return value


def _dense(line: str, width: int) -> list[str] | None:
    values = _separated(line)
    if values is None or (len(values) == 1 and width > 1):  # Weka also splits on white space
        tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
        return [_unquote(token) for token in tokens] if len(tokens) == width else values
    if len(values) == width + 1 and (not values[-1] or _WEIGHT.fullmatch(values[-1])):
        values.pop()
    return values


def _separated(line: str) -> list[str] | None:
    if "'" not in line and '"' not in line:
        return [value.strip() for value in line.partition("%")[0].split(",")]
    values, position = [], 0
    while match := _VALUE.match(line, position):
        values.append(_unquote(match[1]))
        if match[2] != ",":
            return values
        position = match.end()
    return None


def _sparse(line: str, zeros: list[str]) -> list[str] | None:
    values, position = list(zeros), 1
    while line[position - 1] != "}" and (match := _SPARSE.match(line, position)):
        if int(match[1]) >= len(values):
            return None
        values[int(match[1])] = _unquote(match[2])
        position = match.end()
    return values if line[position - 1 :].lstrip("{ ").startswith("}") else None
