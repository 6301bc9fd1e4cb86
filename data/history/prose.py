"""Telling titles and descriptions from categories and names."""

import re

from ..names import suggests, words
from .roles import History

_SAMPLE = 300
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese
_WORK_ITEM = re.compile(r"\b(?:task|ticket|issue|story|item|feature|bug)\b")


def is_prose(history: History, index: int) -> bool:
    if history.reader[index].kind != "text":
        return False
    name = history.name(index)
    cells = [cell for cell in history.reader.texts(index, history.spaced_rows(_SAMPLE)) if cell]
    distinct = set(cells)
    if len(distinct) < 2:
        return False
    length = sum(len(c.split()) + len(_UNSPACED.findall(c)) / 2 for c in distinct) / len(distinct)
    variety = len(distinct) / len(cells)
    if suggests(name, "text"):
        return (length >= 3 and len(distinct) > 4) or (length >= 1.5 and variety > 0.3)
    if length >= 6:
        return variety > 0.3 or len(distinct) > 10
    # "Customer portal, phase 2" names a project, but "Fix the login page" describes a task.
    is_name = suggests(name, "group", "id") or "name" in words(name)
    if is_name and not _WORK_ITEM.search(words(name)):
        return False
    return length >= 3 and (variety > 0.5 or len(distinct) > 50)
