"""Names which say that a column comes after the work, or from its effort."""

import re

from ..names import any_of, suggests, words

_PERIOD = "(?:second|sec|minute|hour|hr|h|day|d|week|month|year|sprint)"
_SIZE = any_of("*loc *fp sp ucp pt point line function_point stories size unit")

# These phrases hold a word of the lists below, yet are known before the work.
_HONEST_PHRASES = re.compile(
    any_of(
        "cost_(?:cent(?:er|re)|driver|code|type|model) kostenstelle fixed_price"
        " (?:screen|display|image|video|risk|architecture)_resolution"
        " (?:hourly|daily|hour|day|billing|bill|pay|charge|labou?r|blended|exchange|tax|inflation"
        "|transaction|request|frame|data|refresh|sampl*|reuse|turnover|attrition|staff)_(?:rate|cost)"
        " (?:cost|price|rate|eur|usd|gbp|€|£)_(?:per|/)_(?:hour|hr|h|day) stundensatz"
        " (?:working_|work_)?(?:hour|hr|day)s?_(?:per|/)_(?:day|week|month)"
        " (?:weekly|daily|working|business|office|after|overlap)_hour hours?_(?:of_)?overlap"
        " effort_(?:multiplier|adjustment|driver|point|factor)"
        " (?:real|full|part|response|execution|exec|run|cpu|up|first|one|load)_time"
        " time_(?:zone|constraint|pressure|limit|box|critical|difference|and_material)*"
        " (?:error|fault|failure)_(?:handling|toleran*|message|recovery) state_machine"
        " (?:bug|defect|incident|error)_(?:type|severity|priority|category|class|fix)"
        " is_(?:a_)?(?:bug|defect) (?:front|back|high|low)_end end_(?:to_end|user|point)"
        " user_efficiency closed_source (?:definition_of|dod)_done real_estate"
        " (?:duration|length)_of_experience marital_status status_(?:report|screen|page)"
    )
)
# These say that the value is about the time before the work.
_EARLY = re.compile(
    any_of(
        "experience exp tenure seniority erfahrung* availab* capacity sla required allowed limit"
        " constraint deadline previous prev prior past historic* existing legacy known inherited"
        " initial at_(?:the_)?(?:start|kick_off|creation) before (?:last|preceding)_"
        "(?:year|sprint|project|release|quarter)"
    )
)
# A revised estimate, or what is left of a budget, is no plan.
_AFTER_A_PLAN = re.compile(
    any_of(
        "error err accura* varian* var deviation dev_% diff* delta gap miss bias ratio vs versus"
        " revised updated latest current last new adjusted re at_complet* to_(?:complete?|go)"
        " used consumed burn* left over under within on met exceeded utili[sz]* % abweichung"
    )
)
_EVEN_IF_PLANNED = {
    "an actual value": "actual* act acutal ist ist(?:aufwand|stunden|kosten|dauer) tats(?:a|ae)chl*"
    " reel(?:le)? real(?:es)? werkelijk* reali[sz]ed final achieved observed to_date so_far",
    "time or money spent": "*spent* logged booked billed invoiced worked incurred expended"
    " consumed burn(?:ed|t) work_log log_work timesheet overtime gebucht* verbraucht* consomme*",
    "work remaining": "*remain* rem outstanding (?:time|hours?|hrs|work|effort|days)_(?:left|to_go)"
    " rest(?:aufwand|zeit|stunden) verbleib* restante? reste etc eac",
    "an overrun": "*overrun* underrun* over_(?:run|spend) overspend slip* mre mmre reestimat*",
}
_ANY_KIND = {
    "a duration": "*duration* dur *elapsed* *dauer duree duracion duracao durata duur doorlooptijd"
    " laufzeit (?:lead|cycle|calendar|delivery)_time time_(?:to|taken|in) ttr mttr",
    "defects": "*defect* defeito defaut *rework* re_work *reopen* re_open* escaped",
    "a status": "*status* state statut estado etat zustand progress outcome success* cancel*"
    " (?:%|pct|percent*)_(?:done|complet*) complet(?:ed|ion) complete_% done finished closed"
    " on_time late delay* overdue satisfaction csat nps postmortem post_mortem retro* lesson"
    " root_cause carried_over spill* (?:year|month|quarter|week)_(?:of_)?(?:end|finish)"
    " (?:end|finish|delivery)_(?:year|month|quarter|week) peak",
    "a resolution": "*resolution* resolved resolver fixed_(?:by|in) l(?:o|oe)sung",
    "a cost": "cost *kosten* cout coste costo custo expense expenditure spend* revenue profit",
    "a rate": "*productiv* produktivit* *pdr* npdu",
    "activity during the work": "comment commit watcher vote churn pull_request merge_request"
    " attachment change_request scope_(?:change|creep) last_(?:updat*|view*|comment*) updated",
}
_AMOUNTS = {
    "a duration": "day week month mth wk tage wochen monate jour semaine mois dia semana mese",
    "defects": "bug fault error failure incident fehler* bogue anomalie errore hotfix(?:es)?"
    " (?:issue|problem)s?_(?:found|raised|reported) escalation",
    "a cost": "price invoice* billing billable fee charge[ds]? paid payment margin payroll wage"
    " eur euro usd dollar gbp chf € £ umsatz",
    "a rate": "rate velocity throughput pace speed efficiency prod work_ratio burn* cpi spi",
    "a part of the effort": r"(?<=\s)(?:h|pd|md|std|minute|second) h(?=\s) labou?r workload"
    r" \w+\s(?:time|work) time\s\w+ *zeit σ",
}
# These may be anything. They count only in a column that grows with effort.
_VAGUE = re.compile(
    r"^(?:(?:project|total|e|phase|system|unit|n|num|number of|no of|#) )?(?:time|length|schedule"
    r"|changes|sprints|iterations|age|work|total|pm|mm|tdev|planning|analysis|spec(?:ification)?"
    r"|design|build|code|coding|construction|programming|dev|development|impl|implementation"
    r"|test|testing|qa|uat|review|integration|deploy|deployment|rollout|documentation|management"
    r"|mgmt|meetings|support|overhead)(?: phase)?$"
)


def _compiled(groups: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {what: re.compile(any_of(entries)) for what, entries in groups.items()}


_ALWAYS, _UNLESS_PLANNED, _IF_AMOUNT = map(_compiled, (_EVEN_IF_PLANNED, _ANY_KIND, _AMOUNTS))


def named_as_late(name: str, target: str, is_amount: bool, grows: bool = False) -> str | None:
    """What the name says that the column is, if that is not known before the work.

    An amount is a column of numbers other than yes and no, and `grows` if it does so with effort.
    """
    text = " ".join(_HONEST_PHRASES.sub(" ", words(name)).split())
    if _EARLY.search(text) and not suggests(text, "planned"):
        return None
    if what := _first_match(_ALWAYS, text):
        return what
    if suggests(text, "planned"):
        return "a revised estimate or its error" if _AFTER_A_PLAN.search(text) else None
    above, *below = re.split(r" (?:per|pro|par|por|/) ", text, maxsplit=1)
    if is_amount and below:
        is_of_work = suggests(above, "effort") or re.search(_SIZE, text)
        if is_of_work and re.search(any_of(f"{_PERIOD} pm mm pd person dev* head"), text):
            return "a rate"
        text = above  # transactions per day are no duration
    if what := _first_match(_UNLESS_PLANNED, text):
        return what
    repeats_target = len(target) > 2 and f" {words(target)} " in f" {text} "
    if (suggests(text, "effort") and text not in ("pm", "mm")) or (is_amount and repeats_target):
        return "a part of the effort"
    if is_amount and text != "bug" and (what := _first_match(_IF_AMOUNT, text)):
        return what
    return "a part of the work or its length" if grows and _VAGUE.search(text) else None


def is_plan(name: str) -> bool:
    """Whether the name says planned, estimated or budgeted, and nothing that comes later."""
    return suggests(name, "planned") and not named_as_late(name, "", is_amount=True)


def _first_match(patterns: dict[str, re.Pattern[str]], text: str) -> str | None:
    return next((what for what, pattern in patterns.items() if pattern.search(text)), None)
