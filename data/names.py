"""What a column's name suggests. A name only breaks ties, or backs what the values show."""

import re

from .spelling import tidy

_THING = (
    "project|proj|prj|task|ticket|issue|story|job|case|record"
    "|row|item|order|contract|serial|projekt"
)
_NUMBER = "id|no|nr|num|number|nummer|key|code|ref|reference|index|idx|#"
_HINTS = {
    "id": rf"^(?:(?:{_THING}|s|sl|sr) ?)?(?:{_NUMBER})$|^(?:{_THING}|pid|uid|uuid)$|^unnamed 0$"
    rf"|^(?:id|no|#) (?:{_THING})$",
    "code": r"\bid$|^id\b|(?:client|customer|team|type|language|country|status|product) code$",
    "rate": r"rate|ratio|pdr|pdu|prod|\bper\b|/|hourly|speed|velocity|average|\bavg\b|factor",
    "cost": r"cost|price|spen[dt]|invoice|bill|revenue|kosten",
    "size": r"size|loc\b|lines|kdsi|fp\b|points|\bucp\b",
    "late": r"duration|elapsed|defects|^length$|^months$",
    "phase": r"effort|\beff\b|hours|hrs|^e |plan|spec|requir|analy|design|build|cod(?:e|ing)|dev"
    r"|impl|test|deploy|manage|other|phase",
    "log": r"^ln|^log(?!i)|\b(?:ln|log)\b",
    "date": r"date|start|begin|\bend|finish|complet|closed|deliver|datum",
    "start": r"start|begin|created|opened|kick",
    "finish": r"\bend|finish|complet|closed|deliver|resolved|done",
    "year": r"year",
    "planned": r"\best\b|estim|plan|budget|forecast|expect|predict|target|remain",
    "effort": r"effort|\beff\b|hours|\bhrs\b|(?:person|man|staff) ?(?:month|day|week)|aufwand"
    r"|^(?:mm|pm|actuals?)$|time spent",
    "whole effort": r"^(?:(?:actual|act|real|total|effort|hours|hrs|h|in|person|months|days) ?)+$",
}


def words(name: str) -> str:
    """A name as lower-case words: "HoursActual" is "hours actual"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name))
    return " ".join(re.findall(r"[^\W_]+|[#/]", spaced.lower()))


def suggests(name: str, hint: str) -> bool:
    return bool(re.search(_HINTS[hint], words(name)))
