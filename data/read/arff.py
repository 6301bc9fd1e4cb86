"""Weka's ARFF format, as the public effort datasets really write it."""

import re

from ..dataset import DataError
from ..spelling import quote, tidy
from .limits import HISTORY
from .table import RawTable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\{{|[a-z]+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_TOKEN = re.compile(rf"{_QUOTED}|%.*|\S+")
_SPARSE = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,}}]++)\s*+[,}}]")
_WEIGHT = re.compile(r"\{[\d.\s]*\}")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", text, re.IGNORECASE))


def read_arff(text: str, place: str) -> RawTable:
    lines = enumerate((line.strip() for line in re.split(r"\r\n|\r|\n", text)), 1)
    lines = ((number, line) for number, line in lines if line and line[0] != "%")
    names: list[str] = []
    zeros: list[str] = []  # what a sparse row means by leaving a column out
    nominal: set[int] = set()
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@attribute"):
            continue  # the relation's name, or a list of levels that runs over several lines
        match = _ATTRIBUTE.match(line)
        if not match or match[2].lower() == "relational":
            raise DataError(
                f"{place}, row {number}: cannot read {quote(line)}. "
                "Write @attribute, a name, and numeric, string, date or {levels}."
            )
        first = None
        if match[2] == "{":
            nominal.add(len(names))
            first = _VALUE.match(line[match.end() :].rsplit("}", 1)[0])
        zeros.append(_unquote(first[1]) if first else "0")
        names.append(tidy(_unquote(match[1])))
        HISTORY.check_shape(place, 0, len(names))
    else:
        raise DataError(f"{place} has no @data line, so it is not a whole ARFF file.")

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
    return RawTable(place, names, list(columns), numbers, ".", nominal)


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
