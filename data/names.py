"""What a column's name suggests, however it is spelled: HoursActual, hours_actual, HOURSACTUAL."""

import re
import unicodedata
from functools import lru_cache

from .spelling import tidy

# Names that are run together in one case, such as "timespent", are split into these words.
_KNOWN = re.compile(
    "actuals?|aggregate|analysis|assignee|billed|budget(?:ed)?|bugs?|build|burn|calendar|client"
    "|closed|coding|code|complete(?:d)?|costs?|count|customer|cycle|daily|date|days?|defects?"
    "|delivery|deploy|design|developer|dev|done|driver|duration|effort|elapsed|end|error"
    "|estimated?|expected|final|first|found|hourly|hours?|hrs|impl|initial|issue|labou?r|lead|left"
    "|logged|months?|name|number|original|owner|person|planned|plan|points?|project|rate|ratio"
    "|real|remaining|review|size|spent|staff|start|status|story|taken|task|team|testing|test"
    "|ticket|time|total|used|user|weeks?|worked|work|year|act|eff|est|key|loc|log|man|num|per|tot"
    "|fp|id|no|qa"
)
_JOINED = re.compile(f"(?:{_KNOWN.pattern}){{2,5}}")
_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)")


def any_of(entries: str) -> str:
    """A pattern for any of these words or their plurals. `_` is a space, and `*` any letters."""
    spelled = "|".join(entries.split()).replace("_", " ?").replace("*", r"\w*")
    return rf"(?<!\S)(?:{spelled})s?(?!\S)"


_THING = (
    "project|proj|prj|task|ticket|issue|story|job|case|record"
    "|row|item|order|contract|serial|projekt"
)
_NUMBER = "id|no|nr|num|number|nummer|key|code|ref|reference|index|idx|#"
_PARTY = (
    "person|user|assignee|assigned(?: to)?|owner|developer|engineer|employee|author|reporter"
    "|creator|manager|analyst|client|customer|vendor|supplier|company|department|dept|squad"
)
_GROUP = (
    f"{_PARTY}|team|dev|staff|worker|member|resource|lead|group|unit|org|organi[sz]ation|account"
    "|site|office|region|country|type|category|language|status|product|component|module|platform"
    "|epic|parent|sprint|cost cent(?:er|re)"
)
_HINTS = {
    "id": rf"^(?:(?:{_THING}|s|sl|sr) ?)?(?:{_NUMBER})$|^(?:{_THING}|pid|uid|uuid)$|^unnamed 0$"
    rf"|^(?:id|no|#) (?:{_THING})$",
    "code": rf"\b(?:id|key|fk|uid)$|^(?:id|fk)\b|\b(?:{_GROUP}) (?:{_NUMBER})$"
    rf"|^(?:{_PARTY})$|^\w+ed by$",
    "group": rf"\b(?:{_GROUP}|project|\w+ed by)(?: / s| name| (?:{_NUMBER}))?$",
    "text": any_of(
        "title summary description desc descr subject headline body text detail note remark"
        " criteria user_story titel beschreibung zusammenfassung titre titulo descripcion"
    ),
    "rate": r"rate|ratio|pdr|pdu|prod|\bper\b|/|hourly|speed|velocity|average|\bavg\b|factor",
    "cost": r"cost|price|spen[dt]|invoice|bill|revenue|kosten",
    "size": r"size|loc\b|lines|kdsi|fp\b|points?\b|"
    + any_of(
        "ucp sp pt fpa function use_case screen form report page table entities transaction input"
        " output quer(?:y|ies) [ei]nquir* file interface endpoint module class(?:es)? feature"
        " requirement stories scope groe?sse umfang taille tamano"
    ),
    "story points": r"\bstory points?\b|^(?:points?|sp|pts)$",
    "duration": r"duration|elapsed|^length$|^months$",
    "phase": r"effort|\beff\b|hours|hrs|^e |plan|spec|requir|analy|design|build|cod(?:e|ing)|dev"
    r"|impl|test|deploy|manage|other|phase",
    "log": r"^ln|^log(?!i)|\b(?:ln|log)\b",
    "date": r"date|start|begin|\bend|finish|complet|closed|deliver|datum",
    "start": r"start|begin|created|opened|kick",
    "finish": r"\bend|finish|complet|closed|deliver|resolved|done",
    "year": r"year",
    "planned": any_of(
        "est *estim* plan planned *budget* forecast* expect* predict* projected anticipated"
        " target* baseline quoted? bid proposed agreed contract(?:ed)? allocated allotted"
        " scheduled due guess* geplant* *sch(?:a|ae)tz* soll* plan(?:aufwand|stunden|kosten|dauer)"
        " prevue?s? previst[oa] planifi* presupuest* geschat* gepland* begro*t*"
    ),
    "estimate": r"^(?:estimated|planned|budgeted|expected|predicted|plan|quoted|soll)$|"
    r"(?:\b(?:est|estimate|estimation|forecast|budget|guess|quote|prediction)|sch(?:a|ae)tzung)"
    r"(?: in)?(?: (?:h|s|d|seconds|minutes|days|original|orig|\d))?$",
    "effort": any_of(
        "*effort* eff *hour hr *aufwand* *stunden heure hora uren esfuerzo esforco time_spent"
        " (?:person|man|staff|fte|dev)_(?:month|day|week|year) personentage? manntage?"
    )
    + r"|^(?:mm|pm|actuals?)$|spent time",
    "whole effort": r"^(?:(?:actual|act|real|total|effort|hours|hrs|h|in|person|months|days|time"
    r"|spent) ?)+$",
}
_PATTERNS = {hint: re.compile(pattern) for hint, pattern in _HINTS.items()}


@lru_cache(8192)
def words(name: str) -> str:
    """A name as lower-case words without accents: "HoursActual" is "hours actual"."""
    letters = (c for c in unicodedata.normalize("NFKD", tidy(name)) if not unicodedata.combining(c))
    found = re.findall(r"[^\W_]+|[#/%€£]", _BREAK.sub(" ", "".join(letters)[:200]).casefold())
    return " ".join(map(_split_joined, found)).removeprefix("custom field ")


def _split_joined(word: str) -> str:
    parts = _KNOWN.findall(word) if _JOINED.fullmatch(word) else []
    return " ".join(parts) if "".join(parts) == word else word


def suggests(name: str, *hints: str) -> bool:
    """Whether the name suggests any of these."""
    return any(_PATTERNS[hint].search(words(name)) for hint in hints)
